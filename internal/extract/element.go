package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func attribute(n *html.Node, key string) (value string, ok bool) {
	for _, a := range n.Attr {
		if a.Key == key && a.Namespace == "" {
			return a.Val, true
		}
	}
	return "", false
}

func attributeText(n *html.Node, key string) string {
	value, _ := attribute(n, key)
	return strings.TrimSpace(value)
}

func hasAttribute(n *html.Node, key string) bool {
	_, ok := attribute(n, key)
	return ok
}

// visit charges for looking at a node, which itemref and nested properties can
// cause any number of times.
func (r *reading) visit(n *html.Node) error {
	size := 1
	for _, a := range n.Attr {
		switch a.Key {
		case "itemprop", "itemtype", "itemref", "property", "typeof":
			size += len(a.Val)
		default: // at most trimmed; add charges for what becomes a value
			size += len(a.Val) / 8
		}
	}
	return r.spend(size)
}

// elementValue returns the value of a property's element in Microdata or RDFa.
func (r *reading) elementValue(n *html.Node) (string, error) {
	if err := r.visit(n); err != nil {
		return "", err
	}
	if content, _ := attribute(n, "content"); content != "" {
		return content, nil
	}
	switch n.DataAtom {
	case atom.A, atom.Area, atom.Link:
		if hasAttribute(n, "href") {
			return r.urlAttribute(n, "href"), nil
		}
	case atom.Audio, atom.Embed, atom.Iframe, atom.Img, atom.Source, atom.Track, atom.Video:
		return r.urlAttribute(n, "src"), nil
	case atom.Object:
		return r.urlAttribute(n, "data"), nil
	case atom.Data, atom.Meter, atom.Input:
		if value := attributeText(n, "value"); value != "" {
			return value, nil
		}
	}
	if datetime := attributeText(n, "datetime"); datetime != "" {
		return datetime, nil
	}
	return r.text(n)
}

func (r *reading) text(n *html.Node) (string, error) {
	var text strings.Builder
	err := r.writeText(&text, n)
	return collapseSpace(text.String()), err
}

func (r *reading) urlAttribute(n *html.Node, key string) string {
	if ref := attributeText(n, key); ref != "" {
		return r.resolve(ref)
	}
	return ""
}

// writeText writes the text in an element, with a space where a line would end.
func (r *reading) writeText(text *strings.Builder, n *html.Node) error {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		if child.Type == html.TextNode {
			text.WriteString(child.Data)
			r.bytes -= len(child.Data)
		}
		if err := r.spend(1); err != nil {
			return err
		}
		if child.Type != html.ElementNode || child.DataAtom == atom.Script || child.DataAtom == atom.Style {
			continue
		}
		gap := gapAround(child.DataAtom)
		text.WriteString(gap)
		if err := r.writeText(text, child); err != nil {
			return err
		}
		text.WriteString(gap)
	}
	return nil
}

func gapAround(name atom.Atom) string {
	switch name {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Br, atom.Dd, atom.Div, atom.Dt, atom.Figcaption,
		atom.Footer, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Hr, atom.Li, atom.Option,
		atom.P, atom.Pre, atom.Section, atom.Td, atom.Th:
		return " "
	}
	return ""
}

func collapseSpace(s string) string {
	var out strings.Builder
	out.Grow(len(s))
	for word := range strings.FieldsSeq(s) {
		if out.Len() > 0 {
			out.WriteByte(' ')
		}
		out.WriteString(word)
	}
	return out.String()
}
