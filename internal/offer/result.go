package offer

import (
	"cmp"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/extract"
)

// Result is what Read finds in one page or file.
type Result struct {
	// Offers are ordered by Key.
	Offers []Offer
	// Unpriced have words in place of a price, such as "n/a" or "on request".
	// They matter only where the same offer had a price before.
	Unpriced []Offer
	// NextChange is when the same records would first give other offers, as a
	// sale starts or ends. It is zero if they never would.
	NextChange time.Time
	// Cut says that offers may be missing, since references passed Trim's budget.
	Cut bool
}

// Read returns the offers in the records of one page or file. A price that
// several syntaxes give is one offer with several sources. Where they give
// different prices, each is returned, with the doubt SourcesDisagree.
func Read(records []extract.Record, origin Origin) (result Result) {
	var trimmed []extract.Record
	var candidates []*candidate
	trimmed, result.Cut = trim(records)
	taken := map[string]bool{}
	for _, record := range trimmed {
		for _, c := range result.readRecord(record, origin) {
			c.Key, c.words = plainKey(c.Offer), words(c.Name+" "+c.Variant)
			candidates, taken[c.Key] = append(candidates, c), true
		}
	}
	result.Unpriced = slices.DeleteFunc(result.Unpriced, func(o Offer) bool { return taken[o.Key] })
	if len(candidates) == 0 {
		return result
	}
	candidates = merge(candidates)
	makeKeysUnique(candidates)
	showConditions(candidates)
	for _, c := range candidates {
		c.Provider = cmp.Or(origin.Provider, c.Provider)
	}
	slices.SortFunc(candidates, func(a, b *candidate) int { return cmp.Compare(a.Key, b.Key) })
	result.Offers = offersOf(candidates)
	return result
}

// watch brings NextChange forward to when one of the parts starts or ends.
func (r *Result) watch(parts []part, now time.Time) {
	for _, p := range parts {
		for _, turn := range []time.Time{instant(p.validFrom, 0), expiry(p.validTo)} {
			if turn.After(now) && (r.NextChange.IsZero() || turn.Before(r.NextChange)) {
				r.NextChange = turn
			}
		}
	}
}

// noteUnpriced keeps an offer that gave no amount, if it has words for one.
func (r *Result) noteUnpriced(subject, offer object, source Source, provider string) {
	described := part{}.with(offer)
	source.Text = text(offer["price"])
	if spec, _ := first(offer["priceSpecification"]).(object); source.Text == "" {
		described, source.Text = described.with(spec), text(spec["price"])
	}
	if source.Text == "" {
		return
	}
	o := Offer{Currency: described.currency, Period: described.period, Sources: []Source{source}, Doubt: AmbiguousAmount}
	o.name(subject, offer, part{}, false)
	o.readTerms(offer, conditionOf(offer))
	o.Key, o.Provider = plainKey(o), cmp.Or(provider, o.Provider)
	r.Unpriced = append(r.Unpriced, o)
}
