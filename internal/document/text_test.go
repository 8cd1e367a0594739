package document

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/mapping"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

func TestWhichPagesAreReadForPrices(t *testing.T) {
	const (
		address = "https://shop.example/abos/kettle"
		page    = `<title>Kettle</title><div class=product><h1>Kettle</h1><p class=price><del>CHF 79.00</del> CHF 67.15</p><button>Add to cart</button></div>`
		markup  = `<script type="application/ld+json">{"@type":"Product","name":"Kettle","offers":{"price":79,"priceCurrency":"CHF"}}</script>`
	)
	rule := func(price string, pages ...string) []mapping.Rule {
		return []mapping.Rule{{Name: "r", Pages: pages, Fields: map[string]string{"name": "h1", "price": price}}}
	}
	u, err := weburl.Parse(address)
	require.NoError(t, err)
	for title, c := range map[string]struct {
		site         profile.Site
		seed         bool
		markup, want string
	}{
		"a seed":                    {seed: true, want: "text 67.15"},
		"a linked page":             {},
		"a site's seed, by a link":  {site: profile.Site{Seeds: []string{address}}, want: "text 67.15"},
		"a price page":              {site: profile.Site{PricePages: []string{"/abos/"}, Provider: "Alba"}, want: "text 67.15 Alba"},
		"another price page":        {site: profile.Site{PricePages: []string{"/tarife/"}}},
		"a profile for events":      {seed: true, site: profile.Site{Types: []string{"Event"}}},
		"a profile for products":    {seed: true, site: profile.Site{Types: []string{"Product"}}, want: "text 67.15"},
		"a rule matches":            {seed: true, site: profile.Site{Rules: rule(".price")}, want: "selector 67.15"},
		"its rule is broken":        {seed: true, site: profile.Site{Rules: rule(".gone", "/abos/")}},
		"a rule is for other pages": {seed: true, site: profile.Site{Rules: rule(".price", "/tarife/")}, want: "text 67.15"},
		"markup of a linked page":   {markup: markup, want: "text 67.15 sources_disagree; json-ld 79.00 sources_disagree"},
		"markup beside a rule":      {markup: markup, site: profile.Site{Rules: rule(".price")}, want: "selector 67.15 sources_disagree; json-ld 79.00 sources_disagree"},
	} {
		x := NewExtractor(&profile.Profile{}, c.site).Extract(Capture{
			URL: u, Kind: frontier.HTMLPage, Header: http.Header{"Content-Type": {"text/html"}}, Body: File(c.markup + page), Seed: c.seed,
		})
		require.NoError(t, x.Err, title)
		var got []string
		for _, o := range x.Offers {
			got = append(got, strings.Join(strings.Fields(string(o.Sources[0].Syntax)+" "+o.Price+" "+o.Provider+" "+string(o.Doubt)), " "))
		}
		assert.ElementsMatch(t, strings.FieldsFunc(strings.ReplaceAll(c.want, "; ", ";"), func(c rune) bool { return c == ';' }), got, title)
		assert.GreaterOrEqual(t, x.Found, len(x.Offers), title)
	}
}
