package plans

import (
	"cmp"
	"strings"

	"github.com/galateo-crawler/galateo/internal/offer"
)

// This file finds a period or currency that is not written beside the price.

// addPeriod takes a missing period from the titles of a table, the plan's name, its class or its heading.
func (f *finder) addPeriod(r *reading) {
	c := r.card
	for _, hint := range c.hints {
		if g := gistOf(hint); g.words > 0 && (g.specific == 0 || g.has(currency|billing)) {
			said := f.phrase(hint)
			if r.Phrase = r.With(offer.Phrase{Unit: said.Unit, Once: said.Once, Billed: said.Billed, VATIncluded: said.VATIncluded, MinimumTerm: said.MinimumTerm}); !r.Once {
				r.Period = cmp.Or(r.Period, f.periodOfTitle(hint))
			}
		}
		r.Currency = cmp.Or(r.Currency, currencyIn(hint))
	}
	if c.heading >= 0 && fitsSign(currencyIn(f.text(c.heading)), r.Sign) {
		r.Currency = cmp.Or(r.Currency, currencyIn(f.text(c.heading)))
	}
	if _, bracket, found := strings.Cut(c.name, "("); found && r.Period == "" && gistOf(bracket).naming == 0 && gistOf(bracket).numbers == 0 {
		r.Period = f.phrase(trim("(" + bracket)).Period
	}
	if r.Period != "" || r.Once || r.Billed != "" || r.Price == zero && r.Sign == implied {
		return
	}
	r.Period = cmp.Or(f.periodOfTitle(c.variant), f.periodOfTitle(c.name), f.periodOfClass(r.Node))
	for h, level := c.heading, 0; r.Period == "" && h >= 0 && level < 2; h, level = f.headingOver(h), level+1 {
		if g := f.gist(h); g.words <= 6 && (level == 0 || g.specific == 0) {
			r.Period = f.periodOfTitle(f.text(h))
		}
	}
}

// periodOfTitle reads "Jahresabo", "Monthly" or "Preis pro Monat", but not "2 Besuche pro Monat".
func (f *finder) periodOfTitle(title string) string {
	g := gistOf(title)
	switch {
	case g.has(yearly) && g.has(monthly), g.has(contract):
		return ""
	case g.has(yearly) && !g.has(per):
		return year
	case g.has(monthly) && !g.has(per):
		return month
	case g.has(adverb|timeUnit) && (g.specific == 0 || g.has(priceNoun|currency)):
		period, _ := offer.ParsePeriod(title)
		// "6 Monate" is a subscription's length, and "2 Stunden" no period.
		long := period == year || strings.HasSuffix(period, "M") && !strings.HasPrefix(period, "PT")
		if long || g.numbers == 0 && (g.has(per|adverb) || strings.Contains(title, "/")) {
			return period
		}
	}
	return ""
}

// periodOfClass reads the side of a toggle that a node is on.
func (f *finder) periodOfClass(n int) string {
	const levels = 8
	for level := 0; n > 0 && level < levels; level, n = level+1, f.page.Nodes[n].Parent {
		names := f.page.Names(n)
		isYearly := hasAny(names, " year ", " yearly ", " annual", " annuel", " jahr ", " jaehrlich ")
		isMonthly := hasAny(names, " month ", " monthly ", " mensuel", " mensile ", " monat")
		switch {
		case isYearly && isMonthly:
			return ""
		case isYearly:
			return year
		case isMonthly:
			return month
		}
	}
	return ""
}

// currencyIn returns the currency that a title or a note names, or "".
func currencyIn(text string) string {
	for w := range wordsOf(text) {
		if w.is(currency) && (w.end-w.start > 2 || strings.HasPrefix(text[w.start:], "Fr.")) {
			return offer.ParseCurrency(text[w.start:w.end])
		}
	}
	if at := strings.IndexAny(text, "€£"); at >= 0 {
		return offer.ParseCurrency(text[at:min(len(text), at+len("€"))])
	}
	return ""
}
