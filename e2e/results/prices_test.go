package results_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/app"
)

// TestMisleadingPricesEndToEnd has one page for each way in which a wrong price was once verified.
func TestMisleadingPricesEndToEnd(t *testing.T) {
	t.Parallel()
	chf := func(members string) string { return markup(product("M", `"priceCurrency":"CHF",`+members)) }
	ruled := func(price string) string { return `<div class=plan><h2>M</h2><b>` + price + `</b></div>` }
	text := func(price string) string { return markup(plan("M", price)) }
	cases := []struct{ page, nextDay, want string }{
		{page: chf(`"price":0,"availability":"OutOfStock"`), want: "M CHF 0.00 held zero_price"},
		{page: chf(`"minPrice":35,"maxPrice":55`), want: "M from CHF 35.00 55.00 verified"},
		{page: chf(`"priceSpecification":[{"price":10},{"price":8,"validForMemberTier":{"@type":"MemberProgramTier","@id":"https://shop.example/club#gold"}}]`),
			want: "M CHF 10.00 verified; M gold CHF 8.00 verified"},
		{page: chf(`"price":120,"businessFunction":"http://purl.org/goodrelations/v1#Buy"`)},
		{page: `<div prefix="schema: https://schema.org/" typeof="schema:Product"><b property="schema:name">M</b><div rel="schema:offers"><div typeof="schema:Offer">` +
			`<meta property="schema:price" content="12"><meta property="schema:priceCurrency" content="CHF"></div></div></div>`, want: "M CHF 12.00 verified"},
		{page: chf(`"priceSpecification":{"price":12,"referenceQuantity":{"value":6,"unitCode":"C62"}}`), want: "M CHF 12.00 / 6 pieces verified"},
		{page: text("299.99000000000001") + text("299.99"), want: "M CHF 299.99 verified"},
		{page: markup(product("Kettle", `"price":4.99`)) + kettle("4,99 €"), want: "Kettle EUR 4.99 verified"},
		{page: chf(`"price":10,"url":"/m?variant=1"`) + chf(`"price":12,"url":"/m?variant=2"`), want: "M variant=1 CHF 10.00 verified; M variant=2 CHF 12.00 verified"},
		{page: ruled("CHF 19<sup>95</sup>"), want: "M CHF 19.95 held new_rule"},
		{page: ruled("CHF <span>39</span><div><span>90</span></div>"), want: "M CHF 39.90 held new_rule"},
		{page: text("CHF 19.95/Mt. während 12 Monaten statt 59.–"), want: "M CHF 19.95 / month for 12 months, then 59.00 verified"},
		{page: text("29.90/Mt. im ersten Jahr, danach 34.90"), want: "M CHF 29.90 / month for 12 months, then 34.90 verified"},
		{page: text("29.90/mois la première année, puis 34.90"), want: "M CHF 29.90 / month for 12 months, then 34.90 verified"},
		{page: text("29.90/mois pendant les 6 premiers mois, puis 34.90"), want: "M CHF 29.90 / month for 6 months, then 34.90 verified"},
		{page: text("29.90/Mt., Aktivierungsgebühr CHF 59.– geschenkt"), want: "M CHF 29.90 / month verified"},
		{page: text("29.90/Mt., keine Mindestlaufzeit, 2 Monate Kündigungsfrist"), want: "M CHF 29.90 / month no minimum term verified"},
		{page: text("CHF 19.95/M."), want: "M CHF 19.95 / month verified"},
		{page: text("19.95 mit Kundenkarte"), want: "M CHF 19.95 “mit Kundenkarte” held unknown_condition"},
		{page: text("20/Mt. für 12 Monate, danach 50"), nextDay: text("20/Mt. für 1 Monat, danach 50"),
			want: "M CHF 20.00 / month for 12 months, then 50.00 verified; M CHF 20.00 / month for 1 month, then 50.00 held price_jump intro_duration 12 months → 1 month"},
		{page: text("20/Mt., Mindestlaufzeit 12 Monate"), nextDay: text("20/Mt., Mindestlaufzeit 24 Monate"),
			want: "M CHF 20.00 / month minimum term 12 months verified; M CHF 20.00 / month minimum term 24 months held price_jump minimum_term 12 months → 24 months"},
	}
	b := newBot(t, "sqlite")
	var seeds []string
	for i, c := range cases {
		b.site.put(fmt.Sprint("/", i), c.page)
		seeds = append(seeds, fmt.Sprintf("'SITE/%d'", i))
	}
	b.use(strings.Replace(withRule, "'SITE/'", strings.Join(seeds, ","), 1))
	b.crawl()
	for i, c := range cases {
		if c.nextDay != "" {
			b.site.put(fmt.Sprint("/", i), c.nextDay)
		}
	}
	b.crawl()
	got := map[string][]string{}
	for _, o := range b.offers() {
		page := o.Sources[0].URL
		got[page] = append(got[page], words(o.Name, o.Variant, app.Price(o.Offer), o.HighPrice, app.Conditions(o.Offer),
			string(o.Status), string(o.Reason), app.Changes(o.Changes)))
	}
	for i, c := range cases {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			require.Equal(t, c.want, strings.Join(got[b.site.URL(fmt.Sprint("/", i))], "; "), c.page)
		})
	}
}
