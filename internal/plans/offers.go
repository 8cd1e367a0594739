package plans

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/galateo-crawler/galateo/internal/excerpt"
	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/offer"
)

const month, year = "P1M", "P1Y"

// reading is one price of a card, with what the page says of it.
type reading struct {
	offer.Phrase
	*price
	card  *card
	terms map[string]string
}

func (f *finder) offersOf(cards []*card) []offer.Offer {
	if len(cards) == 0 {
		return nil
	}
	notes := f.findNotes(cards)
	var readings []*reading
	for _, c := range cards {
		readings = append(readings, f.readCard(c, notes)...)
	}
	readings = withoutCopies(readings)
	f.tellApart(readings)
	offers := make([]offer.Offer, len(readings))
	for k, r := range readings {
		offers[k] = f.offerOf(r)
	}
	return offers
}

// phrase reads a text once, since plans repeat each other's lines.
func (f *finder) phrase(text string) offer.Phrase {
	phrase, known := f.phrases[text]
	if !known {
		phrase = offer.ReadPhrase(text, f.decimalMark)
		f.phrases[text] = phrase
	}
	return phrase
}

func (f *finder) readCard(c *card, notes notes) (readings []*reading) {
	for _, p := range c.prices {
		r := &reading{Phrase: f.readPrice(c, p), price: p, card: c}
		if isTrial(gistOf(p.lead)) {
			r.terms = map[string]string{offer.PriceCondition: trim(p.lead)}
		}
		readings = append(readings, r)
	}
	readings = f.relate(readings)
	facts := f.factsOf(c)
	for _, r := range readings {
		f.addFacts(r, facts)
		f.addPeriod(r)
		f.addNotes(r, notes)
	}
	return readings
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

func number(amount string) float64 {
	n, _ := strconv.ParseFloat(amount, 64) // an offer's amounts are well formed
	return n
}

// withoutCopies drops what the page repeats: for phones, in a comparison, or in a banner.
func withoutCopies(readings []*reading) []*reading {
	type charge struct{ amount, period string }
	type plan struct {
		name, variant, amount string
	}
	named, seen := map[charge]bool{}, map[plan][]*reading{}
	for _, r := range readings {
		if !r.card.weak && !r.card.banner {
			named[charge{r.Price, r.Period}], named[charge{r.Price, ""}] = true, true
		}
	}
	return slices.DeleteFunc(readings, func(r *reading) bool {
		if (r.card.weak || r.card.banner) && r.card.cell == nil && named[charge{r.Price, r.Period}] {
			return true
		}
		key := plan{strings.ToLower(r.card.name), strings.ToLower(r.card.variant), r.Price}
		for _, first := range seen[key] {
			if (first.Period == r.Period || r.Period == "" || first.Period == "") && (first.Phrase.Currency == r.Phrase.Currency || r.Phrase.Currency == "") {
				first.Phrase = first.With(r.Phrase)
				return true
			}
		}
		seen[key] = append(seen[key], r)
		return false
	})
}

func (f *finder) offerOf(r *reading) offer.Offer {
	const longest = 200
	text := oneLine(r.Text)
	if r.label == "" {
		text = r.card.name + ": " + text
	}
	o := r.Offer(joined(" ", r.card.name, r.card.variant), offer.Source{URL: f.url, Syntax: extract.Text, Text: excerpt.Of(text, longest), Place: f.page.Place(r.Node)})
	o.Name, o.Variant = r.card.name, r.card.variant
	if own := trim(oneLine(strings.Replace(r.Text, f.page.Text[r.Start:r.End], "", 1))); r.card.nameless && len(own) <= maxName && gistOf(own).has(adverb|per) && gistOf(own).numbers == 0 {
		o.Variant = own // "Monatlich" under "Preise"
	}
	for name, value := range r.terms {
		if o.Terms == nil {
			o.Terms = map[string]string{}
		}
		o.Terms[name] = cmp.Or(o.Terms[name], value)
	}
	o.Doubt = cmp.Or(o.Doubt, o.OwnDoubt())
	return o
}
