package plans

import "strings"

// This file reads what a line such as "Erwachsene: 12 €" says is sold.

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
	p.prose = p.prose || l.end-l.start > maxName && isSentence(f.text(p.line)) && label.naming > 0 && !label.isVariant()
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
