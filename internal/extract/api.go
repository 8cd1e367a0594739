package extract

import (
	"bytes"
	"errors"

	"github.com/PuerkitoBio/goquery"
)

// HTML reads a page. Not built yet.
func HTML(body []byte, opts Options) Page {
	return Page{Base: opts.URL, Problems: []string{"extraction is not built yet"}}
}

// Document parses a whole page for CSS rules.
func Document(body []byte, contentType string) (*goquery.Document, error) {
	return goquery.NewDocumentFromReader(bytes.NewReader(body))
}

// JSONLDFile reads a stand-alone JSON-LD document. Not built yet.
func JSONLDFile(body []byte, url string) ([]Record, error) {
	return nil, errors.New("extraction is not built yet")
}

// Filter chooses the records to keep.
type Filter struct {
	Types        []string
	DropPersonal bool
}

// Apply filters records. Not built yet.
func (Filter) Apply(records []Record) (kept []Record, dropped map[string]int) { return records, nil }

// IsA reports whether typ is ancestor or a subtype. Not built yet.
func IsA(typ, ancestor string) bool { return typ == ancestor }

// KnownType reports whether schema.org defines a type. Not built yet.
func KnownType(name string) bool { return true }

// Key names the item. Not built yet.
func (Record) Key(pageURL string) string { return "" }
