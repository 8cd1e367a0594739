package offer

import "cmp"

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
		for j := min(s.last, i) + 1; adjacent && j < max(s.first, i); j++ {
			adjacent = ts[j].isFiller() || ts[j].is(classes)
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
