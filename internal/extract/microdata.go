package extract

import (
	"errors"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/galateo-crawler/galateo/internal/extract/vocab"
)

type microdataReader struct {
	*reading
	document *goquery.Document
	byID     map[string]*html.Node
	read     map[*html.Node]bool
	path     []*html.Node // the items being read, outermost first
}

// microdata adds the top-level items, and then those that claim to be a
// property but belong to no item.
func (r *reading) microdata(document *goquery.Document) (problem error) {
	m := microdataReader{reading: r, document: document, read: map[*html.Node]bool{}}
	scopes := document.Find("[itemscope]").Nodes
	for _, orphans := range [...]bool{false, true} {
		for _, n := range scopes {
			if isProperty(n) != orphans || orphans && (m.read[n] || insideItem(n)) {
				continue
			}
			item, err := m.item(n)
			if errors.Is(err, errNesting) {
				problem = err
				continue
			} else if err != nil {
				return err
			}
			r.emit(item, Microdata)
		}
	}
	return problem
}

func isProperty(n *html.Node) bool { return attributeText(n, "itemprop") != "" }

func insideItem(n *html.Node) bool {
	for ancestor := range n.Ancestors() {
		if hasAttribute(ancestor, "itemscope") {
			return true
		}
	}
	return false
}

// item reads the item that scope starts. One that holds itself is left out there.
func (m *microdataReader) item(scope *html.Node) (map[string]any, error) {
	if slices.Contains(m.path, scope) {
		return nil, nil
	}
	if len(m.path) == maxNesting {
		return nil, errNesting
	}
	m.read[scope] = true
	m.path = append(m.path, scope)
	defer func() { m.path = m.path[:len(m.path)-1] }()

	item := map[string]any{}
	err := errors.Join(m.visit(scope), m.add(item, "@id", attributeText(scope, "itemid")))
	for iri := range strings.FieldsSeq(attributeText(scope, "itemtype")) {
		if err == nil {
			err = m.addType(item, iri)
		}
	}
	if err != nil {
		return nil, m.spent()
	}

	var seen map[*html.Node]bool // only itemref can lead to an element twice
	refs := attributeText(scope, "itemref")
	if refs != "" {
		seen = map[*html.Node]bool{scope: true}
	}
	if err := m.addChildren(item, scope, seen); err != nil {
		return nil, err
	}
	for id := range strings.FieldsSeq(refs) {
		if target := m.element(id); target != nil {
			if err := m.addProperties(item, target, seen); err != nil {
				return nil, err
			}
		}
	}
	isRoot := scope.DataAtom == atom.Html || scope.DataAtom == atom.Head || scope.DataAtom == atom.Body
	if refs == "" && !isRoot && (isProperty(scope) || hasAttribute(scope, "itemid")) {
		return item, m.nameByText(item, scope)
	}
	return item, nil
}

// nameByText names an item that has a short text but no property, as in
// <span itemprop=brand itemscope itemtype=…>Acme</span>.
func (m *microdataReader) nameByText(item map[string]any, scope *html.Node) error {
	for n := range scope.Descendants() {
		if err := m.visit(n); err != nil || isProperty(n) {
			return err
		}
	}
	const longestName = 200
	name, err := m.text(scope)
	if err != nil || len(name) > longestName {
		return err
	}
	return m.add(item, "name", name)
}

func (m *microdataReader) addChildren(item map[string]any, parent *html.Node, seen map[*html.Node]bool) error {
	for child := parent.FirstChild; child != nil; child = child.NextSibling {
		if err := m.addProperties(item, child, seen); err != nil {
			return err
		}
	}
	return nil
}

// addProperties adds the properties at and below n, down to the next item.
func (m *microdataReader) addProperties(item map[string]any, n *html.Node, seen map[*html.Node]bool) error {
	if err := m.visit(n); err != nil || n.Type != html.ElementNode || seen[n] {
		return err
	}
	if seen != nil {
		seen[n] = true
		m.bytes -= 8 // the cost of remembering it
	}
	isScope := hasAttribute(n, "itemscope")
	for name := range strings.FieldsSeq(attributeText(n, "itemprop")) {
		var value any
		var err error
		if isScope {
			value, err = m.item(n)
		} else if strings.HasSuffix(name, "-input") && hasAttribute(n, "name") {
			value, err = inputSpecification(n), m.visit(n)
		} else {
			value, err = m.elementValue(n)
		}
		if err == nil {
			err = m.add(item, propertyName(name), value)
		}
		if err != nil {
			return err
		}
	}
	if isScope {
		return nil
	}
	return m.addChildren(item, n, seen)
}

// inputSpecification describes an action's form field in schema.org's short form.
func inputSpecification(n *html.Node) string {
	specification := "name=" + attributeText(n, "name")
	if hasAttribute(n, "required") {
		return "required " + specification
	}
	return specification
}

// propertyName returns a property's plain name, or "" if it poses as a keyword.
func propertyName(iri string) string {
	if name, _ := vocab.Term(iri); !strings.HasPrefix(name, "@") {
		return name
	}
	return ""
}

// element returns the first element with this id that is or holds a property.
func (m *microdataReader) element(id string) *html.Node {
	if m.byID == nil {
		m.byID = map[string]*html.Node{}
		seen := map[*html.Node]bool{}
		for _, n := range m.document.Find("[itemprop]").Nodes {
			for ; n != nil && !seen[n]; n = n.Parent {
				seen[n] = true
				if own := attributeText(n, "id"); m.byID[own] == nil {
					m.byID[own] = n
				}
			}
		}
	}
	return m.byID[id]
}
