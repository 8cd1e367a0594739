package skim

import (
	"strings"
	"sync"

	"golang.org/x/net/html/atom"
)

// kind is what HTML's tree construction rules know about a tag name.
type kind struct {
	atom   atom.Atom
	traits trait
}

func (k kind) is(anyOf trait) bool { return k.traits&anyOf != 0 }

type trait uint16

const (
	void        trait = 1 << iota // has no end tag
	rawText                       // its content is not markup
	metadata                      // may stand in the head
	special                       // an inline end tag does not reach past it
	boundary                      // nor does a block's end tag
	marker                        // formatting that is left open ends with it
	closesP                       // its start tag ends an open paragraph
	formatting                    // is reopened when something else closed it
	heading                       // any heading's end tag closes it
	tablePart                     // means something only in a table
	breaksOut                     // ends SVG or MathML
	integration                   // holds HTML inside SVG or MathML
)

const (
	headings = "h1 h2 h3 h4 h5 h6"
	blocks   = headings + ` address article aside blockquote center dd details dir div dl dt fieldset figcaption figure
		footer form header hgroup hr li listing main menu nav ol p plaintext pre search section summary ul xmp `
	tableParts = " caption col colgroup tbody td tfoot th thead tr "
	markers    = " applet caption marquee object td template th "
	boundaries = markers + "select table "
)

// kindTable groups names by first letter and length, which is quicker than hashing them.
type kindTable [32][16][]namedKind

type namedKind struct {
	name string
	kind
}

func (table *kindTable) group(name []byte) *[]namedKind { return &table[name[0]%32][len(name)%16] }

func (table *kindTable) of(name []byte) kind {
	group := *table.group(name)
	for i := range group {
		if group[i].name == string(name) {
			return group[i].kind
		}
	}
	return kind{}
}

var kinds = sync.OnceValue(func() *kindTable {
	byName := map[string]kind{}
	for trait, names := range map[trait]string{
		0:           "html math optgroup option svg",
		void:        "area base basefont bgsound br col embed frame hr image img input keygen link meta param source track wbr",
		rawText:     "iframe noembed noframes plaintext script style textarea title xmp",
		metadata:    "base basefont bgsound link meta noframes noscript script style template title",
		special:     blocks + tableParts + boundaries + "button noscript",
		boundary:    boundaries,
		marker:      markers,
		closesP:     blocks + "dialog",
		formatting:  "a b big code em font i nobr s small strike strong tt u",
		heading:     headings,
		tablePart:   tableParts,
		integration: "desc foreignobject mi mn mo ms mtext title",
		breaksOut: headings + ` b big blockquote body br center code dd div dl dt em embed head hr i img li listing menu
			meta nobr ol p pre ruby s small span strike strong sub sup table tt u ul var`,
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = kind{atom.Lookup([]byte(name)), byName[name].traits | trait}
		}
	}
	table := new(kindTable)
	for name, k := range byName {
		group := table.group([]byte(name))
		*group = append(*group, namedKind{name, k})
	}
	return table
})
