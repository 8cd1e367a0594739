package plans_test

import (
	"crypto/sha256"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/plans"
	"github.com/galateo-crawler/galateo/internal/shareddata"
	"github.com/galateo-crawler/galateo/internal/visible"
)

// setAside picks the third of the sites whose misses are never listed, so that no rule is made for them.
func setAside(page shareddata.PricePage) bool {
	address, _ := url.Parse(page.URL)
	return sha256.Sum256([]byte(strings.TrimPrefix(address.Hostname(), "www.")))[0]%3 == 0
}

func labelledPages(tb testing.TB, folder string) []shareddata.PricePage {
	tb.Helper()
	pages, err := shareddata.ReadPricePages(shareddata.Path(tb, "data", "prices", folder))
	require.NoError(tb, err)
	for i := range pages {
		pages[i].Body = extract.Decode(pages[i].Body, "")
	}
	return pages
}

func sameAmount(a, b string) bool {
	return decimal.RequireFromString(a).Equal(decimal.RequireFromString(b))
}

// tally counts as the data's own score script does.
type tally struct{ labelled, given, found, named float64 }

func (t *tally) f1() float64 { return 2 * t.found / (t.given + t.labelled) }

func (t *tally) add(page shareddata.PricePage, offers []offer.Offer) (misses []string) {
	for _, plan := range page.Plans {
		t.labelled++
		page.Also = append(page.Also, plan.Price)
		same := func(o offer.Offer) bool {
			return sameAmount(plan.Price, o.Price) && (o.Currency == "" || o.Currency == plan.Currency) && (plan.Period == "" || o.Period == plan.Period)
		}
		k := slices.IndexFunc(offers, func(o offer.Offer) bool { return same(o) && namesAgree(o.Name+" "+o.Variant, plan.Name) })
		if k >= 0 {
			t.named++
		} else if k = slices.IndexFunc(offers, same); k >= 0 {
			misses = append(misses, "misnamed "+plan.Name+" as "+offers[k].Name)
		} else {
			misses = append(misses, "missed "+plan.Name+" "+plan.Price)
			continue
		}
		t.found++
		t.given++
		offers = slices.Delete(offers, k, k+1)
	}
	for _, o := range offers {
		if !slices.ContainsFunc(page.Also, func(amount string) bool { return sameAmount(amount, o.Price) }) {
			t.given++
			misses = append(misses, "extra "+o.Name+" "+o.Price)
		}
	}
	return misses
}

func namesAgree(a, b string) bool {
	within := func(part, whole string) bool {
		split := func(text string) []string {
			return strings.FieldsFunc(strings.ToLower(text), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
		}
		return !slices.ContainsFunc(split(part), func(word string) bool { return !slices.Contains(split(whole), word) })
	}
	return within(a, b) || within(b, a)
}

func TestRealPricePages(t *testing.T) {
	var tuning, aside tally
	for _, page := range labelledPages(t, "plans") {
		offers := plans.Find(visible.Read(page.Body), page.URL).Offers
		if setAside(page) {
			aside.add(page, offers)
		} else if misses := tuning.add(page, offers); len(misses) > 0 {
			t.Log(page.File, strings.Join(misses, "; "))
		}
	}
	t.Logf("tuning sites: F1 %.3f, %+v", tuning.f1(), tuning)
	t.Logf("sites set aside: F1 %.3f, %+v", aside.f1(), aside)
	assert.GreaterOrEqual(t, tuning.f1(), 0.96)
	assert.GreaterOrEqual(t, tuning.named/tuning.found, 0.96)
	assert.GreaterOrEqual(t, aside.f1(), 0.9)
	assert.GreaterOrEqual(t, aside.named/aside.found, 0.9)
}

func BenchmarkFind(b *testing.B) {
	for _, folder := range []string{"plans", "shops"} {
		b.Run(folder, func(b *testing.B) {
			pages := labelledPages(b, folder)
			b.ReportAllocs()
			b.ResetTimer()
			for i := range b.N {
				b.StopTimer()
				page := pages[i%len(pages)]
				read := visible.Read(page.Body) // a page remembers the attributes that were read
				b.StartTimer()
				plans.Find(read, page.URL)
			}
		})
	}
}
