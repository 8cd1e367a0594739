package hours

import (
	"slices"
	"strings"
)

// The limits of one text, past which it is unreadable. Real ones have a few hundred bytes.
const (
	maxText        = 4000
	maxTextClauses = 100
	maxSpans       = 24 // in one clause
)

// clause is one statement of a text or one specification: these days, these hours.
type clause struct {
	periods  []Period // none means always
	weekdays Weekdays
	spans    []Span // none means closed
	unknown  bool
	holidays bool // it speaks of public holidays too
	// replaces says that it follows a semicolon, and so overrides what the same
	// text has said of its days.
	replaces bool
	// text and order say which of an item's texts it is from, and where in that.
	text, order int
	zone        string
}

// parser reads tokens. Each method that reports false has consumed nothing.
type parser struct {
	tokens  []token
	at      int
	dialect dialect
}

func (p *parser) peek() token {
	if p.at >= len(p.tokens) {
		return token{kind: end}
	}
	return p.tokens[p.at]
}

func (p *parser) take(k kind) (token, bool) {
	t := p.peek()
	if t.kind == k {
		p.at++
	}
	return t, t.kind == k
}

func (p *parser) skip(kinds ...kind) (skipped bool) {
	for slices.Contains(kinds, p.peek().kind) {
		p.at, skipped = p.at+1, true
	}
	return skipped
}

// try runs read, and goes back if that fails.
func (p *parser) try(read func() bool) bool {
	start := p.at
	if read() {
		return true
	}
	p.at = start
	return false
}

func (p *parser) ahead(kinds ...kind) bool {
	return slices.ContainsFunc(p.tokens[p.at:], func(t token) bool { return slices.Contains(kinds, t.kind) })
}

// readText returns a text's clauses, and whether that is all of it. Where the
// days of an unreadable part are clear, they are unknown and the rest stands.
// Where they are not, it may qualify anything, and there are no clauses.
func readText(text string, d dialect) (clauses []clause, whole bool) {
	if len(text) > maxText {
		return nil, false
	}
	if strings.TrimSpace(text) == "Mo-Su" { // schema.org's spelling of "always"
		text = "24/7"
	}
	whole = true
	for part := range strings.SplitSeq(text, ";") {
		p := parser{tokens: tokenize(part, d), dialect: d}
		timesFirst := p.try(func() bool { return p.spans() != nil && p.ahead(weekday) })
		p.at = 0
		var season []Period
		for first := true; p.peek().kind != end; first = false {
			if len(clauses) == maxTextClauses {
				return nil, false
			}
			c, ok := p.clause(timesFirst)
			if !ok {
				if c, ok = p.unreadRest(); !ok || timesFirst {
					return nil, false
				}
				whole = false
			}
			// In "April-October: Mo-Fr 9-17, Sa 9-20" the season holds for both.
			if c.periods == nil {
				c.periods = season
			} else if season = nil; slices.ContainsFunc(c.periods, isSeason) && (c.spans != nil || c.weekdays != everyDay) {
				season = c.periods
			}
			c.replaces, c.order, whole = first, len(clauses), whole && !c.holidays
			clauses = append(clauses, c)
			p.skip(and, dot)
		}
	}
	return clauses, whole && clauses != nil
}

func isSeason(p Period) bool { return p.length() >= 7 }

func (p *parser) clause(timesFirst bool) (c clause, ok bool) {
	ok = p.try(func() bool {
		if p.skip(colon); timesFirst {
			if c.spans = p.spans(); c.spans != nil {
				p.skip(and, colon)
				return p.selector(&c)
			}
		}
		if p.skip(closed, except) { // "closed on Mondays"
			p.skip(colon)
			if !p.selector(&c) {
				c.weekdays = everyDay
				return p.at == 1 && p.peek().kind == end
			}
			return p.spans() == nil
		}
		named := p.selector(&c)
		p.skip(colon, to, and)
		if !named {
			c.weekdays = everyDay
		}
		if c.spans = p.spans(); c.spans != nil {
			return named || !p.ahead(weekday, month, numericDate) || p.skip(and) || p.peek().kind == except
		}
		return named && p.skip(closed) && p.spans() == nil
	})
	return c, ok
}

// selector reads the dates and weekdays of a clause, in either order.
func (p *parser) selector(c *clause) bool {
	start := p.at
	c.periods = p.periods()
	p.try(func() bool { p.skip(colon, and); return p.days(c) })
	if c.periods == nil && p.at > start {
		p.try(func() bool { p.skip(and); c.periods = p.periods(); return c.periods != nil })
	}
	if c.weekdays == 0 && !c.holidays {
		c.weekdays = everyDay
	}
	return p.at > start
}

// unreadRest makes the days that the remaining tokens name unknown, if they
// begin with days and name no other dates.
func (p *parser) unreadRest() (c clause, ok bool) {
	if !p.selector(&c) {
		return c, false
	}
	for p.peek().kind != end {
		var more clause
		if p.days(&more) {
			c.weekdays, c.holidays = c.weekdays|more.weekdays, c.holidays || more.holidays
		} else if k := p.peek().kind; k == month || k == numericDate {
			return c, false
		} else {
			p.at++
		}
	}
	c.unknown = true
	return c, true
}
