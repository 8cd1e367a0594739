package offer

import (
	"cmp"
	"slices"
	"time"
)

// choose picks the prices that apply now from an offer's parts, each with its
// regular price and the one that follows it, and the fees that go with them all.
func choose(parts []part, now time.Time) (prices, fees []part) {
	markComponents(parts)
	byRole := map[role][]part{}
	for _, p := range parts {
		byRole[p.role] = append(byRole[p.role], p)
	}
	prices, others := applySales(byRole, now)
	prices = reconcile(prices, slices.Concat(byRole[later], others))
	fees = byRole[oneOff]
	if len(prices) == 0 && len(byRole[later]) == 0 {
		return fees, nil
	}
	if len(prices) == 0 { // what is paid until then is missing
		for i := range byRole[later] {
			byRole[later][i].disputed = true
		}
		return byRole[later], fees
	}
	for i := range prices {
		p := &prices[i]
		if at := slices.IndexFunc(others, p.rivals); at >= 0 && compareAmounts(others[at].amount, p.amount) > 0 {
			p.regular = others[at].amount
		}
		p.follow(byRole[later])
	}
	// A later price with another period or currency has no field, and must not be lost.
	if p := &prices[0]; len(prices) == 1 && len(p.steps) == 0 && len(byRole[later]) > 0 {
		if next := byRole[later][0]; next.condition == p.condition {
			next.amount = ""
			p.steps = []part{next}
		}
	}
	return prices, fees
}

// markComponents reads the components of a compound price that carry no type.
// Beside a recurring price, one without a period is a fee, and one without an
// end follows one that has an end.
func markComponents(parts []part) {
	for i := range parts {
		p := &parts[i]
		for _, other := range parts {
			if p.compound == 0 || p.role != current || other.compound != p.compound || other.period == "" || other.role == oneOff {
				continue
			}
			if p.period == "" && p.unit == "" && p.condition == "" && other.role == current {
				p.role = oneOff
			} else if other.role == current && p.rivals(other) && p.term() == "" && other.term() != "" {
				p.role, p.starts = later, other.term()
			}
		}
	}
}

// term returns for how long a price is charged, if that is more than one period.
func (p part) term() string {
	if isZero(p.lasts) || asPeriod(p.lasts) == p.period {
		return ""
	}
	return p.lasts
}

// rivals reports whether two parts could be prices of the same thing.
func (p part) rivals(other part) bool {
	sameVAT := p.vat == nil || other.vat == nil || *p.vat == *other.vat
	return sameVAT && p.unit == other.unit && p.condition == other.condition &&
		!differ(p.currency, other.currency) && !differ(p.period, other.period)
}

// applySales returns the prices that apply now, and the higher ones that they replace.
func applySales(byRole map[role][]part, now time.Time) (prices, replaced []part) {
	prices, replaced = byRole[current], byRole[regular]
	var lapsed []part
	for _, s := range byRole[sale] {
		valid := s.validAt(now)
		var kept []part
		for _, p := range prices {
			switch {
			case p.role == sale || !p.rivals(s):
				kept = append(kept, p)
			case p.amount == s.amount: // the sale price, repeated without its type
				s.period = cmp.Or(s.period, p.period)
			case valid && compareAmounts(p.amount, s.amount) > 0:
				replaced = append(replaced, p)
			default:
				kept = append(kept, p)
			}
		}
		if prices = kept; valid {
			prices = append(prices, s)
		} else {
			lapsed = append(lapsed, s)
		}
	}
	for _, p := range byRole[regular] {
		if !slices.ContainsFunc(prices, func(other part) bool { return other.role != regular && p.rivals(other) }) {
			prices = append(prices, p)
		}
	}
	if len(prices) == 0 {
		prices = lapsed
	}
	return prices, slices.Concat(replaced, byRole[struckThrough])
}

// reconcile compares an offer's own price with its specifications. One that
// they repeat is dropped in their favour, and one that they contradict is disputed.
func reconcile(prices, others []part) []part {
	var own, specified []part
	for _, p := range prices {
		if p.own {
			own = append(own, p)
		} else {
			specified = append(specified, p)
		}
	}
	var kept []part
	for _, p := range own {
		repeats := func(other part) bool {
			return p.rivals(other) && (p.amount == other.amount || slices.Contains(p.readings, other.amount))
		}
		if at := slices.IndexFunc(specified, repeats); at >= 0 {
			s := &specified[at]
			s.disputed = s.disputed || (p.disputed && len(own) == 1)
			s.currency, s.lasts = cmp.Or(s.currency, p.currency), cmp.Or(s.lasts, p.lasts)
			s.eligible = p.eligible
			if s.period == "" {
				s.period, s.inferred = p.period, p.inferred
			}
			continue
		}
		if len(specified) > 0 && slices.ContainsFunc(others, repeats) {
			continue
		}
		if components := slices.DeleteFunc(slices.Clone(specified), func(s part) bool { return s.compound == 0 }); addUpTo(components, p) {
			p.period = cmp.Or(p.period, components[0].period)
			specified = slices.DeleteFunc(specified, func(s part) bool { return s.compound != 0 })
		}
		for i := range specified {
			if p.rivals(specified[i]) && !p.from {
				p.disputed, specified[i].disputed = true, true
			}
		}
		kept = append(kept, p)
	}
	// Components apply together, so none of them alone is the price.
	for i, p := range specified {
		for j, other := range specified[:i] {
			if p.compound != 0 && p.compound == other.compound && p.rivals(other) && p.term() == other.term() {
				specified[i].disputed, specified[j].disputed = true, true
			}
		}
	}
	return append(kept, specified...)
}

func addUpTo(components []part, total part) bool {
	sum := amountOf("")
	for _, component := range components {
		sum = sum.Add(amountOf(component.amount))
	}
	return len(components) > 1 && total.amount != "" && sum.Equal(amountOf(total.amount))
}

// follow notes the prices that come after an introductory one.
func (p *part) follow(laterParts []part) {
	for _, next := range laterParts {
		if p.rivals(next) {
			p.steps = append(p.steps, next)
		}
	}
	slices.SortStableFunc(p.steps, func(a, b part) int { return compareDurations(a.starts, b.starts) })
	if len(p.steps) > 0 && (p.period == "" || p.inferred) && p.steps[0].period != "" {
		p.period, p.inferred = p.steps[0].period, p.steps[0].inferred
	}
}
