package entity

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// This file holds what a mention's neighbours on its page say of it.

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func sortedValues(m map[string]string) []string { return slices.Sorted(maps.Values(m)) }

// only returns the one mention that fits, where the same name twice counts once.
func (r *pageReader) only(fits func(*Mention) bool) (found *Mention) {
	for _, m := range r.mentions {
		if !m.Family.listed() || !fits(m) {
			continue
		}
		if found != nil && text(found.Data["name"]) != text(m.Data["name"]) {
			return nil
		}
		found = cmp.Or(found, m)
	}
	return found
}

func (r *pageReader) onlyPark() *Mention {
	return r.only(func(m *Mention) bool { return slices.Contains(sorts(m.Data), "park") })
}

// main returns the thing that a seed stands for, if this page is the seed.
func (r *pageReader) main() *Mention {
	if !r.IsSeed {
		return nil
	}
	return cmp.Or(r.only(func(m *Mention) bool { return m.Standing == OnOwnPage }), r.onlyPark(),
		r.only(func(m *Mention) bool { return m.Standing != Nested }))
}

// sharedAddresses returns each url and @id that the page gives to several things of one sort.
func (r *pageReader) sharedAddresses() map[string]bool {
	shared, names := map[string]bool{}, map[string]string{}
	for _, m := range r.mentions {
		name := plain(text(m.Data["name"]))
		for _, property := range []string{"url", "@id"} {
			if own := address(text(m.Data[property])); own != "" && name != "" && (property == "url" || !isVenue(m.Data)) {
				key := fmt.Sprint(own, m.Family, sorts(m.Data), m.Language)
				names[key] = cmp.Or(names[key], name)
				shared[own] = shared[own] || names[key] != name
			}
		}
	}
	return shared
}

// translationMarks returns what finds each mention in the page's translations:
// being the only one of its sort, or else prices, coordinates or a picture that no other has.
func (r *pageReader) translationMarks() map[*Mention]string {
	marks := map[*Mention]string{}
	if r.Translations == "" {
		return marks
	}
	prices := map[string]string{}
	for _, o := range r.Offers {
		prices[o.ID] = o.Price
	}
	for _, markOf := range []func(*Mention) string{
		func(*Mention) string { return "only" },
		func(m *Mention) string {
			var list []string
			for _, id := range m.Offers {
				list = append(list, prices[id])
			}
			slices.Sort(list)
			latitude, longitude := Coordinates(m.Data)
			return cmp.Or(strings.Join(list, " "), strings.TrimSpace(latitude+" "+longitude), text(m.Data["image"]))
		},
	} {
		bearers := map[string][]*Mention{}
		for _, m := range r.mentions {
			if mark := markOf(m); mark != "" && marks[m] == "" && m.Family.listed() {
				mark = fmt.Sprint(mark, m.Family, sorts(m.Data))
				bearers[mark] = append(bearers[mark], m)
			}
		}
		for mark, list := range bearers {
			if !slices.ContainsFunc(list, func(m *Mention) bool { return text(m.Data["name"]) != text(list[0].Data["name"]) }) {
				marks[list[0]] = mark
			}
		}
	}
	return marks
}

// assignOffers gives each offer to the thing with its SKU or name, or that holds
// an offer of its name, and else to the page's only product or only thing.
func (r *pageReader) assignOffers() {
	owners, contested := map[string]*Mention{}, map[string]bool{}
	for _, m := range r.mentions {
		for _, item := range slices.Concat([]map[string]any{m.Data}, items(m.Data["offers"]), items(m.Data["makesOffer"])) {
			for _, described := range append(items(item["itemOffered"]), item) {
				for _, label := range []string{"sku " + text(described["sku"]), "name " + plain(text(described["name"]))} {
					if owner := owners[label]; owner == nil {
						owners[label] = m
					} else if text(owner.Data["name"]) != text(m.Data["name"]) || text(owner.Data["sku"]) != text(m.Data["sku"]) {
						contested[label] = true
					}
				}
			}
		}
	}
	contested["sku "], contested["name "] = true, true
	owner := func(label string) *Mention {
		if contested[label] || owners[label] == nil || !owners[label].Family.listed() {
			return nil
		}
		return owners[label]
	}
	fallback := cmp.Or(r.only(func(m *Mention) bool { return m.Family == Product }), r.only(func(m *Mention) bool { return m.Standing != Nested }))
	for _, o := range r.Offers {
		if m := cmp.Or(owner("sku "+o.SKU), owner("name "+plain(o.Name)), fallback); m != nil {
			m.Offers = append(m.Offers, o.ID)
		}
	}
}
