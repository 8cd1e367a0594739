package entity

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/galateo-crawler/galateo/internal/extract"
)

// texts returns those of a property's values that are text or numbers.
func texts(value any) (list []string) {
	for _, member := range extract.Values(value) {
		switch v := member.(type) {
		case string:
			list = append(list, v)
		case json.Number:
			list = append(list, string(v))
		}
	}
	return list
}

// text returns the first of them.
func text(value any) string {
	switch v := value.(type) {
	case string:
		return v
	case json.Number:
		return string(v)
	case []any:
		for _, member := range v[:min(len(v), 8)] {
			if first := text(member); first != "" {
				return first
			}
		}
	}
	return ""
}

// maxLabel bounds a name or address that is compared, or copied to what refers to it.
const maxLabel = 2000

// items returns those of a property's values that are items.
func items(value any) (list []map[string]any) {
	for _, member := range extract.Values(value) {
		if item, ok := member.(map[string]any); ok {
			list = append(list, item)
		}
	}
	return list
}

// eachItem visits an item and all that are nested in it, in a fixed order.
func eachItem(item map[string]any, visit func(map[string]any)) {
	visit(item)
	for _, property := range slices.Sorted(maps.Keys(item)) {
		for _, nested := range items(item[property]) {
			eachItem(nested, visit)
		}
	}
}

// isReference reports whether a value only points to an item described elsewhere.
func isReference(value any) bool {
	item, _ := value.(map[string]any)
	return item["@id"] != nil && (len(item) == 1 || len(item) == 2 && item["@type"] != nil)
}

func sizeOf(value any) (size int) {
	switch v := value.(type) {
	case string:
		size = len(v)
	case []any:
		for _, member := range v {
			size += sizeOf(member)
		}
	case map[string]any:
		for property, member := range v {
			size += len(property) + sizeOf(member)
		}
	}
	return size + 4
}

// plain returns a name without case, accents, spaces and punctuation. A plus
// stays, since it tells plans apart, and so does a mark between digits.
func plain(name string) string {
	if len(name) > maxLabel {
		return ""
	}
	var kept []rune
	runes := []rune(norm.NFD.String(strings.ToLower(name)))
	for i, r := range runes {
		inNumber := i > 0 && i+1 < len(runes) && unicode.IsDigit(runes[i-1]) && unicode.IsDigit(runes[i+1])
		if unicode.IsLetter(r) || unicode.IsNumber(r) || r == '+' || inNumber || unicode.IsMark(r) && r > 0x36f {
			kept = append(kept, r)
		}
	}
	return string(kept)
}

// address returns a URL without what differs between spellings of one page: its
// scheme, www., a closing slash and campaign parameters. Anything else comes back as it is.
func address(written string) string {
	if len(written) > maxLabel {
		return ""
	}
	u, err := url.Parse(written)
	if err != nil || u.Host == "" {
		return written
	}
	short := strings.TrimPrefix(strings.ToLower(u.Host), "www.") + strings.TrimSuffix(u.Path, "/")
	query := slices.DeleteFunc(strings.Split(u.RawQuery, "&"), func(pair string) bool { return pair == "" || strings.HasPrefix(pair, "utm_") })
	if len(query) > 0 {
		short += "?" + strings.Join(query, "&")
	}
	if u.Fragment != "" {
		short += "#" + u.Fragment
	}
	return short
}

// isHome reports whether an address is a site's first page, in any language.
func isHome(address string) bool {
	i := strings.IndexAny(address, "/?#")
	return i < 0 || languageFolder.FindString(address[i:]) == address[i:]
}
