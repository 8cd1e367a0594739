package results_test

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/reason"
)

// onSQLite is for the tests that read hundreds of pages.
func onSQLite(t *testing.T) *bot {
	t.Parallel()
	return newBot(t, "sqlite")
}

// made serves every other path with what page makes of it, or else 404.
func (s site) made(page func(r *http.Request) string) {
	s.Handle("*", func(w http.ResponseWriter, r *http.Request) {
		body := page(r)
		if w.Header().Set("Content-Type", "text/html"); body == "" {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, body)
	})
}

func numbered(prefix string, from, to int) (paths []string) {
	for i := from; i < to; i++ {
		paths = append(paths, fmt.Sprint(prefix, i))
	}
	return paths
}

func under(prefix string, requests []string) []string {
	return slices.DeleteFunc(slices.Clone(requests), func(path string) bool { return !strings.HasPrefix(path, prefix) })
}

func productPage(r *http.Request) string {
	if strings.HasPrefix(r.URL.Path, "/product/") {
		return markup(plan(r.URL.Path, "10"))
	}
	return ""
}

// filterLinks adds each further filter to a list's query.
func filterLinks(r *http.Request) (html string) {
	for _, name := range strings.Fields("a b c d e f g h") {
		if query := r.URL.Query(); !query.Has(name) {
			query.Set(name, "1")
			html += links(r.URL.Path + "?" + query.Encode())
		}
	}
	return html
}

func TestFiltersLeaveTheBudgetToProducts(t *testing.T) {
	b := onSQLite(t)
	b.use("[[site]]\nname = 'site'\nseeds = ['SITE/list']\nmax_pages = 60\ndepth = 6\n")
	b.site.made(func(r *http.Request) string {
		switch r.URL.Path {
		case "/list":
			return `<link rel=canonical href=/list>` + filterLinks(r) + links("/shelves/")
		case "/shelves/":
			return links("/shelves/top")
		case "/shelves/top":
			return links(numbered("/product/", 0, 12)...)
		}
		return productPage(r)
	})
	require.Len(b, b.crawl(), 61)
	require.Len(b, b.offers(), 12)
	require.Len(b, b.query(`SELECT id FROM log WHERE outcome = 'over_budget'`), 1)
}

func TestAnEndlessArchiveWithTheFootersDataSinks(t *testing.T) {
	b, products := onSQLite(t), 0
	b.use(seeded + "max_pages = 40\ndepth = 50\n")
	footer := markup(`{"@type":"Organization","name":"Shop"}`)
	b.site.made(func(r *http.Request) string {
		switch n, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/archive/")); {
		case r.URL.Path == "/":
			return footer + links(numbered("/archive/", 1, 30)...) + links("/shop/")
		case r.URL.Path == "/shop/":
			return footer + links("/shop/all")
		case r.URL.Path == "/shop/all":
			return footer + links(numbered("/product/", 0, products)...)
		case err == nil:
			return footer + links(numbered("/archive/", 30*n, 30*n+30)...)
		}
		return productPage(r)
	})
	for _, products = range []int{3, 6, 9} {
		require.Len(b, under("/product/", b.crawl()), products)
		require.Len(b, b.offers(), products)
	}
}

func TestASiteLargerThanItsBudgetIsCoveredInRotation(t *testing.T) {
	for name, lastmod := range map[string]func(*bot) string{
		"no lastmod":            func(*bot) string { return "" },
		"a true lastmod":        func(*bot) string { return " 2020-01-01" },
		"lastmod is always now": func(b *bot) string { return " " + b.date(1) },
	} {
		t.Run(name, func(t *testing.T) {
			b := onSQLite(t)
			b.use("[offers]\nmax_age = '3d'\n" + seeded + "max_pages = 12\n")
			b.site.put("/", "Welcome")
			b.site.made(productPage)
			crawl := func() []string {
				var entries []string
				for _, path := range numbered("/product/", 0, 48) {
					entries = append(entries, "SITE"+path+lastmod(b))
				}
				b.site.put("/sitemap.xml", urlset(entries...), xmlType)
				requests := b.crawl()
				require.Len(b, under("/sitemap.xml", requests), 1)
				return under("/product/", requests)
			}
			crawl()
			require.Contains(b, b.attention().Rotations[0].Detail, "read 12 of 12 known pages with data, and 36 more have never been read. A round takes 4 crawls.")
			require.False(b, b.attention().Rotations[0].GoesStale)
			for days := 1; len(b.query(`SELECT id FROM offers`)) < 48; days++ {
				require.Less(b, days, 10)
				crawl()
			}
			round := slices.Concat(crawl(), crawl(), crawl(), crawl())
			require.ElementsMatch(b, numbered("/product/", 0, 48), round)
			require.True(b, b.attention().Rotations[0].GoesStale)

			b.use(seeded)
			require.Len(b, crawl(), 48)
			require.Empty(b, b.attention().Rotations)
		})
	}
}

