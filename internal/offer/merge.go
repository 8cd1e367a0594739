package offer

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/galateo-crawler/galateo/internal/extract"
)

// syntaxOrder lists first the syntaxes whose names and terms are preferred.
var syntaxOrder = []extract.Syntax{extract.CSV, extract.JSON, extract.JSONLD, extract.Microdata, extract.RDFa, extract.Selector, extract.OpenGraph}

// maxCompared bounds how many offers each one is compared with, which keeps a
// list of thousands at one price linear.
const maxCompared = 64

// merge joins the candidates that are one offer, and marks those that contradict each other.
func merge(candidates []*candidate) (merged []*candidate) {
	slices.SortFunc(candidates, compareTwins)
	for len(candidates) > 0 {
		end := 1
		for end < len(candidates) && compareSources(candidates[0], candidates[end]) == 0 {
			end++
		}
		merged = mergeSyntax(merged, foldRepeats(tellApart(candidates[:end])))
		candidates = candidates[end:]
	}
	return merged
}

func compareSources(a, b *candidate) int {
	x, y := a.Sources[0], b.Sources[0]
	return cmp.Or(cmp.Compare(slices.Index(syntaxOrder, x.Syntax), slices.Index(syntaxOrder, y.Syntax)), cmp.Compare(x.Rule, y.Rule))
}

// index finds candidates by the keys that a function gives them.
type index struct {
	keys    func(*candidate) []string
	entries map[string][]*candidate
}

func newIndex(keys func(*candidate) []string, candidates []*candidate) index {
	x := index{keys: keys, entries: map[string][]*candidate{}}
	for _, c := range candidates {
		x.add(c)
	}
	return x
}

func (x index) add(c *candidate) {
	for _, key := range x.keys(c) {
		if len(x.entries[key]) < maxCompared {
			x.entries[key] = append(x.entries[key], c)
		}
	}
}

// find returns the candidates that share a key with c and pass the test.
func (x index) find(c *candidate, test func(*candidate) bool) (found []*candidate) {
	for _, key := range x.keys(c) {
		for _, other := range x.entries[key] {
			if test(other) && !slices.Contains(found, other) {
				found = append(found, other)
			}
		}
	}
	return found
}

func bySKU(c *candidate) []string {
	if c.SKU == "" {
		return nil
	}
	return []string{c.SKU}
}

func byName(c *candidate) []string { return []string{strings.Join(c.words, " ")} }

func byPrice(c *candidate) []string { return append([]string{c.Price}, c.readings...) }

// foldRepeats joins what one syntax says twice. Two prices for one thing, with
// nothing else to tell them apart, disagree.
func foldRepeats(candidates []*candidate) (kept []*candidate) {
	if len(candidates) == 1 {
		return candidates
	}
	seen := newIndex(func(c *candidate) []string {
		return []string{strings.Join(append([]string{c.Period, c.Unit, c.MinimumTerm, c.ValidFrom, c.ValidUntil}, c.words...), "\x00")}
	}, nil)
	for _, c := range candidates {
		alike := seen.find(c, c.fits)
		if at := slices.IndexFunc(alike, c.costsTheSame); at >= 0 {
			alike[at].absorb(c)
			continue
		}
		for _, other := range alike {
			if !differ(c.link, other.link) && c.FromPrice == other.FromPrice && c.Name != "" && c.SKU == other.SKU && c.Price != other.Price {
				dispute(c, other)
			}
		}
		seen.add(c)
		kept = append(kept, c)
	}
	return kept
}

// fits reports whether nothing but the amounts tells two offers of one name apart.
func (c *candidate) fits(other *candidate) bool {
	return c.urlLabel == other.urlLabel && c.function == other.function &&
		!differ(c.SKU, other.SKU) && !differ(c.Currency, other.Currency) && !differ(c.Provider, other.Provider) &&
		!differ(c.Availability, other.Availability) && maps.Equal(c.Terms, other.Terms) &&
		(c.VATIncluded == nil || other.VATIncluded == nil || *c.VATIncluded == *other.VATIncluded)
}

func (c *candidate) costsTheSame(other *candidate) bool {
	return c.Price == other.Price && c.PriceAfter == other.PriceAfter && slices.Equal(c.Fees, other.Fees) &&
		(c.Price != "" || c.Sources[0].Text == other.Sources[0].Text)
}

// mergeSyntax adds the offers of one more syntax to those found so far.
func mergeSyntax(merged, incoming []*candidate) []*candidate {
	if len(merged) == 0 {
		return slices.Clone(incoming)
	}
	skus, names, prices := newIndex(bySKU, merged), newIndex(byName, merged), newIndex(byPrice, merged)
	alone := len(merged) == 1 && len(incoming) == 1
	taken := map[*candidate]bool{}
	// The surest matches come first, so that a loose one cannot take their partner.
	for _, x := range []index{skus, names, prices} {
		incoming = slices.DeleteFunc(incoming, func(c *candidate) bool {
			partners := x.find(c, func(other *candidate) bool {
				return !taken[other] && c.agrees(other) && (c.resembles(other) || (alone && c.describesPage()))
			})
			if len(partners) > 0 {
				taken[partners[0]] = true
				partners[0].absorb(c)
			}
			return len(partners) > 0
		})
	}
	for _, c := range incoming {
		contradicts := func(other *candidate) bool { return !taken[other] && c.contradicts(other) }
		opponents := skus.find(c, contradicts)
		if len(opponents) == 0 && c.Name != "" {
			opponents = names.find(c, contradicts)
		}
		if len(opponents) == 0 && (alone || (c.describesPage() && len(merged) <= maxCompared)) {
			opponents = slices.DeleteFunc(slices.Clone(merged), func(other *candidate) bool {
				return !contradicts(other) || (!c.resembles(other) && (!alone || !c.describesPage()))
			})
		}
		if len(opponents) == 1 {
			dispute(c, opponents[0])
			// It is the same thing, and its key should say so.
			c.Name, c.Key = cmp.Or(opponents[0].Name, c.Name), opponents[0].Key
		} else if len(opponents) > 1 {
			dispute(c)
		}
	}
	return append(merged, incoming...)
}

