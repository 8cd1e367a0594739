package offer

import (
	"cmp"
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
// of the old amount: 0.2 lets 100 become anything from 80 to 120. Unknown
// words beside the price pass once a person has verified the same words.
func Judge(lastVerified *Offer, next Offer, maxJump float64) Reason {
	last := lastVerified
	switch {
	case next.Doubt != "" && (next.Doubt != UnknownCondition || last == nil || last.Terms[PriceCondition] != next.Terms[PriceCondition]):
		return next.Doubt
	case last == nil:
		return ""
	case last.Currency != next.Currency:
		return CurrencyChanged
	case last.Period != next.Period || last.Unit != next.Unit:
		return PeriodChanged
	case jumps(amountOf(last.Price), amountOf(next.Price), maxJump),
		jumps(last.lastingPrice(), next.lastingPrice(), maxJump),
		jumps(last.totalFees(), next.totalFees(), maxJump),
		costJumps(*last, next, maxJump):
		return PriceJump
	}
	return ""
}

// costJumps compares what a customer pays under two offers with one period: over
// each one's minimum term, and over a year or as long as either binds or is reduced.
func costJumps(last, next Offer, maxJump float64) bool {
	period := cmp.Or(lengthOf(next.Period), month)
	lastTerm, nextTerm := max(lengthOf(last.MinimumTerm), period), max(lengthOf(next.MinimumTerm), period)
	common := max(12*month, lastTerm, nextTerm, lengthOf(last.IntroDuration), lengthOf(next.IntroDuration))
	for _, over := range [][2]length{{lastTerm, nextTerm}, {common, common}} {
		from, unknownBefore := last.cost(over[0], period)
		to, unknownNow := next.cost(over[1], period)
		switch {
		case unknownBefore == "" && unknownNow != "":
			to = decimal.Zero // a cost that can no longer be told has moved
		case unknownBefore != "": // only the durations can be compared
			from, to = over[0].decimal(), over[1].decimal()
			if last.IntroDuration != "" && jumps(lengthOf(last.IntroDuration).decimal(), lengthOf(next.IntroDuration).decimal(), maxJump) {
				return true
			}
		}
		if jumps(from, to, maxJump) {
			return true
		}
	}
	return false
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
