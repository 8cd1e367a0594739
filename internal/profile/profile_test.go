package profile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

func TestAFaultNamesItsKeyAndLine(t *testing.T) {
	const site = "[[site]] · seeds = ['a.example'] · "
	for text, want := range map[string]string{
		"[bot] · tokn = 'X'":                                                         "line 2: bot.tokn: unknown key",
		"# note ·  · [conduckt] · pace = '1s'":                                       "line 3: conduckt: unknown key",
		"pace = '5s'":                                                                "line 1: pace: unknown key",
		"[bot] · token = Park":                                                       "line 2: ",
		"[bot] · token = 'Park Bot/1'":                                               "line 2: bot.token: ",
		"[bot] · token = 'A' · token = 'B'":                                          "line 3: bot.token: ",
		"[bot] · user_agent = 'Mozilla/5.0'":                                         "line 2: bot.user_agent: must contain the token",
		`[bot] · version = "1\r\nCookie: a"`:                                         "line 2: bot.version: ",
		"[bot] · version = 1.0":                                                      "line 2: bot.version: must be text in quotes",
		"[bot] · purposes = 'search'":                                                "line 2: bot.purposes: must be a list",
		"[bot] · purposes = ['ads']":                                                 "line 2: bot.purposes: ",
		"[conduct] · pace = 'soon'":                                                  "line 2: conduct.pace: ",
		"[conduct] · pace = '-2s'":                                                   "line 2: conduct.pace: ",
		"[conduct] · pace = 2":                                                       "line 2: conduct.pace: ",
		"[conduct] · max_wait = 2.5":                                                 "line 2: conduct.max_wait: ",
		"[conduct] · retries = '3'":                                                  "line 2: conduct.retries: must be a whole number",
		"[conduct] · on_throttle = 'ignore'":                                         "line 2: conduct.on_throttle: ",
		"conduct.cooldown = '0s'":                                                    "line 1: conduct.cooldown: ",
		"[collect] · offers_only = 'yes'":                                            "line 2: collect.offers_only: must be true or false",
		"[collect] · exclude = ['^/a']":                                              "line 2: collect.exclude: ",
		"[signing] · agent_url = 'http://bot.example'":                               "line 2: signing.agent_url: ",
		"[network] · source_addresses = ['here']":                                    "line 2: network.source_addresses: ",
		"[network] · source_addresses = [ · '10.0.0.1', · 'here' · ]":                "line 2: network.source_addresses: ",
		"[network] · proxy = 'http://a:b@proxy.example:1'":                           "line 2: network.proxy: must hold no password",
		"[site] · seeds = ['a.example']":                                             "line 1: site: ",
		"[[site]] · name = 'a'":                                                      "line 1: site[1].seeds: ",
		site + "[[site]] · seeds = ['b.example'] · depth = -1":                       "line 5: site[2].depth: ",
		site + "render_hosts = ['*.cdn.example']":                                    "line 3: site[1].render_hosts: ",
		site + "pace = 5":                                                            "line 3: site[1].pace: ",
		site + "[[site]] · seeds = ['a.example/b']":                                  "line 3: site[2].name: another site",
		site + "[[site.rule]] · name = 'r' · each = '[[' · fields = { name = 'h3' }": "line 5: site[1].rule[1].each: ",
		site + "[[site.rule]] · name = 'r' · fields = { geo.latitude = 'b' }":        "line 5: site[1].rule[1].fields.geo: must be text, not a table; a key with a dot needs quotes",
		"[[site.rule]] · name = 'r'":                                                 "site: must be a table in double brackets, as in [[site]], above",
	} {
		t.Run(text, func(t *testing.T) {
			_, err := Parse([]byte(strings.ReplaceAll(text, " · ", "\n")))
			require.ErrorAs(t, err, new(*Error))
			require.ErrorContains(t, err, want)
			require.NotContains(t, err.Error(), "struct field")
		})
	}
}

func TestALengthOfTimeIsPrintedAsItIsWritten(t *testing.T) {
	for _, text := range []string{"0s", "500ms", "1h30m", "1d", "7d", "90d", "8d12h"} {
		var d Duration
		require.NoError(t, d.UnmarshalText([]byte(text)))
		require.Equal(t, text, d.String())
	}
}

const fullProfile = `
[bot]
token = "ParkBot"
about = { de = "Für Pärke" }
[collect]
exclude = []
[network]
source_addresses = ["10.0.0.7"]
[[site]]
seeds = ["Park.example/de/"]
depth = 0
pace = "0s"
every = "1d"
[[site.rule]]
name = "plans"
each = ".plan"
fields = { name = "h3", price = ".price", "terms.data" = ".data" }
constants = { currency = "CHF" }
[[site]]
name = "api"
[site.interface]
url = "https://park.example/api/rides"
format = "json"
pace = "1m30s"
fields = { name = "title" }
`

func TestAProfileSurvivesBeingWrittenOut(t *testing.T) {
	p, err := Parse([]byte(fullProfile))
	require.NoError(t, err)
	text, err := p.TOML()
	require.NoError(t, err)
	again, err := Parse(text)
	require.NoError(t, err)
	require.Equal(t, p.Sites, again.Sites)
	require.Empty(t, again.Collect.Exclude)
	textAgain, err := again.TOML()
	require.NoError(t, err)
	require.Equal(t, string(text), string(textAgain))

	sites := p.IndexSites()
	require.Equal(t, "park.example", sites.For(weburl.MustParse("http://www.park.example/de/x")).Name)
	require.Equal(t, "api", sites.For(weburl.MustParse("https://park.example/api/other")).Name)
	require.Empty(t, sites.For(weburl.MustParse("https://other.example/")).Name)
}

func TestLoadReadsFilesAsWindowsSavesThem(t *testing.T) {
	want, err := Parse([]byte(fullProfile))
	require.NoError(t, err)
	text := strings.ReplaceAll(fullProfile, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "bot.toml")
	for _, content := range []string{"\ufeff" + text, wide} {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		got, err := Load(path)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestDurations(t *testing.T) {
	for text, want := range map[string]time.Duration{"2s": 2 * time.Second, "1.5 S": 1500 * time.Millisecond, "1d12h": 36 * time.Hour, "0": 0} {
		var d Duration
		require.NoError(t, d.UnmarshalText([]byte(text)))
		require.Equal(t, want, d.Std())
	}
}

func TestTheExamplesReachNoPublicHostAsTheyAre(t *testing.T) {
	for name, agent := range map[string]string{"parkonaut": "ParkonautBot/1.0 (+https://parkonaut.app/bot)", "meconomy": "MEconomyBot/1.0"} {
		p, err := Load(filepath.Join("..", "..", "examples", name+".toml"))
		require.NoError(t, err)
		require.Equal(t, agent, p.Bot.Agent())
		require.False(t, p.Bot.MayReachPublic())
	}
}

func FuzzParse(f *testing.F) {
	f.Add(fullProfile)
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Parse([]byte(text))
		if _, named := errors.AsType[*Error](err); named {
			return
		}
		require.NoError(t, err)
		written, err := p.TOML()
		require.NoError(t, err)
		_, err = Parse(written)
		require.NoError(t, err)
	})
}
