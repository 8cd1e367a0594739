package plans

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/galateo-crawler/galateo/internal/visible"
)

// maxPriceLine is the length in bytes past which a line's amounts are not looked at.
const maxPriceLine = 400

// price is an amount that may be what something costs, with the clause around it.
type price struct {
	visible.Amount
	line int
	// lead and tail are the clause's words before and after the amount, without the label.
	lead, tail string
	label      string // what the clause says is sold
	of         string // what the label is a variant of, by an earlier clause
	trailing   bool   // the label follows the amount
	prose      bool   // it stands in a sentence
	added      bool   // it follows a plus sign
	beside     []int  // lines that qualify it, the nearest first
}

// findPrices lists the amounts that are no former price, fee, saving or the like.
func (f *finder) findPrices() (prices []*price) {
	for i := range f.lines {
		l := &f.lines[i]
		if l.end-l.start > maxPriceLine || len(prices) >= maxPrices {
			continue
		}
		if len(l.amounts) == 0 {
			l.amounts = f.impliedAmount(i)
		}
		if len(l.amounts) == 0 || f.zone(l.amounts[0].Node)&aside != 0 {
			continue
		}
		found := f.pricesIn(i)
		l.priced, prices = len(found) > 0, append(prices, found...)
	}
	return prices
}

// pricesIn cuts a line into a clause for each price. Other amounts stay in the clause that they stand in.
func (f *finder) pricesIn(i int) (prices []*price) {
	text, l := f.page.Text, &f.lines[i]
	from := l.start // of the clause in hand
	end := l.start  // of the amount before
	var last *price
	for k, a := range l.amounts {
		a = f.withLowerBound(a, end)
		if a.Start < end || a.End > l.end {
			continue
		}
		next := l.end
		if k+1 < len(l.amounts) {
			next = max(a.End, l.amounts[k+1].Start)
		}
		cut := end
		if k > 0 {
			cut += clauseBreak(text[end:a.Start], last != nil && labelsFollow(last, text[end:a.Start], text[a.End:next]))
		}
		before, between := text[cut:a.Start], text[end:a.Start]
		end = a.End
		if !f.isMoney(i, a) || !f.isPrice(i, a, before, text[a.End:next]) || k > 0 && isAside(between) {
			continue
		}
		p := &price{Amount: a, line: i, added: strings.HasSuffix(strings.TrimSpace(between), "+") || k == 0 && i > 0 && f.text(i-1) == "+"}
		if last != nil {
			last.tail, from = text[last.End:cut], cut
		}
		p.label, p.lead = splitLabel(text[from:a.Start])
		if first := l.amounts[0]; last == nil && k > 0 { // "Basic, statt 59.– nur 39.–"
			p.label, _ = splitLabel(text[from:max(from, first.Start)])
			p.lead = before
			if p.label == "" {
				p.label, p.lead = splitLabel(before)
			}
		}
		p.tail, last, prices = text[a.End:l.end], p, append(prices, p)
	}
	for _, p := range prices {
		f.settleLabel(p, len(prices))
	}
	prose := slices.ContainsFunc(prices, func(p *price) bool { return p.prose })
	for _, p := range prices {
		p.prose = prose
		// "Tageskarte: Erwachsene 10 €, Kinder 5 €" and "Tageskarte 10 € (ermäßigt 6 €)"
		if whole, part, found := strings.Cut(p.label, ": "); found && len(prices) > 1 && gistOf(part).isVariant() {
			p.of, p.label = whole, part
		} else if first := prices[0]; p != first && gistOf(p.label).isVariant() && (first.of != "" || !gistOf(first.label).isVariant()) {
			p.of = cmp.Or(first.of, first.label)
		}
	}
	return prices
}

