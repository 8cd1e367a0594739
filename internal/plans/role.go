package plans

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/galateo-crawler/galateo/internal/visible"
)

// This file tells prices from former prices, fees, savings and sums.

// isPrice tells a price from an amount that the words around it give another role.
func (f *finder) isPrice(i int, a visible.Amount, before, after string) bool {
	if f.isStruck(a) || isScaled(after) || hasMinus(before) || len(a.Value) >= len("1000000.00") {
		return false
	}
	g := gistOf(before)
	switch {
	case isTrial(g):
		return true
	case g.has(former|restating) && g.specific <= 3, g.has(standard) && g.specific == 1 && f.isBesideSale(i):
		return false
	case g.has(later) && g.naming <= 1, f.opensLaterPrice(before):
		return false
	case g.has(saving) && !g.has(selling|audience|badge), g.has(fee) && !g.has(denial):
		return false
	case g.numbers > 0 && g.naming == 0 && strings.Contains(before, "="): // a sum
		return false
	}
	return !namesRole(after) && (g.naming > 0 || !f.hasRoleAbove(i))
}

// opensLaterPrice recognises "ab dem 7. Monat".
func (f *finder) opensLaterPrice(text string) bool {
	g := gistOf(text)
	return g.numbers > 0 && g.naming <= 1 && g.has(timeUnit) && f.phrase(text+" 1 €").PriceAfter != ""
}

// namesRole reports that the words right after an amount make it a fee or a saving, as in "€5 off".
func namesRole(after string) bool {
	count := 0
	for w := range wordsOf(after) {
		word := strings.ToLower(after[w.start:w.end])
		if count++; count > 2 || strings.ContainsAny(after[:w.start], "+(,|·") {
			return false
		}
		if word == "off" || w.is(fee|saving) && !strings.HasPrefix(word, "total") {
			return true
		}
		if w.is(denial|timeUnit|adverb|billing) && !strings.HasPrefix(word, "einmal") {
			return false
		}
	}
	return false
}

// isBesideSale tells a regular price beside a lower one from the full fare beside a reduced ticket.
func (f *finder) isBesideSale(i int) bool {
	isBare := func(i int) bool {
		return i >= 0 && i < len(f.lines) && len(f.lines[i].amounts) > 0 && f.gist(i).naming == 0
	}
	return len(f.lines[i].amounts) > 1 && !f.gist(i).has(audience) || isBare(i-1) || isBare(i+1) || i > 0 && f.isPeriod(i-1)
}

// hasRoleAbove reports that the line before, such as "Aktivierung", makes a bare amount something else than a price.
func (f *finder) hasRoleAbove(i int) bool {
	if i == 0 || len(f.lines[i-1].amounts) > 0 || f.lines[i-1].end-f.lines[i-1].start > maxName {
		return false
	}
	g := f.gist(i - 1)
	if g.has(denial) || g.words > 5 || !g.has(fee|saving|former|later|restating) || f.is(i-1, tagged) || g.has(badge) {
		return false
	}
	if g.has(fee) && !f.is(i-1, heading) || g.naming == 0 && g.numbers == 0 {
		pair := f.page.Common(f.node(i-1), f.node(i))
		return f.linesOf(pair).len() <= 3 || g.naming == 0 || f.within(f.node(i), atom.Dd) >= 0
	}
	return g.has(saving) && g.numbers == 0 && g.words <= 2 && !f.is(i-1, heading|titled)
}

func isScaled(after string) bool {
	for w := range wordsOf(after) {
		scale := after[w.start:w.end]
		if w.start == 0 && len(scale) == 1 {
			return strings.Contains("kKMBm", scale)
		}
		return w.start <= 1 && strings.Contains(" mio mrd bn million millions millionen milioni billion milliarden milliards miliardi mila ", " "+strings.ToLower(scale)+" ")
	}
	return false
}

func hasMinus(before string) bool {
	for _, minus := range [...]string{"-", "−", "–"} {
		if rest, ok := strings.CutSuffix(before, minus); ok && (rest == "" || strings.HasSuffix(rest, " ") || strings.HasSuffix(rest, "(")) {
			return true
		}
	}
	return false
}

func (f *finder) isStruck(a visible.Amount) bool { return f.page.Marks(a.Node)&visible.Struck != 0 }

// isAside reports that an amount ends a range, or stands in brackets, after another.
func isAside(between string) bool {
	switch strings.ToLower(strings.TrimSpace(between)) {
	case "-", "–", "—", "bis", "to", "à", "a", "=":
		return true
	}
	return strings.Count(between, "(") > strings.Count(between, ")") && !gistOf(between[strings.LastIndexByte(between, '('):]).has(audience)
}
