package offer

import "cmp"

// ParsePeriod reads a billing period such as "P1M", "MON", "monatlich", "par mois"
// or "3 months". ok is true, with no period, for a price that is paid "once".
func ParsePeriod(text string) (period string, ok bool) {
	if text == "" || len(text) > maxText {
		return "", false
	}
	r := newReader(text)
	if len(r.ts) == 1 && r.ts[0].timeUnit != "" {
		return asPeriod(duration("1", r.ts[0].timeUnit)), true
	}
	r.readSpans()
	r.readPeriods()
	if period := cmp.Or(r.period, r.billed, asPeriod(ParseDuration(text))); period != "" {
		return period, true
	}
	return "", r.ts.next(-1, onceWord) >= 0
}

// mention is a period at a place in a text.
type mention struct {
	first, last int
	period      string
}

// readPeriods reads the billing periods that a price text names, as in "/Mt.",
// "al mese" or "jährlich", and any other unit that it is priced by, as in "/kg".
func (r *reader) readPeriods() {
	ts := r.ts
	for i := 0; i < len(ts); i++ {
		if ts[i].used {
			continue
		}
		m := r.periodAt(i)
		if m.period == "" {
			if ts[i].is(unitWord) && r.unit == "" {
				r.unit = r.unitAt(i + 1)
			}
			continue
		}
		i = m.last
		if cue := max(ts.beside(m.first, -1, billedWord), ts.beside(m.last, 1, billedWord)); cue >= 0 && !ts[cue].used && !ts.followsAmount(m, cue) {
			ts[cue].used, r.billed = true, m.period
			ts.use(m.first, m.last)
			continue
		}
		r.mentions = append(r.mentions, m)
		if r.period = cmp.Or(r.period, m.period); m.period == r.period {
			ts.use(m.first, m.last)
		}
	}
}

// followsAmount tells the "monthly" of "10 monthly billed yearly" from that of "monthly billing".
func (ts tokens) followsAmount(m mention, cue int) bool {
	before := ts.at(m.first - 1)
	return cue > m.last && (ts[m.last].period == "" || ts.at(cue+1).period != "" && (before.kind == numberToken || before.isCurrency))
}

func (r *reader) periodAt(i int) mention {
	ts := r.ts
	t, next := &ts[i], ts.at(i+1)
	switch {
	case t.period != "":
		return mention{i, i, t.period}
	case t.text == "p" && (next.text == "m" || next.text == "a"):
		return mention{i, i + 1, initials[next.text]}
	case t.text == "/" && (next.text == "y" || next.capital && r.runes.at(next.end-1) == '.') && initials[next.text] != "": // "/M."
		return mention{i, i + 1, initials[next.text]}
	case t.timeUnit != "" && !r.inSpan(i):
		if first, ok := ts.perBefore(i); ok {
			return mention{first, i, asPeriod(duration("1", t.timeUnit))}
		}
	case t.is(perWord) && t.text != "the" && r.period == "":
		// The Italian "al mese per 12 mesi" says for how long, not how often.
		for _, s := range r.spans {
			if s.first == i+1 && !s.opening && !s.ordinal && !next.used && (!t.is(duringWord|article) || ts.next(i, afterWord) < 0) {
				return mention{i, s.last, asPeriod(s.duration)}
			}
		}
	}
	return mention{}
}

var initials = map[string]string{"m": "P1M", "a": "P1Y", "j": "P1Y", "y": "P1Y"}

// perBefore reports whether the time unit at i is a billing period, and where the words that say so start.
func (ts tokens) perBefore(i int) (first int, ok bool) {
	switch t := ts.at(i - 1); t.text {
	case "'", "’": // "all'anno"
		return i - 2, ts.at(i-2).text == "all" || ts.at(i-2).text == "l"
	case "and", "und", "et", "e": // "pro Person und Monat"
		return i - 1, ts.at(i - 3).is(unitWord)
	default:
		if t.is(perWord) {
			return i - 1, true
		}
		return i, t.isCurrency || (t.kind == numberToken && ts.looksLikeMoney(i-1))
	}
}

// unitAt reads the "kg" or "100 g" that follows a slash.
func (r *reader) unitAt(i int) string {
	ts, first, count := r.ts, i-1, ""
	if ts.at(i).kind == numberToken && ts.at(i+1).is(quantity) {
		count, i = ts[i].text+" ", i+1
	}
	const otherJob = firstWord | fromWord | regularWord | afterWord | noneWord | onceWord | vatWord | included | excluded | termWord | noticeWord | setupWord
	t := ts.at(i)
	if t.kind != wordToken || t.used || t.isCurrency || t.timeUnit != "" || t.period != "" || t.is(otherJob) || r.inSpan(i) || (t.is(article) && count == "" && !ts.isLitre(i)) {
		return ""
	}
	// "/M" and "/m." are a metre to some and a month to others.
	r.unsure = r.unsure || (t.text == "m" && count == "" && (t.capital || t.end-t.start > 1))
	ts.use(first, i)
	return count + t.text
}

// isLitre tells "2.50/l" from "per l'anno".
func (ts tokens) isLitre(i int) bool { return ts[i].text == "l" && ts[i-1].text == "/" }
