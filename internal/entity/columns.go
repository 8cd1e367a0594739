package entity

import (
	"cmp"
	"strings"
)

// Coordinates returns an item's latitude and longitude as written, with a
// decimal point, or nothing.
func Coordinates(item map[string]any) (latitude, longitude string) {
	for _, holder := range append(items(item["geo"]), item) {
		if latitude, longitude = text(holder["latitude"]), text(holder["longitude"]); latitude != "" && longitude != "" {
			return strings.Replace(latitude, ",", ".", 1), strings.Replace(longitude, ",", ".", 1)
		}
	}
	return "", ""
}

// Address is a postal address in plain parts. One that is given as a single text is all Street.
type Address struct{ Street, PostalCode, Locality, Region, Country string }

// AddressOf returns an item's first address.
func AddressOf(item map[string]any) Address {
	for _, postal := range items(item["address"]) {
		part := func(property string) string {
			for _, named := range items(postal[property]) {
				return text(named["name"])
			}
			return strings.Join(texts(postal[property]), ", ")
		}
		return Address{cmp.Or(part("streetAddress"), part("name")), part("postalCode"), part("addressLocality"), part("addressRegion"), part("addressCountry")}
	}
	return Address{Street: text(item["address"])}
}

// String returns the address on one line.
func (a Address) String() string {
	var parts []string
	for _, part := range []string{a.Street, strings.TrimSpace(a.PostalCode + " " + a.Locality), a.Region, a.Country} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ", ")
}

// Name returns an item's name.
func Name(item map[string]any) string { return text(item["name"]) }

// Parent returns the name of the place that an item is in, and its entity if it has one.
func Parent(item map[string]any) (name, id string) {
	for _, place := range items(item[parentProperty]) {
		return Name(place), text(place["entity"])
	}
	return text(item[parentProperty]), ""
}
