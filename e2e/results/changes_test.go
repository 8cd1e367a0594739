package results_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/galateo-crawler/galateo/internal/demo"
	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/ledger"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

func TestOnlyChangedDataIsAChange(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.show(ride("A"), ride("B"), plan("M", "39.9"))
		require.Equal(b, []string{"added record A", "added record B", "added record M", "added offer M"}, b.news())
		ids := b.ids()
		b.site.put("/", "<p>Today's weather</p>"+markup(plan("M", "39.9"), `{"name":"B", "@type":"TouristAttraction"}`, ride("A")))
		require.Equal(b, []string{"/"}, b.crawl())
		require.Equal(b, []string{"/ 304"}, b.crawl())
		require.Empty(b, b.news())
		require.Equal(b, ids, b.ids())
		source := b.records(false)[0].Source
		require.GreaterOrEqual(b, source.CheckedAt.Sub(source.FetchedAt), day)

		b.show(ride("C"), ride("B"), plan("M", "39.90"))
		require.ElementsMatch(b, []string{"added record C", "withdrawn record A", "changed record M"}, b.news(), "the offer is the same")
		b.show(ride("C"), ride("B"), plan("M", "42"))
		change := b.feed(b.cursor)[1]
		require.Contains(b, string(change.Old), `"price":"39.90"`)
		require.Contains(b, string(change.New), `"price":"42.00"`)
	})
}

func TestIdentityAndHistorySurviveAMove(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.site.put("/", links("/a"))
		b.site.put("/a", markup(plan("M", "10")))
		b.crawl()
		ids, id := b.ids(), b.offers()[0].ID

		b.site.answer("/a", http.StatusMovedPermanently, "Location: /b")
		b.site.put("/b", markup(plan("M", "11")))
		b.crawl()
		require.Equal(b, ids, b.ids())
		require.Equal(b, b.site.URL("/b"), b.records(false)[0].Source.URL)

		b.site.put("/", links("/c"))
		b.site.remove("/b")
		b.site.put("/c", markup(plan("M", "50")))
		b.crawl()
		require.Equal(b, ids, b.ids())
		b.hasOffers("M 50.00 held price_jump")
		require.Equal(b, []string{"10.00 verified automatic checks", "11.00 verified automatic checks", "50.00 held"}, b.history(id))
	})
}

func TestDistinctFoldsAFooter(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.site.put("/", markup(ride("Footer"))+links("/a", "/b"))
		b.site.put("/a", markup(ride("A"), ride("Footer")))
		b.site.put("/b", markup(ride("B"), ride("Footer")))
		b.crawl()
		require.Len(b, b.records(false), 5)
		require.Len(b, b.records(true), 3)
		b.site.remove("/")
		require.Equal(b, []string{"/ 404", "/a 304", "/b 304"}, b.crawl(), "pages with data are revisited without links")
		require.Len(b, b.records(true), 3)
	})
}

func TestFilters(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.show(ride("Überflieger"), ride("Aberglaube"), plan("Zürich 100%", "10"))
		found := func(filter store.Filter) (names []string) {
			require.NoError(b, b.store.Records.List(b.Context(), filter, true, func(r store.Record) error {
				names = append(names, nameOf(r.Data))
				return nil
			}))
			return names
		}
		require.Equal(b, []string{"Überflieger"}, found(store.Filter{Text: "über"}))
		require.Equal(b, []string{"Zürich 100%"}, found(store.Filter{Text: "ZÜRICH"}))
		require.Equal(b, []string{"Zürich 100%"}, found(store.Filter{Text: "%"}))
		require.Equal(b, []string{"Überflieger", "Aberglaube"}, found(store.Filter{Types: []string{"Place"}, Host: b.site.Host}))
		require.Empty(b, found(store.Filter{Types: []string{"Event"}}))
		require.Empty(b, found(store.Filter{Host: "other.example"}))
		require.Empty(b, found(store.Filter{Since: b.now().Add(day)}))
	})
}

func TestWithdrawalLeavesNoValueAnywhere(t *testing.T) {
	onBothStores(t, func(b *bot) {
		paths := []string{"/meta", "/header", "/robots", "/file", "/noindex", "/gone", "/moved"}
		b.site.put("/", links(paths...))
		for _, price := range []string{"10", "11", "50"} {
			for _, path := range paths {
				b.site.put(path, markup(plan("Secret"+path, price)))
			}
			b.crawl()
		}
		b.news()
		b.site.put("/meta", `<meta name=tdm-reservation content=1>`+markup(plan("Secret", "10")))
		b.site.answer("/header", http.StatusNotModified, "X-Robots-Tag: noai")
		b.site.put("/robots.txt", "User-agent: *\nDisallow: /robots")
		b.site.put("/.well-known/tdmrep.json", `[{"location":"/file","tdm-reservation":1}]`, "Content-Type: application/json")
		b.site.put("/noindex", `<meta name=robots content=noindex>`+markup(plan("Secret", "10")))
		b.site.answer("/gone", http.StatusGone)
		b.site.answer("/moved", http.StatusPermanentRedirect, "Location: /")
		b.crawl()
		require.Len(b, b.news(), 2*len(paths))
		b.hasRecords()
		b.hasOffers()
		require.Empty(b, b.query(`SELECT * FROM price_history`))
		for _, change := range b.feed(0) {
			require.Empty(b, string(change.Old)+string(change.New), change.URL)
		}
		b.waitOutHiding()
		require.NotContains(b, b.dump(), "Secret")
	})
}

