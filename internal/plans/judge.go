package plans

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/galateo-crawler/galateo/internal/visible"
)

// judge keeps the cards that are on offer, and says how sure that is.
func (f *finder) judge(cards []*card) ([]*card, Confidence) {
	cards = slices.DeleteFunc(cards, f.comparesSellers)
	if !f.cued {
		cards = f.withinPriceList(cards)
	}
	var tiles, listed, subscriptions int
	for _, c := range cards {
		recurs, boxed, shelved := f.recurs(c), c.repeated || c.cell != nil, f.zone(c.first().Node)&shelf != 0
		forVisitors := (namesVisitors(c.name) || namesVisitors(c.variant)) && !shelved
		c.evident = recurs && boxed && !c.weak || forVisitors && !c.first().prose || !f.cued && f.isAnnounced(c)
		switch {
		case recurs:
			subscriptions++
		case f.isTile(c):
			tiles++
			continue
		}
		if c.evident && !c.weak && (recurs || forVisitors || boxed && !shelved) {
			listed++
		}
	}
	if f.tellsOfPrices(cards) {
		return nil, None
	}
	unlikeShop := 2*subscriptions > len(cards) || !f.hasBasket()
	sure := len(cards) > 1 && unlikeShop || announcesPrices(gistOf(f.path()))
	if !f.cued {
		cards = f.withoutStrays(cards, listed > 0)
		sure = listed > 1 && 2*listed > len(cards) && unlikeShop
	}
	if sure && 2*tiles <= len(cards) {
		return cards, Sure
	}
	return cards, Possible
}

func namesVisitors(name string) bool {
	g := gistOf(name)
	return g.first&audience != 0 || g.has(audience) && g.words <= 4
}

// withinPriceList drops, where a landing page announces plans that can be ordered,
// the amounts elsewhere that cannot: what others charge, or a picture of the product.
func (f *finder) withinPriceList(cards []*card) []*card {
	orderable := 0
	for _, c := range cards {
		if c.repeated && f.hasAction(c) && f.isAnnounced(c) {
			orderable++
		}
	}
	if orderable < 2 {
		return cards
	}
	return slices.DeleteFunc(cards, func(c *card) bool {
		return !f.hasAction(c) && !f.isAnnounced(c) && !namesVisitors(c.name) && !namesVisitors(c.variant)
	})
}

// comparesSellers reports a cell of a table such as "Us vs. the others".
func (f *finder) comparesSellers(c *card) bool {
	return c.cell != nil && c.heading >= 0 && f.gist(c.heading).has(unsold)
}

// tellsOfPrices reports a text with amounts in it, none of which can be ordered.
func (f *finder) tellsOfPrices(cards []*card) bool {
	share := f.proseShare()
	if share > 1.0/3 && !f.cued && !slices.ContainsFunc(cards, func(c *card) bool { return c.evident || f.hasAction(c) }) {
		return true
	}
	if share <= 2.0/3 {
		return false
	}
	essay := f.isEssay()
	return (essay || !f.cued) && !slices.ContainsFunc(cards, func(c *card) bool {
		return f.zone(c.node)&pricing != 0 || (c.repeated || c.evident) && f.hasAction(c) || !essay && f.isAnnounced(c)
	})
}

// withoutStrays drops, from a page that does not call itself a price page, the
// amounts that nothing marks as an offer. Those beside an evident offer stay.
func (f *finder) withoutStrays(cards []*card, hasPriceList bool) []*card {
	several, section := len(cards) > 1, 0
	return slices.DeleteFunc(cards, func(c *card) bool {
		parent := f.page.Nodes[c.node].Parent
		if c.evident {
			section = parent
		}
		if c.evident || section > 0 && parent == section {
			return false
		}
		boxed := !c.weak && (c.repeated || c.cell != nil)
		return !boxed || !f.hasAction(c) && (hasPriceList || !several || !f.looksPriced(c))
	})
}

// isAnnounced reports that a card's class, its titles or a heading over it speak of prices.
func (f *finder) isAnnounced(c *card) bool {
	const levels = 3
	if f.zone(c.first().Node)&pricing != 0 || slices.ContainsFunc(c.hints, func(title string) bool { return gistOf(title).has(priceNoun | selling) }) {
		return true
	}
	for h, level := c.heading, 0; h >= 0 && level < levels; h, level = f.headingOver(h), level+1 {
		if f.headsPrices(h) {
			return true
		}
	}
	return c.nameLine >= 0 && !c.first().prose && f.gist(c.nameLine).specific <= 2 && announcesPrices(f.gist(c.nameLine))
}

// headsPrices recognises "Preise", "Was kostet das?", and a slogan below the word "Preise".
func (f *finder) headsPrices(h int) bool {
	g := f.gist(h)
	if announcesPrices(g) || g.has(asking) && g.has(costs) && g.specific <= 4 && f.rank(h) > 1 {
		return true
	}
	return h > 0 && f.gist(h-1).words <= 3 && f.gist(h-1).specific == 0 && announcesPrices(f.gist(h-1)) && f.zone(f.node(h-1))&aside == 0
}

// looksPriced reports an amount that its class calls a price, or that stands between a heading and details.
func (f *finder) looksPriced(c *card) bool {
	p := c.first()
	return f.is(p.line, priceClass) || p.label == "" && c.nameLine >= 0 && c.nameLine < p.line && f.is(c.nameLine, heading) && c.lines.end > c.block.end
}

func (f *finder) recurs(c *card) bool {
	for i := c.block.first; i < c.block.end; i++ {
		if g := f.gist(i); g.has(adverb) || g.has(timeUnit) && (g.has(per) || strings.Contains(f.text(i), "/")) {
			return true
		}
	}
	return false
}

func (f *finder) hasAction(c *card) bool {
	for i := c.block.end; i < c.lines.end; i++ {
		if f.lines[i].end-f.lines[i].start <= maxName && f.isAction(c, i) {
			return true
		}
	}
	return false
}

// isTile recognises a shop's teaser: a picture, and a name that links to another page.
func (f *finder) isTile(c *card) bool {
	p := f.page
	if c.nameLine < 0 || f.zone(c.first().Node)&(pricing|shelf) == pricing {
		return false
	}
	pictured := slices.ContainsFunc(p.Nodes[c.node:min(p.Nodes[c.node].Next, c.node+maxCardLines)], func(n visible.Node) bool { return n.Tag == atom.Img })
	linked := f.within(f.node(c.nameLine), atom.A) >= 0 || f.within(p.NodeAt(f.lines[c.nameLine].start), atom.A) >= 0
	return pictured && linked || f.zone(c.first().Node)&shelf != 0 && (pictured || linked)
}