// labelsFollow reports a line of the form "10 € für Erwachsene, 5 € für Kinder".
func labelsFollow(last *price, between, after string) bool {
	if last.label == "" {
		return gistOf(after).naming > 0
	}
	return gistOf(between).first&purpose != 0 && gistOf(after).first&purpose != 0 && gistOf(after).has(audience)
}

// clauseBreak returns where, in the text between two amounts, the second one's clause starts.
func clauseBreak(between string, labelFollows bool) int {
	const separators = ",;|·•(+"
	if at := strings.LastIndex(between, ". "); at >= 0 && startsUpper(between[at+2:]) && gistOf(between[:at]).naming > 0 && len(between)-at > 12 {
		return at + 1
	}
	if labelFollows {
		if at := strings.LastIndexAny(between, separators+"/"); at >= 0 {
			return at
		}
		return len(between)
	}
	if at := strings.LastIndex(between, " / "); at >= 0 && gistOf(between[at:]).first&audience != 0 {
		return at
	}
	at := strings.IndexAny(between, separators)
	if at >= 0 && between[at] == '(' && strings.Contains(between[at:], ")") {
		at = strings.IndexByte(between, ')') + 1
	}
	for w := range wordsOf(between) {
		if at >= 0 && w.start > at {
			break
		}
		if !w.qualifies() || w.is(former|later|restating|numeral) || w.is(leadIn) && at < 0 || w.is(adverb) && w.start > 2 && strings.Contains(between[w.end:], ":") {
			if at < 0 || !w.is(former|later|restating) && gistOf(between[at:]).words == 0 {
				return w.start
			}
		}
	}
	if at < 0 {
		return len(between)
	}
	return at
}

// isAside reports that an amount ends a range, or stands in brackets, after another.
func isAside(between string) bool {
	switch strings.ToLower(strings.TrimSpace(between)) {
	case "-", "–", "—", "bis", "to", "à", "a", "=":
		return true
	}
	return strings.Count(between, "(") > strings.Count(between, ")") && !gistOf(between[strings.LastIndexByte(between, '('):]).has(audience)
}

// isPrice tells a price from an amount that the words around it give another role.
func (f *finder) isPrice(i int, a visible.Amount, before, after string) bool {
	if f.isStruck(a) || isScaled(after) || hasMinus(before) || len(a.Value) >= len("1000000.00") {
		return false
	}
	if g := gistOf(before); g.has(former|restating) && g.specific <= 3 || g.has(saving) && !g.has(selling|audience|badge) || g.has(later) && g.naming <= 1 && !g.has(free) || g.has(fee) && !g.has(denial) {
		return false
	}
	if g := gistOf(before); g.numbers > 0 && g.naming <= 1 && !g.has(free) && (g.has(timeUnit) && f.phrase(before+"1 €").PriceAfter != "" || g.naming == 0 && strings.Contains(before, "=")) {
		return false // "ab dem 7. Monat", or a sum
	}
	if g := gistOf(before); g.has(standard) && g.specific == 1 && f.isBesideSale(i) {
		return false
	}
	count := 0
	for w := range wordsOf(after) {
		if count++; count > 2 || w.is(denial|timeUnit|adverb|billing) && !strings.HasPrefix(after[w.start:], "off") && !strings.HasPrefix(after[w.start:], "einmal") ||
			strings.ContainsAny(after[:w.start], "+(,|·") {
			break
		}
		if w.is(fee|saving) && !strings.HasPrefix(strings.ToLower(after[w.start:]), "total") || strings.EqualFold(after[w.start:w.end], "off") {
			return false
		}
	}
	return gistOf(before).naming > 0 || !f.hasRoleAbove(i)
}

