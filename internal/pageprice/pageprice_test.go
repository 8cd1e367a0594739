package pageprice

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/offer"
)

func markup(name, offers string) string {
	return fmt.Sprintf(`<script type="application/ld+json">{"@type":"Product","name":%q,"offers":%s}</script>`, name, offers)
}

const (
	productPage = `<title>Kettle Alba</title><div class=product><h1>Kettle Alba</h1><p class=price>CHF 67.15</p><button>Add to cart</button></div>
		<h2>Others bought</h2><ul><li><a href=/b>Toaster</a><p>CHF 45.00<li><a href=/c>Mixer</a><p>CHF 89.00</ul>`
	pricePage = `<title>Pricing</title><h1>Pricing</h1><div class=plan><h2>Small</h2><p class=price>$10 per month</p><button>Buy now</button></div>
		<div class=plan><h2>Large</h2><p class=price>$20 per month</p><button>Buy now</button></div>`
)

func TestRead(t *testing.T) {
	for title, c := range map[string]struct{ page, want string }{
		"a product":          {productPage, "Kettle Alba 67.15 CHF text"},
		"with markup":        {markup("Kettle Alba", `{"price":67.15,"priceCurrency":"CHF"}`) + productPage, "Kettle Alba 67.15 CHF json-ld"},
		"others' markup":     {markup("Toaster", `{"price":45,"priceCurrency":"CHF"}`) + markup("Mixer", `{"price":89,"priceCurrency":"CHF"}`) + productPage, "Kettle Alba 67.15 CHF text; Mixer 89.00 CHF json-ld; Toaster 45.00 CHF json-ld"},
		"plans":              {pricePage, "Small 10.00 CAD P1M text; Large 20.00 CAD P1M text"},
		"one in markup":      {markup("Large", `{"price":20,"priceCurrency":"CAD"}`) + pricePage, "Large 20.00 CAD P1M json-ld text; Small 10.00 CAD P1M text"},
		"the page's name":    {markup("Pricing", `{"price":20,"priceCurrency":"CAD"}`) + pricePage, "Large 20.00 CAD P1M json-ld text; Small 10.00 CAD P1M text"},
		"one name for all":   {markup("Acme", `[{"sku":"s","price":10,"priceCurrency":"CAD"},{"sku":"l","price":20,"priceCurrency":"CAD"}]`) + pricePage, "Small 10.00 CAD P1M json-ld text; Large 20.00 CAD P1M json-ld text"},
		"the product's name": {markup("Acme Cloud", `{"price":20,"priceCurrency":"CAD"}`) + pricePage, "Acme Cloud Large 20.00 CAD P1M json-ld text; Small 10.00 CAD P1M text"},
		"no prices":          {"<h1>About us</h1>", ""},
	} {
		var got []string
		keys := map[string]bool{}
		for _, o := range read(t, "https://shop.example.ca/", []byte(c.page)) {
			fields := []string{o.Name, o.Variant, o.Price, o.Currency, o.Period, string(o.Doubt)}
			for _, source := range o.Sources {
				fields = append(fields, string(source.Syntax))
			}
			got, keys[o.Key] = append(got, strings.Join(strings.Fields(strings.Join(fields, " ")), " ")), true
		}
		assert.Equal(t, c.want, strings.Join(got, "; "), title)
		assert.Len(t, keys, len(got), title)
	}
}

func TestCardFillsWhatMarkupLeavesOpen(t *testing.T) {
	const cards = `<title>Preise</title><h1>Preise</h1><div class=plan><h2>Klein</h2><p class=price>CHF 19.00 pro Monat</p>
		<p>in den ersten 3 Monaten, danach CHF 29.00</p><p>Mindestlaufzeit 12 Monate</p><p>Kündigungsfrist 2 Monate</p><p>Aktivierungsgebühr CHF 49.00</p></div>
		<div class=plan><h2>Gross</h2><p class=price>CHF 59.00 pro Monat</p></div>`
	marked := markup("", `{"price":19,"priceCurrency":"CHF"}`)
	o := read(t, "https://shop.example/", []byte(marked+cards))[0]
	assert.Equal(t, read(t, "https://shop.example/", []byte(marked))[0].Key, o.Key)
	assert.Equal(t, []string{"Klein", "19.00", "P1M", "P3M", "29.00", "P12M", "P2M"},
		[]string{o.Name, o.Price, o.Period, o.IntroDuration, o.PriceAfter, o.MinimumTerm, o.Terms[offer.NoticePeriod]})
	require.Len(t, o.Fees, 1)
	assert.Equal(t, "49.00", o.Fees[0].Price)
	assert.Len(t, o.Sources, 2)
}
