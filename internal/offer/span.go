package offer

import "strconv"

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
	var count int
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
		cue, free := ts.beside(s.first, -1, pastWord), ts.beside(s.last, 1, freeWord|waiver)
		if s.ordinal {
			cue = ts.beside(s.first, -1, fromWord)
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
