package extract

import (
	"maps"

	"github.com/galateo-crawler/galateo/internal/extract/vocab"
)

// selection keeps the items of some types, with what they refer to.
type selection struct {
	types     []string
	kept      []Record
	described map[string]bool           // by @id: the items that kept records describe
	others    map[string]map[string]any // by @id: the items that would be lost
	inlined   map[string]bool
	allowance int // bytes left for copies
}

func selectTypes(records []Record, types []string, drop func(Record)) []Record {
	s := selection{
		described: map[string]bool{}, others: map[string]map[string]any{}, inlined: map[string]bool{},
		allowance: growthSlack,
	}
	for _, typ := range types {
		s.types = append(s.types, vocab.TypeName(typ))
	}
	var unwanted []Record
	for _, r := range records {
		s.allowance += (growthFactor - 1) * sizeOf(r.Data)
		if hasType(r.Data, s.types...) {
			s.keep(r, r.Data)
		} else {
			unwanted = append(unwanted, r)
			s.search(r, r.Data)
		}
	}

	var kept []Record
	for _, r := range s.kept {
		if isReference(r.Data) && s.described[idOf(r.Data)] {
			continue
		}
		if len(s.others) > 0 {
			r.Data = s.inline(r.Data, map[string]bool{}, 1, false)
		}
		kept = append(kept, r)
	}
	for _, r := range unwanted {
		if !s.inlined[idOf(r.Data)] {
			drop(r)
		}
	}
	return kept
}

func (s *selection) keep(from Record, item map[string]any) {
	from.Data, from.Types = item, typesOf(item)
	s.kept = append(s.kept, from)
	s.noteDescribed(item)
}

func (s *selection) noteDescribed(item map[string]any) {
	if id := idOf(item); id != "" && !isReference(item) {
		s.described[id] = true
	}
	eachItem(item, func(_ string, nested map[string]any) { s.noteDescribed(nested) })
}

// search looks through an unwanted item for wanted ones.
func (s *selection) search(from Record, item map[string]any) {
	if id := idOf(item); id != "" && !isReference(item) {
		if s.others[id] == nil {
			s.others[id] = map[string]any{}
		}
		addMissing(s.others[id], item)
	}
	eachItem(item, func(property string, nested map[string]any) {
		switch {
		case !hasType(nested, s.types...):
			s.search(from, nested)
		case property == "offers" && nested["itemOffered"] == nil:
			s.keep(from, s.withSubject(nested, item))
		default:
			s.keep(from, nested)
		}
	})
}

// withSubject gives an offer that leaves its product what names that product.
func (s *selection) withSubject(offer, product map[string]any) map[string]any {
	subject := map[string]any{}
	for _, property := range append([]string{"@type", "name", "startDate"}, codeProperties...) {
		if value, ok := product[property]; ok && s.allowance > 0 {
			subject[property] = value
			s.allowance -= sizeOf(value)
		}
	}
	if len(subject) == 0 {
		return offer
	}
	offer = maps.Clone(offer)
	offer["itemOffered"] = subject
	return offer
}

// inline copies item with references to lost items filled in, each once in a
// record. Borrowed says that item is itself part of such a filling.
func (s *selection) inline(item map[string]any, done map[string]bool, depth int, borrowed bool) map[string]any {
	if other := s.lost(item, done, depth); other != nil {
		item = maps.Clone(item)
		addMissing(item, other)
		borrowed = true
	}
	return rewritten(item, func(property string, value any) any {
		if id, ok := value.(string); ok && !isLink(property) && !vocab.TakesURL(property) && s.others[id] != nil {
			if filled := s.inline(map[string]any{"@id": id}, done, depth+1, borrowed); len(filled) > 1 {
				return filled
			}
		}
		nested, ok := value.(map[string]any)
		switch {
		case !ok:
			return value
		case !borrowed || depth == 1 || property == "itemOffered" || !hasType(nested, s.types...):
			return s.inline(nested, done, depth+1, borrowed)
		case idOf(nested) != "": // it is a record of its own
			return map[string]any{"@id": idOf(nested)}
		}
		return nil
	})
}

// lost returns what dropped records say about item, if there is room for it.
func (s *selection) lost(item map[string]any, done map[string]bool, depth int) map[string]any {
	id := idOf(item)
	other := s.others[id]
	// Sites give a page and its product the same @id; those are not one item.
	if other == nil || done[id] || s.allowance < 0 || !isReference(item) && other["@type"] != nil && item["@type"] != nil {
		return nil
	}
	done[id] = true
	if s.allowance -= sizeOf(other); depth-1+depthOf(other) > maxNesting {
		return nil
	}
	s.inlined[id] = true
	return other
}

func addMissing(item, from map[string]any) {
	for property, value := range from {
		if _, has := item[property]; !has {
			item[property] = value
		}
	}
}

// sizeOf estimates a value's length as JSON.
func sizeOf(value any) int {
	size := 4 + len(scalarText(value))
	switch v := value.(type) {
	case []any:
		for _, member := range v {
			size += sizeOf(member)
		}
	case map[string]any:
		for property, member := range v {
			size += len(property) + sizeOf(member)
		}
	}
	return size
}

func depthOf(item map[string]any) int {
	deepest := 0
	eachItem(item, func(_ string, nested map[string]any) { deepest = max(deepest, depthOf(nested)) })
	return deepest + 1
}
