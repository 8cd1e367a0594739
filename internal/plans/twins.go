package plans

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/galateo-crawler/galateo/internal/offer"
)

// This file tells apart the prices that share a card or a name.

// relate settles what a card's prices are to each other: copies, a fee and a
// subscription, or a month's price and a year's.
func (f *finder) relate(readings []*reading) []*reading {
	kept := readings[:0]
	for _, r := range readings {
		if k := slices.IndexFunc(kept, r.repeats); k >= 0 {
			kept[k].Phrase = kept[k].With(r.Phrase)
		} else {
			kept = append(kept, r)
		}
	}
	if len(kept) < 2 {
		return kept
	}
	a, b := kept[0], kept[1]
	switch {
	case a.Period != "" && b.Period == "" && (b.Once || b.added):
		a.Fees = append(slices.Clip(a.Fees), offer.Fee{Price: b.Price})
		return slices.Delete(kept, 1, 2)
	case a.Period == "" && b.Period != "" && (a.Once || b.added):
		b.Fees = append(slices.Clip(b.Fees), offer.Fee{Price: a.Price})
		return kept[1:]
	case a.Period == month && b.Billed == year && math.Abs(number(b.Price)/12-number(a.Price)) < 0.02*number(a.Price):
		a.Billed = year
		fallthrough
	case b.added || restates(a, b):
		a.terms = map[string]string{details: oneLine(b.Text)}
		return slices.Delete(kept, 1, 2)
	}
	low, high := a, b
	if number(a.Price) > number(b.Price) {
		low, high = b, a
	}
	// Two numbers of which a toggle shows one may share the words beside them.
	ratio := number(high.Price) / number(low.Price)
	if 6 <= ratio && ratio <= 12.5 && (low.Period == "" || high.Period == "" || low.Period == high.Period) && f.hasToggle() {
		low.Period, high.Period = month, year
		for _, r := range [...]*reading{low, high} {
			if gistOf(r.Unknown).naming == 0 {
				r.Unknown = ""
			}
		}
	} else if (ratio < 2 || ratio < 6 && a.line == b.line) && (a.Period == "" || b.Period == "") && b.line-a.line <= 1 {
		a.Period = cmp.Or(a.Period, b.Period)
		b.Period = a.Period
	}
	return kept
}

// repeats reports that a reading says nothing against an earlier one.
func (r *reading) repeats(first *reading) bool {
	samePeriod := first.Period == r.Period || r.Period == "" || first.Period == ""
	return first.Price == r.Price && samePeriod && (first.Currency == r.Currency || r.Currency == "")
}

// restates reports that the second price is the first one for another unit, or with other taxes.
func restates(a, b *reading) bool {
	samePeriod := a.Period == b.Period || b.Period == ""
	if a.VATIncluded != nil && b.VATIncluded != nil && *a.VATIncluded != *b.VATIncluded {
		return samePeriod
	}
	if a.Unit != "" {
		return b.Unit != "" && a.Unit != b.Unit && samePeriod
	}
	return (b.Unit != "" && samePeriod || strings.HasPrefix(b.Period, "PT") && a.Period == "") && number(b.Price) < number(a.Price)
}

// hasToggle reports a choice between paying monthly and yearly.
func (f *finder) hasToggle() bool {
	if f.toggle == nil {
		f.toggle = new(false)
		seen := map[string]int{}
		for i := range f.lines {
			if l := &f.lines[i]; l.end-l.start > maxName || len(l.amounts) > 0 || !f.gist(i).has(adverb|timeUnit) {
				continue
			}
			for w := range wordsOf(f.text(i)) {
				if w.is(adverb) || f.gist(i).words == 1 {
					period, _ := offer.ParsePeriod(f.text(i)[w.start:w.end])
					seen[period] = i + 1
				}
			}
			if m, y := seen[month], seen[year]; m > 0 && y > 0 && max(m-y, y-m) <= 3 {
				*f.toggle = true
				break
			}
		}
	}
	return *f.toggle
}

// tellApart gives offers of one name and period what sets them apart, or else a doubt.
func (f *finder) tellApart(readings []*reading) {
	type plan struct{ name, variant, period, billed, term, unit, currency string }
	planOf := func(r *reading) plan {
		return plan{strings.ToLower(r.card.name), strings.ToLower(r.card.variant), r.Period, r.Billed, r.MinimumTerm, r.Unit, r.Currency}
	}
	twins := map[plan][]*reading{}
	for _, r := range readings {
		twins[planOf(r)] = append(twins[planOf(r)], r)
	}
	var sets [][]*reading
	for _, r := range readings {
		if set := twins[planOf(r)]; len(set) > 1 && set[0] == r {
			sets = append(sets, set)
		}
	}
	for _, set := range sets {
		if f.splitByBilling(set) || addVariants(set, func(c *card) string { return f.headingName(c) }) || addVariants(set, func(c *card) string { return c.second }) {
			continue
		}
		for _, r := range set {
			if slices.ContainsFunc(r.card.prices, func(p *price) bool { return p != r.price && p.Value != r.Value }) {
				r.Doubt = cmp.Or(r.Doubt, offer.SourcesDisagree)
			}
		}
	}
}

// splitByBilling reads the lower of two monthly prices behind a toggle as the one for paying a year ahead.
func (f *finder) splitByBilling(set []*reading) bool {
	if len(set) != 2 || set[0].Period != month {
		return false
	}
	low, high := set[0], set[1]
	if number(low.Price) > number(high.Price) {
		low, high = high, low
	}
	if f.periodOfClass(low.Node) != year && (!f.hasToggle() || number(high.Price) > 2*number(low.Price)) {
		return false
	}
	low.Billed, high.Billed = year, ""
	return true
}

func (f *finder) headingName(c *card) string {
	if c.heading < 0 {
		return ""
	}
	return f.nameOf(c.heading)
}

// addVariants adds a text to each twin's variant, if that tells them apart.
func addVariants(set []*reading, textOf func(*card) string) bool {
	texts := map[string]bool{}
	for _, r := range set {
		texts[textOf(r.card)] = true
	}
	if len(texts) < len(set) {
		return false
	}
	for _, r := range set {
		if text := textOf(r.card); !strings.Contains(r.card.variant, text) && text != r.card.name {
			r.card.variant = joined(", ", r.card.variant, text)
		}
	}
	return true
}

func number(amount string) float64 {
	n, _ := strconv.ParseFloat(amount, 64) // an offer's amounts are well formed
	return n
}
