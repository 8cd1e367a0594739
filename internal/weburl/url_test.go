package weburl

import (
	"encoding/json"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestParseNormalises(t *testing.T) {
	for raw, want := range map[string]string{
		"HTTP://Example.CH":                 "http://example.ch/",
		" https://example.ch:443/a#top\n":   "https://example.ch/a",
		"http://example.ch.:080/":           "http://example.ch/",
		"http://example.ch:443/":            "http://example.ch:443/",
		"https://Zürich.example/":           "https://xn--zrich-kva.example/",
		"https://example.ch/a%2fb/ü?q=ü":    "https://example.ch/a%2Fb/%C3%BC?q=%C3%BC",
		"https://example.ch/%7e%41?%62=%3a": "https://example.ch/~A?b=%3A",
		"https://example.ch/a/%2e%2E/b/./":  "https://example.ch/b/",
		"https://example.ch/100%/%%34%31":   "https://example.ch/100%25/%2541",
		"https://example.ch/a|b^ c?a|b":     "https://example.ch/a%7Cb%5E%20c?a|b",
		`https:\\example.ch\a`:              "https://example.ch/a",
		"https://example.ch/a?":             "https://example.ch/a?",
		"http://0x7f.1/":                    "http://127.0.0.1/",
		"http://[0:0::1]:8080":              "http://[::1]:8080/",
	} {
		u, err := Parse(raw)
		require.NoError(t, err, raw)
		require.Equal(t, want, u.String())
	}
}

func TestParseRefuses(t *testing.T) {
	long := "https://example.ch/" + strings.Repeat("a", MaxLength-19)
	require.Len(t, MustParse(long).String(), MaxLength)
	for raw, want := range map[string]error{
		"":                               ErrScheme,
		"/path":                          ErrScheme,
		"ftp://ann:secret@example.ch/":   ErrScheme,
		"data:," + long:                  ErrScheme,
		"https://ann:secret@example.ch/": ErrUserInfo,
		"https://ann@example.ch/":        ErrUserInfo,
		"https://example.ch:999a/secret": ErrInvalid,
		"https://ann:secret/@example.ch": ErrInvalid,
		"https://":                       ErrInvalid,
		"https://a..ch/":                 ErrInvalid,
		"https://a,b.ch/":                ErrInvalid,
		"https://example.ch:0/":          ErrInvalid,
		long + "a":                       ErrTooLong,
		long[:len(long)-2] + "ü":         ErrTooLong,
	} {
		_, err := Parse(raw)
		require.ErrorIs(t, err, want, raw)
		require.NotContains(t, err.Error(), "secret")
	}
}

func TestParts(t *testing.T) {
	for raw, want := range map[string][]string{
		"https://www.example.ch/a?b": {"https", "https://www.example.ch", "example.ch", "www.example.ch", "www.example.ch:443", "/a?b"},
		"http://www.co.uk:81":        {"http", "http://www.co.uk:81", "www.co.uk", "www.co.uk", "www.co.uk:81", "/"},
		"http://[::1]":               {"http", "http://[::1]", "::1", "::1", "[::1]:80", "/"},
		"http://[::ffff:10.0.0.1]:8": {"http", "http://[::ffff:a00:1]:8", "10.0.0.1", "::ffff:a00:1", "[::ffff:a00:1]:8", "/"},
		"":                           {"", "", "", "", "", ""},
	} {
		var u URL
		require.NoError(t, u.UnmarshalText([]byte(raw)))
		require.Equal(t, want, []string{u.Scheme(), u.Origin(), u.Host(), u.Hostname(), u.Address(), u.PathQuery()})
		require.Equal(t, raw == "", u.IsZero())

		text, err := json.Marshal(u)
		require.NoError(t, err)
		var back URL
		require.NoError(t, json.Unmarshal(text, &back))
		require.Equal(t, u, back)
	}
}

func TestResolveOnHost(t *testing.T) {
	page := MustParse("https://www.example.ch/a/b?q")
	for ref, want := range map[string]string{
		"#top": page.String(), "?x": "https://www.example.ch/a/b?x", "c": "https://www.example.ch/a/c",
		"../../c": "https://www.example.ch/c", "http://EXAMPLE.ch:81": "http://example.ch:81/",
		"//example.ch/c":    "https://example.ch/c",
		"//shop.example.ch": "", "https://example.ch@other.ch": "", "mailto:a@example.ch": "", `/\other.ch`: "",
	} {
		got, ok := page.ResolveOnHost(ref)
		require.Equal(t, want, got.String(), ref)
		require.Equal(t, want != "", ok, ref)
	}
}

var bases = []URL{{}, MustParse("https://www.example.ch/a/b?q"), MustParse("http://127.0.0.1:8080/"),
	MustParse("http://xn--zrich-kva.ch//a/"), MustParse("https://[::1]/a%2Fb/c")}

// checkReference holds every law of Resolve, and reports whether the fast path was taken.
func checkReference(t *testing.T, base URL, ref string) bool {
	u, err := base.Resolve(ref)
	onHost, ok := base.ResolveOnHost(ref)
	require.Equal(t, err == nil && u.Host() == base.Host(), ok, "%q on %s", ref, base)
	if len(ref) < MaxLength/4 {
		want, wantErr := base.resolveAny(ref)
		require.Equal(t, wantErr == nil, err == nil, "%q on %s", ref, base)
		require.Equal(t, want, u, "%q on %s", ref, base)
	}
	if err != nil {
		return false
	}
	require.True(t, !ok || onHost == u)
	require.False(t, strings.ContainsFunc(u.String(), func(r rune) bool { return r <= ' ' || r > '~' || r == '#' }), "%q", u)
	require.Equal(t, u, MustParse(u.String()), "%q", ref)
	sent, err := url.Parse(u.String())
	require.NoError(t, err)
	require.Equal(t, u.PathQuery(), sent.RequestURI())
	require.Equal(t, u.String(), sent.String())
	require.Equal(t, u.Hostname(), sent.Hostname())
	host, err := ParseHost(u.Host())
	if webScheme(u.Host()) == "" {
		require.NoError(t, err, u)
		require.Equal(t, u.Host(), host)
	}
	_, fast := base.resolvePlain(trimReference(ref))
	return fast
}

func TestResolveProperties(t *testing.T) {
	starts := []string{"", "", "/", "//", "http://", "https://", "HTTPS://", "http:", "https:/", "https://www.example.ch", "http://example.ch/", "//127.0.0.1"}
	parts := append(strings.Split("/ / / . .. ../ ./ ? # % %2e %2E %2f %41 %c3%bc %4 : :80 :443 :8080 :080 :65536 @ a B ch www. example.ch xn-- xn--zrich-kva 0x 1 127.0.0.1 [::1] - _ ü ß 。 \xff \t \n \x00 \x7f", " "),
		strings.Split(" \\|^`{}[]'\"<>*$&=+;,~", "")...)
	random, fast := rand.New(rand.NewPCG(1, 2)), 0
	const rounds = 40_000
	for range rounds {
		ref := starts[random.IntN(len(starts))]
		for range random.IntN(7) {
			ref += parts[random.IntN(len(parts))]
		}
		if checkReference(t, bases[random.IntN(len(bases))], ref) {
			fast++
		}
	}
	require.Greater(t, fast, rounds/4, "the fast path must be what is tested")
}

func FuzzResolve(f *testing.F) {
	for i, ref := range []string{"https://a.ch:81/b/../c?d#e", "../%2e/ü", "//www.example.ch", "?a='b'", "http://[::1]/"} {
		f.Add(uint8(i), ref)
	}
	f.Fuzz(func(t *testing.T, base uint8, ref string) { checkReference(t, bases[int(base)%len(bases)], ref) })
}

func BenchmarkResolveOnHost(b *testing.B) {
	page := MustParse("https://www.example.ch/de/mobile/abos.html")
	for name, ref := range map[string]string{
		"path": "/de/internet/angebote.html?tab=2", "absolute": "https://www.example.ch/de/internet/angebote.html",
		"foreign": "https://social.example.com/share?u=1", "library": "https://WWW.example.ch/de/internet/angebote.html",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				page.ResolveOnHost(ref)
			}
		})
	}
}
