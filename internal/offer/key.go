package offer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// plainKey names an offer by its SKU, else by its name, and by its variant. It
// is made before sources are merged, so that a second source does not change it.
func plainKey(o Offer) string {
	key := "name:" + keyPart(o.Name)
	if o.SKU != "" {
		key = "sku:" + keyPart(o.SKU)
	}
	if o.Variant != "" {
		key += "|" + keyPart(o.Variant)
	}
	return key
}

// Keyed returns the offers of one page in the order given, each with a Key that
// is unique among them and does not depend on that order. Each needs a source.
// One without a doubt gets its OwnDoubt.
func Keyed(offers []Offer) []Offer {
	candidates := make([]*candidate, len(offers))
	for i, o := range offers {
		o.Key = plainKey(o)
		candidates[i] = &candidate{Offer: o}
	}
	makeKeysUnique(slices.Clone(candidates))
	return offersOf(candidates)
}

// makeKeysUnique sorts the candidates and tells twins apart. The first of them
// keeps the plain key, so that an offer's history goes on when a yearly price or
// a contradicting source appears beside it.
func makeKeysUnique(candidates []*candidate) {
	slices.SortFunc(candidates, compareTwins)
	uses := make(map[string]int, len(candidates))
	for _, c := range candidates {
		if uses[c.Key]++; uses[c.Key] > 1 {
			c.Key += "#" + c.Traits()
			if uses[c.Key]++; uses[c.Key] > 1 {
				c.Key += "-" + strconv.Itoa(uses[c.Key])
			}
		}
	}
}

func offersOf(candidates []*candidate) []Offer {
	offers := make([]Offer, len(candidates))
	for i, c := range candidates {
		if offers[i] = c.Offer; c.Doubt == "" {
			offers[i].Doubt = c.OwnDoubt()
		}
	}
	return offers
}

// SharedKey is the Key that an offer has in common with its twins. Which of
// them holds it as its own changes as twins come and go.
func (o Offer) SharedKey() string {
	shared, _, _ := strings.Cut(o.Key, "#")
	return shared
}

// Traits is a short hash of what tells twins apart, other than their amounts.
func (o Offer) Traits() string {
	return hash(keyPart(o.Name), o.Provider, o.Period, o.Unit, o.MinimumTerm, o.Currency, o.ValidFrom, o.Terms[eligibility], o.Sources[0].Syntax)[:10]
}

var keyEscapes = strings.NewReplacer("%", "%25", "|", "%7C", "#", "%23")

func keyPart(text string) string { return keyEscapes.Replace(strings.ToLower(text)) }

// compareTwins orders offers whatever their order on the page. Amounts come
// late, so that a new price seldom changes which twin is which.
func compareTwins(a, b *candidate) int {
	if order := cmp.Or(compareSources(a, b), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Variant, b.Variant), cmp.Compare(a.SKU, b.SKU)); order != 0 {
		return order
	}
	if order := cmp.Or(
		cmp.Compare(a.Unit, b.Unit), compareDurations(a.Period, b.Period), compareDurations(a.MinimumTerm, b.MinimumTerm),
		cmp.Compare(a.Provider, b.Provider), cmp.Compare(a.Currency, b.Currency), cmp.Compare(a.ValidFrom, b.ValidFrom),
		cmp.Compare(a.link, b.link),
	); order != 0 {
		return order
	}
	a.hashOnce()
	b.hashOnce()
	return cmp.Or(cmp.Compare(a.termsHash, b.termsHash), compareAmounts(a.Price, b.Price), cmp.Compare(a.wholeHash, b.wholeHash))
}

func (c *candidate) hashOnce() {
	if c.wholeHash == "" {
		c.termsHash, c.wholeHash = hash(c.Terms, c.VATIncluded), hash(c.Offer, c.Doubt)
	}
}
