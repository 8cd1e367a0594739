// Package visible reads the text that a page shows to a visitor, with the
// elements around it and the amounts of money in it. It does no I/O, runs no
// scripts and loads no style sheets.
package visible

import (
	"bytes"
	"iter"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/galateo-crawler/galateo/internal/extract/skim"
)

// Page is what a page shows. It refers to the HTML that it was read from, and
// is not safe for concurrent use, since it reads attributes on demand.
type Page struct {
	// Text is all text of the body, with a line feed between blocks and single
	// spaces otherwise. Split cents are joined, and footnote marks are left out.
	Text string
	// Nodes are the elements that hold text, and all rows, cells, images, inputs
	// and buttons, in the page's order. Nodes[0] is the body.
	Nodes []Node
	// Amounts are in the order of Text.
	Amounts []Amount
	// Footnotes are the marks that were left out of Text.
	Footnotes []Footnote
	Title     string
	Lang      string // of the <html> element, in lower case

	reader      *Reader
	html        []byte
	styles      []skim.Span
	struckClass map[string]bool // by the page's own <style> elements
	declared    []string        // currencies
}

// Node is an element. Its descendants are the nodes after it and before Next.
type Node struct {
	Tag        atom.Atom // 0 for a custom element
	Parent     int       // -1 for the body
	Next       int
	Start, End int // of its text in Page.Text

	source skim.Span
	names  string
	marks  Marks
	known  bool // names and the marks of its attributes have been read
	marked bool // marks is complete
}

// Footnote is a raised mark, such as "1" or "*", that stood at an offset of Page.Text.
type Footnote struct {
	At   int
	Mark string
}

// TextOf returns all text of a node, shown or not.
func (p *Page) TextOf(n int) string { return p.Text[p.Nodes[n].Start:p.Nodes[n].End] }

// ScriptedLength returns how many bytes of Text stand outside <noscript>.
func (p *Page) ScriptedLength() int {
	length := len(p.Text)
	for n := 0; n < len(p.Nodes); n++ {
		if node := &p.Nodes[n]; node.Tag == atom.Noscript {
			length, n = length-(node.End-node.Start), node.Next-1
		}
	}
	return length
}

// Contains reports whether inner is outer or one of its descendants.
func (p *Page) Contains(outer, inner int) bool { return outer <= inner && inner < p.Nodes[outer].Next }

// Children yields the children of a node.
func (p *Page) Children(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for child := n + 1; child < p.Nodes[n].Next && yield(child); {
			child = p.Nodes[child].Next
		}
	}
}

// Ancestors yields a node and then the nodes around it, up to the body. There are at most 502.
func (p *Page) Ancestors(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := n; at >= 0 && yield(at); {
			at = p.Nodes[at].Parent
		}
	}
}

// Common returns the innermost node that contains both a and b.
func (p *Page) Common(a, b int) int {
	for !p.Contains(a, b) {
		a = p.Nodes[a].Parent
	}
	return a
}

// NodeAt returns the innermost node that holds an offset of Text.
func (p *Page) NodeAt(offset int) int {
	n := max(0, sort.Search(len(p.Nodes), func(i int) bool { return p.Nodes[i].Start > offset })-1)
	for n > 0 && p.Nodes[n].End <= offset {
		n = p.Nodes[n].Parent
	}
	return n
}

// AmountsIn returns the part of Amounts whose digits begin within a node.
func (p *Page) AmountsIn(n int) []Amount {
	return p.Amounts[p.AmountsFrom(p.Nodes[n].Start):p.AmountsFrom(p.Nodes[n].End)]
}

// AmountsFrom returns the index of the first amount whose digits begin at an offset of Text, or later.
func (p *Page) AmountsFrom(offset int) int {
	return sort.Search(len(p.Amounts), func(i int) bool { return p.Amounts[i].Digits >= offset })
}

// Line returns the bounds of the line around Text[start:end], reaching at most
// reach bytes to each side.
func (p *Page) Line(start, end, reach int) (from, to int) {
	from, to = max(0, start-reach), min(len(p.Text), end+reach)
	from += strings.LastIndexByte(p.Text[from:start], '\n') + 1
	if length := strings.IndexByte(p.Text[end:to], '\n'); length >= 0 {
		to = end + length
	}
	for from < start && isContinuation(p.Text[from]) {
		from++
	}
	for to > end && to < len(p.Text) && isContinuation(p.Text[to]) {
		to--
	}
	return from, to
}

func isContinuation(c byte) bool { return c&0xC0 == 0x80 }

// Heading returns 1 to 6 for a heading, and 0 for any other node.
func (p *Page) Heading(n int) int {
	switch tag := p.Nodes[n].Tag; tag {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return int(tag.String()[1] - '0')
	}
	return 0
}

// Attr returns the decoded value of any of a node's first 100 attributes, up to 2,000 bytes of it.
func (p *Page) Attr(n int, name string) (value string, ok bool) {
	return attribute(p.source(p.Nodes[n].source), name)
}

func attribute(tag []byte, name string) (string, bool) {
	const most, longest = 100, 2000
	passed := 0
	for key, value := range skim.Attributes(tag) {
		if len(key) == len(name) && bytes.EqualFold(key, []byte(name)) {
			text := string(value[:min(len(value), longest)])
			if !utf8.ValidString(text) { // which is far quicker than mending
				text = strings.ToValidUTF8(text, "")
			}
			return skim.Unescape(text), true
		}
		if passed++; passed == most {
			break
		}
	}
	return "", false
}

func (p *Page) source(s skim.Span) []byte { return p.html[s.Start:s.End] }

// Spans returns how many columns and rows a cell covers, each from 1 to 100.
func (p *Page) Spans(n int) (columns, rows int) {
	span := func(name string) int {
		value, _ := p.Attr(n, name)
		count, _ := strconv.Atoi(strings.TrimSpace(value))
		return min(max(count, 1), 100)
	}
	return span("colspan"), span("rowspan")
}
