package extract

import (
	"maps"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/extract/vocab"
)

// Untyped is the name under which Filter.Apply counts records without a type.
const Untyped = "(untyped)"

// Filter chooses what is kept of one page's records.
type Filter struct {
	// Types keeps the items of these types and their subtypes, at any depth.
	// Empty keeps all.
	Types []string
	// DropPersonal removes people, and whatever names the author of a work.
	DropPersonal bool
}

// IsA reports whether typ is ancestor or one of its schema.org subtypes.
func IsA(typ, ancestor string) bool { return vocab.IsA(typ, ancestor) }

// KnownType reports whether schema.org defines name, in this letter case.
func KnownType(name string) bool { return vocab.Known(name) }

// TypeNamed returns schema.org's spelling of a type's name, or else the name as it is.
func TypeNamed(name string) string { return vocab.TypeName(name) }

// Apply returns the records to keep, and counts the others by their first type.
// It does not change records, but what it returns may share data with them.
func (f Filter) Apply(records []Record) (kept []Record, dropped map[string]int) {
	dropped = map[string]int{}
	drop := func(r Record) {
		name := Untyped
		if len(r.Types) > 0 {
			name = r.Types[0]
		}
		dropped[name]++
	}
	if f.DropPersonal {
		records = withoutPeople(records, drop)
	}
	if len(f.Types) > 0 {
		records = selectTypes(records, f.Types, drop)
	}
	return records, dropped
}

// hasType reports whether an item is of one of the types or their subtypes. A
// type from another vocabulary counts by the last part of its IRI.
func hasType(item map[string]any, wanted ...string) bool {
	for _, value := range Values(item["@type"]) {
		typ := scalarText(value)
		name := localName(typ)
		for _, w := range wanted {
			if typ == w || strings.EqualFold(name, w) || vocab.IsA(name, w) {
				return true
			}
		}
	}
	return false
}

func localName(iri string) string {
	start := len(iri)
	for start > 0 && iri[start-1] != '/' && iri[start-1] != '#' && iri[start-1] != ':' {
		start--
	}
	return iri[start:]
}

// propertiesOf returns an item's properties in a fixed order.
func propertiesOf(item map[string]any) []string {
	properties := slices.AppendSeq(make([]string, 0, len(item)), maps.Keys(item))
	slices.Sort(properties)
	return properties
}

// eachItem calls visit for the items directly in item, in a fixed order.
func eachItem(item map[string]any, visit func(property string, nested map[string]any)) {
	var properties []string
	for property, value := range item {
		switch value.(type) {
		case map[string]any, []any:
			properties = append(properties, property)
		}
	}
	slices.Sort(properties)
	var descend func(property string, value any)
	descend = func(property string, value any) {
		switch v := value.(type) {
		case map[string]any:
			visit(property, v)
		case []any:
			for _, member := range v {
				descend(property, member)
			}
		}
	}
	for _, property := range properties {
		descend(property, item[property])
	}
}

// rewritten copies item with each value replaced by what change returns for
// it, in a fixed order. Nil removes a value.
func rewritten(item map[string]any, change func(property string, value any) any) map[string]any {
	out := make(map[string]any, len(item))
	var descend func(property string, value any)
	descend = func(property string, value any) {
		if members, ok := value.([]any); ok {
			for _, member := range members {
				descend(property, member)
			}
		} else if value = change(property, value); value != nil {
			appendValue(out, property, value)
		}
	}
	for _, property := range propertiesOf(item) {
		descend(property, item[property])
	}
	return out
}

// isReference reports whether an item only points to one described elsewhere.
func isReference(item map[string]any) bool {
	_, typed := item["@type"]
	return idOf(item) != "" && (len(item) == 1 || len(item) == 2 && typed)
}

// isLink reports whether text under a property is an address and nothing more,
// even if some item has it as its @id.
func isLink(property string) bool {
	return property == "@id" || property == "@type" || property == "url"
}
