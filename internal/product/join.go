package product

import (
	"slices"
	"strconv"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/offer"
)

// Join appends offers read from text to a page's others. One that repeats
// another is left out, and gives it a period if it has none.
func Join(offers, fromText []offer.Offer) []offer.Offer {
	const mostCompared = 64
	offers = slices.Clone(offers)
	keys, byPrice := map[string]bool{}, map[string][]int{}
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
		if same := &offers[alike[at]]; same.Period == "" && o.Period != "" {
			same.Period = o.Period
			if !slices.ContainsFunc(same.Sources, func(s offer.Source) bool { return s.Syntax == extract.Text }) {
				same.Sources = slices.Concat(same.Sources, o.Sources)
			}
		}
		byPrice[o.Price] = slices.Delete(alike, at, at+1)
	}
	return offers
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
