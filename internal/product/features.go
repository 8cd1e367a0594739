package product

import (
	"math"
	"math/bits"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/galateo-crawler/galateo/internal/visible"
)

// The features of an amount, each with the weight that it has before training.
var (
	bare         = define("bare", -1.5)
	round        = define("no-decimals", -0.5)
	otherSign    = define("other-currency", -1)
	struck       = define("struck", -2.5)
	hidden       = define("hidden", -1)
	inLink       = define("in-link", -1.5)
	inButton     = define("in-button", 0)
	inCell       = define("in-cell", -0.3)
	lineLength   = define("log-words-on-line", -0.4)
	anyPrice     = define("named-price", 1.5)
	copies       = define("log-copies", 0.5)
	siblings     = define("log-others-in-like-places", -1)
	beforeTitle  = define("before-title", -0.7)
	titleText    = define("log-text-from-title", -0.3)
	titleAmounts = define("log-prices-from-title", -0.8)
	titleBox     = define("log-box-with-title", -0.2)
	firstPrice   = define("first-price-after-title", 1)
	buttonText   = define("log-text-from-button", -0.2)
	buttonBox    = define("in-box-of-title-and-button", 1)
	replaces     = define("beside-higher-former-price", 1)
	undercut     = define("beside-lower-price", -1)
	lowerOfTwo   = define("lower-of-two", 0.5)
	higherOfTwo  = define("higher-of-two", -1)
	inSource     = define("price-in-source", 2)
	difference   = define("difference-of-neighbours", -1)
	fraction     = define("fraction-of-neighbour", -1)
	inTitle      = define("in-page-title", 1)

	ownName = defineSenses("own-name", map[sense]float64{
		price: 0.5, current: 1, regular: -0.2, former: -1.5, saving: -1.5, delivery: -2, perUnit: -1.5, instalment: -1.5, extra: -1.5, untaxed: -0.7,
		large: 0.7, small: -0.5, item: 0.3, basket: -0.5, choice: -0.5,
	})
	nearName = defineSenses("near-name", map[sense]float64{
		price: 0.3, current: 0.2, saving: -0.3, delivery: -1, perUnit: -0.3, instalment: -1, extra: -1, item: 0.3, large: 0.2,
	})
	regionName = defineSenses("region", map[sense]float64{
		item: 0.3, related: -1.5, tile: -0.5, basket: -0.7, frame: -1.2, overlay: -0.7, opinion: -1, choice: -0.5, prose: -0.5, extra: -0.7, delivery: -0.5,
	})
	wordBefore = defineSenses("word-before", map[sense]float64{
		price: 0.7, current: 1, regular: -0.3, former: -2.5, saving: -2.5, delivery: -2, threshold: -2, perUnit: -1.5, instalment: -1.5, extra: -1.5, lowest: -0.2, opinion: -1.5, untaxed: -0.7,
	})
	wordAfter = defineSenses("word-after", map[sense]float64{
		saving: -1, delivery: -0.5, threshold: -1, perUnit: -2.5, instalment: -2, extra: -1, tax: 1, untaxed: -0.7, opinion: -1.5,
	})
)

func logOf(count int) float64 { return math.Log1p(float64(max(count, 0))) }

func (c *candidate) add(id int, value float64) {
	if value != 0 {
		c.features = append(c.features, Feature{id, value})
	}
}

func (c *candidate) flag(id int, set bool) {
	if set {
		c.add(id, 1)
	}
}

func (c *candidate) addSenses(ids *senseFeatures, s sense) {
	for s &= ids.all; s != 0; s &= s - 1 {
		c.add(ids.id[bits.TrailingZeros32(uint32(s))], 1)
	}
}

const sideCost = saving | delivery | threshold | perUnit | instalment | extra

// isFormer reports an amount that the page gives as no longer asked.
func (c *candidate) isFormer() bool {
	return c.marks&visible.Struck != 0 || c.before&(former|current) == former || c.percentFits && c.partner < c.value
}

// isPlain reports an amount that nothing marks as other than a price that is asked.
func (c *candidate) isPlain() bool {
	return c.isAsked() && c.after&instalment == 0 && c.own&instalment == 0
}

// isAsked is isPlain, where a price may be for a month.
func (c *candidate) isAsked() bool {
	return c.value > 0 && !c.isFormer() && c.words < 50 && c.before&sideCost == 0 && c.after&perUnit == 0 &&
		c.own&(saving|delivery|perUnit) == 0 && (c.Sign != "" || (c.own|c.near)&price != 0)
}

// describe gives each candidate its features.
func (l *layout) describe(all []candidate) {
	const usual = 16
	store := make([]Feature, usual*len(all))
	signs := map[string]int{}
	for i := range all {
		signs[all[i].Currency]++
	}
	for i := range all {
		c := &all[i]
		c.features = store[i*usual : i*usual : (i+1)*usual]
		c.flag(bare, c.Sign == "")
		c.flag(round, !strings.ContainsAny(l.Text[c.Digits:c.End], ".,"))
		c.flag(otherSign, c.Currency != "" && 5*signs[c.Currency] < len(all)-signs[""])
		c.flag(struck, c.marks&visible.Struck != 0)
		c.flag(hidden, c.marks&visible.Hidden != 0)
		c.flag(inLink, l.isLink(c.Node))
		c.flag(lowerOfTwo, c.partner > c.value)
		c.flag(higherOfTwo, c.partner > 0 && c.partner < c.value)
		c.flag(inButton, l.within(c.Node, atom.Button))
		c.flag(inCell, l.within(c.Node, atom.Td))
		c.flag(anyPrice, (c.own|c.near)&price != 0)
		c.flag(inTitle, c.Sign != "" && strings.Contains(l.Title, l.Text[c.Start:c.End]))
		c.add(lineLength, logOf(c.words/4))
		c.addSenses(ownName, c.own)
		c.addSenses(nearName, c.near)
		c.addSenses(regionName, c.region)
		c.addSenses(wordBefore, c.before)
		c.addSenses(wordAfter, c.after)
		compare(c, all)
	}
	l.locate(all)
}

func (l *layout) within(n int, tag atom.Atom) bool {
	for depth := 0; n > 0 && depth < 4; n, depth = l.Nodes[n].Parent, depth+1 {
		if l.Nodes[n].Tag == tag {
			return true
		}
	}
	return false
}
