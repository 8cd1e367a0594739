package mapping

import (
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/offer"
)

// maxItems bounds the blocks, list entries or rows of one page or file.
const maxItems = 100_000

var errTooManyItems = fmt.Errorf("more than %d items", maxItems)

// object is a JSON object of a record.
type object = map[string]any

// item is what one record is made from: a block, a JSON value or a row.
type item interface {
	// values returns what is at source. Unless all is set, the first match will do.
	values(source string, all bool) []any
	// each returns the entries of a list within the item.
	each(source string) []item
}

var (
	urlProperties   = set("url image logo photo sameAs hasMap mainEntityOfPage menu tourBookingPage")
	priceProperties = set("price lowPrice minPrice")
	// impliedTypes saves a mapping from naming the type of a nested object.
	impliedTypes = map[string]string{
		"offers": "Offer", "makesOffer": "Offer", "priceSpecification": "UnitPriceSpecification",
		"geo": "GeoCoordinates", "address": "PostalAddress", "brand": "Brand", "seller": "Organization",
		"openingHoursSpecification": "OpeningHoursSpecification", "specialOpeningHoursSpecification": "OpeningHoursSpecification",
		"additionalProperty": "PropertyValue", "amenityFeature": "LocationFeatureSpecification",
		"containedInPlace": "Place", "containsPlace": "Place", "location": "Place", "aggregateRating": "AggregateRating",
	}
)

// batch makes the records of one page or file, and counts what they lack.
type batch struct {
	*shape
	base    *url.URL
	records []extract.Record
	// The numbers of items without any field, without a name and without a price.
	empty, unnamed, unpriced int
	priced                   bool // of the item being read
}

func (s *shape) records(items []item, base *url.URL, syntax extract.Syntax) *batch {
	b := &batch{shape: s, base: base}
	for _, it := range items {
		b.add(it, syntax)
	}
	return b
}

func (b *batch) add(it item, syntax extract.Syntax) {
	b.priced = false
	data, found := b.object(&b.root, it, b.typ)
	if !found {
		b.empty++
		return
	}
	if b.mapsName && data["name"] == nil {
		b.unnamed++
	}
	if b.mapsPrice && !b.priced {
		b.unpriced++
	}
	var types []string
	for _, typ := range extract.Values(data["@type"]) {
		types = append(types, fmt.Sprint(typ))
	}
	b.records = append(b.records, extract.Record{Types: types, Data: data, Syntax: syntax})
}

// lost names what is mapped but missing from every record, or returns "".
func (b *batch) lost() string {
	switch len(b.records) {
	case 0:
		return "any of the fields"
	case b.unnamed:
		return "a name"
	case b.unpriced:
		return "a price"
	}
	return ""
}

// problems describes the items that lack something, without quoting them.
func (b *batch) problems() (problems []string) {
	for i, count := range []int{b.empty, b.unnamed, b.unpriced} {
		if count > 0 {
			problems = append(problems, fmt.Sprintf("%d of %d items without %s", count, len(b.records)+b.empty, [...]string{"any field", "a name", "a price"}[i]))
		}
	}
	return problems
}

// object fills f's children. found reports whether any came from the item rather than a constant.
func (b *batch) object(f *field, it item, typ string) (o object, found bool) {
	o = make(object, len(f.children)+1)
	for name, child := range f.children {
		values, fromItem := b.property(name, child, it)
		found = found || fromItem
		if len(values) > 0 {
			o[name] = extract.Unwrap(values)
		}
	}
	if len(o) == 0 {
		return nil, false
	}
	if o["@type"] == nil && typ != "" {
		o["@type"] = typ
	}
	if typ != "" && extract.IsA(typ, "Offer") {
		b.spellOut(o)
	}
	return o, found
}

func (b *batch) property(name string, f *field, it item) (values []any, found bool) {
	if len(f.children) > 0 {
		entries := []item{it}
		if f.repeated {
			entries = it.each(f.source)
		}
		for _, entry := range entries {
			// An object that holds only its type, or is an empty entry, says nothing.
			o, fromItem := b.object(f, entry, impliedTypes[name])
			if fromItem || (!f.repeated && o != nil && (len(o) > 1 || o["@type"] == nil)) {
				values, found = append(values, o), found || fromItem
			}
		}
		return values, found
	}
	if f.source != "" {
		// Of two prices in one block neither is taken to be the right one.
		values = f.read(it, f.repeated || name == "price")
	}
	isURL := urlProperties[name] || strings.HasSuffix(f.source, "@href") || strings.HasSuffix(f.source, "@src")
	for i, value := range values {
		if text, ok := value.(string); ok && isURL {
			if absolute, err := b.base.Parse(text); err == nil {
				values[i] = absolute.String()
			}
		}
		b.priced = b.priced || (priceProperties[name] && offer.HasAmount(fmt.Sprint(value)))
	}
	if len(values) == 0 && f.constant != "" {
		return []any{clean(f.constant)}, false
	}
	return values, len(values) > 0
}

// clean folds white space, and makes text fit to be stored.
func clean(text string) string {
	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "\uFFFD")
	return strings.Join(strings.Fields(norm.NFC.String(text)), " ")
}