// isBesideSale tells a regular price beside a lower one from the full fare beside a reduced ticket.
func (f *finder) isBesideSale(i int) bool {
	for near := max(0, i-1); near < min(i+2, len(f.lines)); near++ {
		amounts := f.lines[near].amounts
		if near == i && len(amounts) > 1 && !f.gist(i).has(audience) || near != i && len(amounts) > 0 && f.gist(near).naming == 0 || near < i && len(amounts) == 0 && f.gist(near).has(timeUnit|adverb) && f.gist(near).qualifiesOnly() {
			return true
		}
	}
	return false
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

// isTrial recognises "1 Monat gratis, danach".
func isTrial(before gist) bool { return before.has(free) && before.has(later) && before.naming <= 3 }

// splitLabel parts "Erwachsene: ab" into the label and what leads up to the amount.
func splitLabel(before string) (label, lead string) {
	g := gistOf(before)
	if isPlainName(before) && !strings.HasPrefix(strings.ToLower(before), "solo ") || g.words == 1 && g.has(timeUnit) && startsUpper(trim(before)) {
		return trim(before), ""
	}
	if g.qualifiesOnly() && !(g.has(timeUnit) && g.numbers > 0 && !g.has(leadIn)) || g.first&action != 0 || isTrial(g) {
		return "", before
	}
	end, open := 0, false
	for w := range wordsOf(before) {
		letter := w.end-w.start == 1 && startsUpper(before[w.start:]) || w.start == end && end > 0 // the size in "Abo M"
		if letter || !w.is(filler|leadIn|priceNoun|costs|currency|adverb|per|former) && !w.unit || open && !w.is(filler|leadIn|costs|former) && !strings.Contains(before[end:w.start], ":") {
			end, open = w.end, true
		} else {
			open = false
		}
	}
	if rest := before[end:]; strings.Count(before[:end], "(") > strings.Count(before[:end], ")") {
		end += strings.IndexByte(rest, ')') + 1
	} else if strings.HasPrefix(rest, "+") {
		end++
	}
	return trim(oneLine(before[:end])), before[end:]
}

// settleLabel takes a label from after the amount, as in "4 € für Kinder", and notes what reads as a sentence.
func (f *finder) settleLabel(p *price, pricesInLine int) {
	const mostLabelWords, mostTailWords, mostBytesEach = 12, 12, 170
	l, tail := &f.lines[p.line], gistOf(p.tail)
	if at := strings.LastIndex(p.label, ". "); at > 20 && startsUpper(p.label[at+2:]) {
		p.label, p.prose = p.label[at+2:], true
	}
	label := gistOf(p.label)
	p.prose = p.prose || label.words-label.numbers > mostLabelWords || tail.naming > mostTailWords || l.end-l.start > mostBytesEach*pricesInLine ||
		label.has(pitch) || p.label != "" && gistOf(p.lead).senses&(costs|priceNoun) == costs
	if answer := p.line > 0 && strings.HasSuffix(strings.TrimRight(f.text(p.line-1), " +"), "?"); answer && (l.end-l.start > maxName || label.naming > 0 && !label.isVariant() && strings.HasSuffix(f.text(p.line), ".")) {
		p.prose = true
	}
	for w := range wordsOf(p.label) {
		if p.prose && w.is(filler) && w.end < len(p.label) && w.start == 0 { // an article
			p.label = trim(p.label[w.end:])
		}
		break
	}
	if p.label != "" && (!p.prose || !tail.has(audience)) {
		return
	}
	for w := range wordsOf(p.tail) {
		if w.qualifies() && !w.is(numeral) {
			continue
		}
		between := p.tail[:w.start]
		if w.is(audience) || p.label == "" && !w.is(numeral|contract|denial|fee|badge|saving) && !gistOf(between).has(timeUnit|adverb|per) && !strings.ContainsAny(between, "(/") {
			label, _, _ := strings.Cut(p.tail[w.start:], ". ")
			p.label, _ = splitLabel(label)
			p.trailing = true
			p.tail, p.prose = between, p.prose || !w.is(audience) && gistOf(label).words > 5
		}
		return
	}
}

func (f *finder) isStruck(a visible.Amount) bool { return f.page.Marks(a.Node)&visible.Struck != 0 }
