package extract

import (
	"cmp"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"github.com/galateo-crawler/galateo/internal/extract/vocab"
)

// rdfaScope is what an element inherits from those around it.
type rdfaScope struct {
	vocabulary string
	prefixes   *rdfaPrefixes
	item       map[string]any // nil outside a schema.org item
	depth      int
	link       *rdfaLink // a rel that waits for its object
}

type rdfaPrefixes struct {
	iris  map[string]string
	outer *rdfaPrefixes
}

type rdfaReader struct {
	*reading
	items []map[string]any          // the top-level ones
	byID  map[string]map[string]any // for properties stated apart from their item
}

// rdfa adds the RDFa items that have a schema.org type: all, or none.
func (r *reading) rdfa(document *goquery.Document) error {
	if document.Find("[typeof]").Length() == 0 {
		return nil
	}
	reader := rdfaReader{reading: r, byID: map[string]map[string]any{}}
	if err := reader.walk(document.Get(0), rdfaScope{}); err != nil {
		return err
	}
	for _, item := range reader.items {
		r.emit(item, RDFa)
	}
	return nil
}

func (r *rdfaReader) walk(n *html.Node, scope rdfaScope) (err error) {
	if len(n.Attr) > 0 {
		if scope, err = r.element(n, scope.declaredOn(n)); err != nil {
			return err
		}
	}
	for child := n.FirstChild; child != nil && err == nil; child = child.NextSibling {
		err = r.walk(child, scope)
	}
	return err
}

// element reads one element and returns the scope of its children.
func (r *rdfaReader) element(n *html.Node, outer rdfaScope) (inner rdfaScope, err error) {
	properties := attributeText(n, "property")
	resource := cmp.Or(r.urlAttribute(n, "resource"), r.urlAttribute(n, "about"))
	if err := r.spend(len(resource) + len(attributeText(n, "rel"))); err != nil {
		return outer, err
	}
	if hasAttribute(n, "typeof") {
		return r.startItem(n, outer, cmp.Or(resource, r.urlAttribute(n, "href"), r.urlAttribute(n, "src")))
	}
	if about := r.urlAttribute(n, "about"); about != "" {
		outer.item, outer.depth, outer.link = r.byID[about], 1, nil
		resource = r.urlAttribute(n, "resource")
	}
	rel := outer.relOf(n)
	if outer.link != nil && (properties != "" || rel != "") {
		if outer, err = r.insideLink(outer); err != nil {
			return outer, err
		}
	}
	inner = outer
	if rel != "" && outer.item != nil {
		if inner, err = r.follow(n, outer, rel, resource); err != nil {
			return inner, err
		}
	}
	if resource != "" && properties == "" {
		inner.item, inner.depth, inner.link = r.byID[resource], 1, nil
	}
	if outer.item == nil {
		return inner, nil
	}
	for name := range strings.FieldsSeq(properties) {
		var value any = map[string]any{"@id": resource}
		if r.bytes -= len(resource); resource == "" {
			if value, err = r.elementValue(n); err != nil {
				return inner, err
			}
		}
		if err := r.add(outer.item, propertyName(outer.expand(name)), value); err != nil {
			return inner, err
		}
	}
	return inner, nil
}

func (r *rdfaReader) startItem(n *html.Node, outer rdfaScope, id string) (inner rdfaScope, err error) {
	types := strings.Fields(attributeText(n, "typeof"))
	for i, name := range types {
		types[i] = outer.expand(name)
	}
	// An item under several properties goes to the first: a copy for each
	// would double the output at every level.
	property, rel := "", outer.relOf(n)
	for name := range strings.FieldsSeq(attributeText(n, "property")) {
		property = cmp.Or(property, propertyName(outer.expand(name)))
	}
	if !hasAttribute(n, "about") { // with it, the rel leads away from the new item
		property, rel = cmp.Or(property, rel), ""
	}
	if outer.link != nil && property == "" {
		property = outer.link.property
	} else if outer.link != nil {
		if outer, err = r.insideLink(outer); err != nil {
			return outer, err
		}
	}
	inner = outer
	inner.link = nil
	nested := outer.item != nil && property != ""
	if !nested && !slices.ContainsFunc(types, isSchemaIRI) {
		inner.item = nil
		return inner, nil
	}

	inner.item = map[string]any{}
	for _, iri := range types {
		if err := r.addType(inner.item, iri); err != nil {
			return inner, err
		}
	}
	if err := r.add(inner.item, "@id", id); err != nil {
		return inner, err
	}
	if nested {
		err = r.nest(outer.item, property, &inner)
	} else {
		inner.depth, r.items = 1, append(r.items, inner.item)
		r.values--
		if id != "" {
			r.byID[id] = inner.item
		}
		err = r.spend(0)
	}
	if err != nil || rel == "" {
		return inner, err
	}
	return r.follow(n, inner, rel, r.urlAttribute(n, "resource"))
}

// nest makes the item of inner a value of parent.
func (r *rdfaReader) nest(parent map[string]any, property string, inner *rdfaScope) error {
	if inner.depth++; inner.depth > maxNesting {
		return errNesting
	}
	appendValue(parent, property, inner.item)
	r.values--
	return r.spend(len(property))
}

func isSchemaIRI(iri string) bool {
	_, ok := vocab.Term(iri)
	return ok
}

// declaredOn applies an element's vocab and prefix attributes.
func (s rdfaScope) declaredOn(n *html.Node) rdfaScope {
	if vocabulary, ok := attribute(n, "vocab"); ok {
		s.vocabulary = namespace(vocabulary)
	}
	if words := strings.Fields(attributeText(n, "prefix")); len(words) > 1 {
		s.prefixes = &rdfaPrefixes{iris: map[string]string{}, outer: s.prefixes}
		for ; len(words) > 1; words = words[2:] {
			s.prefixes.iris[strings.TrimSuffix(words[0], ":")] = namespace(words[1])
		}
	}
	return s
}

func namespace(iri string) string {
	iri = strings.TrimSpace(iri)
	if name, ok := vocab.Term(iri); ok && name == "" {
		return vocab.Namespace
	}
	if len(iri) > maxContextIRI {
		return ""
	}
	return iri
}

// expand returns the IRI of a term, or "" if nothing defines it. Undeclared
// prefixes are left out, which keeps a page's Open Graph tags out of its items.
func (s rdfaScope) expand(term string) string {
	const maxPrefixScopes = 16
	prefix, name, prefixed := strings.Cut(term, ":")
	switch {
	case !prefixed && s.vocabulary != "":
		return s.vocabulary + term
	case !prefixed || prefix == "og":
		return ""
	case strings.HasPrefix(name, "//"):
		return term
	}
	for p, i := s.prefixes, 0; p != nil && i < maxPrefixScopes; p, i = p.outer, i+1 {
		if iri := p.iris[prefix]; iri != "" {
			return iri + name
		}
	}
	if prefix == "schema" {
		return vocab.Namespace + name
	}
	return ""
}
