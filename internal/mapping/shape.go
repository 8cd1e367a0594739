package mapping

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/extract"
)

// shape is a checked mapping: how each item becomes a record.
type shape struct {
	root        field
	typ         string
	decimalMark string
	cents       bool
	// Whether a name and a price are expected to be found in the items.
	mapsName, mapsPrice bool
}

// field is a property of the record, or the record itself.
type field struct {
	source   string // a selector, a path or a column
	constant string
	match    *regexp.Regexp
	repeated bool // its key ends in []
	children map[string]*field
}

var propertyName = regexp.MustCompile(`^(@id|@type|[a-z][A-Za-z0-9]*)$`)

// maxKeyDepth keeps records far within the nesting that extracted data may have.
const maxKeyDepth = 16

func newShape(typ string, fields, constants, match map[string]string, decimalMark string, cents bool) (*shape, error) {
	s := &shape{typ: cmp.Or(typ, "Product"), decimalMark: decimalMark, cents: cents}
	if !extract.KnownType(s.typ) {
		return nil, keyErrorf("type", "%q is not a schema.org type", typ)
	}
	if decimalMark != "" && decimalMark != "." && decimalMark != "," {
		return nil, keyErrorf("decimal_mark", `must be "." or ","`)
	}
	offerPrefix := "offers."
	if extract.IsA(s.typ, "Offer") {
		offerPrefix = ""
	} else if fields["offers[]"] != "" {
		offerPrefix = "offers[]."
	}
	added := map[string]*field{}
	for i, table := range []map[string]string{fields, constants} {
		for _, key := range sortedKeys(table) {
			path := key
			if head, _, _ := strings.Cut(key, "."); spellings[head] {
				path = offerPrefix + key
			}
			f, err := s.add(path, table[key], i == 1)
			if err != nil {
				return nil, &KeyError{Key: [...]string{"fields.", "constants."}[i] + key, Err: err}
			}
			added[key] = f
		}
	}
	for _, key := range sortedKeys(match) {
		if err := added[key].setMatch(match[key]); err != nil {
			return nil, &KeyError{Key: "match." + key, Err: err}
		}
	}
	if err := s.root.check(""); err != nil {
		return nil, &KeyError{Key: "fields", Err: err}
	}
	return s, nil
}

func (s *shape) add(path, value string, constant bool) (*field, error) {
	if strings.TrimSpace(value) == "" {
		return nil, errors.New("is empty")
	}
	segments := strings.Split(path, ".")
	if len(segments) > maxKeyDepth {
		return nil, fmt.Errorf("has more than %d parts", maxKeyDepth)
	}
	f, name := &s.root, ""
	for _, segment := range segments {
		var repeated bool
		parent := name
		name, repeated = strings.CutSuffix(segment, "[]")
		inOffer := isOfferProperty(parent) || (parent == "" && extract.IsA(s.typ, "Offer"))
		if !propertyName.MatchString(name) && (!inOffer || !spellings[name]) && (!isNamedValues(parent) || name == "" || name != clean(name)) {
			return nil, fmt.Errorf("%q is neither a schema.org property nor one of %s", name, strings.Join(sortedKeys(spellings), ", "))
		}
		if f.children == nil {
			f.children = map[string]*field{}
		}
		if f.children[name] == nil {
			f.children[name] = &field{repeated: repeated}
		}
		if f = f.children[name]; f.repeated != repeated {
			return nil, fmt.Errorf("%q is written both with and without []", name)
		}
	}
	slot := &f.source
	if constant {
		slot = &f.constant
	}
	if *slot != "" {
		return nil, errors.New("sets the same field as another key")
	}
	*slot = value
	s.mapsName = s.mapsName || (!constant && path == "name")
	s.mapsPrice = s.mapsPrice || (!constant && priceProperties[name])
	return f, nil
}

// check refuses fields that could not be filled as they are written.
func (f *field) check(name string) error {
	switch {
	case f.repeated && f.source == "":
		return fmt.Errorf(`%q needs a field that says where its entries are`, name+"[]")
	case len(f.children) > 0 && (f.constant != "" || (f.source != "" && !f.repeated)):
		return fmt.Errorf("%q has both a value and fields of its own", name)
	case isNamedValues(name) && len(f.children) == 0:
		return fmt.Errorf(`%q needs a name, as in "%s.example"`, name, name)
	}
	for _, child := range sortedKeys(f.children) {
		if err := f.children[child].check(child); err != nil {
			return err
		}
	}
	return nil
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}
