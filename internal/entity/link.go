package entity

import (
	"maps"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/extract"
)

// stub returns as much of an item as names it.
func stub(item map[string]any) map[string]any {
	short := map[string]any{}
	for _, property := range []string{"@id", "@type", "name", "identifier", "url"} {
		if value := item[property]; value != nil && sizeOf(value) < maxLabel {
			short[property] = value
		}
	}
	return short
}

func (m *Mention) setLink(property string, value any, hashes []string) {
	if m.Links == nil {
		m.Links = map[string][][]string{}
	}
	var list []any
	if m.Links[property] != nil {
		list = extract.Values(m.Data[property])
	}
	m.Data[property], m.Links[property] = extract.Unwrap(append(list, value)), append(m.Links[property], hashes)
}

func (m *Mention) linkTo() []string {
	m.linked = true
	return []string{m.ownKey().Hash}
}

// link notes where each of a property's values leads. A thing that is described
// in place becomes a mention of its own.
func (r *pageReader) link(m *Mention, property string, value any) {
	for _, member := range extract.Values(value) {
		item, isItem := member.(map[string]any)
		if written := text(member); strings.Contains(written, "://") {
			item = map[string]any{"@id": written, "url": written}
		} else if !isItem {
			item = map[string]any{"name": written}
		}
		within := m
		if property == parentProperty { // the park is the same whichever ride names it
			within = nil
		}
		child := r.add(item, Nested, within)
		if child == nil {
			m.setLink(property, member, r.hashesOf(m.Family, item))
			continue
		}
		m.setLink(property, stub(item), child.linkTo())
	}
}

// hashesOf returns the keys under which the thing that a reference names is known.
func (r *pageReader) hashesOf(family Family, reference map[string]any) (hashes []string) {
	target := Mention{Family: family, Data: reference}
	for _, key := range r.keysOf(&target, nil) {
		if key.Rule != bySameAs {
			hashes = append(hashes, key.Hash)
		}
	}
	return hashes
}

// adoptChildren gives each place that a park contains that park as its parent.
func (r *pageReader) adoptChildren() {
	byHash := map[string]*Mention{}
	for _, m := range r.mentions {
		byHash[m.ownKey().Hash], byHash[idKey(m.Family, text(m.Data["@id"])).Hash] = m, m
	}
	for _, m := range r.mentions {
		if m.Links["containsPlace"] == nil {
			continue
		}
		named := stub(m.Data)
		for _, hashes := range m.Links["containsPlace"] {
			if len(hashes) == 0 {
				continue
			}
			if child := byHash[hashes[0]]; child != nil && child != m && child.Data[parentProperty] == nil {
				child.setLink(parentProperty, named, m.linkTo())
			}
		}
	}
}

// Wanted returns the hashes of the keys that a mention's references look for.
func (m *Mention) Wanted() (hashes []string) {
	for _, property := range m.Links {
		hashes = append(hashes, slices.Concat(property...)...)
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

// Summary is what a reference to an entity is filled with.
type Summary struct {
	Entity string `json:"entity,omitempty"` // empty for a detail
	// Record is the source of Data.
	Record string         `json:"record"`
	Data   map[string]any `json:"data"`
}

// finder returns the entity that has a key, unless none or several have.
type finder func(hash string) (Summary, bool)

// resolved returns a property with its references filled in, and the record that
// this took data from. The members of a list only get their entity's ID.
func (m *Mention) resolved(property string, find finder) (value any, via string) {
	list := slices.Clone(extract.Values(m.Data[property]))
	for i, hashes := range m.Links[property] {
		for _, hash := range hashes {
			target, found := find(hash)
			if !found {
				continue
			}
			item := map[string]any{}
			if own, ok := list[i].(map[string]any); ok {
				maps.Copy(item, own)
			} else if strings.Contains(text(list[i]), "://") {
				item["url"] = list[i]
			} else {
				item["name"] = list[i]
			}
			if len(list) == 1 {
				maps.Copy(item, target.Data)
				via = target.Record
			}
			if list[i] = item; target.Entity != "" {
				item["entity"] = target.Entity
			}
			break
		}
	}
	return extract.Unwrap(list), via
}
