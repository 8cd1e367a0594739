package console

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

func plan(name, price string) string {
	return fmt.Sprintf(`<script type="application/ld+json">{"@context":"https://schema.org","@type":"Product","name":%q,
		"offers":{"@type":"Offer","price":%q,"priceCurrency":"CHF"}}</script>`, name, price)
}

func TestListsArePagedAndSearched(t *testing.T) {
	onBothStores(t, func(t *testing.T, d *desk) {
		site := testsite.New(t)
		// After the second crawl, every offer has a verified and a held reading.
		for _, price := range []string{"10.00", "90.00"} {
			page := plan("Überall", price)
			for i := range pageSize + 9 {
				page += plan(fmt.Sprint("Plan n", i), price)
			}
			site.Serve("/", page)
			d.crawl(site.URL("/"))
		}
		for _, path := range []string{"/records", "/offers"} {
			first := d.get(path + "?host=" + site.Host)
			second := d.get(path + first.Find("[rel=next]").AttrOr("href", ""))
			require.Len(t, first.Find("tbody tr").Nodes, pageSize)
			require.Empty(t, second.Find("[rel=next]").Nodes)
			names := slices.Concat(texts(first.Find(".name")), texts(second.Find(".name")))
			slices.Sort(names)
			require.Len(t, slices.Compact(names), pageSize+10)
			require.Equal(t, site.URL("/"), first.Find("a.url").AttrOr("href", ""))
			require.NotEmpty(t, first.Find("tbody .time").First().Text())
			require.Equal(t, []string{"Plan n42"}, texts(d.get(path+"?q=PLAN+N42").Find(".name")))
			require.Equal(t, []string{"Überall"}, texts(d.get(path+"?q="+url.QueryEscape("über")).Find(".name")))
			require.Empty(t, d.get(path+"?host=example.ch").Find(".name").Nodes)
		}
		require.Empty(t, d.get("/records?type=Place").Find(".name").Nodes)
	})
}

func TestAReviewIsOfThePriceThatWasSeen(t *testing.T) {
	onBothStores(t, func(t *testing.T, d *desk) {
		site := testsite.New(t)
		reprice := func(price string) {
			site.Serve("/", plan("Mobile M", price))
			d.crawl(site.URL("/"))
		}
		reprice("20.00")
		reprice("50.00")
		path := d.get("/offers?status=held").Find("a.name").AttrOr("href", "")
		seen := d.get(path)
		reprice("500.00")

		again := d.expect(http.StatusUnprocessableEntity, path, filledIn(seen.Find(".review"), "by", "support", "decision", "approve"))
		require.Contains(t, again.Find("[role=alert]").Text(), "changed it again")
		require.Equal(t, []string{"CHF 20.00", "CHF 500.00"}, texts(again.Find(".compare dd:not(.quote)")))
		d.expect(http.StatusBadRequest, path, url.Values{"by": {"support"}, "decision": {"approve"}})
		d.expect(http.StatusUnprocessableEntity, path, filledIn(again.Find(".review"), "by", " ", "decision", "approve"))
		d.expect(http.StatusSeeOther, path, filledIn(again.Find(".review"), "by", "support", "decision", "reject"))

		require.Empty(t, d.get("/offers?status=held").Find("a.name").Nodes)
		require.Contains(t, d.get("/offers?status=verified").Find("tbody").Text(), "CHF 20.00")
		require.Equal(t, []string{"rejected", "held", "held", "verified"}, texts(d.get(path).Find("tbody .badge")))

		reprice("20.00")
		d.store.Advance(1000 * 24 * time.Hour)
		require.Contains(t, d.get("/").Find(".notice").Text(), "1 stale offer")
		d.expect(http.StatusSeeOther, path, filledIn(d.get(path).Find(".review"), "by", "support", "decision", "reject"))
		require.Empty(t, d.get("/").Find(".notice").Nodes)
		require.Empty(t, d.get(path).Find(".review form").Nodes)
	})
}

