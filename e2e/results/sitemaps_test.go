package results_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/testsite"
)

const xmlType = "Content-Type: application/xml"

// sitemapOf lists entries of the form "URL" or "URL lastmod".
func sitemapOf(root, element string, entries []string) string {
	text := `<` + root + ` xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`
	for _, entry := range entries {
		loc, modified, _ := strings.Cut(entry, " ")
		text += fmt.Sprintf("<%s><loc>%s</loc><lastmod>%s</lastmod></%[1]s>", element, loc, modified)
	}
	return text + `</` + root + `>`
}

func urlset(entries ...string) string { return sitemapOf("urlset", "url", entries) }
func index(entries ...string) string  { return sitemapOf("sitemapindex", "sitemap", entries) }

// rides serves pages that each hold a record named by the path.
func (s site) rides(paths ...string) {
	for _, path := range paths {
		s.put(path, markup(ride(path)))
	}
}

func (b *bot) logged(outcome string) string {
	return strings.Join(b.query(`SELECT url, detail FROM log WHERE outcome = '`+outcome+`'`), "\n")
}

func TestSitemapsNamedInRobotsTxt(t *testing.T) {
	onBothStores(t, func(b *bot) {
		other := testsite.New(b)
		var zipped bytes.Buffer
		writer := gzip.NewWriter(&zipped)
		fmt.Fprint(writer, urlset(b.site.URL("/a"), b.site.URL("/private"), other.URL("/foreign")))
		require.NoError(b, writer.Close())
		b.site.put("/robots.txt", "User-agent: *\nDisallow: /private\nSitemap: SITE/index.xml")
		b.site.put("/index.xml", index("SITE/s.xml.gz", "SITE/s.txt", "SITE/index.xml", other.URL("/s.xml")), xmlType)
		b.site.put("/s.xml.gz", zipped.String(), "Content-Type: application/gzip")
		b.site.put("/s.txt", "SITE/b\nSITE/empty\n", "Content-Type: text/plain")
		b.site.put("/empty", "No data")
		b.site.rides("/", "/a", "/b")
		require.Equal(b, []string{"/", "/index.xml", "/s.xml.gz", "/s.txt", "/a", "/b", "/empty"}, b.crawl())
		require.ElementsMatch(b, []string{"/ 304", "/index.xml 304", "/s.xml.gz 304", "/s.txt 304", "/a 304", "/b 304", "/empty 304"}, b.crawl())
		b.hasRecords("/", "/a", "/b")
		require.Empty(b, other.Log())
	})
}

func TestSitemapAsSeedListsItsOwnFolder(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.use("[[site]]\nname = 'site'\ndepth = 0\nseeds = ['SITE/shop/s.xml']\n")
		b.site.put("/shop/s.xml", urlset("SITE/shop/a", "SITE/b"), xmlType)
		b.site.rides("/shop/a", "/b")
		require.Equal(b, []string{"/shop/s.xml", "/shop/a"}, b.crawl())
		require.Equal(b, []string{"/shop/s.xml 304", "/shop/a 304"}, b.crawl())
		require.Contains(b, b.logged("excluded"), "/b outside what its sitemap may list")
	})
}

func TestSitemapOnAnotherHostListsThisOne(t *testing.T) {
	onBothStores(t, func(b *bot) {
		other := site{testsite.New(b)}
		// Only a seed's host may be a private address.
		b.use(seeded + "[[site]]\nname = 'other'\ndepth = 0\nseeds = ['" + other.URL("/") + "']\n")
		b.site.put("/robots.txt", "Sitemap: "+other.URL("/s.xml"))
		other.put("/s.xml", urlset(b.site.URL("/a"), "SITE/own"), xmlType)
		b.site.rides("/", "/a")
		require.Equal(b, []string{"/", "/a"}, b.crawl())
		require.NotContains(b, other.Paths(), "/own")
	})
}

func TestLastmodPutsChangedPagesFirst(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.site.put("/robots.txt", "Sitemap: SITE/s.xml")
		b.site.put("/s.xml", urlset("SITE/a 2020-01-01", "SITE/b 2020-03-01", "SITE/c 2020-02-01"), xmlType)
		b.site.rides("/", "/a", "/b", "/c")
		require.Equal(b, []string{"/", "/s.xml", "/b", "/c", "/a"}, b.crawl())
		b.site.put("/s.xml", urlset("SITE/a 2020-01-01", "SITE/b 2020-03-01", "SITE/c "+b.date(1)), xmlType)
		require.Equal(b, []string{"/ 304", "/s.xml", "/c 304", "/a 304", "/b 304"}, b.crawl())
	})
}

func TestSitemapLimitsAreNamed(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.use(seeded + "max_pages = 2\n")
		b.site.put("/robots.txt", "Sitemap: SITE/0.xml\nSitemap: SITE/huge.txt")
		for i := range 6 {
			b.site.put(fmt.Sprintf("/%d.xml", i), index(fmt.Sprintf("SITE/%d.xml", i+1)), xmlType)
		}
		var huge strings.Builder
		for i := range 50_001 {
			fmt.Fprintf(&huge, "SITE/p%d\n", i)
		}
		b.site.put("/huge.txt", huge.String(), "Content-Type: text/plain")
		b.site.rides("/", "/p0", "/p1")
		b.crawl()
		b.hasRecords("/", "/p0", "/p1")
		require.Contains(b, b.logged("too_large"), "/huge.txt")
		require.Contains(b, b.logged("over_budget"), "the budget is 2 pages")

		b.use(seeded)
		b.site.remove("/huge.txt")
		require.NotContains(b, b.crawl(), "/4.xml")
		require.Contains(b, b.logged("excluded"), "/4.xml sitemap indexes are followed 3 deep")
	})
}
