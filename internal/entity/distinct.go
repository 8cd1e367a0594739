package entity

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/offer"
)

// Showing is an offer as one page shows it.
type Showing struct {
	offer.Offer
	// Entity is empty if the offer has none.
	Entity    string
	Host, URL string
	Context   Context
}

// Plans tells which offers are one plan, shown on several pages of a host. The
// zero value is ready. Its memory is that of one host's offers.
type Plans struct {
	host  string
	plans map[string][]*plan
}

// plan notes where it was seen. Two offers on one page are never one plan, and
// neither are two of different names in one language.
type plan struct{ pages, languages map[string]bool }

// IsNew reports whether no earlier showing was of the same plan. That takes equal
// prices and terms, and the same name or SKU; or, in another language, the same
// entity or a translation of the page. Showings must come host by host.
func (p *Plans) IsNew(s Showing) bool {
	if p.host != s.Host || p.plans == nil {
		p.host, p.plans = s.Host, map[string][]*plan{}
	}
	var fees []string
	for _, fee := range s.Fees {
		fees = append(fees, fee.Price)
	}
	slices.Sort(fees)
	terms, _ := json.Marshal([]any{s.Price, s.FromPrice, s.HighPrice, s.Currency, s.Period, s.IntroDuration, s.PriceAfter, s.MinimumTerm, fees, s.ValidFrom})
	named := []string{digest.Of(string(terms), "name", s.Entity, plain(s.Provider), cmp.Or(s.SKU, plain(s.Name)), plain(s.Variant), s.Unit)}
	var translated []string
	language := Page{Context: s.Context, URL: s.URL}.language()
	for _, scope := range []string{s.Entity, s.Context.Translations} {
		if scope != "" && language != "" {
			translated = append(translated, digest.Of(string(terms), scope))
		}
	}
	found := cmp.Or(p.find(named, func(q *plan) bool { return !q.pages[s.URL] }), p.find(translated, func(q *plan) bool { return !q.languages[language] }))
	isNew := found == nil
	if isNew {
		found = &plan{map[string]bool{}, map[string]bool{}}
	}
	if !found.languages[language] {
		for _, key := range slices.Concat(named, translated) {
			if list := p.plans[key]; len(list) < mostNamesakes && !slices.Contains(list, found) {
				p.plans[key] = append(list, found)
			}
		}
	}
	found.pages[s.URL], found.languages[language] = true, true
	return isNew
}

// mostNamesakes bounds the search among plans with equal terms. Further ones count as new.
const mostNamesakes = 200

func (p *Plans) find(keys []string, fits func(*plan) bool) *plan {
	for _, key := range keys {
		if i := slices.IndexFunc(p.plans[key], fits); i >= 0 {
			return p.plans[key][i]
		}
	}
	return nil
}
