package plans

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/visible"
)

// This file decides when a number without a currency, or a word, is an amount.

// isMoney tells "12.50" in a price list from a time, a date or a version.
func (f *finder) isMoney(i int, a visible.Amount) bool {
	l, text := &f.lines[i], f.page.Text
	if a.Sign != "" || !isDigit(text[a.End-1]) {
		return true
	}
	before, after := gistOf(text[l.start:a.Start]), gistOf(text[a.End:l.end])
	switch {
	case after.naming > 0 && len(l.amounts) == 1, len(l.amounts) > 1 && isTimeSpan(f.text(i)):
		return false
	case after.has(timeUnit|adverb) && (after.first&timeUnit == 0 || strings.Contains(text[a.End:l.end], "/")), f.is(i, priceClass):
		return true
	case before.words == 0 && f.isPeriod(i+1):
		return true
	}
	if c := f.cellAround(a.Node); c != nil && c.saysMoney(f) {
		return true
	}
	h := f.headingOver(i)
	return h >= 0 && f.gist(h).has(priceNoun|selling|currency) && !f.gist(h).has(rubric) || before.has(audience) && f.cued
}

func isTimeSpan(text string) bool { return hasAny(text, "-", "–", " bis ", " to ", " à ") }

// impliedAmount finds the amount of a line that is a whole number or the word
// "gratis", where its place says that it is a price.
func (f *finder) impliedAmount(i int) []visible.Amount {
	const longest = 60
	l, text := &f.lines[i], f.text(i)
	if text == "" || len(text) > longest {
		return nil
	}
	a := visible.Amount{Start: l.start, End: l.end, Value: zero, Sign: implied}
	if digits := len(text) - len(strings.TrimLeft(text, "0123456789'")); digits > 0 {
		if !f.isWholePrice(i, text[digits:]) {
			return nil
		}
		values := offer.Readings(text[:digits], false, "")
		if len(values) != 1 {
			return nil
		}
		a.End, a.Value = l.start+digits, values[0]
	} else if at := strings.LastIndexByte(text, ' ') + 1; f.isFreeEntry(i, text[:at], text[at:]) {
		a.Start += at
	} else {
		return nil
	}
	a.Digits, a.Node = a.Start, f.node(i)
	return []visible.Amount{a}
}

// isWholePrice judges a line that is a whole number and the given rest.
func (f *finder) isWholePrice(i int, rest string) bool {
	if rest != "" && (!strings.HasPrefix(strings.TrimPrefix(rest, " "), "/") || f.gist(i).naming > 0) {
		return false
	}
	if c := f.cellAround(f.node(i)); c != nil && c.column > 0 && c.namesCurrency(f) {
		return true
	}
	return f.cued && (f.gist(i).has(timeUnit) || f.isPeriod(i+1)) && f.is(i, priceClass)
}

// isPeriod recognises a line such as "pro Monat".
func (f *finder) isPeriod(i int) bool {
	return i < len(f.lines) && f.gist(i).qualifiesOnly() && f.gist(i).has(timeUnit|adverb) && f.gist(i).numbers == 0
}

// isFreeEntry reports that a line's last word is "gratis" or the like, as a
// plan's price or after a kind of visitor. Most such words are about a feature.
func (f *finder) isFreeEntry(i int, before, last string) bool {
	if len(last) < len("free") || !strings.Contains("fFgGkK", last[:1]) || lexicon.GetLower(trim(last))&free == 0 {
		return false
	}
	if before == "" && f.is(i, priceClass) && !f.is(i, titled) && f.within(f.node(i), atom.Li) < 0 {
		return true
	}
	label := gistOf(before)
	alone := label.naming == 0 || label.first&selling != 0 && label.words == 1 // "Eintritt frei"
	if alone && i > 0 && len(f.lines[i-1].amounts) == 0 {
		label = f.gist(i - 1)
	}
	return label.first&audience != 0 && !f.is(i, heading)
}

const (
	// implied is the Sign of an amount that only its place makes one.
	implied = " "
	zero    = "0.00"
)

// withLowerBound turns the "19 €" of "17-19 €" into the range's start. from is where to look no further.
func (f *finder) withLowerBound(a visible.Amount, from int) visible.Amount {
	if a.Digits != a.Start || a.Start < from {
		return a
	}
	before := f.page.Text[from:a.Start]
	for _, dash := range [...]string{"-", "–"} {
		rest, ok := strings.CutSuffix(before, dash)
		start := len(strings.TrimRight(rest, "0123456789"))
		if !ok || start == len(rest) || start > 0 && rest[start-1] != ' ' {
			continue
		}
		if low := offer.Readings(rest[start:], false, ""); len(low) == 1 && offer.CompareAmounts(low[0], a.Value) < 0 {
			a.Start, a.Value = from+start, low[0]
		}
	}
	return a
}

// titles returns the texts that say what a cell's number is: its column's title, its row's and the corner's.
func (c *cell) titles(f *finder) [3]string {
	g := c.grid
	return [...]string{f.textOf(g.at(0, c.column)), f.textOf(g.at(c.row, 0)), f.textOf(g.at(0, 0))}
}

// saysMoney reports that a cell's titles speak of prices or of those who pay them.
func (c *cell) saysMoney(f *finder) bool {
	for _, title := range c.titles(f) {
		if gistOf(title).has(priceNoun|currency|audience|selling) || hasAny(title, "€", "$", "£") {
			return true
		}
	}
	return false
}

// namesCurrency reports a title such as "Preis in CHF", over the cell or over the whole table.
func (c *cell) namesCurrency(f *finder) bool {
	titles := c.titles(f)
	names := func(title string) bool {
		g := gistOf(title)
		return (g.has(currency) || hasAny(title, "€", "$", "£")) && (g.numbers == 0 || g.naming > 0 || g.has(priceNoun|timeUnit))
	}
	if names(titles[0]) && c.row > 0 || names(titles[1]) {
		return true
	}
	if first := f.linesOf(c.grid.node).first; c.row > 0 && (gistOf(titles[0]).has(audience|priceNoun|timeUnit|adverb) || gistOf(titles[1]).has(audience|priceNoun)) {
		end := f.linesOf(c.grid.node).end
		for _, i := range [...]int{first, first - 1, first - 2, end} {
			if i >= 0 && i < len(f.lines) && len(f.lines[i].amounts) == 0 && names(f.text(i)) {
				return true
			}
		}
	}
	return false
}
