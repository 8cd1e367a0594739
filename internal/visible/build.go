package visible

import (
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/galateo-crawler/galateo/internal/extract/skim"
)

const (
	// maxNodes bounds a page's memory. What follows that many elements is not read.
	maxNodes = 200_000
	maxTitle = 1000 // bytes
)

// Read reads a page that extract.Decode has made UTF-8. Of a page that nests
// more than 500 deep, it reads what comes before.
func Read(page []byte) *Page {
	r := NewReader()
	_ = skim.Watch(page, r)
	return r.Page()
}

// Reader builds a Page during another pass over the HTML, as the Watcher of
// extract.Options.
type Reader struct {
	page Page
	open []openElement
	// Elements become nodes only once they hold text: open[:placed] have.
	placed int
	// unseen is the depth of the outermost element whose content is no text, or -1.
	unseen int
	writer
}

type openElement struct {
	tag    atom.Atom
	source skim.Span
	node   int
}

var readers = sync.Pool{New: func() any { return new(Reader) }}

// NewReader returns a Reader for one page.
func NewReader() *Reader {
	r := readers.Get().(*Reader)
	r.Begin(nil)
	return r
}

// Begin implements skim.Watcher.
func (r *Reader) Begin(page []byte) {
	*r = Reader{
		page: Page{html: page, Nodes: append(r.page.Nodes[:0], Node{Tag: atom.Body, Parent: -1})},
		open: r.open[:0], unseen: -1, writer: writer{text: r.text[:0], run: r.run, joints: r.joints[:0]},
	}
}

// Element implements skim.Watcher.
func (r *Reader) Element(tag atom.Atom, source skim.Span, depth int) {
	r.closeTo(depth)
	switch tag {
	case atom.Html:
		if lang, ok := attribute(r.page.source(source), "lang"); ok {
			r.page.Lang = strings.ToLower(lang)
		}
		return
	case atom.Body:
		r.page.Nodes[0].source = source
		return
	}
	r.open = append(r.open, openElement{tag: tag, source: source})
	if r.unseen >= 0 {
		return
	}
	r.part(tag)
	switch tag {
	case atom.Script, atom.Style, atom.Title, atom.Template, atom.Svg, atom.Iframe, atom.Textarea, atom.Noembed, atom.Noframes, atom.Datalist:
		r.unseen = depth
	case atom.Tr, atom.Td, atom.Th, atom.Img, atom.Input, atom.Button:
		r.place(len(r.text))
	}
}

// Text implements skim.Watcher.
func (r *Reader) Text(span skim.Span, depth int) {
	r.closeTo(depth)
	raw := r.page.source(span)
	if r.unseen >= 0 {
		switch tag := r.open[r.unseen].tag; {
		case tag == atom.Style:
			r.page.styles = append(r.page.styles, span)
		case tag == atom.Title && r.page.Title == "":
			title := html.UnescapeString(string(raw[:min(len(raw), maxTitle)]))
			r.page.Title = strings.Join(strings.Fields(strings.ToValidUTF8(title, "")), " ")
		}
		return
	}
	run := r.clean(raw)
	if len(run) == 0 || len(r.page.Nodes) >= maxNodes {
		return
	}
	raised := r.raised()
	if raised && r.isFootnote(run) {
		r.page.Footnotes = append(r.page.Footnotes, Footnote{At: len(r.text), Mark: string(run)})
		r.skip()
		return
	}
	r.place(r.write(run, raised))
}

// raised reports that the text stands in a <sup>, or in a link or the like within one.
func (r *Reader) raised() bool {
	n := len(r.open)
	return n > 0 && r.open[n-1].tag == atom.Sup || n > 1 && r.open[n-2].tag == atom.Sup
}

// place makes nodes of the open elements, and says where their text starts.
func (r *Reader) place(start int) {
	nodes := r.page.Nodes
	if len(nodes) >= maxNodes {
		return
	}
	// Nodes that were placed without text start with the first text that follows.
	for ; r.blank < len(nodes) && start < len(r.text); r.blank++ {
		nodes[r.blank].Start, nodes[r.blank].End = start, start
	}
	for ; r.placed < len(r.open); r.placed++ {
		e, parent := &r.open[r.placed], 0
		if r.placed > 0 {
			parent = r.open[r.placed-1].node
		}
		e.node = len(nodes)
		nodes = append(nodes, Node{Tag: e.tag, Parent: parent, Start: start, End: start, source: e.source})
	}
	if start < len(r.text) {
		r.blank = len(nodes)
	}
	r.page.Nodes = nodes
}

func (r *Reader) closeTo(depth int) {
	for at := len(r.open) - 1; at >= depth; at-- {
		e := &r.open[at]
		if at < r.placed {
			node := &r.page.Nodes[e.node]
			node.Next, node.End, r.placed = len(r.page.Nodes), len(r.text), at
		}
		if r.unseen == at {
			r.unseen = -1
		} else if r.unseen < 0 {
			r.part(e.tag)
		}
		r.open = r.open[:at]
	}
}

// Page returns what was read. The Reader must not be used again.
func (r *Reader) Page() *Page {
	r.closeTo(0)
	r.joinCents()
	p := new(Page)
	*p = r.page
	p.Text, p.reader = string(r.text), r
	p.Nodes[0].Next, p.Nodes[0].End = len(p.Nodes), len(p.Text)
	// A node without text may have moved past the end of its parent's.
	for n := 1; n < len(p.Nodes); n++ {
		node := &p.Nodes[n]
		end := p.Nodes[node.Parent].End
		node.Start, node.End = min(node.Start, end), min(node.End, end)
	}
	p.findAmounts()
	return p
}

// Release lets a later page use this one's memory. Only the strings that it gave
// may be used afterwards. A page that is never released is collected as usual.
func (p *Page) Release() {
	const mostPooled = 1 << 20
	r := p.reader
	r.page, *p = Page{Nodes: p.Nodes}, Page{}
	if cap(r.text) <= mostPooled && cap(r.page.Nodes) <= mostPooled/32 {
		readers.Put(r)
	}
}
