package plans

import (
	"cmp"
	"strings"

	"github.com/galateo-crawler/galateo/internal/offer"
)

// This file puts the words around a price to offer.ReadPhrase.

// phrase reads a text once, since plans repeat each other's lines.
func (f *finder) phrase(text string) offer.Phrase {
	phrase, known := f.phrases[text]
	if !known {
		phrase = offer.ReadPhrase(text, f.decimalMark)
		f.phrases[text] = phrase
	}
	return phrase
}

// readPrice reads a price's own clause, and then the lines beside it.
func (f *finder) readPrice(c *card, p *price) offer.Phrase {
	lead := p.lead
	if g := gistOf(lead); g.first&action != 0 || p.prose || p.added || isTrial(g) || g.senses == priceNoun {
		lead = ""
	}
	// The amount is known, and is put to the reader in a spelling that has one reading.
	amount := strings.Replace(p.Value, ".", cmp.Or(f.decimalMark, "."), 1) + " " + cmp.Or(p.Currency, "$")
	lead = strings.TrimLeft(lead, " .…:,;|·•–—-/")
	tail := strings.TrimRight(p.tail, " /")
	for _, or := range [...]string{"or", "oder", "ou", "o", "oppure"} {
		lead, tail = strings.TrimPrefix(lead, or+" "), strings.TrimSuffix(tail, " "+or)
	}
	for _, a := range f.lines[p.line].amounts {
		if a.Start >= p.End && f.isStruck(a) {
			tail = strings.Replace(tail, f.page.Text[a.Start:a.End], "", 1)
		}
	}
	if p.prose {
		tail, _, _ = strings.Cut(tail, ". ")
	}
	phrase := f.phrase(oneLine(lead + " " + amount + " " + tail))
	if phrase.Price != p.Value {
		phrase = f.phrase(amount).With(f.phrase(oneLine(tail))).With(f.phrase(oneLine(lead)))
		phrase.Price, phrase.Doubt = p.Value, offer.AmbiguousAmount
	}
	phrase.Currency, phrase.Text = p.Currency, f.text(p.line)
	if p.Ambiguous && !f.languageSettles(p) {
		phrase.Doubt = offer.AmbiguousAmount
	}
	if phrase.Period == month && phrase.Billed == "" && gistOf(lead+" "+tail).has(yearly) { // "with the annual plan"
		phrase.Billed = year
	}
	if high := f.upperBound(p); high != "" {
		phrase.FromPrice, phrase.HighPrice = true, high
	}
	for _, i := range p.beside {
		phrase = f.withLine(phrase, p, i)
	}
	phrase.RegularPrice = cmp.Or(phrase.RegularPrice, f.struckIn(p.line, p))
	if p.label != "" && len(f.lines[p.line].amounts) > 1 && c.first() == p && f.lines[p.line].amounts[0].Start < p.Start && len(f.pricesIn(p.line)) == 1 {
		phrase = phrase.With(f.phrase(oneLine(f.page.Text[f.lines[p.line].start:p.Start])))
	}
	return phrase
}

func (f *finder) withLine(phrase offer.Phrase, p *price, i int) offer.Phrase {
	text := oneLine(f.text(i))
	if struck := f.struckIn(i, p); struck != "" {
		phrase.RegularPrice = cmp.Or(phrase.RegularPrice, struck)
		return phrase.With(offer.Phrase{Period: f.phrase(text).Period})
	}
	if len(f.lines[i].amounts) > 0 && f.gist(i).naming == 0 && f.hasRoleAbove(i) {
		text = f.text(i-1) + " " + text
	}
	said := f.phrase(text)
	if g := f.gist(i); g.has(saving|restating) && len(f.lines[i].amounts) > 0 {
		return phrase.With(offer.Phrase{Billed: said.Billed})
	}
	if said.Period == "" && f.gist(i).words == 1 && f.gist(i).has(timeUnit) && i > p.line {
		said.Period, _ = offer.ParsePeriod(text)
	}
	if i < p.line && f.gist(i).numbers == 0 {
		phrase.FromPrice = phrase.FromPrice || f.phrase(text+" 1 €").FromPrice
	}
	phrase = phrase.With(said)
	if f.gist(i).words == 0 {
		return phrase
	}
	if i < p.line {
		phrase.Text = text + " " + phrase.Text
	} else {
		phrase.Text += " " + text
	}
	return phrase
}

// struckIn returns the amount that is struck through in a line, if it is above the price.
func (f *finder) struckIn(i int, p *price) string {
	for _, a := range f.lines[i].amounts {
		if f.isStruck(a) && offer.CompareAmounts(a.Value, p.Value) > 0 {
			return a.Value
		}
	}
	return ""
}

// upperBound returns the 19 of "17-19 €".
func (f *finder) upperBound(p *price) string {
	for _, a := range f.lines[p.line].amounts {
		if a.Digits == p.Digits && a.Value != p.Value {
			return a.Value
		}
	}
	return ""
}

// languageSettles reports that the page's language groups thousands as "1.290" or "1,290" does.
func (f *finder) languageSettles(p *price) bool {
	language, _, _ := strings.Cut(f.page.Lang, "-")
	if strings.Contains(f.page.Text[p.Start:p.End], ",") {
		return language == "en" && p.Currency != "EUR" || p.Sign == "£" || p.Sign == "$"
	}
	return (language == "de" || language == "it") && p.Currency == "EUR"
}
