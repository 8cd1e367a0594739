package pageprice

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// Pages made of random pieces of price pages always give offers that can be stored.
func TestAnyPageGivesWellFormedOffers(t *testing.T) {
	pieces := append(strings.Split(`<title>Pricing A</title>|<h1>|</h1>|<h2>|</h2>|<p>|<div class=price>|<div>|</div>|<span>|</span>|<sup>|</sup>|<del>|</del>|`+
		`<table>|<tr>|<td>|<td colspan=2>|</table>|<li>|<a href=/x>|</a>|<img>|<br>|<i hidden>|</i>|<button>Add to cart</button>|<svg>|</svg>|`+
		`A|B|é| | |€|$|US|CHF|Fr.|0|1|19|95|299|19.95|1.299|.|,|–|-|/|%|20%|*|’|&nbsp;|per month|was|ab|free|inkl. MwSt.|CHF 19.00|29,00 €`, "|"),
		markup("A", `{"price":19}`), markup("A", `{"price":"1.299","priceCurrency":"EUR"}`), markup("B", `[{"price":0},{"price":29,"sku":"b"}]`))
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // the pages must be the same each time
	found := 0
	for range 3000 {
		var page strings.Builder
		for range random.IntN(60) {
			page.WriteString(pieces[random.IntN(len(pieces))])
		}
		keys := map[string]bool{}
		require.NotPanics(t, func() {
			for _, o := range read(t, "https://shop.example/", []byte(page.String())) {
				require.False(t, keys[o.Key] || o.Key == "", page.String())
				require.True(t, o.Doubt != "" || o.Price != "" && o.Currency != "", page.String())
				require.True(t, utf8.ValidString(o.Name+o.Sources[len(o.Sources)-1].Text), page.String())
				keys[o.Key] = true
			}
		}, page.String())
		found += len(keys)
	}
	require.Greater(t, found, 500)
}
