package extract

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/galateo-crawler/galateo/internal/extract/vocab"
)

// rdfaLink is a rel without a target. The items within its element are its
// values, and properties that stand there alone make one without a type.
type rdfaLink struct {
	property string
	untyped  map[string]any
}

// linkTypes are words of HTML's own rel that are schema.org properties too.
var linkTypes = []string{"author", "license", "publisher"}

// relOf returns the first schema.org property in an element's rel, or "".
func (s rdfaScope) relOf(n *html.Node) string {
	for term := range strings.FieldsSeq(attributeText(n, "rel")) {
		if !strings.Contains(term, ":") && (hasAttribute(n, "property") || hasAttribute(n, "href") && slices.Contains(linkTypes, term)) {
			continue
		}
		if name, ok := vocab.Term(s.expand(term)); ok && vocab.IsProperty(name) {
			return name
		}
	}
	return ""
}

// follow reads the rel of an element within an item, and returns the scope of its children.
func (r *rdfaReader) follow(n *html.Node, scope rdfaScope, rel, resource string) (rdfaScope, error) {
	if resource != "" {
		r.bytes -= len(resource)
		return scope, r.add(scope.item, rel, map[string]any{"@id": resource})
	}
	if target := cmp.Or(r.urlAttribute(n, "href"), r.urlAttribute(n, "src")); target != "" {
		return scope, r.add(scope.item, rel, target)
	}
	scope.link = &rdfaLink{property: rel}
	return scope, nil
}

// insideLink returns the scope of the untyped value of the link that is open.
func (r *rdfaReader) insideLink(outer rdfaScope) (rdfaScope, error) {
	inner, link := outer, outer.link
	if inner.item, inner.link = link.untyped, nil; link.untyped != nil {
		inner.depth++
		return inner, nil
	}
	link.untyped = map[string]any{}
	inner.item = link.untyped
	err := r.nest(outer.item, link.property, &inner)
	return inner, err
}
