package plans_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/plans"
	"github.com/galateo-crawler/galateo/internal/visible"
)

const site = "https://provider.example"

func find(path, body string) plans.Result {
	return plans.Find(visible.Read([]byte(body)), site+path)
}

type layout struct{ title, path, body, want string }

func layouts(tb testing.TB) (all []layout) {
	tb.Helper()
	files, err := filepath.Glob("testdata/*.txt")
	require.NoError(tb, err)
	require.NotEmpty(tb, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(tb, err)
		for _, written := range strings.Split(string(text), "\n== ")[1:] {
			head, rest, _ := strings.Cut(written, "\n")
			title, path, _ := strings.Cut(head, ", /")
			body, want, found := strings.Cut(rest, "\n--\n")
			require.True(tb, found, title)
			all = append(all, layout{title, "/" + path, body, strings.TrimSpace(want)})
		}
	}
	return all
}

func TestLayouts(t *testing.T) {
	for _, l := range layouts(t) {
		t.Run(l.title, func(t *testing.T) {
			var got []string
			for _, o := range find(l.path, l.body).Offers {
				got = append(got, show(o))
			}
			assert.Equal(t, l.want, strings.Join(got, "\n"))
		})
	}
}

// show prints an offer without its terms, as the fixtures spell it.
func show(o offer.Offer) string {
	parts := []string{o.Name}
	if o.Variant != "" {
		parts = append(parts, "["+o.Variant+"]")
	}
	parts = append(parts, "=")
	if o.FromPrice {
		parts = append(parts, "from")
	}
	parts = append(parts, o.Price, o.Currency, o.Period)
	for _, field := range [][2]string{
		{"to", o.HighPrice}, {"per", o.Unit}, {"was", o.RegularPrice}, {"for", o.IntroDuration}, {"then", o.PriceAfter}, {"term", o.MinimumTerm},
	} {
		if field[1] != "" {
			parts = append(parts, field[0]+":"+field[1])
		}
	}
	for _, fee := range o.Fees {
		parts = append(parts, "fee:"+fee.Price)
	}
	if o.VATIncluded != nil {
		parts = append(parts, fmt.Sprint("vat:", *o.VATIncluded))
	}
	if o.Doubt != "" {
		parts = append(parts, "?"+string(o.Doubt))
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

func mobileCard(name, price, more string) string {
	return `<div class="card"><h3>` + name + `</h3><p class="price">` + price + `</p>` + more + `<a class="btn">Bestellen</a></div>`
}

func TestTermsAndSource(t *testing.T) {
	lines := `<ul><li>Daten: 10 GB</li><li>5G-Netz</li><li>EU-Roaming</li><li><s>Zweite SIM</s></li><li>2 Monate Kündigungsfrist</li><li>anna@provider.example</li></ul>`
	offers := find("/abos", mobileCard("S", "CHF 20.– pro Monat", lines)+mobileCard("M", "CHF 30.– pro Monat", "")).Offers
	require.Len(t, offers, 2)
	assert.Equal(t, map[string]string{"daten": "10 GB", "details": "5G-Netz; EU-Roaming", "notice_period": "P2M"}, offers[0].Terms)
	source := offers[0].Sources[0]
	assert.NotEmpty(t, source.Place)
	assert.Equal(t, offer.Source{URL: site + "/abos", Syntax: extract.Text, Text: "S: CHF 20.– pro Monat", Place: source.Place}, source)

	offers = find("/abos", `<table><tr><th><th>S<th>M<tr><td>Preis<td>9 €<td>19 €<tr><td>Daten<td>1 GB<td>5 GB<tr><td>Zweite SIM<td>5 €<td>inklusive</table>`).Offers
	require.Len(t, offers, 2)
	assert.Equal(t, map[string]string{"daten": "1 GB", "zweite sim": "5 €"}, offers[0].Terms)
}

func identities(result plans.Result) map[string]string {
	places := map[string]string{}
	for _, o := range result.Offers {
		places[o.Key] = o.Sources[0].Place
	}
	return places
}

func TestKeysAndPlacesOutlastChanges(t *testing.T) {
	page := func(cards ...string) map[string]string {
		return identities(find("/abos", "<main>"+strings.Join(cards, "")+"</main>"))
	}
	s, m := mobileCard("S", "CHF 20/Mt.", "<p>CHF 200/Jahr</p>"), mobileCard("M", "CHF 30/Mt.", "")
	before := page(s, m)
	require.Len(t, before, 3)
	assert.Equal(t, before, page(m, s), "order")
	assert.Equal(t, before, page(s, mobileCard("M", "<del>CHF 30</del> <b>CHF 15</b>/Mt.", "")), "a sale")
	assert.Equal(t, before, page("<h2>Herbstaktion</h2><p>Jetzt wechseln!</p>", s, m), "other content")
	assert.Subset(t, page(mobileCard("XS", "CHF 10/Mt.", ""), s, m), before, "another plan")
	assert.NotEqual(t, before["name:m"], page(s, "<aside>"+m+"</aside>")["name:m"], "another part of the page")
}

func TestKeysAndPlacesOutlastNewAmounts(t *testing.T) {
	for _, l := range layouts(t) {
		body := l.body
		for _, change := range [][2]string{{".90", ".80"}, {",90", ",80"}, {".99", ".89"}, {",99", ",89"}, {"9.–", "8.–"}, {"0.–", "1.–"}, {"5 €", "6 €"}, {"€9", "€8"}, {"£1", "£2"}} {
			body = strings.ReplaceAll(body, change[0], change[1])
		}
		assert.Equal(t, identities(find(l.path, l.body)), identities(find(l.path, body)), l.title)
	}
}

func TestConfidence(t *testing.T) {
	tile := func(name, price string) string {
		return `<div class="item"><img src="a.jpg"><h3><a href="/p">` + name + `</a></h3><p class="price">` + price + `</p></div>`
	}
	tiles, cards := tile("Lampe", "49 €")+tile("Tisch", "199 €"), mobileCard("S", "9 €/Monat", "")+mobileCard("M", "19 €/Monat", "")
	for title, c := range map[string]struct {
		path, body string
		want       plans.Confidence
	}{
		"subscriptions anywhere":      {"/", cards, plans.Sure},
		"one price on a price page":   {"/preise", "<p>Führung: 50 €</p>", plans.Sure},
		"tiles":                       {"/wohnen", tiles, plans.Possible},
		"tiles under a word of price": {"/", "<title>Beste Preise</title>" + tiles, plans.Possible},
		"no amounts":                  {"/preise", "<p>Auf Anfrage</p>", plans.None},
		"a stray amount":              {"/", "<p>Spendenziel: 5000 €</p>", plans.None},
	} {
		assert.Equal(t, c.want, find(c.path, c.body).Confidence, title)
	}
}
