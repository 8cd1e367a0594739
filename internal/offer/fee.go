package offer

import (
	"slices"
	"strings"
)

// readFees reads the one-off fees of a text, and those that it waives.
func (r *reader) readFees(figures []figure) {
	ts := r.ts
	for _, classes := range []class{setupWord | feeWord, onceWord} { // the better name first
		for i := range ts {
			if !ts[i].used && ts[i].is(classes) {
				r.readFee(i, figures)
			}
		}
	}
	// "CHF 59.– geschenkt", as the value of a fee.
	if at := ts.next(-1, waiver); at >= 0 && !ts[at].used && len(figures) == 1 && !figures[0].taken && !r.recurs(figures[0]) && len(r.spans) == 0 {
		ts[at].used, figures[0].taken, r.waived = true, true, true
	}
}

// readFee reads the fee that the word at i may name. "Gebühr" and "einmalig"
// describe the price itself, unless they add to another.
func (r *reader) readFee(i int, figures []figure) {
	ts := r.ts
	first, last := ts.feeName(i)
	f := r.figureOf(figures, first, last)
	plus := ts.inClause(i, excluded)
	besidePrice := ts[first:last+1].next(-1, setupWord) >= 0 || (plus >= 0 && !ts[plus].used)
	switch {
	case r.readWaiver(first, last, f):
		r.waived = true
	case f != nil && (besidePrice || slices.ContainsFunc(figures, r.recurs)):
		r.fees = append(r.fees, Fee{Name: strings.TrimSuffix(r.passage(first, last), "."), Price: f.value()})
		r.readFormerFee(figures, f)
	default:
		ts[i].used = !besidePrice && ts[i].is(feeWord) && ts[i].meaning != feeCompound
		return
	}
	ts.use(first, last)
	through := ts[i].clause
	if f != nil {
		f.taken, through = true, max(through, ts[f.at].clause)+1
	}
	for j := range ts {
		t := &ts[j]
		t.used = t.used || (t.clause == ts[i].clause && t.is(excluded)) || (t.clause >= ts[i].clause && t.clause <= through && t.is(onceWord) && ts.beside(j, 1, setupWord|feeWord) < 0)
		t.used = t.used || (j < first && t.clause == ts[i].clause && t.is(onceWord))
	}
}

// feeName returns the run of words around i that names a fee: "frais de mise en service".
func (ts tokens) feeName(i int) (first, last int) {
	first, last = i, i
	for j := i + 1; ts.at(j).clause == ts[i].clause && (ts[j].is(setupWord|feeWord|onceWord) || ts[j].isFiller()); j++ {
		if ts[j].is(setupWord | feeWord) {
			last = j
		}
	}
	for first < last && !ts[first].is(setupWord|feeWord) {
		first++
	}
	if before := ts.at(first - 1); before.text == "costo" || before.text == "di" && ts.at(first-2).text == "costo" {
		first = slices.IndexFunc(ts, func(t token) bool { return t.text == "costo" && t.clause == ts[i].clause })
	}
	return first, last
}

// figureOf returns the amount that the words from first to last name: the one
// after them, else the one before them. An amount that recurs is never a fee.
func (r *reader) figureOf(figures []figure, first, last int) *figure {
	ts := r.ts
	var before, after *figure
	for n := range figures {
		f := &figures[n]
		adjacent := !f.taken
		for j := min(f.at, last) + 1; adjacent && j < max(f.at, first); j++ {
			t := &ts[j]
			adjacent = t.isFiller() || t.isCurrency || (t.used && t.kind != numberToken) || t.is(onceWord|regularWord|freeWord|waiver)
		}
		adjacent = adjacent && !r.recurs(*f)
		if adjacent && f.at < first && ts[f.at].clause == ts[first].clause {
			before = f
		} else if adjacent && f.at > last && after == nil {
			after = f
		}
	}
	if after == nil || (before != nil && ts[after.at].clause != ts[last].clause) {
		return before
	}
	return after
}

// recurs reports whether a period stands directly beside an amount.
func (r *reader) recurs(f figure) bool {
	return slices.ContainsFunc(r.mentions, func(m mention) bool {
		if m.first > f.at {
			between := r.ts[f.at+1 : m.first]
			return !slices.ContainsFunc(between, func(t token) bool {
				return t.kind == numberToken || t.clause != r.ts[f.at].clause || !t.used && t.kind == wordToken
			})
		}
		return r.ts[m.last+1:f.at].countOthers() == 0 && r.ts[m.first].period != "" && r.ts.at(m.first-1).kind != numberToken && !r.ts.at(m.first-1).isCurrency
	})
}

// readWaiver reads the words that say that a fee is not charged, before or after its name or amount.
func (r *reader) readWaiver(first, last int, f *figure) bool {
	ts := r.ts
	if !slices.ContainsFunc(ts[first:last+1], func(t token) bool { return t.is(setupWord | feeWord) }) {
		return false
	}
	if f != nil {
		first, last = min(first, f.at), max(last, f.at)
	}
	at := ts.beside(first, -1, noneWord|freeWord|included)
	for j := first; at < 0 && j < len(ts) && (j <= last || ts[j].isFiller() || ts[j].isCurrency || ts[j].is(freeWord|waiver|included|noneWord)); j++ {
		ends := ts.at(j+1).kind != wordToken // "…, gratis Router" and "…, keine Laufzeit" speak of something else
		if !ts[j].used && (ts[j].is(waiver) || ts[j].is(freeWord|included|noneWord) && (ends || ts.at(j+1).is(regularWord))) {
			at = j
		}
	}
	if at < 0 || ts[at].used {
		return false
	}
	ts[at].used = true
	for j := first; j <= last; j++ {
		ts[j].used = ts[j].used || ts[j].is(regularWord)
	}
	return true
}

// readFormerFee sets aside the 59 of "Aktivierung 0.– statt 59.–".
func (r *reader) readFormerFee(figures []figure, fee *figure) {
	for n := range figures {
		if f := &figures[n]; f.at > fee.at {
			if cue := r.ts.beside(f.at, -1, regularWord); cue >= 0 && !r.recurs(*f) {
				f.taken, r.ts[cue].used = true, true
			}
			return
		}
	}
}

// setAside takes savings and the cost of shipping out of the amounts. It reports
// false if it cannot tell which amount that is, or if no other is left.
func (r *reader) setAside(figures []figure) bool {
	ts := r.ts
	for i := range ts {
		if ts[i].used || !ts[i].is(discount|shipping) {
			continue
		}
		var own []*figure
		for n := range figures {
			if f := &figures[n]; !f.taken && ts[f.at].clause == ts[i].clause {
				own = append(own, f)
			}
		}
		if note := max(ts.beside(i, -1, included|freeWord), ts.beside(i, 1, included|freeWord)); ts[i].is(shipping) && note >= 0 && len(own) < 2 {
			ts[i].used, ts[note].used = true, true
			continue
		}
		note := ts.inClause(i, excluded)
		if len(own) == 0 && ts[i].is(shipping) && note >= 0 {
			ts[i].used, ts[note].used = true, true
		}
		if len(own) == 0 {
			continue
		}
		if len(own) > 1 || len(figures) == 1 {
			return false
		}
		if own[0].taken, ts[i].used = true, true; note >= 0 {
			ts[note].used = true
		}
	}
	return true
}
