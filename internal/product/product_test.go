package product

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/visible"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// shop sets a product's box among the other amounts that a shop's page has.
func shop(box string) string {
	return `<title>Kettle Alba | Shop</title><header><p>Free shipping over CHF 50.00</p><a class=minicart href=/cart>CHF 0.00</a></header>
		<main><div class=product><h1>Kettle Alba</h1>` + box + `<button>Add to cart</button></div>
		<ul class=related><li><a href=/b>Toaster</a><p class=price>CHF 45.00<li><a href=/c>Mixer</a><p class=price>CHF 89.00</ul></main>`
}

func product(name, offers string) string {
	return fmt.Sprintf(`<script type="application/ld+json">{"@type":"Product","name":%q,"offers":%s}</script>`, name, offers)
}

func chf(price string) string {
	return `{"@type":"Offer","priceCurrency":"CHF","price":"` + price + `"}`
}

func read(tb testing.TB, address, page string) (*Page, []offer.Offer) {
	tb.Helper()
	u, err := weburl.Parse(address)
	require.NoError(tb, err)
	text := visible.NewReader()
	records := extract.HTML([]byte(page), extract.Options{URL: address, Watcher: text}).Records
	return Read(text.Page(), u), offer.Read(records, offer.Origin{URL: address}).Offers
}

func brief(o offer.Offer) string {
	fields := []string{o.Price, o.Currency, o.Period, string(o.Doubt)}
	if o.FromPrice {
		fields = append(fields, "from")
	}
	if o.RegularPrice != "" {
		fields = append(fields, "was", o.RegularPrice)
	}
	return strings.Join(strings.Fields(strings.Join(fields, " ")), " ")
}

func TestMainProduct(t *testing.T) {
	for box, want := range map[string]string{
		`<p class=price>CHF 67.15</p>`:                                                 "67.15 CHF",
		`<p><del>CHF 79.00</del> CHF 67.15</p><p>You save CHF 11.85</p>`:               "67.15 CHF was 79.00",
		`<div><p>UVP 79,00 €</p><p class=preis>67,15 €</p><p>Versand 4,90 €</p></div>`: "67.15 EUR was 79.00",
		`<p>Économisez 10 €</p><p class=prix>67<sup>€15</sup></p>`:                     "67.15 EUR",
		`<p class=prezzo>a partire da 1.067,15 €</p><p>o 3 rate da 355,72 €</p>`:       "1067.15 EUR from",
		`<p class=price>CHF 9.90 / Monat</p>`:                                          "9.90 CHF P1M",
		`<p class=price>CHF 9.90</p><p>pro Monat</p>`:                                  "9.90 CHF P1M",
		`<p class=price>67.–</p>`:                                                      "67.00 CHF",
		`<p class=price>$67.15</p>`:                                                    "67.15 no_currency",
		`<p class=price>$67.15</p><script>shop = {"currency": "CAD"}</script>`:         "67.15 CAD",
	} {
		p, _ := read(t, "https://shop.example/kettle", shop(box))
		o, ok := p.Main()
		require.True(t, ok, box)
		assert.Equal(t, want, brief(o), box)
		assert.Equal(t, "Kettle Alba", o.Name)
	}
}

func TestMainProductSaysWhereItWasRead(t *testing.T) {
	source := func(box string) offer.Source {
		p, _ := read(t, "https://shop.example.au/kettle", shop(box))
		o, _ := p.Main()
		require.Equal(t, "AUD", o.Currency)
		return o.Sources[0]
	}
	usual, sale := source(`<p class=price>$79.00</p>`), source(`<p>New!</p><p class=price><del>$79.00</del> <ins>$67.15</ins></p>`)
	require.Equal(t, offer.Source{URL: "https://shop.example.au/kettle", Syntax: extract.Text, Text: "$79.00 $67.15", Place: usual.Place}, sale)
	require.NotEqual(t, usual.Place, source(`<div class=cost>$79.00</div>`).Place)
}

func TestPagesWithoutAMainProduct(t *testing.T) {
	tile := `<li class=tile><a href=/p>Kettle %d</a><p class=price>CHF %d.90</p><button>Add to cart</button>`
	list := `<title>Kettles | Shop</title><h1>Kettles</h1><ul class=products>`
	for i := range 12 {
		list += fmt.Sprintf(tile, i, 20+i)
	}
	for name, page := range map[string]string{
		"only others' prices": shop(""),
		"a list":              list,
		"an article": `<title>Bridge opens</title><article><h1>Bridge opens</h1><p>The town has paid CHF 480.00 for the ribbon, ` +
			`which the mayor cut on Tuesday before a small crowd.</p></article>`,
		"nothing": "",
	} {
		p, _ := read(t, "https://shop.example/", page)
		o, ok := p.Main()
		assert.False(t, ok, "%s: %s", name, o.Price)
	}
}

