package offer

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// AfterIntro stands in billingStart where a mapping knows that a price follows
// the introductory one, but not when.
const AfterIntro = "after the introductory price"

// with returns p, overridden by the properties of an offer or a specification.
func (p part) with(o object) part {
	p.name = cmp.Or(text(o["name"]), p.name)
	if written := text(o["priceCurrency"]); written != "" {
		p.currency = ParseCurrency(written)
	}
	if written := text(o["valueAddedTaxIncluded"]); written != "" {
		p.vat = ParseVAT(written)
	}
	p.condition = cmp.Or(conditionOf(o).text, p.condition)
	p.readValidity(o)
	p.readBilling(o)
	component := lastSegment(text(o["priceComponentType"]))
	if r, ok := priceTypeRoles[strings.ToLower(lastSegment(text(o["priceType"])))]; ok {
		p.role = r
	}
	switch {
	case feeTypes[component]:
		p.role, p.name = oneOff, cmp.Or(p.name, component)
	case component == "Installment" || component == "DistanceFee":
		p.condition = cmp.Or(p.condition, component)
	case !isZero(p.starts) || text(o["billingStart"]) == AfterIntro:
		p.role = later
	}
	return p
}

func (p *part) readValidity(o object) {
	read := func(field, property string) string {
		written := text(o[property])
		if written == "" {
			return ""
		}
		date, err := ParseDate(written)
		if err != nil {
			p.unreadDates = joinTerms(map[string]string{field: written}, p.unreadDates)
		}
		return date
	}
	p.validFrom = cmp.Or(read("valid_from", "validFrom"), p.validFrom)
	for _, property := range []string{"validThrough", "priceValidUntil"} {
		if end := read("valid_until", property); end != "" && (p.validTo == "" || expiry(end).Before(expiry(p.validTo))) {
			p.validTo = end
		}
	}
}

func (p part) validAt(now time.Time) bool {
	from, until := Offer{ValidFrom: p.validFrom, ValidUntil: p.validTo}.Validity()
	return !now.Before(from) && (until.IsZero() || now.Before(until))
}

// readBilling takes the period from referenceQuantity, then unitCode, then
// unitText, and only then from billingDuration.
func (p *part) readBilling(o object) {
	reference, _ := o["referenceQuantity"].(object)
	unit := cmp.Or(timeUnitOf(o), timeUnitOf(reference))
	period := asPeriod(quantityDuration(o["referenceQuantity"], "value", unit))
	for _, written := range []string{text(reference["unitCode"]), text(reference["unitText"]), text(o["unitCode"]), text(o["unitText"])} {
		read, ok := ParsePeriod(written)
		if !ok && written != "" {
			p.unit = cmp.Or(p.unit, unitOf(text(reference["value"]), written))
		}
		period = cmp.Or(period, read)
	}
	if period == "" && p.unit == "" {
		p.unit = unitOf(text(reference["value"]), "C62")
	}
	p.lasts = cmp.Or(quantityDuration(o["billingDuration"], "value", unit), p.lasts)
	p.starts = cmp.Or(quantityDuration(o["billingStart"], "value", unit), p.starts)
	if period != "" {
		p.period, p.inferred = period, false
	} else if p.period == "" && !isZero(p.lasts) {
		p.period, p.inferred = asPeriod(p.lasts), true
	}
}

// unitOf names what a price buys. One piece goes without saying.
func unitOf(count, unit string) string {
	one := count == "" || slices.Equal(readings(count, false, "."), []string{"1.00"})
	switch piece := pieceUnits[strings.ToLower(unit)]; {
	case piece && (one || isZero(count)):
		return ""
	case piece:
		return count + " pieces"
	case count == "" || count == "1":
		return unit
	}
	return count + " " + unit
}

func timeUnitOf(o object) string {
	return cmp.Or(timeUnits[strings.ToLower(text(o["unitCode"]))], timeUnits[strings.ToLower(text(o["unitText"]))])
}

// quantityDuration reads a duration, a number of units, or a property of a QuantitativeValue.
func quantityDuration(value any, property, unit string) string {
	if quantity, ok := value.(object); ok {
		if (node{own: quantity}).has("unitCode", "unitText") {
			unit = timeUnitOf(quantity)
		}
		value = quantity[property]
	}
	if value == nil {
		return ""
	}
	return cmp.Or(duration(text(value), unit), ParseDuration(text(value)))
}
