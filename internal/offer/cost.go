package offer

import (
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

// NoCost says why an offer's cost over a time is not known.
type NoCost string

// The reasons for an absent cost.
const (
	// NoPeriod: none is stated, it is shorter than a day, or it was inferred from what may be a term.
	NoPeriod NoCost = "no_period"
	// UnreadAmount: the price, a fee or a later price has no single reading.
	UnreadAmount NoCost = "unread_amount"
	// UnknownIntroDuration: a later price is stated, but not when it starts.
	UnknownIntroDuration NoCost = "unknown_intro_duration"
	// UnknownPriceAfter: the price ends within the time, and what follows is not stated.
	UnknownPriceAfter NoCost = "unknown_price_after"
	// BadMonths: the time is not between 1 and MaxCostMonths months.
	BadMonths NoCost = "bad_months"
)

// MaxCostMonths is the longest time that CostOver takes.
const MaxCostMonths = 1200

// CostOver returns what a new customer pays in the first months, in the offer's
// currency: the fees, and each period that starts within them, at the price that
// applies then. If that is not known, total is empty and why says so.
func (o Offer) CostOver(months int) (total string, why NoCost) {
	period := lengthOf(o.Period)
	switch {
	case months < 1 || months > MaxCostMonths:
		return "", BadMonths
	case len(o.unreadAmounts()) > 0:
		return "", UnreadAmount
	case period == 0 || (o.PeriodInferred && period != month):
		return "", NoPeriod
	}
	cost, why := o.cost(length(months)*month, period)
	if why != "" {
		return "", why
	}
	return printAmount(cost), ""
}

// FeesTotal returns the sum of the fees, or "" if there is none or one is unread.
func (o Offer) FeesTotal() string {
	if len(o.Fees) == 0 || hasUnreadFee(o.Fees) {
		return ""
	}
	return printAmount(o.totalFees())
}

// length is a time in twelfths of a day, in which a year of 365 days has twelve equal months.
type length int64

const (
	day   length = 12
	month length = 365
)

func (l length) decimal() decimal.Decimal { return decimal.NewFromInt(int64(l)) }

var lengths = map[rune]length{'D': day, 'W': 7 * day, 'M': month, 'Y': 12 * month}

// lengthOf measures an ISO 8601 duration, without its hours. An absent one is 0.
func lengthOf(duration string) (total length) {
	rest, _, _ := strings.Cut(strings.TrimPrefix(duration, "P"), "T")
	start := 0
	for i, r := range rest {
		if unit, ok := lengths[r]; ok {
			count, _ := strconv.Atoi(rest[start:i])
			total, start = total+length(count)*unit, i+1
		}
	}
	return total
}

func (o Offer) cost(over, period length) (decimal.Decimal, NoCost) {
	steps, why := o.steps(over, period)
	total := o.totalFees()
	for start := length(0); why == "" && start < over; {
		price, end := o.Price, over
		var since length
		for starts, amount := range steps {
			if starts <= start && starts > since {
				price, since = amount, starts
			} else if starts > start {
				end = min(end, starts)
			}
		}
		periods := (end - start + period - 1) / period
		total, start = total.Add(amountOf(price).Mul(periods.decimal())), end
	}
	return total, why
}

// steps returns the prices that follow the first one, by when they start.
func (o Offer) steps(over, period length) (map[length]string, NoCost) {
	starts := func(duration string) length {
		l := lengthOf(duration)
		if period%month == 0 && l%(30*day) == 0 && strings.HasSuffix(duration, "D") { // "30 days" of a monthly plan are its first month
			return l / (30 * day) * month
		}
		return l
	}
	intro := starts(o.IntroDuration)
	if intro == 0 && o.PriceAfter == "" && o.Terms["intro_duration"] != "" { // a mapping's duration that has no price to go with
		if intro = starts(ParseDuration(o.Terms["intro_duration"])); intro == 0 && ParseDuration(o.Terms["intro_duration"]) == "" {
			return nil, UnknownIntroDuration
		}
	}
	switch {
	case o.PriceAfter == "" && intro > 0 && intro < over:
		return nil, UnknownPriceAfter
	case o.PriceAfter == "":
		return nil, ""
	case intro == 0:
		return nil, UnknownIntroDuration
	}
	steps := map[length]string{intro: o.PriceAfter}
	for name, amount := range o.Terms {
		if when, ok := strings.CutPrefix(name, laterPricePrefix); ok {
			if _, err := parseAmount(amount); err != nil {
				return nil, UnreadAmount
			}
			if starts(when) <= intro {
				return nil, UnknownIntroDuration
			}
			steps[starts(when)] = amount
		}
	}
	return steps, ""
}
