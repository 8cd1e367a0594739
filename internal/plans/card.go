package plans

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// A card holds at most this many lines and bytes. Anything larger is a section of the page.
const maxCardLines, maxCardBytes = 90, 4000

// card is one thing on offer with its prices: a box, an item of a list or a cell of a table.
type card struct {
	prices []*price // monthly and yearly, say
	block  span     // the prices' lines, with those that qualify them
	node   int      // the largest element that holds no other card
	lines  span     // all that belongs to it

	name, variant string
	nameLine      int    // or -1
	second        string // the next best name
	weak          bool   // the name is a makeshift
	nameless      bool   // the name only says that these are prices
	banner        bool   // it may only advertise another card
	heading       int    // the line that it stands under, or -1
	repeated      bool   // its neighbour is built like it

	cell *cell
	// hints are texts outside the card that may give its period, the nearest first.
	hints []string
	// facts are what a table says of it.
	facts []fact
}

// fact is a line of a plan, with the label that a table or a colon gives it.
type fact struct{ label, text string }

func (c *card) first() *price { return c.prices[0] }
func (c *card) last() *price  { return c.prices[len(c.prices)-1] }

// groupPrices makes one card of prices that have no name between them.
func (f *finder) groupPrices(prices []*price) (cards []*card) {
	const mostPrices = 8
	for _, p := range prices {
		if n := len(cards); n > 0 && f.frames(cards[n-1].last(), p) {
			f.lines[p.line].priced = false
			continue
		}
		if n := len(cards); n > 0 && len(cards[n-1].prices) < mostPrices && f.continues(cards[n-1], p) {
			cards[n-1].prices = append(cards[n-1].prices, p)
			continue
		}
		cards = append(cards, &card{prices: []*price{p}, nameLine: -1, heading: -1, cell: f.cellAround(p.Node)})
	}
	return cards
}

// frames reports one price that both opens and closes a box, for two widths of screen.
func (f *finder) frames(a, b *price) bool {
	return a.Value == b.Value && a.label+b.label == "" && b.line-a.line > 1 && f.linesOf(f.page.Common(a.Node, b.Node)) == span{a.line, b.line + 1}
}

func (f *finder) continues(c *card, p *price) bool {
	const mostBetween = 5
	last := c.last()
	if p.label != "" || p.line-last.line > mostBetween || c.cell != f.cellAround(p.Node) || c.first().label != "" && p.line != last.line && !f.standsOut(c.first()) {
		return false
	}
	if c.cell != nil && c.cell.labelBeside(f, p.line) >= 0 {
		return false
	}
	for i := last.line + 1; i < p.line; i++ {
		if !f.qualifies(i) || f.is(i, heading) && !f.is(i, priceClass) && f.gist(i).first&per == 0 {
			return false
		}
	}
	// Two boxes that each have other text are two cards.
	common := f.page.Common(last.Node, p.Node)
	own := f.linesOf(f.childOf(common, p.Node))
	for i := p.line + 1; i < min(own.end, p.line+mostBetween) && common != p.Node; i++ {
		if !f.qualifies(i) && !f.lines[i].priced && f.alike(f.childOf(common, last.Node), f.childOf(common, p.Node)) && f.linesOf(f.childOf(common, last.Node)).first < c.first().line {
			return false
		}
	}
	return true
}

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

// childOf returns the child of parent that holds n, or n if it is the parent.
func (f *finder) childOf(parent, n int) int {
	for n != parent && f.page.Nodes[n].Parent != parent {
		n = f.page.Nodes[n].Parent
	}
	return n
}

// alike reports whether two siblings are built from one template.
func (f *finder) alike(a, b int) bool {
	p := f.page
	if a == b || p.Nodes[a].Parent != p.Nodes[b].Parent || p.Nodes[a].Tag != p.Nodes[b].Tag {
		return false
	}
	first := func(n int) string {
		name, _, _ := strings.Cut(p.Names(n)[1:], " ")
		return name
	}
	return first(a) == first(b) || first(a) != "" && strings.Contains(p.Names(b), " "+first(a)+" ")
}

// standsOut tells a plan's own price from one that is mentioned in passing.
func (f *finder) standsOut(p *price) bool {
	return p.label == "" && !p.added || f.is(p.line, heading|titled)
}

// bound gives each card that stands out the largest element that holds no other such card.
func (f *finder) bound(cards []*card) {
	p := f.page
	for k, c := range cards {
		from, to := 0, len(p.Text)
		if k > 0 {
			from = cards[k-1].last().End
		}
		if k+1 < len(cards) {
			to = cards[k+1].first().Start
		}
		c.node, c.block = p.Common(c.first().Node, c.last().Node), span{c.first().line, c.last().line + 1}
		c.lines = c.block
		for n := range p.Ancestors(c.node) {
			node, lines := &p.Nodes[n], f.linesOf(n)
			if n == 0 || node.Tag == atom.Main || node.Start < from || node.End > to || node.End-node.Start > maxCardBytes || lines.len() > maxCardLines {
				break
			}
			c.node, c.lines = n, span{min(lines.first, c.block.first), max(lines.end, c.block.end)}
			if c.cell != nil && n == c.cell.node {
				break
			}
			if c.lines.first < c.block.first && f.hasTwin(n) {
				c.repeated = true
				break
			}
		}
		if k > 0 && f.alike(cards[k-1].node, c.node) {
			cards[k-1].repeated, c.repeated = true, true
		}
	}
}

// hasTwin reports a box with a heading beside another such box, which may have no price.
func (f *finder) hasTwin(n int) bool {
	p := f.page
	parent := p.Nodes[n].Parent
	own := f.openingRank(n)
	if own == 0 || p.Nodes[n].Tag == atom.Section {
		return false
	}
	neighbours := []int{p.Nodes[n].Next}
	if n-1 > parent {
		neighbours = append(neighbours, f.childOf(parent, n-1))
	}
	return slices.ContainsFunc(neighbours, func(other int) bool {
		return other < p.Nodes[parent].Next && f.alike(n, other) && f.openingRank(other) == own
	})
}

// openingRank returns the rank of the heading among the first lines of a box of three or more, or 0.
func (f *finder) openingRank(n int) int {
	lines := f.linesOf(n)
	for i := lines.first; lines.len() >= 3 && i < lines.first+2; i++ {
		if len(f.lines[i].amounts) == 0 && f.is(i, heading|titled) && f.gist(i).specific > 0 {
			return f.rank(i)
		}
	}
	return 0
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
	for c.block.end < min(limit.end, c.last().line+1+reach) && f.qualifies(c.block.end) && (!f.opensPair(c.block.end) || len(f.lines[min(c.block.end+1, limit.end-1)].amounts) > 0 && f.qualifies(min(c.block.end+1, limit.end-1))) {
		c.block.end++
	}
	for c.block.first > max(limit.first, c.first().line-reach) && f.qualifies(c.block.first-1) && c.first().label == "" && !(f.gist(c.block.first-1).senses == priceNoun && f.is(c.block.first-1, heading)) {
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

// opensPair reports a line such as "Jährlich:" that belongs to what follows it.
func (f *finder) opensPair(i int) bool {
	return strings.HasSuffix(f.text(i), ":") || f.is(i, heading) && f.gist(i).first&per == 0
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
