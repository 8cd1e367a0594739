package offer

import (
	"slices"
	"strings"
	"unicode"
)

// figure is a number of a text that may be an amount.
type figure struct {
	at     int
	values []string // what it may mean
	taken  bool     // as a fee, a saving or the cost of shipping
}

func (f figure) value() string {
	if len(f.values) != 1 {
		return ""
	}
	return f.values[0]
}

// readAmounts gives each amount the role that the words around it say. If one
// stays without a role, the text is left without any amount.
func (r *reader) readAmounts(mark string) {
	figures := r.figures(mark)
	periodsDiffer := slices.ContainsFunc(r.mentions, func(m mention) bool { return m.period != r.period })
	before := r.priceText
	if r.mixed || slices.ContainsFunc(figures, func(f figure) bool { return r.ts.goesOn(f.at) }) {
		r.unclear = len(figures) > 0
		return
	}
	r.readFees(figures)
	ok := r.setAside(figures)
	figures = slices.DeleteFunc(figures, func(f figure) bool { return f.taken })
	r.readFree(figures)
	if !ok || (periodsDiffer && len(figures) > 1) || !r.assign(figures) {
		r.priceText, r.unclear = before, true
		if r.free = false; len(figures) == 1 && len(figures[0].values) > 1 && ok {
			r.readings = figures[0].values
		}
		return
	}
	for i := range r.ts {
		if t := &r.ts[i]; t.is(afterWord) || (t.is(onceWord) && !t.used && r.period == "") {
			t.used, r.once = true, r.once || t.is(onceWord)
		}
	}
}

// figures returns the numbers that do not count something else.
func (r *reader) figures(mark string) (figures []figure) {
	ts, anyMoney := r.ts, false
	for i := range ts {
		if ts[i].kind != numberToken || ts[i].used || r.inSpan(i) || r.opensChoice(i) {
			continue
		}
		if next := ts.at(i + 1); next.is(quantity) && (!ts.at(i-1).isCurrency || next.text == "%") {
			ts.readQuantity(i)
			continue
		}
		figures = append(figures, figure{at: i, values: readings(ts[i].text, ts[i].whole, mark)})
		anyMoney = anyMoney || ts.isMoney(figures[len(figures)-1])
	}
	// Beside a sum of money, the 26 of "unter 26" is one more word.
	figures = slices.DeleteFunc(figures, func(f figure) bool { return anyMoney && !ts.isMoney(f) && ts.amongWords(f) })
	for _, f := range figures {
		ts[f.at].used = true
	}
	return figures
}

func (r *reader) opensChoice(i int) bool {
	return slices.ContainsFunc(r.spans, func(s span) bool { return s.first == i+2 && r.ts.isChoice(s) && !r.ts.looksLikeMoney(i) })
}

// readQuantity takes "20 GB" and "20% Rabatt" as read. "ab 10 Stück" and "24 x" limit the price.
func (ts tokens) readQuantity(i int) {
	if unit := ts[i+1].text; unit == "x" || unit == "×" || ts.at(i-1).is(fromWord|ceiling|termWord) {
		return
	}
	ts.use(i, i+1)
	if ts[i+1].text != "%" {
		return
	}
	if at := max(ts.beside(i, -1, discount), ts.beside(i+1, 1, discount)); at >= 0 {
		ts[at].used = true
	}
}

func (ts tokens) isMoney(f figure) bool {
	ownCurrency := ts.at(f.at-1).isCurrency || (ts.at(f.at+1).isCurrency && ts.at(f.at+2).kind != numberToken)
	return ownCurrency || (ts[f.at].hasDecimals() && len(f.values) > 0)
}

func (ts tokens) amongWords(f figure) bool {
	before, after := ts.at(f.at-1), ts.at(f.at+1)
	if before.is(regularWord | afterWord | setupWord | feeWord) {
		return false
	}
	unknown := func(t *token) bool { return t.kind == wordToken && t.meaning == noMeaning }
	return unknown(before) || unknown(after) || (len(f.values) == 0 && before.kind == wordToken)
}

