package product

import (
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/visible"
)

// This file checks an offer against the part of the page that bears its name,
// such as a plan's card or a tile in a list.

const (
	maxNamed      = 1000 // offers of a page that are checked so
	maxBoxText    = 1500
	maxBoxAmounts = 12
)

// boxOf returns the smallest element that holds a line with just the name and
// an amount, or 0.
func (p *Page) boxOf(name string) int {
	start, ok := p.lineOf(name)
	if !ok {
		return 0
	}
	for n := range p.Ancestors(p.NodeAt(start)) {
		if node := &p.Nodes[n]; node.End-node.Start > maxBoxText || len(p.AmountsIn(n)) > maxBoxAmounts {
			break
		} else if len(p.AmountsIn(n)) > 0 {
			return n
		}
	}
	return 0
}

// lineOf returns where a name stands on a line of its own: as a heading, or else last, since menus come first.
func (p *Page) lineOf(name string) (start int, ok bool) {
	if p.lines == nil {
		p.lines = map[string]int{}
		at := 0
		for line := range strings.SplitSeq(p.Text, "\n") {
			if len(line) <= maxName {
				key := strings.ToLower(line)
				if earlier, seen := p.lines[key]; !seen || !p.isHeading(earlier) {
					p.lines[key] = at
				}
			}
			at += len(line) + 1
		}
	}
	start, ok = p.lines[strings.ToLower(name)]
	return start, ok && name != ""
}

func (p *Page) isHeading(offset int) bool {
	n := p.NodeAt(offset)
	return p.Heading(n) > 0 || n > 0 && p.Heading(p.Nodes[n].Parent) > 0
}

// checkNamed holds an offer whose own box shows another price, unless the page
// asks the offer's price somewhere else and the box does not strike it.
func (p *Page) checkNamed(e *entry) {
	box := p.boxOf(e.Variant)
	if box == 0 && e.Variant == "" {
		box = p.boxOf(e.Name)
	}
	if box == 0 {
		p.settle(e, p.all)
		return
	}
	first := p.AmountsFrom(p.Nodes[box].Start)
	inBox := make([]candidate, len(p.AmountsIn(box)))
	for i := range inBox {
		inBox[i] = p.candidate(first + i)
	}
	p.settle(e, inBox)
	var shown *candidate
	asFormer := false
	for i := range inBox {
		switch c := &inBox[i]; {
		case c.Value == e.Price && !c.isFormer():
			return
		case c.Value == e.Price:
			asFormer = true
		case shown == nil && c.Sign != "" && c.marks&visible.Hidden == 0 && c.isAsked():
			shown = c
		}
	}
	if shown == nil || e.Price == "" || !asFormer && (covers(e.Offer, shown.Value) || p.shows(e.Price)) {
		return
	}
	if reading := p.offerAt(shown, inBox); competes(e.Offer, reading) {
		e.dispute(reading)
		e.outdated = asFormer
	}
}

func (p *Page) shows(price string) bool {
	return slices.ContainsFunc(p.Amounts, func(a visible.Amount) bool { return a.Value == price })
}

// settle lets the amounts shown decide a separator or a currency that the markup leaves open.
func (p *Page) settle(e *entry, shown []candidate) {
	var readings []string
	switch {
	case e.Doubt == offer.NoCurrency:
		readings = []string{e.Price}
	case e.Doubt == offer.AmbiguousAmount && e.Price == "":
		readings = offer.ReadPhrase(e.Sources[0].Text, "").Readings
	}
	var found *candidate
	for i := 0; i < len(shown) && len(readings) > 0; i++ {
		c := &shown[i]
		if c.Ambiguous && len(readings) > 1 || !slices.Contains(readings, c.Value) {
			continue
		}
		if found != nil && (found.Value != c.Value || differ(found.Currency, c.Currency)) {
			return
		}
		if found == nil || found.Currency == "" && c.Sign != "" {
			found = c
		}
	}
	if found == nil {
		return
	}
	reading := p.offerAt(found, nil)
	if e.Price != "" && reading.Currency == "" {
		return
	}
	e.Price, e.Sources = found.Value, slices.Concat(e.Sources, reading.Sources)
	if e.Currency == "" {
		e.Currency = reading.Currency
	}
	e.Doubt = e.OwnDoubt()
}

// checkZero holds a price of 0, which is how shops write "no price", unless the page says that it is free.
func (p *Page) checkZero(e *entry) {
	if e.Price != "0.00" || e.Doubt != "" && e.Doubt != offer.ZeroPrice || !IsMarkup(e.Offer) {
		return
	}
	const reach = 300
	start, named := p.lineOf(e.Variant)
	if !named {
		start, named = p.lineOf(e.Name)
	}
	if !named && e.rank < otherRank {
		start, named = p.Nodes[p.title].Start, true
	}
	end := min(len(p.Text), start+reach)
	// "CHF 0 a month" says it too, but not of something that cannot be had.
	showsZero := e.Doubt == "" && slices.ContainsFunc(p.Amounts[p.AmountsFrom(start):p.AmountsFrom(end)], func(a visible.Amount) bool { return a.Value == "0.00" })
	if e.Doubt = offer.ZeroPrice; named && (showsZero || saysFree(p.Text[start:end])) {
		e.Doubt = ""
	}
	if e.Doubt == "" && e.Currency == "" {
		e.Doubt = offer.NoCurrency
	}
}

// saysFree looks for a short line that calls something free, other than shipping and the like.
func saysFree(text string) bool {
	for line := range strings.SplitSeq(strings.ToLower(text), "\n") {
		words := strings.FieldsFunc(line, isNoLetter)
		isFree := slices.ContainsFunc(words, func(word string) bool { return freeSenses.Get(word) == price })
		isOther := slices.ContainsFunc(words, func(word string) bool { return freeSenses.Get(word) == extra || textSenses.Get(word)&sideCost != 0 })
		if isFree && !isOther && len(words) <= 4 && !strings.Contains(line, "-free") {
			return true
		}
	}
	return false
}
