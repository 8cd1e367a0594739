package results_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

func withInterface(format, keys string) string {
	return seeded + "[site.interface]\nurl = 'SITE/api'\nformat = '" + format + "'\n" + keys
}

var withAPI = withInterface("json", "items = 'rides'\nnext = 'next'\ntype = 'TouristAttraction'\ncredit = 'Data: Park'\nfields = { name = 'title' }\n")

func listing(next string, names ...string) string {
	return `{"next":"` + next + `","rides":[{"title":"` + strings.Join(names, `"},{"title":"`) + `"}]}`
}

func TestInterfaceTakesThePlaceOfPages(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.site.put("/robots.txt", "Sitemap: SITE/sitemap.xml")
		b.show(ride("From the page"))
		b.use(withAPI)
		b.site.put("/api", listing("/api2", "A"))
		b.site.put("/api2", listing("", "B"), `Link: </api3>; rel="next"`, `RateLimit: "default";r=0;t=1`)
		b.site.put("/api3", listing("/api3", "C"))
		require.Equal(b, []string{"/api", "/api2", "/api3"}, b.crawl())
		log := b.site.Log()
		require.GreaterOrEqual(b, log[len(log)-1].Start.Sub(log[len(log)-2].Start), time.Second)
		b.hasRecords("A", "B", "C")
		for _, record := range b.records(false) {
			require.Equal(b, "Data: Park", record.Source.Credit)
		}
		require.Equal(b, []string{"/api 304", "/api2 304", "/api3 304"}, b.crawl())
		b.site.put("/api3", listing("/api3", "D"))
		b.crawl()
		b.hasRecords("A", "B", "D")
	})
}

func TestItemsShiftBetweenPagesUnnoticed(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.use(withAPI)
		serve := func(first []string, second ...string) []string {
			b.site.put("/api", listing("", first...))
			if len(second) > 0 {
				b.site.put("/api", listing("/api2", first...))
				b.site.put("/api2", listing("", second...))
			}
			b.crawl()
			return b.news()
		}
		serve([]string{"B", "C"}, "D")
		id := b.ids()["C"]
		require.Equal(b, []string{"added record A"}, serve([]string{"A", "B"}, "C", "D"))
		require.Equal(b, []string{"withdrawn record B"}, serve([]string{"A", "C"}, "D"))
		require.Equal(b, []string{"withdrawn record D"}, serve([]string{"A", "C"}))
		require.Equal(b, id, b.ids()["C"])

		b.site.put("/robots.txt", "User-agent: *\nDisallow: /api$")
		b.crawl()
		b.hasRecords()
		require.NotContains(b, b.dump(), `"name"`)
	})
}

func TestUnchangedLastPageGainsASuccessor(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.use(withAPI)
		b.site.put("/api", listing("", "A"))
		b.crawl()
		b.site.put("/api2", listing("", "B"))
		b.site.Handle("/api", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Link", `</api2>; rel=next`)
			if r.Header.Get("If-None-Match") != "" {
				w.WriteHeader(http.StatusNotModified)
				return
			}
			fmt.Fprint(w, listing("", "A"))
		})
		require.Equal(b, []string{"/api 304", "/api", "/api2"}, b.crawl())
		b.hasRecords("A", "B")
	})
}

func TestFailedPassWithdrawsNothing(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.use(withAPI)
		b.site.put("/api", listing("/api2", "A", "B"))
		b.site.put("/api2", listing("", "C"))
		b.crawl()
		b.site.put("/api", listing("/api2", "A"))
		b.site.answer("/api2", http.StatusBadGateway)
		b.crawl()
		b.hasRecords("A", "B", "C")
		require.Len(b, b.attention().BrokenPages, 1)
		b.site.put("/api2", listing("", "B", "C"))
		b.crawl()
		require.Len(b, b.news(), 3)
		require.Empty(b, b.attention().BrokenPages)
	})
}

func TestARenamedSitesBrokenInterfaceIsReported(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.use(withAPI)
		b.site.put("/api", listing("", "A"))
		b.crawl()
		b.use(strings.Replace(withAPI, "[[site]]\nname = '", "[[site]]\nname = 'new ", 1))
		require.Contains(b, b.profile.Sites[0].Name, "new ")
		b.site.answer("/api", http.StatusBadRequest)
		b.crawl()
		require.Len(b, b.attention().BrokenPages, 1)
	})
}

func TestPagingThatNeverEndsIsReported(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.use(withAPI)
		b.site.put("/api", listing("/api2", "A"))
		for _, next := range []string{"/api", "/api", testsite.New(b).URL("/"), ""} {
			b.site.put("/api2", listing(next, "B"))
			require.Len(b, b.crawl(), 2)
			b.hasRecords("A", "B")
			require.Equal(b, next != "", len(b.attention().BrokenPages) == 1, next)
		}
	})
}