func TestAnOptOutNeedsItsConfirmationAndIsRecordedOnce(t *testing.T) {
	onBothStores(t, func(t *testing.T, d *desk) {
		site := testsite.New(t)
		site.Serve("/", testsite.Page("Park", "/tarife/m"))
		site.Serve("/tarife/m", plan("Mobile M", "20.00"))
		d.crawl(site.URL("/"))
		form := url.Values{"target": {site.URL("/tarife/")}, "by": {"support"}, "reason": {"email"}}

		d.expect(http.StatusUnprocessableEntity, "/optouts/preview", url.Values{"target": {"co.uk"}, "by": {"a"}, "reason": {"b"}})
		d.expect(http.StatusUnprocessableEntity, "/optouts/preview", url.Values{"target": {"example.ch"}})
		d.expect(http.StatusUnprocessableEntity, "/optouts", form)
		preview := d.expect(http.StatusOK, "/optouts/preview", form)
		require.Contains(t, preview.Text(), "1 record and 1 offer from 1 page")
		d.expect(http.StatusUnprocessableEntity, "/optouts", filledIn(preview))
		require.Empty(t, d.get("/optouts").Find(".name").Nodes)

		for range 2 {
			entry := d.send("/optouts", filledIn(preview, "confirm", "yes")).Header().Get("Location")
			require.Contains(t, d.get(entry).Find("#reply").Text(), "the paths starting with /tarife/")
		}
		require.Equal(t, []string{site.Host + "/tarife/"}, texts(d.get("/optouts?q=EMAIL").Find(".name")))
		require.Equal(t, []string{"Park"}, texts(d.get("/records").Find(".name")))
	})
}

func TestAHostIsFoundAsOwnersWriteIt(t *testing.T) {
	onBothStores(t, func(t *testing.T, d *desk) {
		require.Equal(t, "/hosts/example.ch", d.get("/?q=www.example.ch").Find("#unknown a").AttrOr("href", ""))
		require.Contains(t, d.get("/hosts/example.ch").Text(), "never visited")
		require.NoError(t, d.store.Hosts.Pause(t.Context(), "example.ch", "in doubt"))
		for _, text := range []string{"exam", "https://www.Example.CH/tarife/?a=b@c", "webmaster@example.ch",
			"Web Master <webmaster@example.ch>", "<https://example.ch/>"} {
			require.Equal(t, []string{"example.ch"}, texts(d.get("/?q="+url.QueryEscape(text)).Find(".name")), text)
		}
		page := d.get("/hosts/www.example.ch")
		require.Contains(t, page.Text(), "Waits for staff to resume it: in doubt")
		require.Equal(t, "https://temporal.example/namespaces/bots/workflows/host%2Fexample.ch", page.Find("#workflow").AttrOr("href", ""))
	})
}

func TestAFailedHostLeadsToItsPageAndTheCause(t *testing.T) {
	onBothStores(t, func(t *testing.T, d *desk) {
		site := testsite.New(t)
		site.Handle("/robots.txt", testsite.Answer(http.StatusInternalServerError, ""))
		d.crawl(site.URL("/"))
		path := d.get("/").Find(".notice li a").AttrOr("href", "")
		require.Equal(t, "/hosts/"+site.Host, path)
		require.Contains(t, d.get(path).Find(".notice").Text(), "The last crawl failed: nothing was read: robots.txt could not be read")
	})
}

func TestGapsArePlottedAgainstThePace(t *testing.T) {
	var requests []store.LogEntry
	start := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, second := range []time.Duration{0, 3, 5, 8, 86400} {
		at := start.Add(second * time.Second)
		requests = append(requests, store.LogEntry{At: at, EndedAt: at.Add(time.Second), Requested: true, Status: 200, Pace: new(profile.Duration(2 * time.Second))})
	}
	p := plotGaps(gapsBetween(requests))
	require.Equal(t, []shape{{Y: 50, DX: 100, Class: "pace"}}, p.Lines)
	require.Equal(t, []float64{50, 75, 50, 0}, []float64{p.Dots[0].Y, p.Dots[1].Y, p.Dots[2].Y, p.Dots[3].Y})
	require.Equal(t, "good beyond", p.Dots[3].Class)
}

func TestPricesInAnotherCurrencyAreNotPlotted(t *testing.T) {
	now := time.Now()
	reading := func(price, currency string) facts.Step {
		return facts.Step{At: now, Status: facts.Verified, Offer: offer.Offer{Price: price, Currency: currency}}
	}
	require.Nil(t, plotPrices([]facts.Step{reading("", "CHF")}, now))
	p := plotPrices([]facts.Step{reading("9.00", "EUR"), reading("0.00", "CHF")}, now)
	require.Len(t, p.Dots, 1)
	require.InDelta(t, 100, p.Dots[0].Y, 0)
}
