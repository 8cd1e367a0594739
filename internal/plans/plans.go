// Package plans finds the plans and tickets of a price page from its text and
// structure. It does no I/O, and has no rule for any one site.
//
// The page is cut into lines. The amounts that are prices, and no fee or saving,
// are grouped into cards. Each card gets its name from its own lines, from the
// text before it, or from its row and column, and offer.ReadPhrase reads its words.
package plans

import (
	"slices"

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

// at returns nil outside the list.
func at(cards []*card, k int) *card {
	if k < 0 || k >= len(cards) {
		return nil
	}
	return cards[k]
}
