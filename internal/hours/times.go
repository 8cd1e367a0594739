package hours

import (
	"strconv"
	"strings"
)

const noon Clock = 12 * 60

// reading is a time as written, before the other end of its span has had its say.
type reading struct {
	Clock
	// sure says that it cannot be a time of the 12-hour clock without its am or pm.
	sure bool
	// half is its am or pm, if it has one.
	half *token
}

// spans reads "9-12, 14-18 Uhr", "de 9h à 18h30" or "9am-5pm".
func (p *parser) spans() (list []Span) {
	if p.skip(allDay) {
		return []Span{{0, midnight}}
	}
	for len(list) < maxSpans && p.try(func() bool {
		if list != nil {
			p.skip(and)
		}
		p.skip(from)
		opens, ok := p.time()
		if !ok || !p.skip(to) {
			return false
		}
		closes, ok := p.time()
		span, valid := spanOf(opens, closes)
		// In "9-18, 24.-26. Dezember closed" the second range is of days.
		if ok = ok && valid && (list == nil || closes.sure && opens.sure || p.peek().kind != month); ok {
			list = append(list, span)
		}
		return ok
	}) {
	}
	return list
}

func (p *parser) time() (r reading, ok bool) {
	t := p.peek()
	switch t.kind {
	case namedTime:
		p.at++
		return reading{Clock: Clock(t.value), sure: true}, true
	case number:
		r.Clock = Clock(t.value * 60)
	case clockTime:
		digits := strings.FieldsFunc(t.text, func(r rune) bool { return r < '0' || r > '9' })
		h, _ := strconv.Atoi(digits[0])
		m, _ := strconv.Atoi(digits[1])
		if r.Clock = Clock(h*60 + m); m > 59 {
			return r, false
		}
	default:
		return r, false
	}
	p.at++
	r.sure = p.skip(oClock) || t.text[0] == '0' || strings.Contains(t.text, "h") || t.kind == clockTime && r.Clock >= noon+60
	if half := p.peek(); half.kind == meridiem && r.Clock >= 60 && r.Clock < noon+60 {
		p.at++
		r.Clock, r.sure, r.half = r.Clock%noon+Clock(half.value*60), true, &half
	}
	return r, r.Clock <= 2*midnight
}

func spanOf(opens, closes reading) (Span, bool) {
	switch afternoon := opens.Clock%noon + noon; {
	case closes.half != nil && !opens.sure && opens.Clock < noon && afternoon < closes.Clock:
		opens.Clock = afternoon // "1-5pm"
	case opens.half != nil && !closes.sure && closes.Clock < noon+60 && closes.Clock <= opens.Clock,
		!closes.sure && opens.Clock < noon+60 && closes.Clock < opens.Clock:
		return Span{}, false // "9-5" ends in the afternoon or at dawn
	}
	span := Span{opens.Clock, closes.Clock}
	if span.Closes < span.Opens {
		span.Closes += midnight
	}
	return span, span.Opens < midnight && span.Opens < span.Closes && span.Closes-span.Opens <= midnight
}
