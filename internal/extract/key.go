package extract

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// codeProperties hold codes that a seller or registry gave an item.
var codeProperties = []string{"sku", "gtin", "gtin13", "gtin14", "gtin12", "gtin8", "isbn", "productID", "identifier", "mpn"}

// generated matches what a server may make up for each request: a UUID, a long
// run of hexadecimal digits in a fragment, or a session's name.
var generated = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(#|^urn:).*([0-9a-f]{8}-[0-9a-f]{4}-|[0-9a-f]{10})|[?&;][a-z_]*(sid|sessid|session_?id)=`)
})

// Key returns what names the item among those of its page, whatever its
// position, its prices and the page's URL, or "" if nothing does. Items on
// different pages may have the same key.
func (r Record) Key(pageURL string) string {
	page, err := url.Parse(pageURL)
	if err != nil {
		page = &url.URL{}
	}
	name := itemKey(r.Data, page)
	if subject, ok := r.Data["itemOffered"].(map[string]any); ok && name == "" {
		name = labelled("itemOffered", itemKey(subject, page))
	}
	if name == "" {
		return ""
	}
	return strings.Join(slices.Sorted(slices.Values(r.Types)), ",") + " " + name
}

func itemKey(item map[string]any, page *url.URL) string {
	id, idIsTelling := address(idOf(item), page)
	if idIsTelling {
		return labelled("@id", id)
	}
	for _, property := range codeProperties {
		if code := firstText(item[property]); code != "" {
			return labelled(property, code)
		}
	}
	link, linkIsTelling := address(firstText(item["url"]), page)
	name := cmp.Or(firstText(item["name"]), firstText(item["headline"]), firstText(item["title"]))
	var key string
	switch {
	case linkIsTelling:
		key = labelled("url", link)
	case name != "":
		key = labelled("name", name)
	default:
		key = cmp.Or(labelled("@id", id), labelled("url", link))
	}
	// The dates of an event and the branches of a shop share a name and URL.
	place, _ := item["address"].(map[string]any)
	for _, detail := range [...]any{item["startDate"], place["postalCode"]} {
		if text := firstText(detail); text != "" && key != "" {
			key += " " + text
		}
	}
	return key
}

func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + "=" + text
}

// firstText returns the least of a property's values, so that order is no matter.
func firstText(values any) (least string) {
	for _, value := range Values(values) {
		if pair, ok := value.(map[string]any); ok {
			value = pair["value"] // a PropertyValue
		}
		if text := collapseSpace(scalarText(value)); text != "" && (least == "" || text < least) {
			least = text
		}
	}
	return least
}

// address returns a URL as seen from the page, or "" if it will not last. It is
// not telling if it is only the page's or site's own, which all items there may
// carry, or if it adds a fragment that may count positions, such as #item-2.
func address(ref string, page *url.URL) (relative string, telling bool) {
	if ref == "" || strings.HasPrefix(ref, "_:") || generated().MatchString(ref) {
		return "", false
	}
	u, err := url.Parse(ref)
	if err != nil || !strings.EqualFold(strings.TrimPrefix(u.Host, "www."), strings.TrimPrefix(page.Host, "www.")) || u.Opaque != "" {
		return ref, true
	}
	path := strings.TrimSuffix(u.Path, "/")
	isPage := path == strings.TrimSuffix(page.Path, "/") && (u.RawQuery == "" || u.RawQuery == page.RawQuery)
	if isPage || path == "" && u.RawQuery == "" {
		digits := len(u.Fragment) - len(strings.TrimRight(u.Fragment, "0123456789"))
		return "#" + u.Fragment, u.Fragment != "" && (digits == 0 || digits > 3)
	}
	return (&url.URL{Path: path, RawQuery: u.RawQuery, Fragment: u.Fragment}).String(), true
}
