package entity

import (
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/extract"
)

// Family is the broad kind of a thing. Mentions of two families never merge.
type Family string

// The families. A detail, such as an address, is only there to be referred to.
const (
	Place   Family = "place"
	Product Family = "product"
	Detail  Family = "detail"
)

func (f Family) listed() bool { return f == Place || f == Product }

func familyOfType(typ string) Family {
	switch {
	case extract.IsA(typ, "AdministrativeArea"):
		return ""
	case extract.IsA(typ, "Place") || isPark(typ):
		return Place
	case extract.IsA(typ, "Product") || extract.IsA(typ, "Service"):
		return Product
	case typ == "PostalAddress" || typ == "GeoCoordinates":
		return Detail
	}
	return ""
}

func familyOf(item map[string]any) (family Family) {
	for _, typ := range texts(item["@type"]) {
		if f := familyOfType(typ); f == Place || family == "" {
			family = f
		}
	}
	return family
}

// isPark also knows ThemePark and WaterPark, which sites use and schema.org lacks.
func isPark(typ string) bool {
	return slices.Contains([]string{"AmusementPark", "ThemePark", "WaterPark", "Park", "Zoo", "Aquarium"}, typ)
}

// isVenue reports whether an item is a park or business, which a site may repeat on every page.
func isVenue(item map[string]any) bool {
	return slices.ContainsFunc(texts(item["@type"]), func(typ string) bool { return isPark(typ) || extract.IsA(typ, "LocalBusiness") })
}

// sorts returns what an item's types say that it is. Those that fit nearly any
// place or product say nothing.
func sorts(item map[string]any) (list []string) {
	for _, typ := range texts(item["@type"]) {
		switch {
		case isPark(typ):
			list = append(list, "park")
		case typ == "ProductGroup":
			list = append(list, "group")
		case familyOfType(typ) == Product:
			list = append(list, "product")
		case familyOfType(typ) == Place && !slices.Contains([]string{"Place", "LocalBusiness", "EntertainmentBusiness", "CivicStructure"}, typ):
			list = append(list, typ)
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// MayMatter reports whether a record, as compact JSON, may mention a thing or be referred to by one.
func MayMatter(data string) bool { return strings.Contains(data, `"@id":`) || MayMention(data) }

// MayMention reports whether a record, as compact JSON, has an item that
// Mentions would take. It spares decoding most records of most pages.
func MayMention(data string) bool {
	for {
		_, rest, found := strings.Cut(data, `"@type":`)
		if !found {
			return false
		}
		closing := ",}"
		if strings.HasPrefix(rest, "[") {
			closing = "]"
		}
		end := max(strings.IndexAny(rest, closing), 0)
		for typ := range strings.SplitSeq(rest[:end], ",") {
			if familyOfType(strings.Trim(typ, `["`)) != "" {
				return true
			}
		}
		data = rest[end:]
	}
}