// describesPage reports an Open Graph price, whose name is the page's title.
func (c *candidate) describesPage() bool { return c.Sources[0].Syntax == extract.OpenGraph }

// agrees reports whether two offers can have the same price.
func (c *candidate) agrees(other *candidate) bool {
	same := c.Price == other.Price || slices.Contains(c.readings, other.Price) || slices.Contains(other.readings, c.Price)
	return same && !differ(c.Currency, other.Currency) && !differ(c.Period, other.Period) && !differ(c.PriceAfter, other.PriceAfter)
}

// contradicts tells two claims about one offer from two offers, such as a monthly and a yearly one.
func (c *candidate) contradicts(other *candidate) bool {
	if differ(c.SKU, other.SKU) || c.Unit != other.Unit || differ(c.MinimumTerm, other.MinimumTerm) {
		return false
	}
	if c.Price == other.Price {
		return !c.agrees(other)
	}
	return !differ(c.Currency, other.Currency) && !differ(c.Period, other.Period) && !c.covers(other) && !other.covers(c)
}

// covers reports whether a "from" price leaves room for the other's price.
func (c *candidate) covers(other *candidate) bool {
	return c.FromPrice && compareAmounts(c.Price, other.Price) <= 0 && (c.HighPrice == "" || compareAmounts(other.Price, c.HighPrice) <= 0)
}

// resembles reports whether two offers may be for the same thing: they share a
// SKU, or one lacks a name, or three quarters of the shorter name are in the longer.
func (c *candidate) resembles(other *candidate) bool {
	if c.SKU != "" && c.SKU == other.SKU {
		return true
	}
	short, long := c.words, other.words
	if len(short) > len(long) {
		short, long = long, short
	}
	shared := 0
	for _, word := range short {
		if slices.Contains(long, word) {
			shared++
		}
	}
	// Names of equal length that differ in a word are sizes or tiers of one range.
	return shared == len(short) || (4*shared >= 3*len(short) && len(short) != len(long))
}

func dispute(candidates ...*candidate) {
	for _, c := range candidates {
		c.Doubt = cmp.Or(c.Doubt, SourcesDisagree)
	}
}

// absorb adds another statement of the same offer, which fills what c leaves open.
func (c *candidate) absorb(other *candidate) {
	switch {
	case c.Price == "" && other.Price != "":
		c.Price, c.readings, c.Doubt = other.Price, nil, other.Doubt
	case other.Price != "":
		c.Doubt = cmp.Or(c.Doubt, other.Doubt)
	}
	if c.Name == "" && c.SKU == "" {
		c.Key = other.Key
	}
	if c.Period == "" || (c.PeriodInferred && other.Period != "") {
		c.Period, c.PeriodInferred = other.Period, other.PeriodInferred
	}
	for field, value := range map[*string]string{
		&c.Name: other.Name, &c.SKU: other.SKU, &c.Provider: other.Provider, &c.Currency: other.Currency,
		&c.RegularPrice: other.RegularPrice, &c.PriceAfter: other.PriceAfter, &c.IntroDuration: other.IntroDuration,
		&c.MinimumTerm: other.MinimumTerm, &c.ValidFrom: other.ValidFrom, &c.ValidUntil: other.ValidUntil,
		&c.Availability: other.Availability, &c.Unit: other.Unit,
	} {
		*field = cmp.Or(*field, value)
	}
	c.VATIncluded = cmp.Or(c.VATIncluded, other.VATIncluded)
	c.Terms = joinTerms(c.Terms, other.Terms)
	if c.Fees == nil {
		c.Fees = other.Fees
		for field, text := range other.Unread {
			if strings.HasPrefix(string(field), feePrefix) {
				c.noteUnread(field, text)
			}
		}
	} else if other.Fees != nil && !c.totalFees().Equal(other.totalFees()) {
		dispute(c)
	}
	if text, unread := other.Unread[FieldPriceAfter]; unread {
		c.noteUnread(FieldPriceAfter, text)
	}
	if _, unread := c.Unread[FieldPriceAfter]; unread {
		c.PriceAfter = "" // for a person to settle
	}
	if len(c.unreadAmounts()) > 0 {
		c.Doubt = AmbiguousAmount
	}
	c.restricted = c.restricted || other.restricted
	if compareSources(c, other) != 0 {
		c.Sources = append(c.Sources, other.Sources...)
	}
}

// maxWords bounds the words of a name that are compared.
const maxWords = 32

// words splits a name for comparison. A plus stays, since "TV+" is not "TV".
func words(name string) []string {
	all := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r != '+' && !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	if len(all) > maxWords {
		return append(all[:maxWords-1:maxWords-1], strings.Join(all[maxWords-1:], " "))
	}
	return all
}

func squash(name string) string { return strings.Join(words(name), "") }
