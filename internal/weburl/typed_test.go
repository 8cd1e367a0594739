package weburl

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestParseTyped(t *testing.T) {
	for typed, want := range map[string]string{
		"Example.CH": "https://example.ch/", " WWW.Zürich.ch/Preise\u00a0": "https://www.xn--zrich-kva.ch/Preise",
		"example.ch:8443/@ann": "https://example.ch:8443/@ann", "<http://example.ch>": "http://example.ch/",
		"//park.example?a=http://b": "https://park.example/?a=http://b", "localhost:8080": "http://localhost:8080/",
		"127.0.0.1:81/a": "http://127.0.0.1:81/a", "192.168.1.2": "http://192.168.1.2/", "::1": "http://[::1]/",
		"203.0.113.5": "https://203.0.113.5/", "https://localhost": "https://localhost/", "http://intranet": "http://intranet/",
	} {
		u, err := ParseTyped(typed)
		require.NoError(t, err, typed)
		require.Equal(t, want, u.String())
	}
	for typed, want := range map[string]error{
		"": ErrInvalid, "Website": ErrInvalid, "two words": ErrInvalid, "parks.csv": ErrInvalid, "19.95": ErrInvalid,
		"2026": ErrInvalid, "/tarife": ErrInvalid, "http//example.ch": ErrInvalid, "https://https://example.ch": ErrInvalid,
		"https://a.ch/ https://b.ch/": ErrInvalid, "htps://example.ch": ErrScheme, "tel:+41": ErrScheme,
		"info@example.ch": ErrEmail, "mailto:info@example.ch": ErrEmail, "ann:secret@example.ch": ErrUserInfo,
	} {
		_, err := ParseTyped(typed)
		require.ErrorIs(t, err, want, typed)
		require.NotContains(t, err.Error(), "secret")
	}
}

func TestHosts(t *testing.T) {
	for typed, want := range map[string]string{"https://WWW.Example.CH.:8/a": "example.ch", "intranet": "intranet", "[::1]:80": "::1", "www.ch": "www.ch"} {
		host, err := ParseHost(typed)
		require.NoError(t, err)
		require.Equal(t, want, host)
	}
	require.Equal(t, []string{"a.b.example.co.uk", "b.example.co.uk", "example.co.uk"}, Domains("a.b.example.co.uk"))
	require.Equal(t, []string{"ann.github.io"}, Domains("ann.github.io"))
	require.Equal(t, []string{"b.s3.amazonaws.com", "amazonaws.com"}, Domains("b.s3.amazonaws.com"))
	require.Equal(t, []string{"10.0.0.1"}, Domains("10.0.0.1"))
	require.Equal(t, "example.co.uk", RegistrableDomain("a.example.co.uk"))
	require.Equal(t, "10.0.0.1", RegistrableDomain("10.0.0.1"))
	require.Equal(t, "localhost", RegistrableDomain("localhost"))
}

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"Zoo,https://ann:se@cret@a.ch/@b": "Zoo,https://***@a.ch/@b", "ann:secret@a.ch": "***@a.ch",
		"https://ann:se/cr et@a.ch": "https://***@a.ch", "https://token@a.ch": "https://***@a.ch",
		"info@a.ch": "info@a.ch", "https://a.ch/@ann": "https://a.ch/@ann",
	} {
		require.Equal(t, want, Redact(text))
	}
}

func TestParseTarget(t *testing.T) {
	for typed, want := range map[string]Target{
		"example.ch": {"example.ch", ""}, "www.example.ch": {"example.ch", ""}, "https://Example.CH:8443/": {"example.ch", ""},
		"*.example.ch": {"example.ch", ""}, "https://*.example.ch/*": {"example.ch", ""},
		"example.ch/tarife/": {"example.ch", "/tarife/"}, "example.ch/bücher/*": {"example.ch", "/b%C3%BCcher/"},
		"localhost:80": {"localhost", ""}, "127.0.0.1": {"127.0.0.1", ""}, "[::1]/a": {"::1", "/a"},
	} {
		got, err := ParseTarget(typed)
		require.NoError(t, err, typed)
		require.Equal(t, want, got)
	}
	for typed, want := range map[string]string{
		"ch": "public suffix", "*.co.uk": "public suffix", "https://github.io/": "public suffix", "": "expected a name",
		"info@example.ch": "e-mail", "example.ch/*/preise": "not a pattern", "a.ch, b.ch": "space",
	} {
		_, err := ParseTarget(typed)
		require.ErrorContains(t, err, want, typed)
	}
	for typed, want := range map[string]string{"/": "", "/a/../%62": "/b", "//other.ch/a": "//other.ch/a"} {
		path, err := ParsePath(typed)
		require.NoError(t, err)
		require.Equal(t, want, path)
	}
	_, err := ParsePath("tarife/")
	require.ErrorContains(t, err, "must start with /")
}

func TestTargetCovers(t *testing.T) {
	target := Target{"example.ch", "/tarife/"}
	for raw, want := range map[string]bool{
		"https://example.ch/tarife/a": true, "http://a.www.example.ch:81/tarife/": true, "https://example.ch/tarife": true,
		"https://example.ch/tarife?x": true, "https://example.ch//TARIFE%2fa": true, "https://example.ch/tarifen": false,
		"https://example.ch/": false, "https://myexample.ch/tarife/": false, "https://example.ch.example/tarife/": false,
	} {
		require.Equal(t, want, target.Covers(MustParse(raw)), raw)
	}
	require.True(t, Target{"example.ch", "/b%C3%BCcher"}.Covers(MustParse("https://example.ch/BÜCHER/1")))
	require.True(t, Target{Host: "example.ch"}.Covers(MustParse("https://www.example.ch/a")))
	require.True(t, target.CoversHost("shop.example.ch"))
	require.False(t, Target{}.CoversHost("example.ch"))
}

func FuzzTyped(f *testing.F) {
	for _, s := range []string{"Example.CH/a", "*.example.ch/ü/*", "[::1]:80/a?b", "<a@b.ch>"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		target, err := ParseTarget(s)
		if err != nil {
			return
		}
		again, err := ParseTarget(target.String())
		require.NoError(t, err)
		require.Equal(t, target, again)
		if u, err := ParseTyped(s); err == nil {
			require.True(t, target.Covers(u))
		}
	})
}
