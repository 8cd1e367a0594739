package offer

import (
	"cmp"
	"strconv"
)

// span is a duration in a text: "12 Monate", "la première année", "dem 13. Monat".
type span struct {
	first, last int // its tokens
	duration    string
	opening     bool // it is called the first
	ordinal     bool // it names one month or year, and duration is the time before that
}

func (r *reader) readSpans() {
	for i := range r.ts {
		if r.ts[i].timeUnit == "" {
			continue
		}
		if s := r.ts.spanAt(i); s.duration != "" {
			r.spans = append(r.spans, s)
		}
	}
}

// spanAt reads the words that count the time unit at i.
func (ts tokens) spanAt(i int) span {
	s, unit, j := span{last: i}, ts[i].timeUnit, i-1
	if ts.at(j).text == "-" || (ts.at(j).kind == signToken && ts.at(j).is(ordinalEnd)) {
		s.ordinal, j = ts[j].text != "-", j-1
	} else if ts.at(j).is(ordinalEnd) && ts[j].glued {
		s.ordinal, j = true, j-1
	} else if ts.at(j).is(firstWord) { // "6 premiers mois", "first year"
		s.opening, j = true, j-1
	}
	count := 0
	switch t := ts.at(j); {
	case t.kind == numberToken && !ts.looksLikeMoney(j):
		count, _ = strconv.Atoi(t.text)
		if count == 0 && t.text != "0" {
			return span{}
		}
	case t.count > 0:
		count, s.ordinal = t.count, t.ordinal
	case t.text == "a" && ts.at(j-1).text == "for":
		count = 1
	case s.opening:
		count, j = 1, j+1
	case ts.at(j).is(fromWord) && ts.at(i+1).kind == numberToken && !ts[i+1].hasDecimals(): // "ab Monat 13"
		count, _ = strconv.Atoi(ts[i+1].text)
		s.ordinal, s.last, j = true, i+1, i
	default:
		return span{}
	}
	if ts.at(j - 1).is(firstWord) {
		s.opening, j = true, j-1
	}
	if s.ordinal && count == 1 {
		s.ordinal, s.opening = false, true
	} else if s.ordinal {
		count--
	}
	s.first, s.duration = j, duration(strconv.Itoa(count), unit)
	return s
}

// isChoice reports a span that is one of several: "12 oder 24 Monate", "12/24 mois".
func (ts tokens) isChoice(s span) bool {
	between, other := ts.at(s.first-1), s.first-2
	if ts.at(other).timeUnit != "" && between.is(orWord) {
		other--
	}
	return ts.at(other).kind == numberToken && !ts.looksLikeMoney(other) && (between.is(orWord) || between.text == "-" && between.glued) ||
		ts.at(s.last+1).is(orWord) && ts.at(s.last+2).kind == numberToken
}

// readContract reads the minimum term and the notice period.
func (r *reader) readContract() {
	ts := r.ts
	cancels := ""
	for i := range ts {
		switch t := &ts[i]; {
		case t.used || (t.timeUnit != "" && r.inSpan(i)):
		case t.is(termWord) && r.minimumTerm == "":
			r.minimumTerm = r.durationOf(i, termWord)
		case t.is(noticeWord) && r.notice == "":
			r.notice = r.durationOf(i, noticeWord|cancelWord)
		case t.is(cancelWord):
			cancels = cmp.Or(cancels, r.readCancellation(i))
		}
	}
	r.minimumTerm = cmp.Or(r.minimumTerm, cancels)
}

// durationOf returns the duration that the keyword at i speaks of. It then takes
// the clause's other words of the classes as read, as in "durée minimale d'engagement".
func (r *reader) durationOf(i int, classes class) (found string) {
	ts := r.ts
	if none := ts.beside(i, -1, noneWord); none >= 0 {
		found, ts[none].used = NoDuration, true
	} else if s, ok := r.spanBeside(i, classes); ok {
		found = s.duration
		ts.use(s.first, s.last)
	} else if none := ts.beside(i, 1, noneWord); none >= 0 && ts.at(none+1).clause != ts[i].clause {
		found, ts[none].used = NoDuration, true
	} else {
		return ""
	}
	for j := range ts {
		ts[j].used = ts[j].used || (ts[j].clause == ts[i].clause && ts[j].is(classes))
	}
	return found
}

// spanBeside returns an unread span next to the keyword at i, one before it first.
func (r *reader) spanBeside(i int, classes class) (span, bool) {
	ts := r.ts
	for _, s := range r.spans {
		if ts[s.first].used || s.opening || s.ordinal || ts[s.first].clause != ts[i].clause || ts.isChoice(s) {
			continue
		}
		// In "für 6 Monate Mindestlaufzeit 24 Monate" the first belongs to the price.
		if s.last < i && ts.at(s.first-1).is(duringWord) && s != r.spans[len(r.spans)-1] {
			continue
		}
		adjacent := true
		for j := min(s.last, i) + 1; j < max(s.first, i); j++ {
			adjacent = adjacent && (ts[j].isFiller() || ts[j].is(classes))
		}
		if adjacent {
			return s, true
		}
	}
	return span{}, false
}

// readCancellation reads "jederzeit kündbar" and "monatlich kündbar" as a minimum term.
func (r *reader) readCancellation(i int) string {
	ts := r.ts
	for _, step := range []int{-1, 1} {
		if at := ts.beside(i, step, anytime); at >= 0 {
			ts[i].used, ts[at].used = true, true
			return NoDuration
		}
		if near := ts.at(i + step); near.period != "" {
			ts[i].used, near.used, r.billed = true, true, near.period
			return ParseDuration(near.period)
		}
	}
	return ""
}

func (r *reader) inSpan(i int) bool {
	for _, s := range r.spans {
		if s.first <= i && i <= s.last {
			return true
		}
	}
	return false
}

// readIntroduction gives the spans that are left their role: how long the first
// price lasts, or when the next one starts.
func (r *reader) readIntroduction() {
	ts := r.ts
	for _, s := range r.spans {
		if ts[s.first].used || ts.isChoice(s) || differ(r.introDuration, s.duration) {
			continue
		}
		cue, free := -1, ts.beside(s.last, 1, freeWord|waiver)
		if s.ordinal {
			cue = ts.beside(s.first, -1, fromWord)
		} else {
			cue = ts.beside(s.first, -1, pastWord)
		}
		if free < 0 {
			free = ts.beside(s.first, -1, freeWord)
		}
		then := ts.next(s.last, afterWord)
		switch {
		case cue >= 0:
			ts[cue].meaning = lexicon["then"]
			if ts.at(cue - 1).is(fromWord) { // "starting from"
				ts[cue-1].used = true
			}
		case s.ordinal || ts.inClause(s.first, afterWord) >= 0 && ts.inClause(s.first, afterWord) < s.first:
			continue // the later price has an end too
		case free >= 0 && then < 0:
			continue // free time beside a price, which is no introduction of it
		case free >= 0:
			ts[free].used, r.free = true, true
		case s.opening || then >= 0:
		case ts.beside(s.first, -1, duringWord) >= 0:
			r.buysDuration = true
		default:
			continue
		}
		r.introDuration = s.duration
		ts.use(s.first, s.last)
		if during := ts.beside(s.first, -1, duringWord); during >= 0 {
			ts[during].used = true
		}
	}
}

// next returns the position of the first word of the classes after i, or -1.
func (ts tokens) next(i int, classes class) int {
	for j := i + 1; j < len(ts); j++ {
		if ts[j].is(classes) {
			return j
		}
	}
	return -1
}