func TestIncompleteReadingDoesNotPassForWithdrawal(t *testing.T) {
	onBothStores(t, func(b *bot) {
		const broken = `<script type="application/ld+json">{"name": [</script>`
		whole := markup(ride("A")) + markup(ride("B"))
		for _, page := range []string{whole, markup(ride("A")) + broken, broken + markup(ride("A")), "", "Please verify that you are human", whole} {
			b.site.put("/", page)
			b.crawl()
			b.hasRecords("A", "B")
			require.Equal(b, page != whole, len(b.attention().BrokenPages) == 1, page)
		}
		require.Len(b, b.news(), 2)

		b.site.put("/", whole+broken)
		b.crawl()
		b.site.put("/", markup(ride("A"))+broken)
		b.crawl()
		b.hasRecords("A") // the broken block never held B

		b.site.put("/", "No more markup")
		for range 8 {
			b.crawl()
		}
		b.hasRecords()
		require.Empty(b, b.attention().BrokenPages)
	})
}

func TestDroppingPersonalDataClearsWhatWasKept(t *testing.T) {
	onBothStores(t, func(b *bot) {
		entry := withInterface("json-ld", "")
		b.use("[collect]\npersonal_data = 'keep'\n" + entry)
		b.site.put("/api", graph(ride("A"), `{"@type":"Person","name":"Private"}`))
		b.crawl()
		b.hasRecords("A", "Private")
		b.use(entry)
		b.crawl()
		b.hasRecords("A")
		require.NotContains(b, b.dump(), "Private")
	})
}

func TestOffersOnlyStoresNothingElse(t *testing.T) {
	onBothStores(t, func(b *bot) {
		sites, err := demo.Start()
		require.NoError(b, err)
		defer sites.Close()
		_, prices, _ := strings.Cut(sites.ProfileText(demo.Prices), "[collect]")
		b.use("[collect]" + prices + "\n" + seeded)
		b.site.put("/", "<title>Unwanted</title>"+markup(ride("Unwanted"), `{"@type":"Product","name":"Wanted","description":"Unwanted",
			"image":"/Unwanted.png","review":{"@type":"Review","reviewBody":"Unwanted","author":{"@type":"Person","name":"Unwanted"}},
			"offers":{"@type":"Offer","price":5,"priceCurrency":"CHF","description":"Unwanted","seller":{"@type":"Person","name":"Unwanted"}}}`))
		for today := 1; today <= demo.Days; today++ {
			sites.SetDay(today)
			b.crawl()
			dump := b.dump()
			require.Contains(b, dump, "Wanted")
			require.Contains(b, dump, "Mobile M")
			require.NotContains(b, dump, "Unwanted")
			require.NotContains(b, dump, "fictional")
		}
	})
}

func TestViews(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.store.Advance(-3 * day) // views go by the database's own clock
		expired := product("Old", `"price":5,"priceCurrency":"CHF","priceValidUntil":"2020-01-01"`)
		for _, price := range []string{"10.25/Mt.", "11.25/Mt.", "50/Mt."} {
			b.show(plan("M", price), expired, plan("Held", "1,015"))
		}
		require.Equal(b, []string{"M 11.25 CHF P1M automatic checks " + b.site.Host},
			b.query(`SELECT name, price, currency, period, verified_by, host FROM current_offers WHERE under_review AND confirmed_at IS NOT NULL`))
		require.Len(b, b.query(`SELECT * FROM current_offers`), 1)
		require.Equal(b, []string{"10.25", "11.25"}, b.query(`SELECT h.price FROM price_history h JOIN current_offers o ON o.id = h.offer_id ORDER BY h.at`))
		require.Equal(b, []string{"Product json-ld " + b.site.URL("/")},
			b.query(`SELECT types, syntax, url FROM current_records WHERE data->>'name' = 'Held'`))
		require.Equal(b, []string{"10.25 11.25"},
			b.query(`SELECT old_value->>'price', new_value->>'price' FROM change_feed WHERE subject = 'offer' AND kind = 'changed' AND cursor > 0`))
		b.use("[offers]\nmax_age = '12h'\n" + seeded)
		require.Empty(b, b.query(`SELECT * FROM current_offers`))
	})
}

func TestCursorSkipsNothingUnderConcurrentWriters(t *testing.T) {
	onBothStores(t, func(b *bot) {
		const writers, pages, perPage = 6, 25, 8
		var group errgroup.Group
		for w := range writers {
			group.Go(func() error {
				for p := range pages {
					if err := b.write(weburl.MustParse(fmt.Sprintf("https://h%d.example/%d", w, p)), perPage); err != nil {
						return err
					}
				}
				return nil
			})
		}
		done := make(chan error, 1)
		go func() { done <- group.Wait() }()
		seen := 0
		for len(done) == 0 {
			seen += len(b.news())
		}
		require.NoError(b, <-done)
		require.Equal(b, writers*pages*perPage, seen+len(b.news()))
	})
}

// write stores a page with some records, as a worker would.
func (b *bot) write(u weburl.URL, count int) error {
	var found []extract.Record
	for i := range count {
		found = append(found, extract.Record{Types: []string{"Thing"}, Data: map[string]any{"name": fmt.Sprint(u, "#", i)}})
	}
	records, err := facts.NewRecords(found, u.String(), "")
	if err != nil {
		return err
	}
	visit := facts.Visit{Item: frontier.Item{URL: u, Kind: frontier.HTMLPage}, Now: time.Now()}
	diff, err := ledger.Decide(b.Context(), b.store, facts.Reading{Visit: visit, Content: facts.Content{Records: records}, Next: visit.NewPage(reason.OK)})
	if err == nil {
		_, err = b.store.Commit(b.Context(), store.Commit{Host: politeness.Host{Name: u.Host(), Version: politeness.AnyVersion}, Facts: diff})
	}
	return err
}
