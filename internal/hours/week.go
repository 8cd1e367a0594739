package hours

import (
	"cmp"
	"slices"
)

// rulesOf turns clauses into rules, in which no day of a period is named twice.
func rulesOf(clauses []clause, isSpecial bool) (rules Schedule) {
	byPeriod := map[Period][]clause{}
	var periods []Period
	for _, c := range clauses {
		if c.periods == nil {
			c.periods = []Period{{}}
		}
		for _, period := range c.periods {
			if byPeriod[period] == nil {
				periods = append(periods, period)
			}
			byPeriod[period] = append(byPeriod[period], c)
		}
	}
	for _, period := range periods {
		first := len(rules)
		for day := Weekdays(1); day < everyDay; day <<= 1 {
			rule, named := ruleFor(day, byPeriod[period])
			if !named {
				continue
			}
			same := slices.IndexFunc(rules[first:], func(r Rule) bool {
				return r.Unknown == rule.Unknown && r.Zone == rule.Zone && slices.Equal(r.Spans, rule.Spans)
			})
			if same >= 0 {
				rules[first+same].Weekdays |= day
				continue
			}
			switch rule.Period, rule.Weekdays, rule.tier = period, day, season; {
			case isSpecial:
				rule.tier = special
			case period == Period{}:
				rule.tier = weekly
			case !isSeason(period):
				rule.tier = exception
			}
			rules = append(rules, rule)
		}
	}
	return rules
}

// maxClauses bounds what is said of one weekday of one period, since each
// clause is compared with each.
const maxClauses = 50

// ruleFor joins what clauses say of one weekday. They add up, but for those
// that another overrides.
func ruleFor(day Weekdays, all []clause) (rule Rule, named bool) {
	var clauses []clause
	for _, c := range all {
		if c.weekdays&day != 0 {
			if clauses = append(clauses, c); len(clauses) > maxClauses {
				return Rule{Unknown: true}, true
			}
		}
	}
	for i, c := range clauses {
		overridden := slices.ContainsFunc(clauses, c.yieldsTo) || slices.ContainsFunc(clauses[i+1:], c.isReplacedBy)
		if c.unknown {
			return Rule{Unknown: true}, true
		} else if !overridden {
			rule.Spans, rule.Zone = append(rule.Spans, c.spans...), cmp.Or(rule.Zone, c.zone)
		}
	}
	rule.Spans = united(rule.Spans)
	return rule, clauses != nil
}

// yieldsTo reports whether other is an exception to c: it closes some of c's
// days, or gives fewer days other times for the same part of the day.
func (c clause) yieldsTo(other clause) bool {
	if other.isReplacedBy(c) && other.order < c.order {
		return false
	}
	keepsSome := c.weekdays&^other.weekdays != 0
	if other.spans == nil {
		return keepsSome
	}
	return keepsSome && other.weekdays&^c.weekdays == 0 && overlap(c.spans, other.spans)
}

// isReplacedBy follows OpenStreetMap's semicolon, except that "Mo-Fr 9-12; Mo-Fr
// 14-18" can only mean both.
func (c clause) isReplacedBy(later clause) bool {
	addsUp := later.spans != nil && later.weekdays == c.weekdays && !overlap(c.spans, later.spans)
	return later.replaces && later.text == c.text && !addsUp
}

func overlap(a, b []Span) bool {
	return slices.ContainsFunc(a, func(x Span) bool {
		return slices.ContainsFunc(b, func(y Span) bool { return x.Opens < y.Closes && y.Opens < x.Closes })
	})
}

// united sorts spans, and joins those that touch. None lasts longer than a day.
func united(spans []Span) (joined []Span) {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Opens, b.Opens) })
	for _, span := range spans {
		if last := len(joined) - 1; last >= 0 && span.Opens <= joined[last].Closes && span.Closes-joined[last].Opens <= midnight {
			joined[last].Closes = max(joined[last].Closes, span.Closes)
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}
