package shareddata

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
)

// PricePage is a real page with its labels: a shop's right prices, or a price page's plans.
type PricePage struct {
	File, URL, Site, Name, Currency string
	Prices                          []string // with two decimals
	Plans                           []struct{ Name, Price, Currency, Period string }
	Also                            []string
	Body                            []byte `json:"-"`
}

// ReadPricePages reads a folder of data/prices.
func ReadPricePages(folder string) (pages []PricePage, err error) {
	labels, err := os.ReadFile(filepath.Join(folder, "labels.jsonl")) //nolint:gosec // test data
	if err != nil {
		return nil, err
	}
	for line := range bytes.Lines(labels) {
		var page PricePage
		if err := json.Unmarshal(line, &page); err != nil {
			return nil, fmt.Errorf("labels of %s: %w", folder, err)
		}
		for i, price := range page.Prices {
			amount, err := decimal.NewFromString(price)
			if err != nil {
				return nil, fmt.Errorf("label of %s: %w", page.File, err)
			}
			page.Prices[i] = amount.StringFixed(2)
		}
		if page.Body, err = readGzip(filepath.Join(folder, page.File)); err != nil {
			return nil, err
		}
		pages = append(pages, page)
	}
	return pages, nil
}

// ReadAnnotatedProducts reads the product pages of data/pages.
func ReadAnnotatedProducts(folder string) (pages []PricePage, err error) {
	encoded, err := os.ReadFile(filepath.Join(folder, "product-ground-truth.json")) //nolint:gosec // test data
	if err != nil {
		return nil, err
	}
	var annotations map[string]struct {
		URL   string
		Price []string
	}
	if err := json.Unmarshal(encoded, &annotations); err != nil {
		return nil, fmt.Errorf("annotations of %s: %w", folder, err)
	}
	for _, file := range slices.Sorted(maps.Keys(annotations)) {
		site, _, _ := strings.Cut(strings.TrimPrefix(file, "product-"), ".")
		page := PricePage{File: file, URL: annotations[file].URL, Site: site}
		for _, price := range annotations[file].Price {
			// One annotation is "23.450" for 23,450 rupees.
			if price = strings.TrimSpace(price); strings.IndexByte(price, '.') == len(price)-4 {
				price = strings.Replace(price, ".", "", 1)
			}
			amount, err := decimal.NewFromString(price)
			if err != nil {
				return nil, fmt.Errorf("annotation of %s: %w", file, err)
			}
			page.Prices = append(page.Prices, amount.StringFixed(2))
		}
		if page.Body, err = os.ReadFile(filepath.Join(folder, file)); err != nil { //nolint:gosec // test data
			return nil, err
		}
		pages = append(pages, page)
	}
	return pages, nil
}

func readGzip(path string) ([]byte, error) {
	packed, err := os.ReadFile(path) //nolint:gosec // test data
	if err != nil {
		return nil, err
	}
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return io.ReadAll(r)
}

// WithoutMarkup returns a page without its JSON-LD, in which no reader finds
// Microdata, RDFa or Open Graph, since their attributes are misspelt.
func WithoutMarkup(page []byte) (stripped []byte) {
	for found := true; found; {
		var before []byte
		before, page, found = bytes.Cut(page, []byte("application/ld"))
		stripped = append(stripped, before...)
		if tag := bytes.LastIndexByte(stripped, '<'); found && tag >= 0 && bytes.HasPrefix(stripped[tag:], []byte("<script")) && !bytes.Contains(stripped[tag:], []byte(">")) {
			stripped = stripped[:tag]
			_, page, _ = bytes.Cut(page, []byte("</script>"))
		}
	}
	for _, word := range []string{"itemprop", "itemProp", "itemscope", "itemScope", "typeof=", "property=", ":price:"} {
		stripped = bytes.ReplaceAll(stripped, []byte(word), []byte(word[:2]+"x"+word[2:]))
	}
	return stripped
}