func TestBrokenFileWithdrawsNothing(t *testing.T) {
	onBothStores(t, func(b *bot) {
		const good = "name;price;currency\nS;9,90;CHF\nM;19,90;CHF\n"
		b.use(withInterface("csv", ""))
		for _, file := range []string{good, good[:len(good)-8], "", "<html>Maintenance", "name;price;currency\n", "name;cost\nS;1\n", good} {
			b.site.put("/api", file, "Content-Type: text/csv")
			b.crawl()
			b.hasOffers("S 9.90 verified", "M 19.90 verified")
			require.Equal(b, file != good, len(b.attention().BrokenPages) == 1, file)
		}
		require.Len(b, b.news(), 4)
		b.site.remove("/api")
		b.crawl()
		b.hasOffers()
		require.Len(b, b.attention().BrokenPages, 1)
	})
}

func TestFileCutAtTheReferenceLimitWithdrawsNothing(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.use(withInterface("json-ld", ""))
		b.site.put("/api", graph(plan("M", "10")))
		b.crawl()
		term := `{"name":"n","value":"` + strings.Repeat("v", 500) + `"},`
		items := []string{`{"@id":"#o","@type":"Offer","price":1,"additionalProperty":[` + strings.Repeat(term, 60) + `{}]}`}
		for i := range 200 {
			items = append(items, fmt.Sprintf(`{"@type":"Product","name":"P%d","offers":{"@id":"#o"}}`, i))
		}
		b.site.put("/api", graph(append(items, plan("M", "10"))...))
		b.crawl()
		b.hasOffers("M 10.00 verified")
		require.Contains(b, b.attention().BrokenPages[0].Problem, "references expand past the limit")
	})
}

func TestFileBehindEverNewURLsIsOneFile(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.use(withAPI)
		b.site.put("/signed", listing("", "A"))
		for signature := range 10 {
			b.site.answer("/api", http.StatusFound, fmt.Sprint("Location: /signed?s=", signature))
			b.crawl()
		}
		require.Equal(b, []string{"added record A"}, b.news())
		require.LessOrEqual(b, len(b.query(`SELECT key FROM pages`)), 3)
	})
}

const (
	alternate = `<link rel=alternate type="application/ld+json" href="/data">`
	jsonLD    = "Content-Type: application/ld+json"
)

func TestAlternateStandsAndFallsWithItsPage(t *testing.T) {
	onBothStores(t, func(b *bot) {
		page := alternate + markup(ride("Page"))
		b.site.put("/", page)
		b.site.put("/data", graph(ride("Alternate")), jsonLD)
		require.Equal(b, []string{"/", "/data"}, b.crawl())
		require.Equal(b, []string{"/ 304", "/data 304"}, b.crawl())
		b.hasRecords("Alternate")
		b.site.answer("/data", http.StatusInternalServerError)
		b.crawl()
		b.hasRecords("Alternate")
		b.site.remove("/data")
		b.crawl()
		b.hasRecords("Page")
		b.site.put("/data", graph(ride("Alternate")), jsonLD)
		b.crawl()
		b.hasRecords("Alternate")

		b.site.put("/", `<meta name=robots content=noai>`+page)
		require.Equal(b, []string{"/"}, b.crawl())
		require.Equal(b, []string{"/ 304"}, b.crawl())
		b.hasRecords()
		require.NotContains(b, b.dump(), `"@type"`)
	})
}

func TestFailingAlternateLeavesThePagesMarkup(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.site.put("/", alternate+markup(ride("Page")))
		b.site.put("/data", "{", jsonLD)
		require.Equal(b, []string{"/", "/data", "/"}, b.crawl())
		require.Equal(b, []string{"/ 304", "/data"}, b.crawl())
		require.Equal(b, []string{"added record Page"}, b.news())
	})
}

func TestSharedAlternateCostsNoPageItsData(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.site.put("/data", graph(ride("Park")), jsonLD)
		for _, version := range []string{"one", "two"} {
			b.site.put("/", version+alternate+markup(ride("Home"))+links("/a", "/b"))
			b.site.put("/a", version+alternate+markup(ride("A")))
			b.site.put("/b", version+alternate+markup(ride("B")))
			b.crawl()
			b.hasRecords("Park", "Home", "A", "B")
		}
	})
}

func TestAnnouncedInterfacesStayFlaggedUntilDealtWith(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.site.put("/", `<link rel=alternate type="application/rss+xml" href="/feed">`+testsite.Page("Park"), `Link: </catalog>; rel="api-catalog"`)
		require.Equal(b, []string{"/"}, b.crawl())
		b.store.Advance(100 * day)
		require.Equal(b, []string{"/ 304"}, b.crawl())
		require.NoError(b, b.store.Prune(b.Context()))
		summary, err := app.NeedsAttention(b.Context(), b.store, "", b.last.ID)
		require.NoError(b, err)
		require.Len(b, summary.Interfaces, 2)
		b.use(seeded + "dismiss = ['/feed']\n")
		require.Len(b, b.attention().Interfaces, 1)
		require.Equal(b, "api-catalog", b.attention().Interfaces[0].Kind)
		b.use(withAPI)
		require.Empty(b, b.attention().Interfaces)
	})
}
