package entity

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/galateo-crawler/galateo/internal/digest"
)

// Mention is what one record says of one thing. Its JSON leaves out where that
// is, so that the footer of a thousand pages is stored and merged once.
type Mention struct {
	ID     string   `json:"-"`
	Record string   `json:"-"`
	URL    string   `json:"-"`
	Offers []string `json:"-"`

	Family Family `json:"family"`
	// Standing says how close to the thing its source is; see merge.
	Standing Standing       `json:"standing,omitempty"`
	Data     map[string]any `json:"data"`
	// Names has its name by language, where that is known.
	Names    map[string]string `json:"names,omitempty"`
	Language string            `json:"language,omitempty"`
	Zone     string            `json:"zone,omitempty"`
	Seed     map[string]string `json:"seed,omitempty"`
	Keys     []Key             `json:"keys,omitempty"`
	Traits   []Trait           `json:"traits,omitempty"`
	// Links has, for each value of a property that refers to another thing, the
	// hashes of the keys by which that may be found.
	Links map[string][][]string `json:"links,omitempty"`

	// Entity is the entity that it has belonged to so far, and Since when that was made.
	Entity string `json:"-"`
	Since  int64  `json:"-"`

	// own stands for what names the item, and those that it is nested in.
	own string
	// linked says that another mention on its page refers to it by its own key.
	linked bool
}

// Standing orders sources, the best first.
type Standing int

// The standings.
const (
	FromInterface Standing = iota
	OnOwnPage
	OnOtherPage
	Nested
)

const parentProperty = "containedInPlace"

var (
	// links lead to other entities.
	links = []string{parentProperty, "containsPlace", "department", "isVariantOf", "hasVariant"}
	// details lead to items that may be described on another page.
	details = []string{"address", "geo"}
	// wrappers lead from a page, list or offer to what it is about.
	wrappers = []string{"mainEntity", "about", "itemListElement", "item", "itemOffered", "department", "subOrganization"}
	// aboutThePage are not filled in, since they would bring in the whole graph.
	aboutThePage = []string{"mainEntityOfPage", "isPartOf", "subjectOf", "potentialAction"}
)

// pageReader finds a page's mentions.
type pageReader struct {
	Page
	described map[string]map[string]any // by @id
	allowance int                       // bytes left for copies of them
	mentions  []*Mention
	record    string
	inRecord  int
}

// Mentions returns what a page says of parks, attractions and products, with the
// references to its other items filled in.
func Mentions(page Page) []*Mention {
	page.Language = page.language()
	r := pageReader{Page: page, described: map[string]map[string]any{}, allowance: 256 << 10}
	for _, record := range page.Records {
		r.allowance += 4 * sizeOf(record.Data)
		eachItem(record.Data, func(item map[string]any) {
			if id := text(item["@id"]); id != "" && !isReference(item) && len(item) > len(r.described[id]) {
				r.described[id] = item
			}
		})
	}
	for _, record := range page.Records {
		r.record, r.inRecord = record.ID, 0
		r.search(record.Data, OnOtherPage)
	}
	r.adoptChildren()
	r.assignOffers()
	r.identify()
	return r.mentions
}

func (r *pageReader) search(item map[string]any, standing Standing) {
	if r.add(item, standing, nil) != nil {
		return
	}
	for _, property := range wrappers {
		for _, nested := range items(item[property]) {
			if property == "mainEntity" {
				r.search(nested, standing)
			} else {
				r.search(nested, Nested)
			}
		}
	}
}

// add makes a mention of an item, if that says enough of a thing to be one.
func (r *pageReader) add(item map[string]any, standing Standing, within *Mention) *Mention {
	family, id := familyOf(item), text(item["@id"])
	if family == "" || isReference(item) || len(item) == 1 || standing == Nested && item["name"] == nil && family != Detail || family == Detail && id == "" {
		return nil
	}
	m := &Mention{
		ID: r.record + "." + strconv.Itoa(r.inRecord), Record: r.record, URL: r.URL, Family: family, Standing: standing,
		Data: make(map[string]any, len(item)), Language: cmp.Or(Language(text(item["inLanguage"])), r.Language), Zone: r.Zone, Seed: r.Seed,
	}
	written, _ := json.Marshal(stub(item)) // it came from JSON
	if m.own = digest.Of(r.Host, text(item["sku"]), string(written)); within != nil {
		m.own = digest.Of(within.own, m.own)
	}
	r.mentions, r.inRecord = append(r.mentions, m), r.inRecord+1
	page, _, _ := strings.Cut(address(cmp.Or(text(item["url"]), id)), "#")
	if standing != Nested && r.Interface {
		m.Standing = FromInterface
	} else if standing != Nested && page == address(r.URL) {
		m.Standing = OnOwnPage
	}
	for _, property := range slices.Sorted(maps.Keys(item)) {
		switch value := item[property]; {
		case slices.Contains(links, property):
			r.link(m, property, value)
		case slices.Contains(aboutThePage, property):
			m.Data[property] = value
		default:
			m.Data[property] = r.filled(value, 3)
		}
	}
	for _, property := range details {
		if isReference(m.Data[property]) {
			m.setLink(property, m.Data[property], []string{idKey(Detail, text(items(m.Data[property])[0]["@id"])).Hash})
		} else if nested := items(item[property]); len(nested) == 1 {
			r.add(nested[0], Nested, m)
		}
	}
	r.name(m)
	return m
}

// name keeps each name under its language, and the page's as the plain one.
func (r *pageReader) name(m *Mention) {
	for _, name := range texts(m.Data["name"]) {
		if tag := cmp.Or(Language(r.NameLanguages[name]), m.Language); tag != "" && m.Names[tag] == "" {
			if m.Names == nil {
				m.Names = map[string]string{}
			}
			m.Names[tag] = name
		}
	}
	if name := cmp.Or(m.Names[m.Language], text(m.Data["name"])); name != "" {
		m.Data["name"] = name
	}
}

// filled returns value with the page's items in place of references to them.
func (r *pageReader) filled(value any, hops int) any {
	switch v := value.(type) {
	case []any:
		list := make([]any, len(v))
		for i, member := range v {
			list[i] = r.filled(member, hops)
		}
		return list
	case map[string]any:
		if target := r.described[text(v["@id"])]; isReference(v) && target != nil && hops > 0 && r.allowance > 0 && !familyOf(target).listed() {
			v, hops, r.allowance = target, hops-1, r.allowance-sizeOf(target)
		}
		item := make(map[string]any, len(v))
		for _, property := range slices.Sorted(maps.Keys(v)) {
			if item[property] = v[property]; !slices.Contains(aboutThePage, property) {
				item[property] = r.filled(v[property], hops)
			}
		}
		return item
	}
	return value
}
