package plans_test

import (
	"bufio"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"io"
	"net/url"
	"os"
	"path/filepath"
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

type labelledPage struct {
	File, URL string
	Plans     []labelledPlan
	Also      []decimal.Decimal
	html      []byte
}

type labelledPlan struct {
	Name, Currency, Period string
	Price                  decimal.Decimal
}

// setAside picks the third of the sites whose misses nobody looks at.
func (p labelledPage) setAside() bool {
	address, _ := url.Parse(p.URL)
	return sha256.Sum256([]byte(strings.TrimPrefix(address.Hostname(), "www.")))[0]%3 == 0
}

func labelledPages(tb testing.TB, folder string) (pages []labelledPage) {
	tb.Helper()
	folder = shareddata.Path(tb, "data", "prices", folder)
	labels, err := os.Open(filepath.Join(folder, "labels.jsonl"))
	require.NoError(tb, err)
	defer labels.Close()
	for lines := bufio.NewScanner(labels); lines.Scan(); {
		var page labelledPage
		require.NoError(tb, json.Unmarshal(lines.Bytes(), &page))
		file, err := os.Open(filepath.Join(folder, page.File))
		require.NoError(tb, err)
		unzipped, err := gzip.NewReader(file)
		require.NoError(tb, err)
		body, err := io.ReadAll(unzipped)
		require.NoError(tb, err)
		require.NoError(tb, file.Close())
		page.html = extract.Decode(body, "")
		pages = append(pages, page)
	}
	return pages
}

// tally counts as the data's own score script does.
type tally struct{ labelled, given, found, named float64 }

func (t *tally) f1() float64 { return 2 * t.found / (t.given + t.labelled) }

func (t *tally) add(page labelledPage, offers []offer.Offer) (misses []string) {
	for _, plan := range page.Plans {
		t.labelled++
		page.Also = append(page.Also, plan.Price)
		same := func(o offer.Offer) bool {
			return plan.Price.Equal(decimal.RequireFromString(o.Price)) && (o.Currency == "" || o.Currency == plan.Currency) && (plan.Period == "" || o.Period == plan.Period)
		}
		k := slices.IndexFunc(offers, func(o offer.Offer) bool { return same(o) && namesAgree(o.Name+" "+o.Variant, plan.Name) })
		if k >= 0 {
			t.named++
		} else if k = slices.IndexFunc(offers, same); k >= 0 {
			misses = append(misses, "misnamed "+plan.Name+" as "+offers[k].Name)
		} else {
			misses = append(misses, "missed "+plan.Name+" "+plan.Price.String())
			continue
		}
		t.found++
		t.given++
		offers = slices.Delete(offers, k, k+1)
	}
	for _, o := range offers {
		if !slices.ContainsFunc(page.Also, decimal.RequireFromString(o.Price).Equal) {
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
		offers := plans.Find(visible.Read(page.html), page.URL).Offers
		if page.setAside() {
			aside.add(page, offers)
		} else if misses := tuning.add(page, offers); len(misses) > 0 {
			t.Log(page.File, strings.Join(misses, "; "))
		}
	}
	t.Logf("tuning sites: F1 %.3f, %+v", tuning.f1(), tuning)
	t.Logf("sites set aside: F1 %.3f, %+v", aside.f1(), aside)
	assert.GreaterOrEqual(t, tuning.f1(), 0.9)
	assert.GreaterOrEqual(t, tuning.named/tuning.found, 0.9)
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
				read := visible.Read(page.html) // a page remembers the attributes that were read
				b.StartTimer()
				plans.Find(read, page.URL)
			}
		})
	}
}
