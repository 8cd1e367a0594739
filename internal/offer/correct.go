package offer

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var plainAmount = regexp.MustCompile(`^[0-9]{1,20}(\.[0-9]{1,10})?$`)

// Corrected returns the offer with the price and currency that a person
// supplies, each if not empty. The result has both, or there is an error.
func (o Offer) Corrected(price, currency string) (Offer, error) {
	if price != "" {
		if !plainAmount.MatchString(price) {
			return o, fmt.Errorf("write the price %q with digits and a decimal point only, like 1015.00", price)
		}
		integer, fraction, _ := strings.Cut(price, ".")
		o.Price = canonical(integer, fraction)
	}
	if currency != "" {
		if o.Currency = ParseCurrency(currency); o.Currency == "" {
			return o, fmt.Errorf("%q is not a currency code such as CHF", currency)
		}
	}
	switch o.Doubt = ""; {
	case o.Price == "":
		return o, errors.New("its amount is in doubt, so the price must be given")
	case o.Currency == "":
		return o, errors.New("it has no currency, so one must be given")
	}
	return o, nil
}
