// Package product finds a product page's main product and its price in the text
// that the page shows, and checks markup's prices against that text. It does no I/O.
package product

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/visible"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Page is a page whose amounts have been weighed.
type Page struct {
	*layout
	url    weburl.URL
	all    []candidate
	best   *candidate // the main product's price, or nil
	chance float64    // that it is
	lines  map[string]int
}

// Read weighs the amounts of the page at u.
func Read(text *visible.Page, u weburl.URL) *Page {
	p := &Page{layout: newLayout(text), url: u}
	p.all = p.candidates()
	choices := p.choices(p.all)
	chances := Chances(choices, trained())
	for i, choice := range choices[:len(choices)-1] {
		choice.amount.chance = chances[i]
	}
	if best, chance := Best(choices, chances); best >= 0 {
		p.best, p.chance = choices[best].amount, chance
	}
	return p
}

// Main returns the offer of the page's main product, if it shows one.
func (p *Page) Main() (offer.Offer, bool) {
	if p.best == nil {
		return offer.Offer{}, false
	}
	o := p.offerAt(p.best, p.all)
	o.Name = p.name()
	return offer.Keyed([]offer.Offer{o})[0], true
}

// Sells reports that the page is about one product that it sells: one price stands
// out, and it has a button to buy it or calls the part with the title a product.
func (p *Page) Sells() bool {
	inProduct, _ := p.titleSetting()
	return p.StandsOut() && (inProduct || p.mainButton() > 0)
}

// Recurs reports that the main product's price is given for a period somewhere on the page.
func (p *Page) Recurs() bool {
	return p.best != nil && slices.ContainsFunc(p.all, func(c candidate) bool {
		return c.Value == p.best.Value && c.End < c.wordsEnd && offer.ReadPhrase(p.Text[c.Start:c.wordsEnd], "").Period != ""
	})
}

// StandsOut reports that the main product's price is likelier than all else together.
func (p *Page) StandsOut() bool { return p.chance > 0.5 }

// sure is the chance from which the price that was read may contradict markup.
const sure = 0.8

func (p *Page) name() string {
	if p.title > 0 {
		name := p.Shown(p.title, visible.Hidden|visible.ScreenReader)
		for _, a := range p.AmountsIn(p.title) { // a name outlasts its price
			if a.Sign != "" && p.Marks(a.Node)&visible.Struck != 0 || p.best != nil && a.Value == p.best.Value {
				name = strings.Replace(name, p.Text[a.Start:a.End], "", 1)
			}
		}
		return cmp.Or(strings.Join(strings.Fields(name), " "), p.Title)
	}
	name, _, _ := strings.Cut(p.Title, " | ")
	return strings.ToValidUTF8(name[:min(len(name), maxName)], "")
}

// offerAt reads an amount with the words after it, and the former price among others beside it.
func (p *Page) offerAt(c *candidate, others []candidate) offer.Offer {
	const reach = 40
	from, to := p.Line(c.Start, c.End, reach)
	phrase := offer.ReadPhrase(p.Text[c.Start:c.wordsEnd], p.DecimalMark())
	o := offer.Offer{
		Price: c.Value, Currency: p.Currency(*c.Amount, p.url.Hostname()), FromPrice: c.before&lowest != 0,
		Period: phrase.Period, Unit: phrase.Unit, VATIncluded: phrase.VATIncluded,
	}
	if next := p.lineAfter(c); next != "" {
		phrase := offer.ReadPhrase(next, "")
		if o.VATIncluded = cmp.Or(o.VATIncluded, phrase.VATIncluded); phrase.Unknown == "" && o.Unit == "" {
			o.Period = cmp.Or(o.Period, phrase.Period)
		}
	}
	for i := range others {
		other := &others[i]
		if other.value > c.value && other.isFormer() && other.marks&^c.marks&visible.Hidden == 0 && c.isBeside(other) {
			o.RegularPrice, from, to = other.Value, min(from, other.Start), max(to, other.End)
			break
		}
	}
	text := strings.ReplaceAll(strings.TrimSpace(p.Text[from:to]), "\n", " ")
	o.Sources = []offer.Source{{URL: p.url.String(), Syntax: extract.Text, Text: text, Place: p.Place(c.Node)}}
	return o
}

// lineAfter returns the short line that follows an amount's own, unless it has another amount.
func (p *Page) lineAfter(c *candidate) string {
	const longest = 48
	start := c.wordsEnd + 1
	if start >= len(p.Text) || p.Text[c.wordsEnd] != '\n' {
		return ""
	}
	_, end := p.Line(start, start, longest)
	if end-start >= longest-utf8.UTFMax || p.AmountsFrom(start) != p.AmountsFrom(end) {
		return ""
	}
	return p.Text[start:end]
}
