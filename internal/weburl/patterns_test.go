package weburl

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern, path string
		want          bool
	}{
		{"/de/", "/DE/a", true}, {"/de/", "/x/de/", false}, {"de/", "/x/de/", true}, {"example", "/", false},
		{"/*.html$", "/a.html.html", true}, {"/*.html$", "/a.html?x", false}, {"/$", "/", true}, {"/a*$", "/abc", true},
		{"/a*b*c", "/acb", false}, {"?page=", "/a?page=2", true}, {"/bücher", "/B%C3%9Ccher", true}, {"/a/b", "/a%2Fb", false},
		{"/a^", "/a?x", true}, {"/a^", "/ab", false}, {"*/a^", "/ab/a/", true},
		{"HTTPS://Example.ch:443/a", "/ab", true}, {"https://example.ch", "/a", true}, {"http://example.ch/", "/", false},
		{"https://*.ch/a$", "/a", true},
	} {
		patterns, err := CompilePatterns([]string{"/never", c.pattern})
		require.NoError(t, err)
		matched, ok := patterns.Match(MustParse("https://example.ch" + c.path))
		require.Equal(t, c.want, ok, "%+v", c)
		require.Equal(t, c.want, matched == c.pattern)
	}
	for _, bad := range []string{"", " ", "^/de/", `\.html$`, "/a#b", "https://a b/"} {
		_, err := CompilePatterns([]string{bad})
		require.ErrorContains(t, err, "pattern", bad)
	}
	require.True(t, Patterns{}.Empty())
}

func TestDefaultExclude(t *testing.T) {
	patterns, err := CompilePatterns(DefaultExclude)
	require.NoError(t, err)
	for want, paths := range map[bool]string{
		true: `/?add-to-cart=1 /p?a=1&add-to-cart=2 /cart /cart/ /cart.php /de-ch/checkout/pay /Login?next=/ /account/logout
			/wp-login.php /blog/wp-admin/ /register /de/warenkorb /fr/panier /fr/déconnexion /it/carrello /it/accedi`,
		false: `/ /cartoons /blog/login-tips /go-cart /registered-offices /checkouts-compared /de/krankenkasse /kassel /it/escursioni /carte`,
	} {
		for path := range strings.FieldsSeq(paths) {
			_, ok := patterns.Match(MustParse("https://example.ch" + path))
			require.Equal(t, want, ok, path)
		}
	}
}

func TestLooksLikeAsset(t *testing.T) {
	for path, want := range map[string]bool{"/a.JPG": true, "/a.pdf?v=1": true, "/a.html": false, "/a?f=b.png": false, "/node.js/": false, "/a.json": false} {
		require.Equal(t, want, MustParse("https://example.zip"+path).LooksLikeAsset(), path)
	}
}

func FuzzPatterns(f *testing.F) {
	f.Add("/a*b$", "/a/b")
	f.Add("https://*/ü^", "/ü?a")
	f.Fuzz(func(t *testing.T, pattern, path string) {
		patterns, err := CompilePatterns([]string{pattern, "*"})
		if u, badURL := Parse("https://example.ch/" + path); err == nil && badURL == nil {
			_, ok := patterns.Match(u)
			require.True(t, ok)
		}
	})
}

func BenchmarkDefaultExclude(b *testing.B) {
	patterns, err := CompilePatterns(DefaultExclude)
	require.NoError(b, err)
	u := MustParse("https://www.example.ch/de/internet/angebote.html?tab=2")
	for b.Loop() {
		patterns.Match(u)
	}
}
