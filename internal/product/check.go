package product

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/visible"
)

// Check compares the offers of a page's markup with what the page shows, and
// returns them with the main product's first. Where the page contradicts one,
// both readings are returned under one shared key, each with the doubt
// SourcesDisagree. Offers from rules are passed on as they are. hasMain says
// that one of the offers is the main product's.
func (p *Page) Check(offers []offer.Offer) (checked []offer.Offer, hasMain bool) {
	entries := make([]entry, len(offers))
	var main []*entry
	for i, o := range offers {
		entries[i] = entry{Offer: o, rank: otherRank}
	}
	isMain := p.mainTest(offers)
	for i := range entries {
		switch e := &entries[i]; {
		case !IsMarkup(e.Offer):
		case isMain(e.Name):
			p.settle(e, p.all)
			main, e.rank = append(main, e), mainRank
		case i < maxNamed:
			p.checkNamed(e)
		}
	}
	p.checkMain(main)
	for i := range entries {
		if e := &entries[i]; p.best != nil && e.Price == p.best.Value && (e.rank == mainRank || len(main) == 0 || !IsMarkup(e.Offer)) {
			e.rank = shownRank
		}
		p.checkZero(&entries[i])
		hasMain = hasMain || entries[i].rank < otherRank
	}
	return ordered(entries), hasMain
}

// IsMarkup reports whether an offer was read from markup alone.
func IsMarkup(o offer.Offer) bool {
	return !slices.ContainsFunc(o.Sources, func(s offer.Source) bool { return s.Rule != "" || s.Syntax == extract.Selector })
}

// entry is an offer, with the page's own reading if that differs.
type entry struct {
	offer.Offer
	rank  int
	rival *offer.Offer
	// outdated says that the page gives the offer's price as a former one.
	outdated bool
}

const (
	shownRank = iota // the main product at the price shown
	mainRank
	otherRank
)

// ordered lists the offers by rank, each rival beside the offer that it contradicts.
// Markup is the likelier of the two, unless it is outdated.
func ordered(entries []entry) []offer.Offer {
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.rank, b.rank) })
	keys, ruled := map[string]bool{}, map[string]bool{}
	for _, e := range entries {
		keys[e.Key], ruled[e.Price] = true, ruled[e.Price] || !IsMarkup(e.Offer)
	}
	offers := make([]offer.Offer, 0, len(entries))
	for _, e := range entries {
		switch {
		case e.rival == nil || ruled[e.rival.Price]: // a rule has read the page already
			offers = append(offers, e.Offer)
		case e.outdated:
			offers = append(offers, withFreeKey(*e.rival, keys), e.Offer)
		default:
			offers = append(offers, e.Offer, withFreeKey(*e.rival, keys))
		}
	}
	return offers
}

func differ(a, b string) bool { return a != "" && b != "" && a != b }

// mainTest returns the test of whether a name in the markup is the main product's:
// it is the one most like the page's title, or the only one.
func (p *Page) mainTest(offers []offer.Offer) func(name string) bool {
	title, likeness, best := wordSet(p.name()), map[string]float64{}, 0.0
	for _, o := range offers {
		if _, known := likeness[o.Name]; !known && o.Name != "" && IsMarkup(o) {
			shared, all := overlap(o.Name, title)
			likeness[o.Name] = float64(shared) / float64(max(1, min(all, len(title))))
			best = max(best, likeness[o.Name])
		}
	}
	return func(name string) bool {
		return name == "" || len(likeness) == 1 || best >= 0.6 && likeness[name] == best
	}
}

// checkMain compares the main product's offers with the price that stands out.
// The page shows one variant at a time, so one offer that agrees clears them all.
func (p *Page) checkMain(main []*entry) {
	if p.best == nil {
		return
	}
	chances, asked, asFormer := map[string]float64{}, map[string]bool{}, map[string]bool{}
	for i := range p.all {
		if c := &p.all[i]; !c.isFormer() {
			chances[c.Value] += c.chance
			// A higher price right beside it may be struck by a style sheet.
			asked[c.Value] = asked[c.Value] || p.isOwnPrice(c) && (c.value < p.best.value || !c.isBeside(p.best))
		} else if c.isBeside(p.best) {
			asFormer[c.Value] = true
		}
	}
	shown := p.offerAt(p.best, p.all)
	var lowest, likeliest, former *entry
	prices := map[string]bool{}
	for _, e := range main {
		if e.Price == shown.Price || e.Price == "" || !asFormer[e.Price] && covers(e.Offer, shown.Price) {
			return
		}
		if !competes(e.Offer, shown) {
			continue
		}
		if prices[e.Price] = true; lowest == nil || offer.CompareAmounts(e.Price, lowest.Price) < 0 {
			lowest = e
		}
		if likeliest == nil || chances[e.Price] > chances[likeliest.Price] {
			likeliest = e
		}
		if asFormer[e.Price] {
			former = e
		}
	}
	const plausible = 0.03
	wrong := former
	switch {
	case lowest == nil:
		return
	case former == nil && chances[likeliest.Price] >= plausible*p.chance:
		likeliest.rank = shownRank
		return
	case former == nil && slices.ContainsFunc(main, func(e *entry) bool { return asked[e.Price] }):
		return
	case former == nil && p.chance >= sure && (len(prices) == 1 || offer.CompareAmounts(shown.Price, lowest.Price) < 0):
		wrong = lowest
	}
	for _, e := range main {
		if wrong != nil && e.Price == wrong.Price && competes(e.Offer, shown) {
			e.dispute(shown)
			e.rank, e.outdated = shownRank, former != nil
		}
	}
}

// isOwnPrice reports an amount that is shown as a price, and not as another product's.
func (p *Page) isOwnPrice(c *candidate) bool {
	return c.isAsked() && c.marks&visible.Hidden == 0 && c.region&(related|frame) == 0 && !p.isLink(c.Node) && !p.inTile(c.Node)
}

// covers reports whether a "from" price leaves room for the price shown.
func covers(o offer.Offer, price string) bool {
	return o.FromPrice && offer.CompareAmounts(o.Price, price) <= 0 && (o.HighPrice == "" || offer.CompareAmounts(price, o.HighPrice) <= 0)
}

// competes tells two claims about one price from prices in two currencies, or for a month and a year.
func competes(marked, shown offer.Offer) bool {
	a, _ := strconv.ParseFloat(marked.Price, 64)
	b, _ := strconv.ParseFloat(shown.Price, 64)
	monthAndYear := marked.Period != shown.Period && math.Abs(max(a, b)/12-min(a, b)) < 0.01
	return !differ(marked.Currency, shown.Currency) && !differ(marked.Period, shown.Period) && !differ(marked.Unit, shown.Unit) && !monthAndYear &&
		marked.PriceAfter != shown.Price
}

// dispute holds an offer, and makes a rival of it that has the page's price.
func (e *entry) dispute(shown offer.Offer) {
	rival := e.Offer
	rival.Price, rival.FromPrice, rival.HighPrice, rival.RegularPrice = shown.Price, shown.FromPrice, "", shown.RegularPrice
	rival.Currency, rival.VATIncluded = cmp.Or(e.Currency, shown.Currency), cmp.Or(shown.VATIncluded, e.VATIncluded)
	rival.ValidFrom, rival.ValidUntil = "", "" // they are the other price's
	rival.Sources, rival.Doubt = shown.Sources, offer.SourcesDisagree
	e.Doubt, e.rival = offer.SourcesDisagree, &rival
}