// readFree reads "gratis" as a price where it speaks of nothing else.
func (r *reader) readFree(figures []figure) {
	ts := r.ts
	at := slices.IndexFunc(ts, func(t token) bool { return t.is(freeWord) && !t.used })
	if at >= 0 && !r.free && !r.waived && (len(figures) == 0 || figures[0].at > at && ts.beside(figures[0].at, -1, regularWord) >= 0) {
		ts[at].used, r.free = true, true
		for i := range ts {
			r.free = r.free && (!r.isUnknown(i) || ts[i].is(regularWord))
		}
		ts[at].used = r.free
	}
	if r.free {
		r.amount = "0.00"
	}
}

func (r *reader) assign(figures []figure) bool {
	ts, start := r.ts, 0
	for n, f := range figures {
		before, value := ts[start:f.at], f.value()
		cue := slices.IndexFunc(before, func(t token) bool { return t.is(regularWord | afterWord) })
		if later := slices.IndexFunc(before, func(t token) bool { return t.is(afterWord) }); later >= 0 {
			cue = later // "danach regulär 59.–"
		}
		var role *string
		switch {
		case cue >= 0 && before[cue].is(afterWord), n == len(figures)-1 && ts.endsInAfter(f.at):
			if r.unreadAfter {
				return false
			}
			role, r.unreadAfter = &r.after, value == ""
		case value == "":
			return false
		case cue >= 0:
			role = &r.regular
		case r.amount == "":
			if !r.readLimits(f.at) {
				return false
			}
			role = &r.amount
		case n == 0:
		case value == r.amount && before.countOthers() == 0: // repeated for screen readers
			start = f.at + 1
			continue
		case before.countOthers() == 1 && before.next(-1, rangeWord) >= 0 && compareAmounts(r.amount, value) < 0:
			role, r.from = &r.high, true
			before[before.next(-1, rangeWord)].used = true
		case before.countOthers() == 0 && len(ts)-ts.countOthers() >= 2: // each has its currency
			role = &r.rival
		}
		if role == nil || *role != "" {
			return false
		}
		for i := range before {
			before[i].used = before[i].used || before[i].is(regularWord)
		}
		*role, start = value, f.at+1
	}
	return true
}

// endsInAfter reports a text that ends like "£10/mo thereafter", with its amount at i.
func (ts tokens) endsInAfter(i int) bool {
	at := ts.next(i, afterWord)
	if at < 0 || slices.ContainsFunc(ts[i:at], func(t token) bool { return !t.used || t.clause != ts[i].clause }) {
		return false
	}
	return !slices.ContainsFunc(ts[at+1:], func(t token) bool { return !t.isFiller() && (!t.used || t.is(cancelWord|termWord|noticeWord)) })
}

// readLimits reads the "ab" before the price at i. It reports false for an amount
// that is no price, since it is negative or the most that is charged.
func (r *reader) readLimits(i int) bool {
	ts := r.ts
	for j := i - 1; ts.at(j).clause == ts[i].clause; j-- {
		switch t := &ts[j]; {
		case t.is(ceiling):
			return false
		case t.is(fromWord) && !t.used:
			t.used, r.from = true, true
		case !t.isFiller() && !t.isCurrency && (!t.used || t.kind == numberToken):
			return !ts.negative(i)
		}
	}
	return !ts.negative(i)
}

// goesOn reports that the number at i is not the whole amount, as in "1,2 Mio" or "19⁹⁰".
func (ts tokens) goesOn(i int) bool {
	next := ts.at(i + 1)
	if next.text == "p" && next.used { // "p.m."
		return false
	}
	if next.text == "." || next.text == "," {
		next = ts.at(i + 2)
	}
	raised := strings.ContainsFunc(next.text, func(r rune) bool { return unicode.Is(unicode.No, r) })
	return next.is(scale) || (raised && !ts[i].hasDecimals())
}

// negative reports a minus sign before the number at i, or before its currency.
func (ts tokens) negative(i int) bool {
	if ts.at(i - 1).isCurrency {
		i--
	}
	return ts.at(i-1).text == "-" && (ts[i].glued || i == 1)
}

// countOthers counts the tokens that are not currencies.
func (ts tokens) countOthers() (count int) {
	for i := range ts {
		if !ts[i].isCurrency {
			count++
		}
	}
	return count
}
