package vocab

import (
	_ "embed"
	"sync"

	"github.com/piprate/json-gold/ld"
	"github.com/tidwall/gjson"
)

// Namespace is the IRI that Context expands schema.org terms into.
const Namespace = "http://schema.org/"

//go:embed schemaorgcontext.jsonld
var contextJSON string

type definitions struct {
	context  *ld.Context
	takesURL map[string]bool
}

var defined = sync.OnceValue(func() definitions {
	d := definitions{takesURL: map[string]bool{}}
	terms := map[string]any{}
	for term, definition := range gjson.Get(contextJSON, `\@context`).ForEach {
		if definition.Type == gjson.String {
			terms[term.Str] = definition.Str
		} else if definition.Get(`\@type`).Str == "@id" {
			d.takesURL[term.Str] = true
		}
	}
	options := ld.NewJsonLdOptions("")
	options.DocumentLoader = offline{}
	var err error
	if d.context, err = ld.NewContext(nil, options).Parse(terms); err != nil {
		panic("embedded schema.org context: " + err.Error())
	}
	return d
})

// Context returns schema.org's JSON-LD context, which callers must not change.
// Neither it nor a context derived from it loads a remote document.
//
// It holds the vocabulary, the prefixes and the aliases id and type. The 3,000
// other definitions are left out because json-gold copies them all for each
// nested context, and they only repeat the vocabulary or say what TakesURL says.
func Context() *ld.Context { return defined().context }

// TakesURL reports whether the context reads a property's text as a URL.
func TakesURL(property string) bool { return defined().takesURL[property] }

type offline struct{}

func (offline) LoadDocument(string) (*ld.RemoteDocument, error) {
	return nil, ld.NewJsonLdError(ld.LoadingDocumentFailed, "contexts are never fetched")
}
