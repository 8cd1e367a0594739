package vocab

import (
	"slices"
	"sync"
	"unicode"

	"github.com/tidwall/gjson"
)

var properties = sync.OnceValue(func() (names []string) {
	for term, definition := range gjson.Get(contextJSON, `\@context`).ForEach {
		if definition.Get(`\@id`).Str == "schema:"+term.Str && unicode.IsLower(rune(term.Str[0])) {
			names = append(names, term.Str)
		}
	}
	slices.Sort(names)
	return names
})

// Properties returns the names of schema.org's properties in order. Callers must not change the list.
func Properties() []string { return properties() }

// IsProperty reports whether schema.org defines a property.
func IsProperty(name string) bool {
	_, found := slices.BinarySearch(properties(), name)
	return found
}
