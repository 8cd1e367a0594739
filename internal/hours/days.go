package hours

import (
	"cmp"
	"fmt"
	"math/bits"
	"strings"
	"time"
)

// days reads "Mo-Fr, So", "du lundi au vendredi" or "daily except Monday".
func (p *parser) days(c *clause) bool {
	if !p.dayList(&c.weekdays, &c.holidays) {
		return false
	}
	p.try(func() bool {
		var without Weekdays
		p.skip(and)
		ok := p.skip(except) && p.dayList(&without, &c.holidays)
		c.weekdays &^= without
		return ok
	})
	return true
}

func (p *parser) dayList(set *Weekdays, holidays *bool) (found bool) {
	for p.try(func() bool {
		if found {
			p.skip(and)
		}
		if p.peek().text == "am" { // German, before a day
			p.at++
		}
		if p.skip(publicHoliday) {
			*holidays = true
			return true
		}
		days, ok := p.dayRange()
		if found && days == everyDay { // "Mo-Fr täglich" adds nothing
			return ok
		}
		*set |= days
		return ok
	}) {
		found = true
	}
	return found
}

func (p *parser) dayRange() (Weekdays, bool) {
	needsEnd := p.skip(from)
	first, ok := p.weekday()
	if !ok {
		return 0, false
	}
	var last Weekdays
	if !p.try(func() bool {
		if ok = p.skip(to); ok {
			last, ok = p.weekday()
		}
		return ok && bits.OnesCount8(uint8(first)) == 1 && bits.OnesCount8(uint8(last)) == 1
	}) {
		if needsEnd {
			return 0, false
		}
		return first, true
	}
	set := first
	for day := first; day != last; set |= day {
		day = (day<<1 | day>>6) & everyDay
	}
	return set, true
}

func (p *parser) weekday() (Weekdays, bool) {
	if p.peek().text == "mar" && p.dialect == romance {
		p.at++
		return 1 << time.Tuesday, true
	}
	t, ok := p.take(weekday)
	return Weekdays(t.value), ok
}

// date is as much of a date as a text gives. What is missing is 0.
type date struct{ year, month, day int }

// periods reads "Apr-Oct", "1. April bis 31. Oktober 2027" or "24.12., 25.12.".
func (p *parser) periods() (list []Period) {
	for p.try(func() bool {
		if list != nil {
			p.skip(and)
		}
		if p.peek().text == "am" {
			p.at++
		}
		period, ok := p.period()
		if ok {
			list = append(list, period)
		}
		return ok
	}) {
	}
	return list
}

func (p *parser) period() (Period, bool) {
	needsEnd := p.skip(from)
	start := p.at
	first, ok := p.date()
	if !ok {
		return Period{}, false
	}
	last := first
	isRange := p.try(func() bool {
		if !p.skip(to) {
			return false
		}
		other, ok := p.date()
		if other.month != 0 && first.day == 0 && other.day != 0 && p.tokens[p.at-1].kind == number && p.peek().kind == to {
			other.day, p.at = 0, p.at-1 // in "Apr-Oct 10-18" the numbers are hours
		}
		if other.month == 0 && p.tokens[start].kind != month {
			return false
		}
		last = other
		return ok
	})
	if !isRange {
		last = first
	}
	switch next := p.peek().kind; {
	case p.tokens[start].kind == month && isRange && !needsEnd && last.month == 0 && (next == end || next == oClock || next == meridiem || next == and):
		p.at, first.day, last = start+1, 0, date{month: first.month} // and so they are in "Oct 10-18"
	case !isRange && (needsEnd || p.tokens[start].text == "mar" && p.dialect == romance):
		return Period{}, false
	}
	first.month, last.month = cmp.Or(first.month, last.month), cmp.Or(last.month, first.month)
	return between(first, last)
}

func (p *parser) date() (d date, ok bool) {
	if t, ok := p.take(numericDate); ok {
		switch {
		case strings.Contains(t.text, "-"):
			_, _ = fmt.Sscanf(t.text, "%d-%d-%d", &d.year, &d.month, &d.day)
		case strings.Contains(t.text, "/") && p.dialect != romance: // either may be the month
			return d, false
		default: // the year may be missing
			_, _ = fmt.Sscanf(strings.ReplaceAll(t.text, "/", "."), "%d.%d.%d", &d.day, &d.month, &d.year)
		}
		return d, true
	}
	d.year, d.day = p.number(1900, 2999), p.dayOfMonth()
	if t, ok := p.take(month); ok {
		if d.month = t.value; d.day == 0 {
			d.day = p.dayOfMonth()
		}
		if d.year == 0 {
			p.try(func() bool { p.skip(and); d.year = p.number(1900, 2999); return d.year != 0 })
		}
	}
	return d, d.month != 0 || d.day != 0
}

func (p *parser) dayOfMonth() (day int) {
	if !p.try(func() bool {
		day = p.number(1, 31)
		p.skip(dot)
		return day != 0 && p.peek().kind != oClock && p.peek().kind != meridiem
	}) {
		return 0
	}
	return day
}

// number takes a number within bounds, or returns 0.
func (p *parser) number(least, most int) int {
	if t := p.peek(); t.kind == number && least <= t.value && t.value <= most {
		p.at++
		return t.value
	}
	return 0
}

// between makes a period, which recurs if neither end has a year.
func between(first, last date) (Period, bool) {
	const leapYear = 2000
	yearly := first.year == 0 && last.year == 0
	wraps := 0
	if first.month > last.month {
		wraps = 1
	}
	switch {
	case yearly:
		first.year, last.year = leapYear, leapYear
	case first.year == 0:
		first.year = last.year - wraps
	case last.year == 0:
		last.year = first.year + wraps
	}
	begins := time.Date(first.year, time.Month(first.month), max(first.day, 1), 0, 0, 0, 0, time.UTC)
	ends := time.Date(last.year, time.Month(last.month), last.day, 0, 0, 0, 0, time.UTC)
	if last.day == 0 {
		ends = time.Date(last.year, time.Month(last.month+1), 0, 0, 0, 0, 0, time.UTC)
	}
	exist := int(begins.Month()) == first.month && int(ends.Month()) == last.month
	if yearly {
		return Period{begins.Format("01-02"), ends.Format("01-02")}, exist
	}
	return Period{begins.Format(time.DateOnly), ends.Format(time.DateOnly)}, exist && !ends.Before(begins)
}
