package plans

import (
	"cmp"
	"slices"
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
		if said, _ := f.conditionsIn(c.variant); said != nil {
			r.MinimumTerm = cmp.Or(r.MinimumTerm, said.MinimumTerm)
		}
		f.addPeriod(r)
		f.addNotes(r, notes)
	}
	return readings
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
			if r.repeats(first) {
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
	if r.card.nameless { // "Monatlich" under "Preise"
		own := trim(oneLine(strings.Replace(r.Text, f.page.Text[r.Start:r.End], "", 1)))
		if g := gistOf(own); len(own) <= maxName && g.has(adverb|per) && g.numbers == 0 {
			o.Variant = own
		}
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