func TestChangedAndNewPagesOfEverySitemapGetTheirTurn(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.use(seeded + "max_pages = 6\n")
		b.site.put("/robots.txt", "Sitemap: /index.xml")
		b.site.put("/", "Welcome")
		b.site.put("/index.xml", index("SITE/1.xml", "SITE/2.xml"), xmlType)
		b.site.put("/1.xml", urlset(numbered("SITE/product/", 0, 2000)...), xmlType)
		b.site.put("/2.xml", urlset("SITE/product/late 2020-01-01"), xmlType)
		b.site.made(productPage)
		b.crawl()
		b.site.put("/2.xml", urlset("SITE/product/late 2020-01-01", "SITE/product/new "+b.date(1), "SITE/product/5 "+b.date(1)), xmlType)
		require.Equal(b, []string{"/product/5", "/product/new"}, under("/product/", b.crawl())[:2])
		require.Len(b, b.offers(), 10, "one known page, and three never read, share the rest")
	})
}

func TestLargeSitemapsLeaveLinksTheirRoom(t *testing.T) {
	b := onSQLite(t)
	b.use(seeded + "max_pages = 30\n")
	b.site.put("/", links("/hub"))
	b.site.put("/hub", links("/rides/unlisted"))
	b.site.rides("/rides/unlisted")
	b.site.put("/sitemap.xml", index(numbered("SITE/map", 0, 12)...), xmlType)
	for i := range 12 {
		b.site.put(fmt.Sprint("/map", i), urlset(numbered("SITE/dead/", 100*i, 100*i+100)...), xmlType)
	}
	b.crawl()
	b.hasRecords("/rides/unlisted")
}

func TestPagingCostsNoDepth(t *testing.T) {
	for name, pager := range map[string]func(n int) string{
		"link":    func(n int) string { return fmt.Sprintf(`<link rel=next href="/list?from=%d">`, n+1) },
		"anchor":  func(n int) string { return fmt.Sprintf(`<a rel=next href="/list?from=%d">`, n+1) },
		"numbers": func(int) string { return links(numbered("/list?page=", 2, 7)...) },
	} {
		t.Run(name, func(t *testing.T) {
			b := onSQLite(t)
			b.use("[[site]]\nname = 'site'\nseeds = ['SITE/list']\ndepth = 1\n")
			b.site.made(func(r *http.Request) string {
				n, _ := strconv.Atoi(r.FormValue("from") + r.FormValue("page"))
				if n = max(n, 1); r.URL.Path == "/list" && n <= 6 {
					return pager(n) + links(fmt.Sprint("/product/", n))
				}
				return productPage(r)
			})
			b.crawl()
			require.Len(b, b.offers(), 6)
			require.Empty(b, b.logged("too_deep"))
		})
	}
}

func TestACalendarsPagingEnds(t *testing.T) {
	b := onSQLite(t)
	b.site.made(func(r *http.Request) string {
		n, _ := strconv.Atoi(r.FormValue("month"))
		return fmt.Sprintf(`<a rel=next href="/?month=%d">`, n+1)
	})
	require.Less(b, len(b.crawl()), 25)
}

func TestACutByDepthIsNamed(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.use(seeded + "depth = 2\n")
		b.site.put("/", links("/a"))
		b.site.put("/a", links("/b", "/c"))
		b.site.put("/b", markup(ride("B"))+links("/", "/a", "/c", "/login"))
		b.site.put("/c", "Nothing")
		b.crawl()
		b.crawl()
		require.Empty(b, b.logged("too_deep"))
		b.site.put("/c", links("/d", "/e"))
		require.NotContains(b, b.crawl(), "/d 404")
		require.Equal(b, b.site.URL("/d this and any further links past the depth of 2"), b.logged("too_deep"))
		summary, err := b.store.Crawls.Summarise(b.Context(), b.last)
		require.NoError(b, err)
		counts := map[reason.Reason]int{}
		for _, outcome := range summary.Outcomes {
			counts[outcome.Reason] = outcome.Count
		}
		require.Equal(b, map[reason.Reason]int{reason.NotModified: 3, reason.NoData: 1, reason.TooDeep: 2}, counts, "a missing /sitemap.xml is no news")
	})
}

func TestTheUsualSitemapIsTriedUnlessOneIsNamed(t *testing.T) {
	b := onSQLite(t)
	b.site.put("/", links("/de/"))
	b.site.rides("/de/", "/listed")
	b.site.answer("/sitemap.xml", http.StatusFound, "Location: /missing")
	require.Equal(b, []string{"/", "/sitemap.xml 302", "/de/"}, b.crawl())
	b.site.put("/sitemap.xml", urlset("SITE/listed"), xmlType)
	require.Contains(b, b.crawl(), "/listed")
	b.site.put("/robots.txt", "Sitemap: other.xml")
	require.Equal(b, []string{"/other.xml 404"}, slices.Concat(under("/other", b.crawl()), under("/sitemap", b.crawl())))
}
