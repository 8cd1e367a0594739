package plans_test

import (
	"fmt"
	"strings"

	"github.com/galateo-crawler/galateo/internal/offer"
)

// show prints an offer without its terms, as the fixtures spell it.
func show(o offer.Offer) string {
	parts := []string{o.Name}
	if o.Variant != "" {
		parts = append(parts, "["+o.Variant+"]")
	}
	parts = append(parts, "=")
	if o.FromPrice {
		parts = append(parts, "from")
	}
	parts = append(parts, o.Price, o.Currency, o.Period)
	for _, field := range [][2]string{
		{"to", o.HighPrice}, {"per", o.Unit}, {"was", o.RegularPrice}, {"for", o.IntroDuration}, {"then", o.PriceAfter}, {"term", o.MinimumTerm},
	} {
		if field[1] != "" {
			parts = append(parts, field[0]+":"+field[1])
		}
	}
	for _, fee := range o.Fees {
		parts = append(parts, "fee:"+fee.Price)
	}
	if o.VATIncluded != nil {
		parts = append(parts, fmt.Sprint("vat:", *o.VATIncluded))
	}
	if o.Doubt != "" {
		parts = append(parts, "?"+string(o.Doubt))
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}
