package extract

import (
	"errors"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/extract/vocab"
)

const (
	maxNesting    = 64
	maxPageValues = 250_000
	maxFileValues = 1_000_000

	// A source of n bytes may yield growthFactor*n + growthSlack bytes.
	growthFactor = 4
	growthSlack  = 256 << 10
)

var (
	errNesting = errors.New("data nests more than 64 levels deep")
	errGrowth  = errors.New("data grows to more than four times the size of its source")
	errValues  = errors.New("too many values (the limit is 250,000 in a page and 1,000,000 in a file)")
	errPanic   = errors.New("malformed in a way that the parser does not expect")
)

// reading builds the records of one page or file, whatever their syntax, and
// holds them to the limits together.
type reading struct {
	base    baseURL
	records []Record
	// nameLanguages leads from a name to its language tag.
	nameLanguages map[string]string

	// What is left of each allowance.
	bytes, values, contextTerms int
}

func newReading(url string, size, maxValues int) *reading {
	return &reading{
		base:  newBaseURL(url),
		bytes: growthFactor*size + growthSlack, values: maxValues, contextTerms: size/16 + 50_000,
	}
}

// spend charges for bytes that were produced or gone through.
func (r *reading) spend(bytes int) error {
	r.bytes -= bytes
	return r.spent()
}

func (r *reading) spent() error {
	switch {
	case r.bytes < 0:
		return errGrowth
	case r.values < 0:
		return errValues
	}
	return nil
}

// add gives a property one more value, unless that is empty.
func (r *reading) add(item map[string]any, property string, value any) error {
	const punctuation = 4
	size := len(property) + punctuation
	switch v := value.(type) {
	case nil:
		return nil
	case map[string]any:
		if len(v) == 0 {
			return nil
		}
	case string:
		if v = strings.TrimSpace(v); v == "" {
			return nil
		}
		if property == "@id" || isURLValue(property, v) {
			v = r.resolve(v)
		}
		value, size = v, size+len(v)
	}
	if property != "" {
		appendValue(item, property, value)
	}
	r.values--
	return r.spend(size)
}

// addType gives an item one more type, unless it has that among its first few.
func (r *reading) addType(item map[string]any, iri string) error {
	const compared = 16
	name := vocab.TypeName(strings.TrimSpace(iri))
	if types := Values(item["@type"]); slices.Contains(types[:min(len(types), compared)], any(name)) {
		return nil
	}
	return r.add(item, "@type", name)
}

// emit makes a record of an item that says anything.
func (r *reading) emit(item map[string]any, syntax Syntax) {
	if _, hasID := item["@id"]; len(item) > 1 || len(item) == 1 && !hasID {
		r.records = append(r.records, Record{Types: typesOf(item), Data: item, Syntax: syntax})
	}
}

func appendValue(item map[string]any, property string, value any) {
	switch earlier := item[property].(type) {
	case nil:
		item[property] = value
	case []any:
		item[property] = append(earlier, value)
	default:
		item[property] = []any{earlier, value}
	}
}

// Values returns a property's values, of which there may be none, one or several.
func Values(value any) []any {
	switch v := value.(type) {
	case nil:
		return nil
	case []any:
		return v
	}
	return []any{value}
}

// Unwrap is the reverse of Values: a single value stands without a list.
func Unwrap(values []any) any {
	if len(values) == 1 {
		return values[0]
	}
	return values
}

func typesOf(item map[string]any) []string {
	var types []string
	for _, value := range Values(item["@type"]) {
		if name, ok := value.(string); ok {
			types = append(types, name)
		}
	}
	return types
}

func idOf(item map[string]any) string {
	id, _ := item["@id"].(string)
	return id
}
