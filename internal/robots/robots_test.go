package robots

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

// parseShort reads a file written on one line, for FooBot. Without a
// user-agent line it stands under *.
func parseShort(short string) *Rules {
	if !strings.Contains(short, "UA:") {
		short = "UA: * · " + short
	}
	return Parse([]byte(strings.NewReplacer(" · ", "\n", "UA:", "User-agent:", "A:", "Allow:", "D:", "Disallow:").Replace(short)), "FooBot")
}

func TestEdgeCases(t *testing.T) {
	const allow, deny = true, false
	for _, c := range []struct {
		file, path string
		want       bool
	}{
		{"UA: foobot · D: /", "/x", deny},
		{"UA: Foo · D: /", "/x", allow},
		{"UA: FooBot-News · D: /", "/x", allow},
		{"UA: FooBot/1.0 · D: /", "/x", deny},
		{"UA: * · D: / · UA: FooBot", "/x", allow},
		{"UA: * · D: /a · UA: FooBot · D: /b", "/a", allow},
		{"UA: FooBot · D: /a · UA: X · D: /b · UA: FooBot · D: /c", "/c", deny},
		{"UA: * · A: / · UA: X · D: / · UA: * · D: /lp", "/lp", deny},
		{"D: / · UA: * · D: /a", "/x", allow},
		{"UA: * · Crawl-delay: 10 · UA: BadBot · D: /", "/x", deny},
		{"UA: * · D: · UA: BadBot · D: /", "/x", allow},
		{"D: /", "/robots.txt", allow},
		{"D: /fish", "/fishing", deny},
		{"D: /fish", "/Fish", allow},
		{"D: /fish/", "/fish", allow},
		{"D: fish", "/fish", allow},
		{"D: /a # note", "/a", deny},
		{"A: /p · D: /p", "/p", allow},
		{"A: /page · D: /*.htm", "/page.htm", deny},
		{"A: /$ · D: /", "/", allow},
		{"A: /$ · D: /", "/?a=1", deny},
		{"D: *.gif$", "/a/b.gif", deny},
		{"D: *.gif$", "/a/b.gif?x", allow},
		{"D: /*?", "/a?", deny},
		{"D: /a$b", "/a$b", deny},
		{"D: /ツ", "/%e3%83%84", deny},
		{"D: /baz", "/%62%61%7A", deny},
		{"D: /a/b", "/a%2Fb", allow},
		{"D: /f-%2A.html", "/f-*.html", deny},
		{"D: /f-%2A.html", "/f-x.html", allow},
		{"D: /foo-%24", "/foo-$", deny},
		{"D: /r?u=https://a.b", "/r?u=https%3A%2F%2Fa.b", deny},

		// Faults that other crawlers shipped.
		{"\uFEFFUA: * · D: /", "/x", deny},
		{"UA: Foo · A: / · UA: * · D: /", "/x", deny},
		{"UA: FooBot · D: /a · UA: FooBot · D: /b", "/a", deny},
		{"UA: FooBot · D: /a · UA: FooBot · D: /b", "/b", deny},
		{"UA: FooBot · Crawl-delay: 5 · UA: Other · D: /", "/x", deny},

		// Leniency, and spellings of one URL.
		{"Disallow /x", "/x", deny},
		{"Disallow /x y", "/x", allow},
		{"dissalow : /x", "/x", deny},
		{"UA: X · D: /y · user agent: FooBot\rD: /x\r\n", "/x", deny},
		{"A: /d/index.html · D: /", "/d/", deny},
		{"D: /a b", "/a%20b", deny},
		{"D: /a|b", "/a|b", deny},
		{"D: /a%7Cb", "/a|b", deny},
		{"D: /*a%7Cb", "/?a|b", deny},
		{"D: /*/.", "/a/.", deny},
		{"D: /*?q='", "/?q='", deny},
		{"D: /r?u=https%3A%2F%2Fa.b", "/r?u=https://a.b", deny},
		{"D: /private", "/x/../private", deny},
		{"D: /a*b", "/x/a/b", allow},
	} {
		verdict, err := parseShort(c.file).CheckRaw(c.path)
		require.NoError(t, err)
		require.Equal(t, c.want, verdict.Allowed, "%+v", c)
	}
}

