package mapping

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/galateo-crawler/galateo/internal/visible"
)

// visibleText returns an element's text as a visitor takes it in. The element
// itself counts even if it is hidden or struck, since the rule has asked for it.
func visibleText(n *html.Node) string {
	if n.FirstChild == n.LastChild && (n.FirstChild == nil || n.FirstChild.Type == html.TextNode) {
		return directText(n)
	}
	p := visible.Read(fragment(n))
	root := slices.IndexFunc(p.Nodes, func(node visible.Node) bool { return node.Tag == atom.Main })
	if root < 0 {
		return ""
	}
	// Of a price that is given twice, the copy for screen readers is the plainer.
	copies := visible.ScreenReader
	if slices.ContainsFunc(p.Amounts, func(a visible.Amount) bool { return p.Marks(a.Node)&visible.ScreenReader != 0 }) {
		copies = visible.AriaHidden
	}
	if text := p.Shown(root, visible.Struck|visible.Hidden|copies); text != "" {
		return text
	}
	// All that a class hides or strikes is what the rule is after, such as a yearly or a former price.
	if slices.ContainsFunc(p.Nodes, func(node visible.Node) bool {
		return node.Tag == atom.Del || node.Tag == atom.S || node.Tag == atom.Strike
	}) {
		return p.Shown(root, visible.Struck)
	}
	return p.Shown(root, 0)
}

// fragment writes an element's content as the <main> of a page, between the
// words beside it: a currency there makes cents of two digits.
func fragment(n *html.Node) []byte {
	var page bytes.Buffer
	page.WriteString(wordBeside(n, func(n *html.Node) *html.Node { return n.PrevSibling }) + "<main>")
	switch n.DataAtom {
	case atom.Table, atom.Thead, atom.Tbody, atom.Tfoot, atom.Tr:
		page.WriteString("<table>")
	}
	for child := range n.ChildNodes() {
		_ = html.Render(&page, child) // what the parser built can be written
	}
	page.WriteString("</table></main>" + wordBeside(n, func(n *html.Node) *html.Node { return n.NextSibling }))
	return page.Bytes()
}

func wordBeside(n *html.Node, step func(*html.Node) *html.Node) string {
	const siblings, longest = 2, 200
	for range siblings {
		if n = step(n); n == nil {
			break
		}
		text := n
		if n.FirstChild != nil {
			text = n.FirstChild
		}
		if text.Type == html.TextNode && len(text.Data) <= longest && strings.TrimSpace(text.Data) != "" {
			return html.EscapeString(text.Data)
		}
	}
	return ""
}

func directText(n *html.Node) string {
	var texts []string
	for child := range n.ChildNodes() {
		if child.Type == html.TextNode {
			texts = append(texts, child.Data)
		}
	}
	return strings.Join(texts, " ")
}