func TestCheck(t *testing.T) {
	const name = "Kettle Alba"
	cards := func(second string) string {
		return `<h1>Plans</h1><div><h2>Small</h2><p>CHF 10.00</p></div><div><h2>Large</h2><p>` + second + `</p></div>`
	}
	for title, c := range map[string]struct{ page, want string }{
		"agrees":             {product(name, chf("79.00")) + shop(`<p class=price>CHF 79.–</p>`), "79.00 CHF"},
		"shows no price":     {product(name, chf("79.00")) + shop(""), "79.00 CHF"},
		"only a former":      {product(name, chf("79.00")) + shop(`<p class=price><del>79.00</del> 67.15</p>`), "67.15 CHF sources_disagree was 79.00; 79.00 CHF sources_disagree"},
		"another price":      {product(name, chf("79.00")) + shop(`<p class=price>CHF 84.00</p>`), "79.00 CHF sources_disagree; 84.00 CHF sources_disagree"},
		"a related item's":   {product(name, chf("45.00")) + shop(`<p class=price>CHF 84.00</p>`), "45.00 CHF sources_disagree; 84.00 CHF sources_disagree"},
		"another currency":   {product(name, chf("79.00")) + shop(`<p class=price>84,00 €</p>`), "79.00 CHF"},
		"with and sans VAT":  {product(name, chf("79.00")) + shop(`<p class=price>CHF 85.40 incl. VAT</p><p>CHF 79.00 excl. VAT</p>`), "79.00 CHF"},
		"within a range":     {product(name, `{"@type":"AggregateOffer","lowPrice":35,"highPrice":55,"priceCurrency":"CHF"}`) + shop(`<p class=price>CHF 40.00</p>`), "35.00 CHF from"},
		"one variant":        {product(name, `[{"sku":"a","price":79,"priceCurrency":"CHF"},{"sku":"b","price":67,"priceCurrency":"CHF"}]`) + shop(`<p class=price><s>79.00</s> 67.00</p>`), "67.00 CHF; 79.00 CHF"},
		"main comes first":   {product("Blender", chf("45.00")) + product(name, chf("79.00")) + shop(""), "79.00 CHF; 45.00 CHF"},
		"currency settled":   {product(name, `{"price":"4.99"}`) + shop(`<p class=price>4,99 €</p>`), "4.99 EUR"},
		"currency not shown": {product(name, `{"price":"4.99"}`) + shop(""), "4.99 no_currency"},
		"separator settled":  {product(name, chf("1,015")) + shop(`<p class=price>CHF 1'015.00</p>`), "1015.00 CHF"},
		"separator open":     {product(name, chf("1,015")) + `<h1>Kettle Alba</h1><p class=price>CHF 1,015</p>`, "CHF ambiguous_amount"},
		"zero":               {product(name, chf("0")) + `<h1>Kettle Alba</h1><p>Free shipping</p>`, "0.00 CHF zero_price"},
		"zero, sold out":     {product(name, `{"price":0,"priceCurrency":"CHF","availability":"OutOfStock"}`) + `<h1>Kettle Alba</h1><p>CHF 0.00</p>`, "0.00 CHF zero_price"},
		"zero and free":      {product(name, chf("0")) + `<h1>Kettle Alba</h1><p>Gratis</p>`, "0.00 CHF"},
		"cards agree":        {product("Small", chf("10")) + product("Large", chf("20")) + cards("CHF 20.00"), "20.00 CHF; 10.00 CHF"},
		"a card has a sale":  {product("Small", chf("10")) + product("Large", chf("20")) + cards("<s>CHF 20.00</s> CHF 15.00"), "15.00 CHF sources_disagree was 20.00; 20.00 CHF sources_disagree; 10.00 CHF"},
		"a card by the year": {product("Small", chf("10")) + product("Large", chf("20")) + cards("CHF 240.00 per year"), "20.00 CHF; 10.00 CHF"},
	} {
		p, marked := read(t, "https://shop.example/kettle", c.page)
		offers, _ := p.Check(marked)
		var got []string
		for _, o := range offers {
			got = append(got, brief(o))
		}
		want := strings.Split(c.want, "; ")
		if strings.Contains(title, "card") { // which of them leads is left open
			assert.ElementsMatch(t, want, got, title)
		} else {
			assert.Equal(t, want, got, title)
		}
	}
}

func TestDisagreeingReadingsAreTwins(t *testing.T) {
	p, marked := read(t, "https://shop.example/kettle", product("Kettle Alba", chf("79.00"))+shop(`<p class=price><del>79.00</del> 67.15</p>`))
	offers, hasMain := p.Check(marked)
	require.True(t, hasMain)
	require.Equal(t, marked[0].Key, offers[1].Key)
	require.Equal(t, marked[0].Key, offers[0].SharedKey())
	require.NotEqual(t, marked[0].Key, offers[0].Key)
	require.Equal(t, []extract.Syntax{extract.Text, extract.JSONLD}, []extract.Syntax{offers[0].Sources[0].Syntax, offers[1].Sources[0].Syntax})
}

func TestWeightsFileHasEachFeature(t *testing.T) {
	var byName map[string]float64
	require.NoError(t, json.Unmarshal(weightsFile, &byName))
	var names []string
	for _, w := range Weights {
		names = append(names, w.Name)
	}
	require.ElementsMatch(t, names, slices.Collect(maps.Keys(byName)), "run the command in ./train")
}
