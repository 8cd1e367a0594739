package skim

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

const (
	maxDepth      = 500 // the DOM parser gives up at 512
	maxNodes      = 1_000_000
	maxAttributes = 1000 // of one element, in a full DOM
	stepsPerByte  = 8    // of searching the open elements
)

var (
	errDepth      = errors.New("elements nest more than 500 deep")
	errNodes      = errors.New("the markup is too large or too tangled to parse")
	errAttributes = errors.New("an element has more than 1,000 attributes")
)

// tree follows which elements are open, and writes the reduced page.
//
// An element is left out if it holds no item or property, is not part of a
// property's text, and has no effect on the elements around it. Its start tag
// is therefore written only when something inside it must be. Misnested tags
// are written as they came, so the DOM parser alone decides what they mean.
type tree struct {
	open    []element // open[0] stands for the root
	written int       // the start tags of open[:written] are in out
	out     []byte
	err     error
	page    []byte
	watcher Watcher

	whole      bool // only judging the cost of a full DOM
	keepAll    bool // nothing more may be left out
	hasItems   bool
	schemaRDFa bool // a vocabulary or prefix has named schema.org
	inRDFa     bool
	inBody     bool
	inForm     bool

	nodes, steps   int            // what is left of each allowance
	rootAttributes int            // on all <html> and <body> tags together
	dangling       map[string]int // formatting elements left open, by start tag
	reopened       int            // how many of them the parser may copy at each tag
}

type element struct {
	kind
	name      []byte
	id        []byte
	source    []byte
	foreign   bool // SVG or MathML
	marked    bool // has attributes of an item or property
	textValue bool // is a property whose value may be its text

	// These describe the element together with those around it.
	inText     bool
	inBare     bool // in an item with no property so far, which its text then names
	inP        bool
	formatters int
}

func (r *tree) reset(page []byte, whole bool, watcher Watcher) {
	*r = tree{
		open: append(r.open[:0], element{kind: kind{traits: special | boundary}}), written: 1, out: r.out[:0],
		whole: whole, keepAll: whole, nodes: maxNodes, steps: stepsPerByte*len(page) + 1<<16,
		page: page, watcher: watcher,
	}
}

func (r *tree) current() *element { return &r.open[len(r.open)-1] }
func (r *tree) keepsText() bool   { return r.keepAll || r.current().inText || r.current().inBare }

// fail ends the reduced page. Tags are still scanned, as plain HTML.
func (r *tree) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// marks reports whether t belongs to an item, and notes what it starts.
func (r *tree) marks(t *Tag) bool {
	if t.roles <= plainAttr|contentAttr {
		return false
	}
	if t.roles&(rdfaContext|rdfaType) != 0 && bytes.Contains(bytes.ToLower(t.source), []byte("schema")) {
		r.schemaRDFa = true
	}
	r.inRDFa = r.inRDFa || r.schemaRDFa && t.roles&rdfaType != 0
	r.hasItems = r.hasItems || r.inRDFa || t.roles&itemScope != 0
	return t.roles&(itemScope|itemProp|rdfaType|rdfaContext) != 0 || r.inRDFa && t.roles&(rdfaProperty|rdfaLink) != 0
}

// noteProperty spares the open items their text, which a property makes needless.
func (r *tree) noteProperty(t *Tag) {
	if !r.current().inBare {
		return
	}
	if name, _ := t.Attr("itemprop"); strings.TrimSpace(name) != "" {
		for i := len(r.open) - 1; r.open[i].inBare; i-- {
			r.open[i].inBare = false
		}
	}
}

func (r *tree) hasTextValue(t *Tag) bool {
	isProperty := t.roles&(itemProp|itemScope) == itemProp || r.inRDFa && t.roles&(rdfaProperty|rdfaType) == rdfaProperty
	if !isProperty {
		return false
	}
	content, _ := t.Attr("content")
	return content == ""
}

