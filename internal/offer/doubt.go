package offer

import (
	"maps"
	"slices"
	"strings"
)

// PriceCondition names the term that holds the words beside a price that were not understood.
const PriceCondition = "price_condition"

// laterPricePrefix starts the names of terms that hold a third price and any after it.
const laterPricePrefix = "price_after_"

var unavailable = set("OutOfStock SoldOut Discontinued")

// OwnDoubt returns the doubt that the offer's own fields show, or "". Whoever
// settles one doubt asks it for the next.
func (o Offer) OwnDoubt() Reason {
	switch {
	case len(o.unreadAmounts()) > 0:
		return AmbiguousAmount
	case o.Price == "0.00" && unavailable[o.Availability] && !slices.ContainsFunc(o.Sources, saysFree):
		return ZeroPrice
	case o.Currency == "":
		return NoCurrency
	case o.Terms[PriceCondition] != "":
		return UnknownCondition
	}
	return ""
}

func saysFree(s Source) bool { return ReadPhrase(s.Text, "").Free }

// Open returns the fields that a person must give before the offer can be
// published: each amount that has no single reading, and a missing currency.
func (o Offer) Open() []Field {
	open := o.unreadAmounts()
	if o.Currency == "" {
		open = append(open, FieldCurrency)
	}
	return open
}

func (o Offer) unreadAmounts() (fields []Field) {
	if o.Price == "" {
		fields = append(fields, FieldPrice)
	}
	if _, unread := o.Unread[FieldPriceAfter]; unread {
		fields = append(fields, FieldPriceAfter)
	}
	if hasUnreadFee(o.Fees) {
		for i, field := range o.feeFields() {
			if o.Fees[i].Price == "" {
				fields = append(fields, field)
			}
		}
	}
	if len(o.Unread) == 0 {
		return fields
	}
	for _, field := range slices.Sorted(maps.Keys(o.Unread)) {
		if strings.HasPrefix(string(field), termPrefix) {
			fields = append(fields, field)
		}
	}
	return fields
}

func hasUnreadFee(fees []Fee) bool {
	return slices.ContainsFunc(fees, func(fee Fee) bool { return fee.Price == "" })
}

func (o *Offer) noteUnread(field Field, text string) {
	o.Unread = joinTerms(o.Unread, map[Field]string{field: text})
}

func (o *Offer) noteCondition(wording string) {
	if wording != "" && o.Price != "" {
		o.Terms = joinTerms(o.Terms, map[string]string{PriceCondition: wording})
	}
}
