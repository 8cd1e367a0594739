package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/product"
	"github.com/galateo-crawler/galateo/internal/shareddata"
	"github.com/galateo-crawler/galateo/internal/visible"
)

const (
	shop    = iota
	other   // an article, or a page of several plans
	emptied // a shop page without its price, as when a script fills that in
	unnamed // a shop page whose classes and IDs say nothing, as when a tool makes them up
	kinds
)

type example struct {
	name    string
	kind    int
	hash    [sha256.Size]byte // of its site
	choices []product.Choice
	right   []string
	weight  float64
}

func newExample(name, site string, kind int, p *visible.Page, right []string, weight float64) example {
	e := example{name: name, kind: kind, hash: sha256.Sum256([]byte(site)), choices: product.Choices(p), right: right, weight: weight}
	if !slices.ContainsFunc(e.choices, func(c product.Choice) bool { return slices.Contains(right, c.Value) }) {
		e.right = []string{""}
	}
	return e
}

func readExamples(data string) ([]example, error) {
	examples, err := readShops(data)
	if err != nil {
		return nil, err
	}
	pricePages, err := shareddata.ReadPricePages(filepath.Join(data, "prices", "plans"))
	if err != nil {
		return nil, err
	}
	for _, page := range pricePages {
		if len(page.Plans) != 1 {
			examples = append(examples, newExample(page.File, page.File, other, read(page.Body), nil, 0.5))
		}
	}
	// The folder's other pages are articles and recipes; the few with offers are left out.
	files, _ := filepath.Glob(filepath.Join(data, "pages", "*.html")) // the pattern is well formed
	for _, file := range files {
		body, err := os.ReadFile(file) //nolint:gosec // the user names the folder
		if err != nil {
			return nil, err
		}
		name := filepath.Base(file)
		if !strings.HasPrefix(name, "product-") && len(offer.Read(extract.HTML(body, extract.Options{}).Records, offer.Origin{}).Offers) == 0 {
			examples = append(examples, newExample(name, name, other, read(body), nil, 1))
		}
	}
	return examples, nil
}

func readShops(data string) (examples []example, err error) {
	pages, err := shareddata.ReadPricePages(filepath.Join(data, "prices", "shops"))
	annotated, annotatedErr := shareddata.ReadAnnotatedProducts(filepath.Join(data, "pages"))
	pages, err = append(pages, annotated...), errors.Join(err, annotatedErr)
	perSite := map[string]float64{}
	for _, page := range pages {
		perSite[page.Site]++
	}
	for _, page := range pages {
		weight := 1 / math.Sqrt(perSite[page.Site])
		body := shareddata.WithoutMarkup(page.Body)
		examples = append(examples, newExample(page.File+" without names", page.Site, unnamed, read(withoutNames(body)), page.Prices, weight/3))
		p := read(body)
		examples = append(examples, newExample(page.File, page.Site, shop, p, page.Prices, weight))
		p.Amounts = withoutPrice(p.Amounts, page.Prices)
		examples = append(examples, newExample(page.File, page.Site, emptied, p, nil, weight/8))
	}
	return examples, err
}

func withoutNames(page []byte) []byte {
	for _, name := range []string{" class=", " id=", " data-"} {
		page = bytes.ReplaceAll(page, []byte(name), []byte(" x"+name[1:]))
	}
	return page
}

// withoutPrice takes out the amounts that are the price, and those beside them.
func withoutPrice(amounts []visible.Amount, prices []string) []visible.Amount {
	const beside = 80
	return slices.DeleteFunc(slices.Clone(amounts), func(a visible.Amount) bool {
		return slices.ContainsFunc(amounts, func(b visible.Amount) bool {
			return slices.Contains(prices, b.Value) && max(a.Start-b.End, b.Start-a.End) < beside
		})
	})
}

func read(body []byte) *visible.Page { return visible.Read(extract.Decode(body, "")) }
