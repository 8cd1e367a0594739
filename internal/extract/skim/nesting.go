package skim

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// This file says which open elements a tag closes, after the HTML standard's
// tree construction rules. Where those are intricate, as for misnested
// formatting, it gives up and keeps the rest of the page.

// start takes a start tag and reports whether it is one of SVG or MathML.
func (r *tree) start(t *Tag) (foreign bool) {
	marked := r.marks(t)
	if r.whole && t.attrCount > maxAttributes {
		r.fail(errAttributes)
	}
	if r.err != nil {
		return t.selfClosing // an SVG <title/> must not hide the tags after it
	}
	needed := false
	if foreign = r.current().holdsForeign(); foreign && t.is(breaksOut) {
		foreign = false
		needed = r.closeFrom(r.find(func(e *element) bool { return !e.holdsForeign() }, 0) + 1)
	}
	if !foreign {
		if t.atom == atom.Html || t.atom == atom.Head || t.atom == atom.Body {
			r.startRoot(t, marked, needed)
			return false
		}
		if !r.inBody && !t.is(metadata) {
			r.enterBody()
		}
		closed, opens := r.closeImplied(t)
		if needed = needed || closed; !opens {
			r.flush()
			r.writeStart(t, marked)
			return false
		}
		foreign = t.atom == atom.Svg || t.atom == atom.Math
	}

	r.noteProperty(t)
	if empty := foreign && t.selfClosing || !foreign && t.is(void); !empty {
		r.push(t, foreign, marked, needed)
		return foreign
	}
	r.showElement(t)
	if needed || marked || r.keepsText() {
		r.flush()
		r.writeStart(t, marked)
	}
	return foreign
}

func (e *element) holdsForeign() bool { return e.foreign && !e.is(integration) }

// startRoot takes <html>, <head> or <body>. A repeated one adds its attributes
// to the first.
func (r *tree) startRoot(t *Tag, marked, needed bool) {
	if r.rootAttributes += t.attrCount; r.whole && r.rootAttributes > maxAttributes {
		r.fail(errAttributes)
	}
	if t.atom == atom.Body && !r.inBody {
		r.enterBody()
	}
	if t.atom != atom.Head {
		r.showElement(t)
	}
	if needed || marked {
		r.flush()
	}
	r.keepAll = r.keepAll || r.hasTextValue(t)
	r.writeStart(t, marked)
}

// closeImplied closes what a start tag ends by standing there. It reports
// whether the parser must see the tag, and whether it opens an element.
func (r *tree) closeImplied(t *Tag) (needed, opens bool) {
	switch t.atom {
	case atom.Form:
		if r.inForm {
			return true, false
		}
		r.inForm, needed = true, true
	case atom.Li:
		needed = r.closeListItem(named(atom.Li))
	case atom.Dd, atom.Dt:
		needed = r.closeListItem(func(e *element) bool { return e.atom == atom.Dd || e.atom == atom.Dt })
	case atom.Button:
		needed = r.closeFrom(r.find(named(atom.Button), boundary))
	case atom.Input, atom.Select:
		if at := r.find(named(atom.Select), boundary); at > 0 {
			r.flush()
			return r.closeFrom(at), t.atom == atom.Input
		}
	case atom.Option, atom.Optgroup:
		if r.current().atom == atom.Option {
			needed = r.closeFrom(len(r.open) - 1)
		}
	case atom.A:
		if at := r.find(named(atom.A), marker); at > 0 {
			r.tangled()
		}
		if r.current().atom == atom.A {
			r.truncate(len(r.open) - 1)
		}
	case atom.Table:
		needed = r.current().inP
		if at := r.find(named(atom.Table), marker); at > 0 {
			r.tangled()
			needed = r.closeFrom(at)
		}
	}
	if t.is(tablePart) {
		return r.startTablePart(t)
	}
	if t.is(closesP) && r.current().inP {
		needed = r.closeFrom(r.find(named(atom.P), 0)) || needed
	}
	if t.is(heading) && r.current().is(heading) {
		r.flush()
		needed = r.closeFrom(len(r.open) - 1)
	}
	return needed, true
}

func (r *tree) closeListItem(isItem func(*element) bool) bool {
	at := r.find(func(e *element) bool {
		return e.is(special) && e.atom != atom.Address && e.atom != atom.Div && e.atom != atom.P
	}, 0)
	return isItem(&r.open[at]) && r.closeFrom(at)
}

