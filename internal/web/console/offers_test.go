package console

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

// submitted returns what a browser sends of a form, and more as names and values in turn.
func submitted(form *goquery.Selection, more ...string) url.Values {
	values := filledIn(form, more...)
	for _, input := range form.Find("input:not([type])").EachIter() {
		if name := input.AttrOr("name", ""); !values.Has(name) {
			values.Set(name, input.AttrOr("value", ""))
		}
	}
	return values
}

func TestReviewShowsWhatChangedAndWhoDecided(t *testing.T) {
	onBothStores(t, func(t *testing.T, d *desk) {
		site := testsite.New(t)
		for _, fee := range []string{"49", "490"} {
			site.Serve("/", plan("Mobile M", "39.90/Mt. zzgl. CHF "+fee+".– Aktivierung")+plan("TV", "1,015"))
			d.crawl(site.URL("/"))
		}
		held := d.get("/offers?status=held&cost_over=12")
		require.Contains(t, held.Find("tbody tr").First().Text(), "49.00 → 490.00")
		require.Equal(t, []string{"CHF 968.80", "an amount is in doubt"}, texts(held.Find("td.cost")))
		d.expect(http.StatusBadRequest, "/offers?cost_over=0", nil)

		path := held.Find("a.name").AttrOr("href", "")
		card := d.get(path).Find(".review")
		require.Equal(t, []string{"49.00", "490.00"}, texts(card.Find(".changes td"))[1:])
		proofs := d.get(path).Find("#evidence tbody tr")
		require.Len(t, proofs.Nodes, 2)
		require.Regexp(t, `(?s)CHF 490.– Aktivierung.*Status 200.*SHA-256 [0-9a-f]{64}`, proofs.First().Text())
		require.Contains(t, proofs.First().Text(), "SHA-256 "+strings.TrimSuffix(card.Find("code").Text(), "…"))
		require.NotEmpty(t, card.Find("code").Text())
		d.expect(http.StatusSeeOther, path, submitted(card, "by", "first", "note", "a typo", "decision", "reject"))
		second := d.expect(http.StatusUnprocessableEntity, path, submitted(card, "by", "second", "decision", "approve"))
		require.Regexp(t, `first rejected it on .* \(a typo\)`, second.Find("[role=alert]").Text())
		for range 2 {
			d.expect(http.StatusSeeOther, path, submitted(second.Find(".review"), "by", "second", "decision", "approve"))
		}

		verified := d.get(path)
		amend := verified.Find("#amend")
		d.expect(http.StatusUnprocessableEntity, path, submitted(amend, "by", "first", "decision", "retract"))
		d.expect(http.StatusSeeOther, path, submitted(amend, "by", "first", "note", "see the small print", "minimum_term", "24", "decision", "correct"))
		require.Contains(t, d.get(path).Find(".facts").Text(), "Set by handMinimum term")
		d.expect(http.StatusUnprocessableEntity, path, submitted(amend, "by", "second", "note", "wrong", "decision", "retract"))
		d.expect(http.StatusSeeOther, path, submitted(d.get(path).Find("#amend"), "by", "second", "note", "wrong", "decision", "retract"))
		require.Empty(t, d.get("/offers?status=verified").Find("a.name").Nodes)
		require.Equal(t, "TV", d.get(verified.Find("#next").AttrOr("href", "")).Find("h1 bdi").First().Text())
	})
}

func TestHostApprovalLeavesWhatWasNotSeen(t *testing.T) {
	onBothStores(t, func(t *testing.T, d *desk) {
		site := testsite.New(t)
		show := func(price string) {
			d.store.Advance(time.Hour)
			site.Serve("/abos", `<h1>Abos</h1><div class=plan><h2>Small</h2><p>CHF 10.– pro Monat</p></div><div class=plan><h2>Large</h2><p>CHF `+price+` pro Monat</p></div>`)
			d.crawl(site.URL("/abos"))
		}
		show("20.–")
		form := d.get(d.get("/offers").Find(".notice a").AttrOr("href", "")).Find("form.review")
		show("200.–")
		d.expect(http.StatusUnprocessableEntity, form.AttrOr("action", ""), submitted(form))
		after := d.get(d.send(form.AttrOr("action", ""), submitted(form, "by", "staff")).Header().Get("Location"))
		require.Equal(t, "Approved: 1 first reading.", after.Find("[role=status]").Text())
		require.Equal(t, []string{"verified", "held"}, texts(after.Find("tbody .badge")))
	})
}

func TestSearchMatchesWordsAgainstWhatIsShown(t *testing.T) {
	onBothStores(t, func(t *testing.T, d *desk) {
		site := testsite.New(t)
		site.Serve("/", plan("Internet & TV", "30/Mt.")+plan("Mobile", "130.50")+`<script type="application/ld+json">
			{"@context":"https://schema.org","@type":"AmusementPark","name":"Seeland Park","address":{"addressLocality":"Zürich"}}</script>`)
		d.crawl(site.URL("/"))
		for _, c := range []struct{ path, text, want string }{
			{"/offers?q=", "Internet & TV", "Internet & TV"}, {"/offers?q=", "CHF 30.00 / month", "Internet & TV"}, {"/offers?q=", "json", ""},
			{"/offers?q=", "price", ""}, {"/records?q=", "Seeland ZÜRICH", "Seeland Park"}, {"/records?q=", "addressLocality", ""},
			{"/records?q=", "internet & tv", "Internet & TV"}, {"/records?type=", "localbusiness", "Seeland Park"},
		} {
			require.Equal(t, c.want, d.get(c.path+url.QueryEscape(c.text)).Find(".name bdi:first-child").Text(), c.text)
		}
	})
}

func TestThePlotIsOfTheVerifiedSeries(t *testing.T) {
	now := time.Now()
	step := func(status facts.Status, price, currency, unit string) facts.Step {
		return facts.Step{At: now, Status: status, Offer: offer.Offer{Price: price, Currency: currency, Unit: unit}}
	}
	p := plotPrices([]facts.Step{step(facts.Verified, "20.00", "CHF", "kg"), step(facts.Verified, "2.00", "CHF", "100 g"),
		step(facts.Verified, "2.10", "CHF", "100 g"), step(facts.Held, "2.20", "EUR", "100 g")}, now)
	require.Equal(t, "Price history in CHF / 100 g", p.Label)
	require.Len(t, p.Dots, 2)
}
