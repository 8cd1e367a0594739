package entity

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/galateo-crawler/galateo/internal/extract"
)

// Trait is a reason for doubt. Two things that both have a trait of one kind and
// scope, and no value of it in common, are not merged by the rules that it vetoes.
type Trait struct {
	Kind  traitKind `json:"k"`
	Scope string    `json:"s,omitempty"`
	Value string    `json:"v"`
}

type traitKind uint16

const (
	ownID     traitKind = 1 << iota // the operator's
	gtin                            // a GTIN, or a code that is unique in the world
	hostCode                        // a SKU or identifier, by host, scheme and language
	sort                            // a park is no restaurant
	parent                          // the park that it is in, or the seed or for_each row that it is from
	position                        // postal code and coordinates
	hostName                        // by host and language
	goodsName                       // the same, of a product or attraction, whose templates may repeat an @id
	ownPage                         // the url and @id of a product or attraction, by language
)

// vetoes lists the traits that keep each rule from merging.
var vetoes = map[Rule]traitKind{
	byGlobalCode:  ownID,
	byID:          ownID | gtin | hostCode | goodsName,
	byCode:        ownID | gtin | sort | parent,
	byNamedCode:   ownID | gtin | sort | parent | position,
	bySameAs:      ownID | gtin | hostCode | parent | position | hostName | sort,
	byURL:         ownID | gtin | hostCode | sort | position,
	byHomeURL:     ownID | gtin | hostCode | sort | position | hostName,
	byTranslation: ownID | gtin | hostCode | position,
	byName:        ownID | gtin | hostCode | sort | parent | position | ownPage,
}

func (r *pageReader) traitsOf(m *Mention, isMain bool, park *Mention) (traits []Trait) {
	add := func(kind traitKind, scope, value string) {
		if value != "" && len(value) <= maxLabel {
			traits = append(traits, Trait{kind, scope, value})
		}
	}
	local, venue := r.Host+" "+m.Language, isVenue(m.Data)
	if key := OperatorKey(r.Seed); isMain {
		add(ownID, "", key)
	} else if !venue {
		add(parent, "seed", key)
	}
	for _, c := range codesOf(m.Data) {
		if c.scheme == "gtin" {
			add(gtin, "", c.value)
		} else { // shops number each translation of a product apart
			add(hostCode, local+" "+c.scheme, c.value)
		}
	}
	for _, s := range sorts(m.Data) {
		add(sort, "", s)
	}
	for name, value := range r.Row {
		add(parent, r.Host+" row "+name, value)
	}
	add(hostName, local, plain(text(m.Data["name"])))
	if !venue {
		add(ownPage, local+" url", address(text(m.Data["url"])))
		if id := text(m.Data["@id"]); !strings.HasPrefix(id, "_:") {
			add(ownPage, local+" id", address(id))
		}
		if id := text(m.Data["@id"]); m.Language != "" && isHome(strings.Split(address(id), "#")[0]) {
			add(goodsName, local, plain(text(m.Data["name"])))
		}
	}
	if m.Family == Place {
		if !venue && !r.Interface {
			add(parent, local+" site", r.Site)
		}
		for _, p := range r.parentsOf(m, park) {
			add(parent, local+" id", address(text(p["@id"])))
			add(parent, local+" url", address(text(p["url"])))
			add(parent, local+" name", plain(text(p["name"])))
			add(parent, r.Host+" code", text(p["identifier"]))
		}
		for _, postal := range items(m.Data["address"]) {
			add(position, "postal", strings.TrimPrefix(plain(text(postal["postalCode"])), "ch"))
		}
		for _, cell := range cells(Coordinates(m.Data)) {
			add(position, "geo", cell)
		}
	}
	slices.SortFunc(traits, func(a, b Trait) int { return strings.Compare(a.Scope+a.Value, b.Scope+b.Value) })
	return slices.Compact(traits)
}

// parentsOf returns the places that a ride names as its own, and else the page's only park.
func (r *pageReader) parentsOf(m, park *Mention) (parents []map[string]any) {
	for _, value := range extract.Values(m.Data[parentProperty]) {
		item, ok := value.(map[string]any)
		switch written := text(value); {
		case ok && isReference(item) && r.described[text(item["@id"])] != nil:
			item = r.described[text(item["@id"])]
		case strings.Contains(written, "://"):
			item = map[string]any{"url": written}
		case !ok:
			item = map[string]any{"name": written}
		}
		parents = append(parents, item)
	}
	if parents == nil && park != nil && !isVenue(m.Data) {
		return []map[string]any{{"name": park.Data["name"]}} // its @id and url may be this page's
	}
	return parents
}

// cells returns the squares of a grid around a point. Points within about 2 km
// have one in common, and points more than about 6 km apart have none.
func cells(latitude, longitude string) (list []string) {
	const side = 0.025
	y, err := strconv.ParseFloat(latitude, 64)
	x, err2 := strconv.ParseFloat(longitude, 64)
	if err != nil || err2 != nil || x == 0 && y == 0 {
		return nil
	}
	row, column := int(math.Floor(y/side)), int(math.Floor(x/side))
	for i := range 4 {
		list = append(list, fmt.Sprint(row+i/2, column+i%2))
	}
	return list
}
