package profile

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const mapped = "format = 'json'\nfields = { name = 'title' }\n"

func TestEachInterfaceAndRowIsASource(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "parks.csv"), []byte("\ufeffOwner;ID\r\nprivate;a/1\r\nprivate;007\r\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "bot.toml"), []byte(`[[site]]
name = "parks"
every = "1d"
time_zone = "Pacific/Auckland"
[[site.interface]]
name = "hours"
url = "https://api.example/{id}/{year+1m}/{month+1m}?from={date}&to={date+7}"
for_each = "parks.csv"
constants = { identifier = "{id}" }
`+mapped+`[[site.interface]]
name = "live"
every = "5m"
url = "https://api.example/live/{id}?key={env:KEY}"
for_each = [{ id = 1, note = "x" }]
`+mapped), 0o600))
	loaded, err := Load(filepath.Join(folder, "bot.toml"))
	require.NoError(t, err)
	stored, err := loaded.TOML()
	require.NoError(t, err)
	assert.NotContains(t, string(stored), "private")
	p, err := Parse(stored)
	require.NoError(t, err)

	got := map[string]string{}
	for _, source := range p.Sites[0].Sources() {
		found, _ := p.Site(source.Name)
		assert.Equal(t, source, found)
		assert.Equal(t, source, p.IndexSites().For(source.URLs()[0]))
		today := source.On(time.Date(2026, 12, 30, 13, 0, 0, 0, time.UTC))
		got[source.Name] = today.Interface.URL + " " + today.Interface.Constants["identifier"]
	}
	assert.Equal(t, map[string]string{
		`parks / hours / id="a/1"`: "https://api.example/a%2F1/2027/01?from=2026-12-31&to=2027-01-07 a/1",
		`parks / hours / id="007"`: "https://api.example/007/2027/01?from=2026-12-31&to=2027-01-07 007",
		`parks / live / id="1"`:    "https://api.example/live/1?key={env:KEY} ",
	}, got)

	routines := map[string][2]any{}
	for _, routine := range p.Routines() {
		routines[routine.Name] = [2]any{routine.Every.String(), len(routine.URLs())}
	}
	assert.Equal(t, map[string][2]any{"parks": {"1d", 2}, "parks / live": {"5m", 1}}, routines)
}

func TestAnInterfaceMayBeWrittenInline(t *testing.T) {
	p, err := ParseNew([]byte("[[site]]\ninterface = { url = 'https://a.example/?query={rides}', format = 'csv' }"))
	require.NoError(t, err)
	assert.Equal(t, "a.example", p.Sites[0].Sources()[0].Name)
	_, err = Parse([]byte("[[site]]\ninterface = { url = 'https://a.example/', formt = 'csv' }"))
	assert.ErrorContains(t, err, "formt: unknown key")
}

func TestFaultsInInterfacesAreNamed(t *testing.T) {
	const plain = "url = 'https://a.example/'\n"
	for keys, want := range map[string]string{
		"url = 'https://a.example/{id}'":                                      "line 5: site[1].interface.url: {id} needs for_each",
		"url = 'https://a.example/{id}'\nfor_each = [{ id = 1 }, { ip = 2 }]": "row 2: {id} has no value",
		"url = 'https://a.example/{id}'\nfor_each = [{ id = '..' }]":          "another folder",
		"url = 'https://a.example/{id}'\nfor_each = [{ id = '{env:HOME}' }]":  "no braces",
		"url = 'https://a.example/{id}'\nfor_each = ['a']":                    "must be a table",
		"url = 'https://a.example/{month+1}'":                                 "needs a unit",
		"url = 'https://{env:HOST}/'":                                         "in its host",
		plain + "for_each = [{ id = 1 }, { id = 2 }]":                         "same URL as row 1",
		plain + "headers = { User-Agent = 'Mozilla' }":                        "the bot says who it is",
		plain + "headers = { Authorization = 'Bearer abc' }":                  "write {env:NAME}",
		plain + `headers = { X-Key = "a\nb" }`:                                "one line",
		plain + "constants = { sku = '{env:KEY}' }":                           "constants are stored",
		plain + "volatile = ['waitTime']":                                     "not a property of this interface",
		plain + "every = '1ms'":                                               "at least 1s",
		plain + "[[site.interface]]\nurl = 'https://b.example/'":              "a name of its own",
	} {
		_, err := ParseNew([]byte("[[site]]\n[[site.interface]]\n" + mapped + keys))
		assert.ErrorContains(t, err, want, keys)
	}
}

func TestAProfileInForceKeepsItsBraces(t *testing.T) {
	p, err := Parse([]byte("[[site]]\n[site.interface]\nurl = 'https://a.example/?fields=rides{name}'\n" + mapped))
	require.NoError(t, err)
	assert.Equal(t, "https://a.example/?fields=rides{name}", p.Sites[0].On(time.Now()).Interface.URL)
}