func (r *tree) startTablePart(t *Tag) (needed, opens bool) {
	isCell := t.atom == atom.Td || t.atom == atom.Th
	inRow := isCell || t.atom == atom.Tr
	parent := r.find(func(e *element) bool {
		isSection := e.atom == atom.Tbody || e.atom == atom.Thead || e.atom == atom.Tfoot
		return e.holdsTable() || isCell && e.atom == atom.Tr || inRow && isSection || t.atom == atom.Col && e.atom == atom.Colgroup
	}, 0)
	if parent == 0 {
		return true, false
	}
	needed = r.closeFrom(parent + 1)
	if inRow && r.current().atom == atom.Table {
		r.push(&impliedBody, false, false, needed)
	}
	if isCell && r.current().atom != atom.Tr && r.current().atom != atom.Template {
		r.push(&impliedRow, false, false, needed)
	}
	return needed, true
}

var (
	impliedBody = Tag{kind: kind{atom.Tbody, special | tablePart}, name: []byte("tbody")}
	impliedRow  = Tag{kind: kind{atom.Tr, special | tablePart}, name: []byte("tr")}
)

func (e *element) holdsTable() bool { return e.atom == atom.Table || e.atom == atom.Template }

// endCurrent takes an end tag if it is the usual one, that of the innermost element.
func (r *tree) endCurrent(name []byte) (taken bool) {
	if r.err != nil {
		return true
	}
	if e := r.current(); !bytes.Equal(e.name, name) || e.atom == atom.Form {
		return false
	}
	if r.truncate(len(r.open) - 1) {
		r.writeEnd(name)
	}
	return true
}

// end takes any other end tag.
func (r *tree) end(name []byte, k kind) {
	at := r.closedBy(name, k)
	if at == 0 {
		if k.atom == atom.Form && r.keepsText() || k.is(formatting) && r.find(named(k.atom), marker) > 0 {
			r.tangled()
		}
		r.flush()
		r.writeEnd(name)
		return
	}
	r.closeFrom(at + 1)
	if r.truncate(at) {
		r.writeEnd(name)
	}
}

// closedBy finds the element that an end tag closes, or returns 0.
func (r *tree) closedBy(name []byte, k kind) int {
	matches := func(e *element) bool { return bytes.Equal(e.name, name) || k.is(heading) && e.is(heading) }
	stops := func(e *element) bool { return e.is(special) && !e.foreign }
	switch {
	case k.atom == atom.Form:
		r.inForm = false
		stops = func(*element) bool { return true }
	case k.atom == atom.Template:
		stops = func(*element) bool { return false }
	case k.atom == atom.Table || k.is(tablePart):
		stops = (*element).holdsTable
	case k.is(special|closesP) && k.atom != atom.Noscript:
		stops = func(e *element) bool {
			return e.is(boundary) || k.atom == atom.P && e.atom == atom.Button ||
				k.atom == atom.Li && (e.atom == atom.Ul || e.atom == atom.Ol)
		}
	}
	if at := r.find(func(e *element) bool { return matches(e) || stops(e) }, 0); matches(&r.open[at]) {
		return at
	}
	return 0
}

// closeFrom closes open[depth:], whose end tags the page left out, and reports
// whether the parser must see the tag that closes them. Depth 0 closes nothing.
func (r *tree) closeFrom(depth int) (needed bool) {
	if depth == 0 {
		return false
	}
	for i := depth; i < len(r.open); i++ {
		e := &r.open[i]
		if e.textValue || e.inBare && e.marked || e.is(formatting) {
			r.tangled()
		}
		if e.is(formatting) {
			r.leaveDangling(e)
		}
	}
	return r.truncate(depth)
}

// tangled stops leaving things out: from here only the parser knows what is open.
func (r *tree) tangled() {
	r.flush()
	r.keepAll = true
}

// leaveDangling counts a formatting element that the parser will reopen in
// each later block. It keeps up to three that are alike, and one link.
func (r *tree) leaveDangling(e *element) {
	likeness := e.name
	if e.atom != atom.A && (e.marked || r.whole) {
		likeness = e.source
	}
	if r.dangling == nil {
		r.dangling = map[string]int{}
	}
	if r.dangling[string(likeness)] < 3 {
		r.dangling[string(likeness)]++
		r.reopened++
	}
}

// find returns the depth of the innermost element that matches, or 0 if there
// is none inside the innermost one that has a trait of stop.
func (r *tree) find(matches func(*element) bool, stop trait) int {
	if r.steps < 0 {
		r.fail(errNodes)
	}
	for at := len(r.open) - 1; at > 0; at-- {
		r.steps--
		if e := &r.open[at]; matches(e) {
			return at
		} else if e.is(stop) {
			break
		}
	}
	return 0
}

func named(a atom.Atom) func(*element) bool {
	return func(e *element) bool { return e.atom == a }
}
