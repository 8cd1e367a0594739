package plans

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/galateo-crawler/galateo/internal/visible"
)

// This file tells a price page from one that only has amounts in it.

func (f *finder) path() string {
	address, err := url.Parse(f.url)
	if err != nil {
		return ""
	}
	return address.Path
}

// isArticle recognises a post, a job offer or a basket by its address.
func (f *finder) isArticle() bool {
	folders := strings.Split(strings.ToLower(strings.Trim(f.path(), "/")), "/")
	last := len(folders) - 1
	for k, folder := range folders {
		dated := len(folder) == 4 && strings.HasPrefix(folder, "20") && k+1 < last && len(folders[k+1]) == 2 && isDigit(folders[k+1][0])
		if (dated || lexicon[folder]&article != 0 && k < last) && gistOf(folders[last]).specific > 0 || lexicon[folder]&unsold != 0 && !announcesPrices(gistOf(folders[last])) {
			return true
		}
	}
	return false
}

func (f *finder) callsItselfPricePage() bool {
	titles := strings.FieldsFunc(f.page.Title, func(c rune) bool { return strings.ContainsRune("|–—·:»", c) })
	titles = append(titles[:min(len(titles), 4)], strings.Split(f.path(), "/")...)
	for n := range f.page.Nodes {
		if f.page.Nodes[n].Tag == atom.H1 {
			titles = append(titles, f.page.TextOf(n))
			break
		}
	}
	return slices.ContainsFunc(titles, func(title string) bool { return announcesPrices(gistOf(title)) })
}

// announcesPrices recognises "Tickets & Preise", but not a headline such as "How much does a kitchen cost?".
func announcesPrices(title gist) bool { return title.has(priceNoun|selling) && title.specific <= 4 && !title.has(asking) }

// judge keeps the cards that are on offer, and says how sure that is.
func (f *finder) judge(cards []*card) ([]*card, Confidence) {
	cards = slices.DeleteFunc(cards, func(c *card) bool { return c.heading >= 0 && c.cell != nil && f.gist(c.heading).has(unsold) })
	announced := map[*card]bool{}
	tiles, sure, subscriptions := 0, 0, 0
	for _, c := range cards {
		recurs := f.recurs(c)
		announced[c] = f.isAnnounced(c) || recurs && !c.weak && (c.repeated || c.cell != nil) || gistOf(c.name+" "+c.variant).has(audience) && !c.first().prose && f.zone(c.node)&shelf == 0
		if recurs {
			subscriptions++
		}
		if !recurs && f.isTile(c) {
			tiles++
		} else if announced[c] && !c.weak && (recurs || f.zone(c.first().Node)&shelf == 0 && (c.repeated || c.cell != nil || gistOf(c.name+" "+c.variant).has(audience))) {
			sure++
		}
	}
	recurring := 2*subscriptions > len(cards)
	switch {
	case f.isEssay() && !slices.ContainsFunc(cards, func(c *card) bool { return c.repeated && f.hasAction(c) || f.zone(c.node)&pricing != 0 }):
		return nil, None
	case f.cued && 2*tiles <= len(cards) && (announcesPrices(gistOf(f.path())) || len(cards) > 1 && (recurring || !f.hasBasket())):
		return cards, Sure
	case f.cued:
		return cards, Possible
	case f.isMostlyProse() && !slices.ContainsFunc(cards, func(c *card) bool {
		return announced[c] && (f.hasAction(c) || f.zone(c.node)&pricing != 0 || f.isAnnounced(c))
	}):
		return nil, None
	}
	// Where nothing speaks of prices, only boxes that ask for an order count.
	var section int
	cards = slices.DeleteFunc(cards, func(c *card) bool {
		if announced[c] {
			section = f.page.Nodes[c.node].Parent
			return false
		}
		return (c.weak || !c.repeated && c.cell == nil || sure > 0 && !f.hasAction(c) || !f.hasAction(c) && !f.isPriceList(c, len(cards))) && (section <= 0 || f.page.Nodes[c.node].Parent != section)
	})
	if sure >= 2 && 2*tiles <= len(cards) && 2*sure > len(cards) && (recurring || !f.hasBasket()) {
		return cards, Sure
	}
	return cards, Possible
}

// isAnnounced reports that a card's class, or a heading over it, speaks of prices.
func (f *finder) isAnnounced(c *card) bool {
	if f.zone(c.first().Node)&pricing != 0 || slices.ContainsFunc(c.hints, func(title string) bool { return gistOf(title).has(priceNoun | selling) }) {
		return true
	}
	for h, level := c.heading, 0; h >= 0 && level < 3; h, level = f.headingOver(h), level+1 {
		if g := f.gist(h); announcesPrices(g) || g.has(asking) && g.has(costs) && g.specific <= 4 && f.rank(h) > 1 || h > 0 && f.gist(h-1).words <= 3 && f.gist(h-1).specific == 0 && announcesPrices(f.gist(h-1)) && f.zone(f.node(h-1))&aside == 0 {
			return true
		}
	}
	return c.nameLine >= 0 && announcesPrices(f.gist(c.nameLine)) && !c.first().prose
}

// isPriceList reports one of several rows that a class calls prices, or of boxes with a heading, a price and details.
func (f *finder) isPriceList(c *card, cards int) bool {
	p := c.first()
	return cards >= 2 && (f.is(p.line, priceClass) || p.label == "" && c.nameLine >= 0 && c.nameLine < p.line && f.is(c.nameLine, heading) && c.lines.end > c.block.end)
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

// hasBasket reports the button of a shop's product page.
func (f *finder) hasBasket() bool {
	for i := range f.lines {
		if text := f.text(i); len(text) >= 10 && len(text) <= 32 && strings.ContainsRune("AaIi", rune(text[0])) &&
			hasAny(strings.ToLower(text), "to cart", "to bag", "to basket", "den warenkorb", "au panier", "al carrello") {
			return true
		}
	}
	return false
}

// isEssay reports a long text under a long address, as a guide to costs is.
func (f *finder) isEssay() bool {
	const shortest = 4000
	_, last := path.Split(strings.TrimSuffix(f.path(), "/"))
	return len(f.page.Text) > shortest && gistOf(strings.TrimSuffix(last, path.Ext(last))).specific >= 3 && f.isMostlyProse()
}

// isMostlyProse reports a page that is two thirds paragraphs.
func (f *finder) isMostlyProse() bool {
	prose := 0
	for i := range f.lines {
		if length := f.lines[i].end - f.lines[i].start; length > maxLabel {
			prose += length
		}
	}
	return 3*prose > 2*len(f.page.Text)
}
