// Package vocab answers questions about the schema.org vocabulary from an
// embedded copy, which is read on first use. NOTICE has its source and licence.
package vocab

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

//go:embed hierarchy.tsv
var hierarchyTSV string

type hierarchy struct {
	parents  map[string][]string
	spelling map[string]string // by name in lower case
}

var types = sync.OnceValue(func() hierarchy {
	h := hierarchy{parents: make(map[string][]string, 1500), spelling: make(map[string]string, 1500)}
	_, rows, _ := strings.Cut(hierarchyTSV, "\n")
	for row := range strings.Lines(rows) {
		name, rest, _ := strings.Cut(row, "\t")
		parents, _, _ := strings.Cut(rest, "\t")
		h.parents[name] = strings.FieldsFunc(parents, func(r rune) bool { return r == ',' })
		h.spelling[strings.ToLower(name)] = name
	}
	return h
})

// Known reports whether schema.org defines a type or enumeration member.
func Known(name string) bool {
	_, known := types().parents[name]
	return known
}

// IsA reports whether typ is ancestor or descends from it. A type that
// schema.org does not define is only itself.
func IsA(typ, ancestor string) bool {
	return typ == ancestor || slices.ContainsFunc(types().parents[typ], func(parent string) bool {
		return IsA(parent, ancestor)
	})
}

// TypeName is Term for a type. It also mends the letter case of known types.
func TypeName(iri string) string {
	name, _ := Term(iri)
	if !Known(name) {
		if spelled, ok := types().spelling[strings.ToLower(name)]; ok {
			return spelled
		}
	}
	return name
}

// Term returns the plain name of a schema.org IRI, however the site spells the
// namespace; the name is empty for the namespace itself. Any other IRI comes
// back unchanged, with false.
func Term(iri string) (name string, ok bool) {
	if name, ok := strings.CutPrefix(iri, "schema:"); ok {
		return name, true
	}
	rest := iri
	for _, optional := range [...]string{"http:", "https:", "//", "www."} {
		rest, _ = cutPrefixFold(rest, optional)
	}
	if rest, ok := cutPrefixFold(rest, "schema.org"); ok && (rest == "" || rest[0] == '/') {
		return strings.Trim(rest, "/#"), true
	}
	return iri, false
}

func cutPrefixFold(s, prefix string) (string, bool) {
	if len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix) {
		return s[len(prefix):], true
	}
	return s, false
}
