package plans

import (
	"golang.org/x/net/html/atom"

	"github.com/galateo-crawler/galateo/internal/visible"
	"github.com/galateo-crawler/galateo/internal/wordmap"
)

// style is what the elements around a line make of it.
type style uint16

const (
	styled  style = 1 << iota // has been worked out
	heading                   // <h1> to <h6>
	titled                    // by its class, or as a <summary>, <caption> or <legend>
	bold
	described // a subtitle or description, by its class
	tagged    // a badge, by its class
	button
	linked
	priceClass
	withheld // struck through, or marked as not included
)

func (f *finder) is(i int, s style) bool {
	l := &f.lines[i]
	if l.style == 0 {
		l.style = f.styleOf(i)
	}
	return l.style&s != 0
}

// styleOf reads the elements that hold the line and little else.
func (f *finder) styleOf(i int) style {
	const levels, slack = 6, 40
	p, l, s, level := f.page, &f.lines[i], styled, 0
	if p.Marks(f.node(i))&visible.Struck != 0 {
		s |= withheld
	}
	for n := range p.Ancestors(f.node(i)) {
		node := &p.Nodes[n]
		if p.Heading(n) > 0 && l.start-node.Start <= 2*slack {
			s |= heading
		}
		if level++; level > levels || n == 0 || node.Start < l.start-4 || node.End > l.end+slack {
			break
		}
		switch node.Tag {
		case atom.Summary, atom.Caption, atom.Legend:
			s |= titled
		case atom.B, atom.Strong, atom.Th, atom.Dt:
			s |= bold
		case atom.Small:
			s |= described
		}
		if node.End > l.end+4 && level > 1 {
			continue
		}
		switch node.Tag {
		case atom.Button:
			s |= button
		case atom.A:
			s |= linked
		}
		s |= styleOfNames(p.Names(n))
	}
	return s
}

func styleOfNames(names string) (s style) {
	if len(names) <= 1 {
		return 0
	}
	for name := range visible.Words(names) {
		s |= styleNames.Get(name)
	}
	if s&described != 0 {
		s &^= titled
	}
	return s
}

var styleNames = wordmap.Flags(map[style]string{
	titled:     "title titel titre titolo name nom nome heading headline",
	bold:       "bold semibold extrabold label header head",
	described:  "subtitle sub subheading subline desc description tagline note eyebrow kicker overline",
	tagged:     "badge ribbon flag sticker pill chip",
	button:     "btn button cta",
	priceClass: "price preis prix prezzo amount cost",
	withheld:   "disabled unavailable excluded inactive missing",
})
