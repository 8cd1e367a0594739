package app

import (
	"cmp"
	"strings"

	"github.com/galateo-crawler/galateo/internal/excerpt"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/offer"
)

var offerReasons = map[offer.Reason]string{
	offer.AmbiguousAmount:  "an amount can be read in two ways",
	offer.NoCurrency:       "the site names no currency",
	offer.SourcesDisagree:  "the page states different prices",
	offer.PriceJump:        "the price jumped",
	offer.CurrencyChanged:  "the currency changed",
	offer.PeriodChanged:    "the period changed",
	offer.NewRule:          "it comes from a new rule or mapping",
	offer.FirstReading:     "it is a first reading of the page's text",
	offer.UnknownCondition: "words beside the price may be a condition",
	offer.ZeroPrice:        "the price is 0, and the item is not available",
	facts.Overruled:        "only an overruled source is left",
	facts.Retracted:        "it was retracted",
	facts.Corrected:        "it was corrected",
	facts.Expired:          "it has expired",
	facts.NotYetValid:      "it is not valid yet",
	facts.Unconfirmed:      "the site has not confirmed it lately",
}

// Why words the reason for which an offer is not shown, to follow "because".
func Why(reason offer.Reason) string { return cmp.Or(offerReasons[reason], string(reason)) }

var durationUnits = map[string]string{"D": "day", "W": "week", "M": "month", "Y": "year"}

// Duration spells out an ISO 8601 duration of one calendar unit, such as P24M.
func Duration(iso string) string {
	rest, _ := strings.CutPrefix(iso, "P")
	unit := strings.TrimLeft(rest, "0123456789")
	switch n, word := strings.TrimSuffix(rest, unit), durationUnits[unit]; {
	case word == "" || n == "":
		return iso
	case n == "1":
		return "1 " + word
	default:
		return n + " " + word + "s"
	}
}

// Price writes an offer's price, as "from CHF 19.95 / month".
func Price(o offer.Offer) string {
	if o.Price == "" {
		return "amount in doubt"
	}
	text := strings.TrimSpace(o.Currency + " " + o.Price)
	if o.FromPrice {
		text = "from " + text
	}
	return text + Per(o)
}

// Per writes what a price buys, as " / month", or returns "".
func Per(o offer.Offer) string {
	if per := cmp.Or(strings.TrimPrefix(Duration(o.Period), "1 "), excerpt.Of(o.Unit, 40)); per != "" {
		return " / " + per
	}
	return ""
}

// Conditions writes what else decides an offer's cost: introduction, term, fees and VAT.
func Conditions(o offer.Offer) string {
	var parts []string
	add := func(isSet bool, text string) {
		if isSet {
			parts = append(parts, text)
		}
	}
	_, laterUnread := o.Unread[offer.FieldPriceAfter]
	add(o.IntroDuration != "", "for "+Duration(o.IntroDuration))
	add(o.PriceAfter != "" || laterUnread, "then "+cmp.Or(o.PriceAfter, "in doubt"))
	add(o.RegularPrice != "" && o.RegularPrice != o.PriceAfter, "regular "+o.RegularPrice)
	add(o.MinimumTerm == "P0M", "no minimum term")
	add(o.MinimumTerm != "" && o.MinimumTerm != "P0M", "minimum term "+Duration(o.MinimumTerm))
	for _, fee := range o.Fees {
		add(true, excerpt.Of(cmp.Or(fee.Name, "fee"), 40)+" "+cmp.Or(fee.Price, "in doubt"))
	}
	add(o.VATIncluded != nil && *o.VATIncluded, "incl. VAT")
	add(o.VATIncluded != nil && !*o.VATIncluded, "excl. VAT")
	add(o.Terms[offer.PriceCondition] != "", "“"+excerpt.Of(o.Terms[offer.PriceCondition], 60)+"”")
	return strings.Join(parts, ", ")
}

// conditionWords are those that Price and Conditions add to what is stored.
const conditionWords = "amount in doubt from days weeks months years for then regular no minimum term fee incl excl vat"

// Value writes what a field holds, in words that a correction can use too.
func Value(field offer.Field, value string) string {
	switch {
	case value == "":
		return "none"
	case field == "period":
		return strings.TrimPrefix(Duration(value), "1 ")
	case field == "intro_duration" || field == offer.MinimumTerm:
		return Duration(value)
	case field == "vat_included" || field == "from_price" || field == "period_inferred":
		return map[string]string{"true": "yes", "false": "no"}[value]
	}
	return value
}

// Changes writes differences, as "price 39.90 → 49.90".
func Changes(differences []offer.Difference) string {
	parts := make([]string, len(differences))
	for i, d := range differences {
		parts[i] = string(d.Field) + " " + Value(d.Field, d.Old) + " → " + Value(d.Field, d.New)
	}
	return strings.Join(parts, ", ")
}

var noCostReasons = map[offer.NoCost]string{
	offer.NoPeriod:             "it has no period",
	offer.UnreadAmount:         "an amount is in doubt",
	offer.UnknownIntroDuration: "the introduction's length is not stated",
	offer.UnknownPriceAfter:    "the later price is not stated",
}

// WhyNoCost words the reason for which an offer has no total cost.
func WhyNoCost(reason offer.NoCost) string { return cmp.Or(noCostReasons[reason], string(reason)) }