func TestVerdictNamesTheLine(t *testing.T) {
	rules := parseShort("UA: *\r\n\r\nD: /a # why\rA: /a/b · D: /\xff\x00")
	require.Equal(t, Verdict{false, "Disallow: /a", 3}, rules.CheckPath("/a"))
	require.Equal(t, Verdict{true, "Allow: /a/b", 4}, rules.CheckPath("/a/b"))
	require.Equal(t, Verdict{false, "Disallow: /\uFFFD ", 5}, rules.CheckPath("/%ff%00"))
	require.Equal(t, Verdict{Allowed: true}, rules.CheckPath(""))
	require.True(t, Parse(nil, "FooBot").CheckPath("/a").Allowed)

	verdict, err := rules.CheckRaw("example.ch/a")
	require.NoError(t, err)
	require.False(t, verdict.Allowed)
	_, err = rules.CheckRaw("ftp://example.ch/")
	require.ErrorIs(t, err, weburl.ErrScheme)
}

func TestCrawlDelay(t *testing.T) {
	for file, want := range map[string]time.Duration{
		"Crawl-delay: 0.5": 500 * time.Millisecond, "Crawl-delay: 86400": 24 * time.Hour,
		"Crawl-delay: inf": 0, "Crawl-delay: NaN": 0, "Crawl-delay: -3": 0, "Crawl-delay: 0x10": 0, "Crawl-delay:": 0,
		"Crawl-delay: 1e300": maxDelay, "Crawl-delay: " + strings.Repeat("9", 400): maxDelay,
		"Crawl-delay: 9 · Crawl-delay: 3":                           9 * time.Second,
		"UA: * · Crawl-delay: 9 · UA: FooBot · Crawl-delay: 3":      3 * time.Second,
		"UA: FooBot · Crawl-delay: 3 · UA: Other · Crawl-delay: 90": 3 * time.Second,
		"UA: FooBot · UA: Other · D: /a · Crawl-delay: 3":           3 * time.Second,
		"UA: * · Crawl-delay: 9 · UA: FooBot · D: /a":               9 * time.Second,
		"UA: * · Crawl-delay: 9 · D: /a · UA: FooBot · D: /a":       0,
	} {
		require.Equal(t, want, parseShort(file).CrawlDelay(), file)
	}
}

func TestSitemapsAndLicenses(t *testing.T) {
	const global = "License: https://a.ch/all.xml · Sitemap: https://B.ch/s.xml · UA: Other · License: https://a.ch/other.xml · D: / · "
	rules := parseShort(global + "Site-map: https://b.ch/s.xml · Sitemap: /relative.xml · Sitemap: https://a.ch/t.xml")
	require.Equal(t, "[https://b.ch/s.xml https://c.ch/relative.xml https://a.ch/t.xml]", fmt.Sprint(rules.Sitemaps(weburl.MustParse("https://c.ch/a/b"))))
	require.Equal(t, []string{"https://a.ch/all.xml"}, rules.Licenses())
	require.Equal(t, []string{"https://a.ch/own.xml"}, parseShort(global+"UA: FooBot · License: https://a.ch/own.xml").Licenses())
}

func TestSizeLimitDropsTheCutLine(t *testing.T) {
	const head, tail = "User-agent: *\nDisallow: /\n", "\nAllow: /pub"
	full := head + strings.Repeat("#", MaxSize-len(head)-len(tail)) + tail
	for extra, allowed := range map[string]bool{"": true, "\nDisallow: /pub/": true, "lic": false} {
		rules := Parse([]byte(full+extra), "FooBot")
		require.Equal(t, allowed, rules.CheckPath("/pub/a").Allowed, extra)
		require.Equal(t, extra != "", rules.Truncated())
	}
}
