package offer

import (
	"math"

	"github.com/shopspring/decimal"
)

// Reason says why an offer is held until a person has checked it.
type Reason string

// The reasons for holding an offer.
const (
	AmbiguousAmount Reason = "ambiguous_amount"
	NoCurrency      Reason = "no_currency"
	SourcesDisagree Reason = "sources_disagree"
	PriceJump       Reason = "price_jump"
	CurrencyChanged Reason = "currency_changed"
	PeriodChanged   Reason = "period_changed"
	NewRule         Reason = "new_rule"
	FirstReading    Reason = "first_reading"
	// UnknownCondition: words beside the price were not understood, and may limit it.
	UnknownCondition Reason = "unknown_condition"
	// ZeroPrice: the price is 0 for something that cannot be had, as shops write "no price".
	ZeroPrice Reason = "zero_price"
)

// IsDoubt reports whether the reason lies in the reading itself, as Offer.Doubt.
func (r Reason) IsDoubt() bool {
	return r == AmbiguousAmount || r == NoCurrency || r == SourcesDisagree || r == UnknownCondition || r == ZeroPrice
}

// Judge returns the reason to hold next, or "" if it is verified. lastVerified
// is nil for a new offer. maxJump is the largest change that passes, as a share
// of the old amount: 0.2 lets 100 become anything from 80 to 120.
func Judge(lastVerified *Offer, next Offer, maxJump float64) Reason {
	last := lastVerified
	switch {
	case next.Doubt != "":
		return next.Doubt
	case last == nil:
		return ""
	case last.Currency != next.Currency:
		return CurrencyChanged
	case last.Period != next.Period || last.Unit != next.Unit:
		return PeriodChanged
	case jumps(amountOf(last.Price), amountOf(next.Price), maxJump),
		jumps(last.lastingPrice(), next.lastingPrice(), maxJump),
		jumps(last.totalFees(), next.totalFees(), maxJump):
		return PriceJump
	}
	return ""
}

func jumps(from, to decimal.Decimal, maxJump float64) bool {
	if math.IsInf(maxJump, 0) || math.IsNaN(maxJump) {
		return false
	}
	return to.Sub(from).Abs().GreaterThan(from.Mul(decimal.NewFromFloat(maxJump)))
}

// lastingPrice is what is paid once any introductory price has ended.
func (o Offer) lastingPrice() decimal.Decimal {
	if o.PriceAfter != "" {
		return amountOf(o.PriceAfter)
	}
	return amountOf(o.Price)
}

func (o Offer) totalFees() decimal.Decimal {
	var total decimal.Decimal
	for _, fee := range o.Fees {
		total = total.Add(amountOf(fee.Price))
	}
	return total
}

// amountOf converts one of an Offer's amounts. An absent one counts as zero.
func amountOf(amount string) decimal.Decimal {
	d, _ := decimal.NewFromString(amount)
	return d
}
