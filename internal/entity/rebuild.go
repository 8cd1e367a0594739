package entity

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/excerpt"
)

// Statement returns a mention's JSON, and the ID that all equal mentions share.
func (m *Mention) Statement() (id, encoded string) {
	encoded = Encode(m)
	return digest.Of(encoded), encoded
}

// Encode returns data as JSON, with its text as it is.
func Encode(data any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(data) // it came from JSON
	return strings.TrimSuffix(text.String(), "\n")
}

// Decode reads JSON, and lets numbers keep their digits.
func Decode(text string, into any) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// Hashes returns those of a mention's keys.
func (m *Mention) Hashes() []string {
	hashes := make([]string, len(m.Keys))
	for i, key := range m.Keys {
		hashes[i] = key.Hash
	}
	return hashes
}

// Built is an entity with the mentions that it is made of.
type Built struct {
	ID       string
	Mentions []*Mention
	Summary  Summary
	// Listed is false for a detail, which has nothing Merged.
	Listed bool
	Merged
}

// TypeList returns an entity's types, separated by spaces, and short enough for an index.
func (b Built) TypeList() string { return excerpt.Of(strings.Join(b.Types, " "), 1000) }

// SearchName returns an entity's names in lower case, the chosen one first.
func (b Built) SearchName() string {
	names := []string{Name(b.Summary.Data)}
	for _, m := range b.Mentions {
		for _, name := range sortedValues(m.Names) {
			if len(names) < 8 && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return excerpt.Of(strings.ToLower(strings.Join(names, " ")), 400)
}

// Rebuild makes the entities of some mentions, which must include all that share
// a key or an entity with one of them. gone and taken are as for IDs. outside
// gives the other entities that have a key.
func Rebuild(mentions, gone []*Mention, taken func([]string) map[string]bool, outside map[string][]Summary, year int) []Built {
	groups := Group(mentions)
	built, inside := make([]Built, len(groups)), map[string][]int{}
	for i, id := range IDs(groups, gone, taken) {
		built[i] = Built{ID: id, Mentions: groups[i], Summary: summarize(id, groups[i]), Listed: groups[i][0].Family.listed()}
		for _, m := range groups[i] {
			for _, key := range m.Keys {
				if list := inside[key.Hash]; len(list) == 0 || list[len(list)-1] != i {
					inside[key.Hash] = append(list, i)
				}
			}
		}
	}
	find := func(hash string) (Summary, bool) {
		switch {
		case len(inside[hash])+len(outside[hash]) != 1:
			return Summary{}, false
		case len(inside[hash]) == 1:
			return built[inside[hash][0]].Summary, true
		}
		return outside[hash][0], true
	}
	for i := range built {
		if built[i].Listed {
			built[i].Merged = merge(groups[i], find, year)
		}
	}
	return built
}
