package visible

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestText(t *testing.T) {
	for page, want := range map[string]string{
		`<title>T</title><h1> A&nbsp; b </h1><script>x</script><p>c<br>d<svg><text>e</text></svg>`: "A b\nc\nd",
		`<span>Preis</span><span>CHF</span><b>5</b> Ta<b>rif</b>&shy;e`:                            "Preis CHF 5 Tarife",
		`CHF 19<sup>95</sup>`:                                "CHF 19.95",
		`<span>39</span><div><span>90</span></div> €`:        "39.90\n€",
		`1.299<sup>95</sup> €`:                               "1.299,95 €",
		`<div>19</div> <div>,</div> <div>95</div>`:           "19,95",
		`<span>49</span> <span>.–</span>`:                    "49.–",
		`19<sup>€95</sup>`:                                   "19€95",
		`<span>39</span><span>90</span> points`:              "39 90 points",
		`<table><tr><td>CHF 39<td>90</table>`:                "CHF 39\n90",
		`CHF 19<sup>1</sup> or 9.90<sup><a>12</a></sup>/Mt.`: "CHF 19 or 9.90/Mt.",
		`<p>5 m<sup>2</sup><p><sup>1</sup> Note`:             "5 m2\n1 Note",
		`$<!-- -->12<!-- -->.<!-- -->50`:                     "$12.50",
	} {
		assert.Equal(t, want, Read([]byte(page)).Text, page)
	}
}

func TestAmounts(t *testing.T) {
	for page, want := range map[string]string{
		`CHF 1’299.– or Fr. 5 or 4,99 € or US$3`:     "1299.00CHF 5.00CHF 4.99EUR 3.00USD",
		`19€95, 19 €<sup>95</sup>, 1 299,00 €`:       "19.95EUR 19.95EUR 1299.00EUR",
		`<p>Size 42</p><p>€ 19,90</p>`:               "19.90EUR",
		`<i>Size 2</i> <i>299 €</i>`:                 "299.00EUR",
		`<p>10 €</p><p>20 €</p>`:                     "10.00EUR 20.00EUR",
		`€ 10 € 20; 30 € 40 €; $5 CAD`:               "10.00EUR 20.00EUR 30.00EUR 40.00EUR 5.00CAD",
		`<b>19,99 €</b><b>24,99 €</b>`:               "19.99EUR 24.99EUR",
		`29.90, 12 GB, 1.50 m, 7.70 %, 01.02.2026`:   "29.90",
		`1.299 € and 4,50 €`:                         "1299.00EUR 4.50EUR",
		`1.299 €`:                                    "1299.00EUR?",
		`TOP 10 and 6 ft and CHF –.50`:               "0.50CHF",
		`<del>€5</del><s>€6</s><i class=oldPrice>€7`: "5.00EUR~ 6.00EUR~ 7.00EUR~",
		`<style>.a{color:red}.x1,.b .c{text-decoration:line-through}</style><p class=x1>€5<p class=c>€6<p style="text-decoration: line-through">€7`: "5.00EUR~ 6.00EUR 7.00EUR~",
		`<p class="price price--compare"><i>€5</i> <i>€6</i><p class=price-list>€7`:                                                                 "5.00EUR 6.00EUR 7.00EUR",
		`<p hidden>€5<p class=sr-only>€6<p class="hidden md:block">€7<p style="display: none"><b>€8`:                                                "5.00EUR# 6.00EUR# 7.00EUR 8.00EUR#",
	} {
		p := Read([]byte(page))
		var got []string
		for _, a := range p.Amounts {
			text := a.Value + a.Currency
			for suffix, has := range map[string]bool{"?": a.Ambiguous, "~": p.Marks(a.Node)&Struck != 0, "#": p.Marks(a.Node)&(Hidden|ScreenReader) != 0} {
				if has {
					text += suffix
				}
			}
			got = append(got, text)
		}
		assert.Equal(t, want, strings.Join(got, " "), page)
	}
}

func TestPlaceOutlastsAmountsOrderAndSales(t *testing.T) {
	place := func(page string) string {
		p := Read([]byte(page))
		return p.Place(p.Amounts[len(p.Amounts)-1].Node)
	}
	first := place(`<main><div class=card><p class=price>€5</p></div></main>`)
	require.Equal(t, first, place(`<p>News<main><div class=card>x</div><div class="card top"><p class=price--sale><s>€5</s> <b>€4</b></div></main>`))
	require.NotEqual(t, first, place(`<main><div class=card><p class=shipping>€5</p></div></main>`))
}

func FuzzNodesNest(f *testing.F) {
	f.Add(`<div><img><p>a</p><table><td><td colspan=2>€ 5<sup>95</sup><td></table><img></div><p><img></p>19 €<sup>95</sup>`)
	f.Fuzz(func(t *testing.T, page string) {
		if !utf8.ValidString(page) {
			t.Skip()
		}
		p := Read([]byte(page))
		for n, node := range p.Nodes[1:] {
			parent := p.Nodes[node.Parent]
			require.True(t, parent.Start <= node.Start && node.Start <= node.End && node.End <= parent.End && node.Next <= parent.Next)
			require.GreaterOrEqual(t, node.Start, p.Nodes[n].Start)
			require.True(t, utf8.ValidString(p.Shown(n+1, Hidden|Struck)))
		}
		for _, a := range p.Amounts {
			require.True(t, utf8.ValidString(p.Text[a.Start:a.End]))
			require.Contains(t, p.AmountsIn(a.Node), a)
		}
	})
}

func TestNumbersBesideAnAmountAreNotPartOfIt(t *testing.T) {
	for page, want := range map[string]string{
		`<span>Cup P100</span><span>20€</span>`:            "20.00",
		`<span>07:00–23:00</span><span>€20</span>`:         "20.00",
		`<html lang="en"><p>Children under 16 €12</p>`:     "12.00",
		`<span>80.10.-</span><span>CHF</span>`:             "80.10",
		`<span>For singles</span><span>from €29.50</span>`: "29.50",
	} {
		p := Read([]byte(page))
		if assert.Len(t, p.Amounts, 1, page) {
			assert.Equal(t, want, p.Amounts[0].Value, page)
		}
	}
	assert.Equal(t, "$9/mo per user", Read([]byte(`<span>$9/mo</span><span>per user</span>`)).Text)
	assert.Equal(t, "For singles from €9", Read([]byte(`<span>For singles</span><span>from €9</span>`)).Text)
}
