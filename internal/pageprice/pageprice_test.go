package pageprice

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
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
		"a product":      {productPage, "Kettle Alba 67.15 CHF text"},
		"with markup":    {markup("Kettle Alba", `{"price":67.15,"priceCurrency":"CHF"}`) + productPage, "Kettle Alba 67.15 CHF json-ld"},
		"others' markup": {markup("Toaster", `{"price":45,"priceCurrency":"CHF"}`) + markup("Mixer", `{"price":89,"priceCurrency":"CHF"}`) + productPage, "Kettle Alba 67.15 CHF text; Mixer 89.00 CHF json-ld; Toaster 45.00 CHF json-ld"},
		"plans":          {pricePage, "Small 10.00 CAD P1M text; Large 20.00 CAD P1M text"},
		"one in markup":  {markup("Large", `{"price":20,"priceCurrency":"CAD"}`) + pricePage, "Large 20.00 CAD P1M json-ld text; Small 10.00 CAD P1M text"},
		"no prices":      {"<h1>About us</h1>", ""},
	} {
		var got []string
		keys := map[string]bool{}
		for _, o := range read(t, "https://shop.example.ca/", []byte(c.page)) {
			fields := []string{o.Name, o.Price, o.Currency, o.Period, string(o.Doubt)}
			for _, source := range o.Sources {
				fields = append(fields, string(source.Syntax))
			}
			got, keys[o.Key] = append(got, strings.Join(strings.Fields(strings.Join(fields, " ")), " ")), true
		}
		assert.Equal(t, c.want, strings.Join(got, "; "), title)
		assert.Len(t, keys, len(got), title)
	}
}
