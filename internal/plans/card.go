package plans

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
	evident       bool   // something besides its amount marks it as an offer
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
	return !f.opensBox(c, p)
}

// opensBox reports a price at the top of a box, after a like box that has the card's price at its foot.
func (f *finder) opensBox(c *card, p *price) bool {
	common := f.page.Common(c.last().Node, p.Node)
	earlier, later := f.childOf(common, c.last().Node), f.childOf(common, p.Node)
	if common == p.Node || common == c.last().Node || !f.alike(earlier, later) || f.linesOf(earlier).first >= c.first().line {
		return false
	}
	for i := p.line + 1; i < min(f.linesOf(later).end, p.line+maxCellLines); i++ {
		if !f.qualifies(i) && !f.lines[i].priced {
			return true
		}
	}
	return false
}

// standsOut tells a plan's own price from one that is mentioned in passing.
func (f *finder) standsOut(p *price) bool {
	return p.label == "" && !p.added || f.is(p.line, heading|titled)
}