// push opens an element, and writes it at once if it is needed.
func (r *tree) push(t *Tag, foreign, marked, needed bool) {
	if len(r.open) > maxDepth {
		r.fail(errDepth)
		return
	}
	r.showElement(t)
	// It is filled in where it will stand, since copying it costs as much as all the rest.
	r.open = slices.Grow(r.open, 1)
	parent, e := r.current(), &r.open[:len(r.open)+1][len(r.open)]
	e.kind, e.name, e.source, e.foreign, e.marked, e.formatters = t.kind, t.name, t.source, foreign, marked, parent.formatters
	if foreign {
		e.kind = kind{}
		if t.is(integration) {
			e.traits = integration | special | boundary
		}
	}
	if e.is(formatting) {
		e.formatters++
	}
	e.id, _ = t.quoted("id")
	e.textValue = marked && r.hasTextValue(t)
	bare := false
	if t.roles&itemScope != 0 {
		_, hasID := t.quoted("itemid")
		bare = hasID || t.roles&itemProp != 0
	}
	e.inBare = parent.inBare || bare
	// The parser may move the properties out of a table or a misnested link.
	e.inText = parent.inText || e.textValue || bare && (e.is(formatting|tablePart) || e.atom == atom.Table)
	e.inP = e.atom == atom.P || parent.inP && !e.is(boundary) && e.atom != atom.Button
	if needed || marked || r.keepsText() {
		r.flush()
		r.writeStart(t, marked)
		r.written++
	}
	r.open = r.open[:len(r.open)+1]
}

// truncate closes open[depth:] and reports whether any of them was written.
func (r *tree) truncate(depth int) (wasWritten bool) {
	wasWritten = r.written > depth
	r.open, r.written = r.open[:depth], min(r.written, depth)
	return wasWritten
}

// flush writes the start tags that were held back.
func (r *tree) flush() {
	for ; r.written < len(r.open); r.written++ {
		e := &r.open[r.written]
		r.write([]byte("<"), e.name)
		if len(e.id) > 0 && !e.is(formatting) {
			r.out = append(append(r.out, " id="...), e.id...)
		}
		r.out = append(r.out, '>')
	}
}

func (r *tree) writeStart(t *Tag, marked bool) {
	r.write([]byte("<"), t.name)
	for _, a := range t.attrs {
		if marked || string(a.key) == "id" && !t.is(formatting) {
			r.out = append(append(r.out, ' '), a.key...)
			if len(a.quoted) > 0 {
				r.out = append(append(r.out, '='), a.quoted...)
			}
		}
	}
	if t.selfClosing {
		r.out = append(r.out, " /"...)
	}
	r.out = append(r.out, '>')
}

func (r *tree) writeEnd(name []byte) { r.write([]byte("</"), name, []byte(">")) }

// write adds a token, and charges for the most that the parser may do for it.
func (r *tree) write(parts ...[]byte) {
	if r.nodes -= 1 + (r.reopened+r.current().formatters)/2 + len(r.open)/64; r.nodes < 0 {
		r.fail(errNodes)
	}
	for _, part := range parts {
		r.out = append(r.out, part...)
	}
}

func (r *tree) text(text []byte) {
	if r.err != nil {
		return
	}
	if !r.inBody && len(bytes.TrimLeft(text, " \t\n\f\r")) > 0 {
		r.enterBody()
	}
	r.showText(text)
	if r.keepsText() {
		r.flush()
		r.write(text)
	}
}

func (r *tree) rawText(t *Tag) {
	r.showText(t.text)
	isCode := t.atom == atom.Script || t.atom == atom.Style
	if r.err == nil && r.keepsText() && (!isCode || r.current().textValue) {
		r.write(t.text)
	}
}

// comment keeps the text on its two sides from joining into a tag or entity.
func (r *tree) comment() {
	if r.err == nil && r.keepsText() {
		r.write([]byte("<!>"))
	}
}

// declaration keeps a doctype, which decides whether a table ends a paragraph.
func (r *tree) declaration(source []byte) {
	if r.err == nil && !r.inBody {
		r.write(source)
	} else {
		r.comment()
	}
}

func (r *tree) enterBody() {
	if !r.current().is(metadata) || r.current().atom == atom.Noscript {
		if r.find(named(atom.Template), 0) == 0 {
			r.write([]byte("<body>"))
			r.truncate(1)
			r.inBody = true
		}
	}
}
