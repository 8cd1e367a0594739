// Package pageprice joins what a page's markup says about prices with what its
// text shows. It does no I/O.
package pageprice

import (
	"slices"

	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/plans"
	"github.com/galateo-crawler/galateo/internal/product"
	"github.com/galateo-crawler/galateo/internal/visible"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Check compares a page's offers with its text, as product.Page.Check describes.
func Check(text *visible.Page, u weburl.URL, offers []offer.Offer) []offer.Offer {
	checked, _ := product.Read(text, u).Check(offers)
	return checked
}

// Read is Check, and adds the offers that only the text gives: a price page's
// plans, or a product page's main product, which comes first.
func Read(text *visible.Page, u weburl.URL, offers []offer.Offer) []offer.Offer {
	if len(text.Amounts) == 0 && len(offers) == 0 {
		return plans.Find(text, u.String()).Offers // a table may name the currency once, above whole numbers
	}
	page := product.Read(text, u)
	offers, hasMain := page.Check(offers)
	main, showsMain := page.Main()
	// The search for plans is the costliest step, and a shop's page is spared it.
	isGoods := hasMain && (page.Sells() || offers[0].SKU != "" && page.StandsOut())
	if isGoods && offers[0].Period == "" && main.Period == "" && !page.Recurs() {
		return offers
	}
	found := plans.Find(text, u.String())
	isPlan := slices.ContainsFunc(found.Offers, func(o offer.Offer) bool { return o.Price == main.Price })
	switch {
	case found.Confidence == plans.Sure && (!page.Sells() || isPlan && len(found.Offers) > 1):
	case hasMain:
		return offers
	case showsMain && (found.Confidence == plans.None || page.StandsOut()):
		joined := page.Join(offers, []offer.Offer{main})
		return slices.Concat(joined[len(offers):], joined[:len(offers)])
	}
	return page.Join(offers, withCurrencies(found.Offers, text, u))
}

// withCurrencies settles signs such as $ by the rest of the page.
func withCurrencies(offers []offer.Offer, text *visible.Page, u weburl.URL) []offer.Offer {
	bySign := map[string]string{}
	for i := range offers {
		o := &offers[i]
		if o.Doubt != offer.NoCurrency {
			continue
		}
		if at := slices.IndexFunc(text.Amounts, func(a visible.Amount) bool { return a.Value == o.Price && a.Currency == "" }); at >= 0 {
			a := text.Amounts[at]
			if _, known := bySign[a.Sign]; !known {
				bySign[a.Sign] = text.Currency(a, u.Hostname())
			}
			o.Currency = bySign[a.Sign]
			o.Doubt = o.OwnDoubt()
		}
	}
	return offers
}
