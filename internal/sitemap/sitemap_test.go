package sitemap

import (
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

const urlset = `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="http://images.example/">
<url><image:image><image:loc>https://a.ch/i.jpg</image:loc></image:image><image:loc>https://a.ch/j.jpg</image:loc>
<loc> https://a.ch/ü?a=1&amp;b=2&copy=3 </loc><lastmod>2026-01-02T04:00+01:00</lastmod></url>
<url><lastmod>2026-01-02</lastmod></url>
<url><loc><![CDATA[https://a.ch/b]]></loc><lastmod>never</lastmod></url></urlset>`

var modified = time.Date(2026, 1, 2, 3, 0, 0, 0, time.UTC)

func read(body string) (entries []Entry, err error) {
	err = Read(strings.NewReader(body), func(e Entry) { entries = append(entries, e) })
	return entries, err
}

func gzipped(tb testing.TB, body string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, body)
	require.NoError(tb, err)
	require.NoError(tb, w.Close())
	return out.String()
}

func TestEveryEncodingGivesTheSameEntries(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`<?xml version="1.0" encoding="UTF-16"?>` + urlset)
	require.NoError(t, err)
	for name, body := range map[string]string{
		"plain": urlset, "gzip": gzipped(t, urlset), "gzip twice": gzipped(t, gzipped(t, urlset)), "UTF-16": utf16,
		"BOM and space": "\uFEFF\n <?xml version='1.0'?><!-- c -->" + urlset + "<script>",
		"Latin-1":       `<?xml version="1.0" encoding="ISO-8859-1"?>` + strings.ReplaceAll(urlset, "ü", "\xfc"),
	} {
		entries, err := read(body)
		require.NoError(t, err, name)
		require.Equal(t, []Entry{{URL: "https://a.ch/ü?a=1&b=2&copy=3", Modified: modified}, {URL: "https://a.ch/b"}}, entries, name)
		require.True(t, Sniff("application/xml", []byte(body)), name)
	}
}

func TestFormats(t *testing.T) {
	for body, want := range map[string][]Entry{
		`<s:sitemapindex xmlns:s="x"><s:sitemap><s:loc>https://a.ch/s</s:loc></s:sitemap></s:sitemapindex>`: {{URL: "https://a.ch/s", Index: true}},
		"https://a.ch/1\r\n\r\nnote\rHTTP://a.ch/2":                                                         {{URL: "https://a.ch/1"}, {URL: "HTTP://a.ch/2"}},
		`<rss><channel><link>https://a.ch/</link><item><atom:link href="x"/><description>a<br>b</p></description>
		<link>https://a.ch/1</link><pubDate>Fri, 2 Jan 2026 04:00:00 +0100</pubDate></item></channel></rss>`: {{URL: "https://a.ch/1", Modified: modified}},
		`<feed><link href="https://a.ch/"/><entry><link rel="edit" href="e"/><link href="https://a.ch/1"/>
		<updated>2026-01-02T03:00:00Z</updated><published>2020-01-01T00:00:00Z</published></entry></feed>`: {{URL: "https://a.ch/1", Modified: modified}},
		"<urlset/>": nil,
	} {
		entries, err := read(body)
		require.NoError(t, err, body)
		require.Equal(t, want, entries)
	}
}

func TestRefusals(t *testing.T) {
	const entry = "<url><loc>https://a.ch/</loc></url>"
	for name, c := range map[string]struct {
		body    string
		want    error
		entries int
	}{
		"empty":     {"", ErrNotSitemap, 0},
		"HTML":      {"<!DOCTYPE html><html><body>", ErrNotSitemap, 0},
		"JSON":      {`{"url":"https://a.ch/"}`, ErrNotSitemap, 0},
		"deep":      {"<urlset>" + strings.Repeat("<a>", 100_000), ErrNotSitemap, 0},
		"cut":       {"<urlset>" + entry + "<url><loc>https://a.ch/par", io.ErrUnexpectedEOF, 1},
		"full":      {strings.Repeat("https://a.ch/\n", MaxEntries), nil, MaxEntries},
		"too many":  {"<urlset>" + strings.Repeat(entry, MaxEntries+1) + "</urlset>", ErrTooMany, MaxEntries},
		"huge tag":  {"<urlset><url" + strings.Repeat(" a", maxPartSize), ErrTooLarge, 0},
		"huge line": {"https://a.ch/" + strings.Repeat("a", maxPartSize), ErrTooLarge, 0},
		"1 GB":      {gzipped(t, "https://a.ch/\n") + strings.Repeat(gzipped(t, strings.Repeat("\n", 1<<20)), 1024), ErrTooLarge, 1},
	} {
		entries, err := read(c.body)
		require.ErrorIs(t, err, c.want, name)
		require.Len(t, entries, c.entries, name)
	}
	broken := io.MultiReader(strings.NewReader("https://a.ch/par"), iotest.ErrReader(io.ErrClosedPipe))
	require.ErrorIs(t, Read(broken, func(e Entry) { t.Errorf("visited the cut line %q", e.URL) }), io.ErrClosedPipe)
}

func TestScope(t *testing.T) {
	sitemap := weburl.MustParse("https://a.ch/catalog/sitemap.xml?from=/x/")
	for entry, want := range map[string]bool{
		"https://a.ch/catalog/a/b": true, "https://a.ch/images/a": false, "https://a.ch/catalog/../a": false,
		"http://a.ch/catalog/a": false, "https://www.a.ch/catalog/a": false, "https://a.ch:8/catalog/a": false,
	} {
		require.Equal(t, want, InScope(sitemap, weburl.MustParse(entry)), entry)
	}
	require.True(t, InScope(weburl.MustParse("https://a.ch/robots.txt"), weburl.MustParse("https://a.ch/images/a")))
	require.True(t, InIndexScope(sitemap, weburl.MustParse("https://a.ch/other.xml")))
	require.False(t, InIndexScope(sitemap, weburl.MustParse("https://b.ch/catalog/s.xml")))
}

func TestSniff(t *testing.T) {
	require.True(t, Sniff("text/plain; charset=utf-8", []byte("https://a.ch/1\nhttps://a.ch/2\nhtt")))
	require.True(t, Sniff("", []byte(`<?xml version="1.0"?><rss version="2.0"><chan`)))
	require.False(t, Sniff("text/plain", []byte("https://a.ch/ is our site")))
	require.False(t, Sniff("text/csv", []byte("https://a.ch/,1")))
	require.False(t, Sniff("image/svg+xml", []byte("<svg><feed>")))
	require.False(t, Sniff("", nil))
}

func FuzzRead(f *testing.F) {
	for _, body := range []string{urlset, gzipped(f, urlset), "https://a.ch/\n", `<feed><entry><link href="a"/></entry></feed>`} {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		entries, _ := read(body)
		require.True(t, len(entries) == 0 || body[0] != '<' || Sniff("", []byte(body)))
		for _, e := range entries {
			require.True(t, e.URL != "" && utf8.ValidString(e.URL) && !strings.Contains(e.URL, "\x00"), "%q", e.URL)
		}
	})
}
