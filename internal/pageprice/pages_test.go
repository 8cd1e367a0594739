package pageprice

import (
	"crypto/sha256"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/shareddata"
	"github.com/galateo-crawler/galateo/internal/visible"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

func read(tb testing.TB, address string, page []byte) []offer.Offer {
	tb.Helper()
	u, err := weburl.Parse(address)
	require.NoError(tb, err)
	text := visible.NewReader()
	records := extract.HTML(page, extract.Options{URL: address, Watcher: text}).Records
	return Read(text.Page(), u, offer.Read(records, offer.Origin{URL: address}).Offers)
}

// tally counts pages: those whose first offer has the right price, and those
// with offers that are verified without a person, of which none has it.
type tally struct{ pages, given, right, verified, wrong int }

func (t *tally) f1() float64 { return 2 * float64(t.right) / float64(t.pages+t.given) }

func (t *tally) add(page shareddata.PricePage, offers []offer.Offer) (hit bool) {
	offers = slices.DeleteFunc(slices.Clone(offers), func(o offer.Offer) bool { return o.Price == "" })
	isRight := func(o offer.Offer) bool { return slices.Contains(page.Prices, o.Price) }
	t.pages++
	if len(offers) > 0 {
		t.given++
		if hit = isRight(offers[0]); hit {
			t.right++
		}
	}
	if verified := slices.DeleteFunc(offers, func(o offer.Offer) bool { return o.Doubt != "" || o.Sources[0].Syntax == extract.Text }); len(verified) > 0 {
		if t.verified++; !slices.ContainsFunc(verified, isRight) {
			t.wrong++
		}
	}
	return hit
}

// The model has been trained on these pages, so this guards against faults, and
// says little about other sites, unless the weights come from `train -aside`.
func TestRealShopPages(t *testing.T) {
	pages, err := shareddata.ReadPricePages(shareddata.Path(t, "data", "prices", "shops"))
	require.NoError(t, err)
	var whole, stripped, aside, asideStripped tally
	for _, page := range pages {
		offers, fromText := read(t, page.URL, page.Body), read(t, page.URL, shareddata.WithoutMarkup(page.Body))
		hit, textHit := whole.add(page, offers), stripped.add(page, fromText)
		if sha256.Sum256([]byte(page.Site))[0]%3 == 0 { // nobody looks at these sites' misses
			aside.add(page, offers)
			asideStripped.add(page, fromText)
		} else if !hit || !textHit {
			t.Logf("%s: found %t, without markup %t", page.File, hit, textHit)
		}
	}
	t.Logf("sites set aside: F1 %.3f, %+v; without markup %.3f, %+v", aside.f1(), aside, asideStripped.f1(), asideStripped)
	t.Logf("F1 %.3f, %+v; without markup %.3f, %+v", whole.f1(), whole, stripped.f1(), stripped)
	assert.GreaterOrEqual(t, whole.f1(), 0.96)
	assert.GreaterOrEqual(t, stripped.f1(), 0.92)
	assert.GreaterOrEqual(t, whole.verified, 153)
	assert.LessOrEqual(t, whole.wrong, 1)
	assert.Zero(t, stripped.verified)
}

func TestAnnotatedProductPages(t *testing.T) {
	pages, err := shareddata.ReadAnnotatedProducts(shareddata.Path(t, "data", "pages"))
	require.NoError(t, err)
	var whole tally
	for _, page := range pages {
		whole.add(page, read(t, page.URL, page.Body))
	}
	t.Logf("F1 %.3f, %+v", whole.f1(), whole)
	assert.GreaterOrEqual(t, whole.f1(), 0.92)
}
