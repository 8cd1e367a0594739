package plans

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// This file finds the lines that belong to a price, such as "ab" and "pro Monat".

// qualifies reports a line that belongs to a price beside it, and names nothing.
func (f *finder) qualifies(i int) bool {
	l := &f.lines[i]
	if l.priced || l.end-l.start > maxLabel || isPlainName(f.text(i)) || f.namesDuration(i) {
		return false
	}
	g := f.gist(i)
	if g.words == 0 {
		return f.within(f.node(i), atom.Li) < 0 || hasAny(f.text(i), "+", "/", "*")
	}
	return g.qualifiesOnly() || len(l.amounts) > 0 && g.naming <= 3 || g.isBadge() && g.has(saving) ||
		g.has(billing) && g.has(adverb|timeUnit) && g.naming <= 2 && g.first&(billing|per|filler) != 0 || g.first&per != 0 && g.has(timeUnit) && g.naming <= 3
}

// namesDuration recognises "Woche" or "Journée" as the label of the price that follows.
func (f *finder) namesDuration(i int) bool {
	g := f.gist(i)
	return g.words == 1 && g.has(timeUnit) && startsUpper(f.text(i)) && i+1 < len(f.lines) && f.lines[i+1].priced
}

// gatherQualifiers gives each price the lines around it, such as "ab" and "pro Monat".
func (f *finder) gatherQualifiers(c, before, after *card) {
	const reach = 4
	limit := span{0, len(f.lines)}
	if c.lines.len() > c.block.len() || c.cell != nil {
		limit = c.lines
	} else if parent := f.page.Nodes[c.node].Parent; parent >= 0 {
		limit = f.linesOf(parent)
	}
	if before != nil {
		limit.first = max(limit.first, before.block.end)
	}
	if after != nil {
		limit.end = min(limit.end, after.first().line)
	}
	for c.block.end < min(limit.end, c.last().line+1+reach) && f.trails(c.block.end, limit) {
		c.block.end++
	}
	for c.block.first > max(limit.first, c.first().line-reach) && c.first().label == "" && f.leads(c.block.first-1) {
		c.block.first--
	}
	for i := c.block.first; i < c.block.end; i++ {
		if !f.lines[i].priced {
			owner := f.nearestPrice(c, i)
			owner.beside = append(owner.beside, i)
		}
	}
	for _, p := range c.prices {
		// A line after the price says more of it than any before it.
		before, _ := slices.BinarySearch(p.beside, p.line)
		slices.Reverse(p.beside[:before])
		p.beside = slices.Concat(p.beside[before:], p.beside[:before])
	}
}

// leads reports that a line belongs to the price after it. The heading "Preise" belongs to all.
func (f *finder) leads(i int) bool {
	return f.qualifies(i) && (f.gist(i).senses != priceNoun || !f.is(i, heading))
}

// trails reports that a line belongs to the price before it. One such as
// "Statt:" does so only together with the amount that it opens.
func (f *finder) trails(i int, limit span) bool {
	if !f.qualifies(i) {
		return false
	}
	opens := strings.HasSuffix(f.text(i), ":") || f.is(i, heading) && f.gist(i).first&per == 0
	next := min(i+1, limit.end-1)
	return !opens || len(f.lines[next].amounts) > 0 && f.qualifies(next)
}

// nearestPrice returns the price that shares the smallest element with a line.
// Of two that tie it is the earlier, unless the card puts such lines first.
func (f *finder) nearestPrice(c *card, i int) *price {
	best, depth := c.first(), -1
	leads := c.block.first < c.first().line && c.block.end == c.last().line+1 && len(f.lines[c.block.first].amounts) == 0
	for _, p := range c.prices {
		common := f.page.Common(f.node(i), p.Node)
		if common > depth || common == depth && (p.line < i || leads && best.line < i) {
			best, depth = p, common
		}
	}
	return best
}
