// Package plans finds the plans and tickets of a price page from its text and
// structure. It does no I/O, and has no rule for any one site.
//
// The page is cut into lines. The amounts that are prices, and no fee or saving,
// are grouped into cards. Each card gets its name from its own lines, from the
// text before it, or from its row and column, and offer.ReadPhrase reads its words.
package plans

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/visible"
)

// maxPrices is how many prices of a page are read.
const maxPrices = 500

// Confidence says how sure it is that a page is a price page.
type Confidence int

const (
	// None goes with no offers.
	None Confidence = iota
	// Possible is a page with named prices that may as well be a shop's tiles.
	Possible
	// Sure is a page that calls itself, or the part with the offers, a price list.
	Sure
)

// Result is what a page offers.
type Result struct {
	// Offers are in the page's order, and have unique keys.
	Offers     []offer.Offer
	Confidence Confidence
}

// finder holds what is worked out about one page.
type finder struct {
	page  *visible.Page
	url   string
	cued  bool // the page's address, title or first heading speaks of prices
	lines []line
	zones []zone        // by node
	cells map[int]*cell // by node; nil for a table that has been read

	decimalMark string
	phrases     map[string]offer.Phrase
	footnotes   map[string][]int // the lines that open with each mark
	toggle      *bool            // see hasToggle
}

// Find reads the plans or tickets of the page at pageURL.
func Find(page *visible.Page, pageURL string) Result {
	f := &finder{page: page, url: pageURL}
	if len(page.Amounts) == 0 && !f.mayImplyAmounts() || f.isArticle() {
		return Result{}
	}
	f.cued, f.zones, f.cells = f.callsItselfPricePage(), make([]zone, len(page.Nodes)), map[int]*cell{}
	f.decimalMark, f.phrases = page.DecimalMark(), map[string]offer.Phrase{}
	f.splitLines()
	prices := f.withoutProse(f.findPrices())
	if len(prices) == 0 {
		return Result{}
	}
	f.findBlockGrids(prices)
	cards, confidence := f.judge(f.findCards(prices))
	offers := f.offersOf(cards)
	if len(offers) == 0 {
		return Result{}
	}
	return Result{Offers: offer.Keyed(offers), Confidence: confidence}
}

// mayImplyAmounts reports a page that may hold whole numbers under a title such as "Preis in CHF".
func (f *finder) mayImplyAmounts() bool {
	return hasAny(f.page.Text, "CHF", "€", "EUR", "Fr.", "Euro", "£", "USD") || f.callsItselfPricePage()
}

// withoutProse drops the prices in sentences, unless the page states its prices in no other way.
func (f *finder) withoutProse(prices []*price) []*price {
	onlyProse := !slices.ContainsFunc(prices, func(p *price) bool { return !p.prose })
	for _, p := range prices {
		f.lines[p.line].priced = false
	}
	prices = slices.DeleteFunc(prices, func(p *price) bool {
		if f.zone(p.Node)&questions != 0 && p.label != "" && !p.prose && !gistOf(p.label).isVariant() {
			return true
		}
		return p.prose && (!onlyProse && !f.isStatedPrice(p) || !f.gist(p.line).has(costs) || p.label == "")
	})
	for _, p := range prices {
		f.lines[p.line].priced = true
	}
	return prices
}

// isStatedPrice recognises a short sentence such as "Kinder zahlen 5 €".
func (f *finder) isStatedPrice(p *price) bool {
	label := gistOf(p.label)
	return label.has(audience) && label.words <= 6 && !label.has(pitch) && f.zone(p.Node)&questions == 0 && len(f.text(p.line)) <= maxLabel
}

// findCards groups prices into cards, and names them.
func (f *finder) findCards(prices []*price) []*card {
	cards := f.withoutDetails(f.groupPrices(prices))
	f.lay(cards)
	var grids []*grid
	for _, c := range cards {
		if c.cell != nil {
			if !slices.Contains(grids, c.cell.grid) {
				grids = append(grids, c.cell.grid)
			}
			c.cell.cards = append(c.cell.cards, c)
		}
	}
	dropped := map[*card]bool{}
	for _, g := range grids {
		for _, c := range f.readGrid(g) {
			dropped[c] = true
		}
	}
	for k, c := range cards {
		if c.cell == nil {
			f.name(c, at(cards, k-1), at(cards, k+1))
		}
	}
	for _, c := range cards {
		f.place(c)
	}
	return slices.DeleteFunc(cards, func(c *card) bool { return dropped[c] || c.name == "" })
}

func (f *finder) lay(cards []*card) {
	f.bound(cards)
	for k, c := range cards {
		f.gatherQualifiers(c, at(cards, k-1), at(cards, k+1))
		c.lines = span{min(c.lines.first, c.block.first), max(c.lines.end, c.block.end)}
	}
}

// withoutDetails drops the prices that a plan mentions among its lines, such as that of a further minute.
func (f *finder) withoutDetails(cards []*card) []*card {
	var boxes []*card
	for _, c := range cards {
		if f.standsOut(c.first()) && !f.isListed(c) {
			boxes = append(boxes, &card{prices: c.prices, cell: c.cell})
		}
	}
	if len(boxes) == len(cards) {
		return cards
	}
	f.bound(boxes)
	return slices.DeleteFunc(cards, func(c *card) bool {
		p := c.first()
		for len(boxes) > 0 && boxes[0].lines.end <= p.line {
			boxes = boxes[1:]
		}
		if len(boxes) == 0 || boxes[0].first() == p || !boxes[0].lines.contains(p.line) || !f.isDetail(c, boxes[0]) {
			return false
		}
		f.lines[p.line].priced = p.line == boxes[0].first().line
		return true
	})
}

// isListed reports a price in a short item of a list or table.
func (f *finder) isListed(c *card) bool {
	if c.cell != nil {
		return true
	}
	item := f.within(c.first().Node, atom.Li, atom.Dd)
	if item < 0 {
		return false
	}
	lines := f.linesOf(item)
	if f.linesOf(f.page.Nodes[item].Parent).first+3 <= lines.first && lines.len() == 1 { // far down a list of features
		return true
	}
	return lines.len() <= 3 && (f.page.Nodes[item].Tag == atom.Dd || lines.first < c.first().line && !f.qualifies(lines.first))
}

func (f *finder) isDetail(c, box *card) bool {
	p := c.first()
	label := p.label
	if label == "" && p.line > 0 {
		label = f.text(p.line - 1)
	}
	if g := gistOf(label); g.isVariant() && !g.has(addOn) && !p.added || c.cell != nil && len(c.cell.grid.rows[c.cell.row]) > 2 {
		return false
	}
	if box.name == "" {
		if box.name, box.nameLine = box.first().label, box.first().line; box.name == "" && f.nameWithin(box) < passable+1.5 {
			box.name, box.weak = "?", true
		}
	}
	if box.weak || gistOf(box.name).specific == 0 && !box.repeated || p.line < box.nameLine {
		return false
	}
	h := f.headingOver(p.line)
	for h > box.nameLine && !f.is(h, heading) {
		h = f.headingOver(h)
	}
	return h <= box.nameLine || box.repeated && (f.gist(h).specific == 0 || f.within(p.Node, atom.Li) >= 0) || strings.HasSuffix(f.text(h), ":")
}

// at returns nil outside the list.
func at(cards []*card, k int) *card {
	if k < 0 || k >= len(cards) {
		return nil
	}
	return cards[k]
}
