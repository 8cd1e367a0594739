package product

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/offer"
)

// Join appends offers read from text to a page's others. One that repeats
// another is left out, and fills what that one leaves open. No key changes.
func (p *Page) Join(offers, fromText []offer.Offer) []offer.Offer {
	const mostCompared = 64
	offers = slices.Clone(offers)
	keys, byPrice := map[string]bool{}, map[string][]int{}
	isGeneric := p.genericTest(offers)
	for i, o := range offers {
		if keys[o.Key] = true; len(byPrice[o.Price]) < mostCompared {
			byPrice[o.Price] = append(byPrice[o.Price], i)
		}
	}
	shown := map[string]int{}
	for _, o := range fromText {
		shown[o.Price]++
	}
	for _, o := range fromText {
		alike := byPrice[o.Price]
		alone := len(alike) == 1 && shown[o.Price] == 1
		at := slices.IndexFunc(alike, func(i int) bool { return repeats(o, offers[i], alone) })
		if at < 0 {
			offers = append(offers, withFreeKey(o, keys))
			continue
		}
		same := &offers[alike[at]]
		*same = completed(*same, o, isGeneric(*same))
		byPrice[o.Price] = slices.Delete(alike, at, at+1)
	}
	return offers
}

// genericTest returns the test of whether an offer's name leaves open which plan
// it is: it has none, the page's, or one that it shares with another price.
func (p *Page) genericTest(offers []offer.Offer) func(offer.Offer) bool {
	page, prices, shared := wordSet(p.Title), map[string]string{}, map[string]bool{}
	maps.Copy(page, wordSet(p.name()))
	for _, o := range offers {
		if earlier, ok := prices[o.Name]; ok && earlier != o.Price && o.Doubt != offer.SourcesDisagree {
			shared[o.Name] = true
		}
		prices[o.Name] = o.Price
	}
	return func(o offer.Offer) bool {
		inPage, all := overlap(o.Name, page)
		return o.Variant == "" && (inPage == all || shared[o.Name])
	}
}

// completed fills what an offer leaves open from the card that shows it, which
// then is one of its sources.
func completed(marked, card offer.Offer, generic bool) offer.Offer {
	o := marked
	if shared, all := overlap(card.Name, wordSet(o.Name)); generic && shared < all {
		o.Name, o.Variant = card.Name, card.Variant
	} else if shared == 0 && o.Variant == "" { // the markup names the product, and the card its plan
		o.Variant = strings.TrimSpace(card.Name + " " + card.Variant)
	}
	o.Period, o.Unit, o.MinimumTerm = cmp.Or(o.Period, card.Period), cmp.Or(o.Unit, card.Unit), cmp.Or(o.MinimumTerm, card.MinimumTerm)
	// Markup is published unseen, so it takes no amount that is in doubt.
	if len(card.Unread) == 0 && card.Doubt != offer.AmbiguousAmount && len(o.Unread) == 0 {
		if !differ(o.PriceAfter, card.PriceAfter) && !differ(o.IntroDuration, card.IntroDuration) {
			o.PriceAfter, o.IntroDuration = cmp.Or(o.PriceAfter, card.PriceAfter), cmp.Or(o.IntroDuration, card.IntroDuration)
		}
		if len(o.Fees) == 0 && len(card.Fees) > 0 {
			o.Fees = card.Fees
		}
	}
	if notice := card.Terms[offer.NoticePeriod]; notice != "" && o.Terms[offer.NoticePeriod] == "" {
		o.Terms = map[string]string{}
		maps.Copy(o.Terms, marked.Terms)
		o.Terms[offer.NoticePeriod] = notice
	}
	if !reflect.DeepEqual(o, marked) && !slices.ContainsFunc(o.Sources, func(s offer.Source) bool { return s.Syntax == extract.Text }) {
		o.Sources = slices.Concat(o.Sources, card.Sources)
	}
	return o
}

// repeats compares two offers at one price. They are the same if their names
// share a word, or if they are alone at that price.
func repeats(a, b offer.Offer, alone bool) bool {
	shared, _ := overlap(a.Name+" "+a.Variant, wordSet(b.Name+" "+b.Variant))
	return (alone || shared > 0 || b.Name == "") && !differ(a.Period, b.Period) && !differ(a.Currency, b.Currency)
}

// withFreeKey tells an offer from those that have its key, as twins are told apart.
func withFreeKey(o offer.Offer, taken map[string]bool) offer.Offer {
	if taken[o.Key] && o.Key == o.SharedKey() {
		o.Key += "#" + o.Traits()
	} else if taken[o.Key] {
		o.Key += "-" + o.Traits()
	}
	for key, count := o.Key, 2; taken[o.Key]; count++ {
		o.Key = key + "-" + strconv.Itoa(count)
	}
	taken[o.Key] = true
	return o
}
