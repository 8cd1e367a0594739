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
	duration := g.has(timeUnit) && g.numbers > 0 && !g.has(leadIn)
	if g.qualifiesOnly() && !duration || g.first&action != 0 || isTrial(g) {
		return "", before
	}
	end, open := 0, false
	for w := range wordsOf(before) {
		letter := w.end-w.start == 1 && startsUpper(before[w.start:]) || w.start == end && end > 0 // the size in "Abo M"
		leads := w.is(filler | leadIn | costs | former)
		names := !leads && !w.is(priceNoun|currency|adverb|per) && !w.unit
		goesOn := open && !leads && !strings.Contains(before[end:w.start], ":") // "Plein tarif"
		if open = letter || names || goesOn; open {
			end = w.end
		}
	}
	if rest := before[end:]; strings.Count(before[:end], "(") > strings.Count(before[:end], ")") {
		end += strings.IndexByte(rest, ')') + 1
	} else if strings.HasPrefix(rest, "+") {
		end++
	}
	return trim(oneLine(before[:end])), before[end:]
}

// settleLabel notes what reads as a sentence, and looks for a label after the amount where none is before it.
func (f *finder) settleLabel(p *price, pricesInLine int) {
	if at := strings.LastIndex(p.label, ". "); at > 20 && startsUpper(p.label[at+2:]) {
		p.label, p.prose = p.label[at+2:], true
	}
	p.prose = p.prose || f.isProse(p, pricesInLine)
	if article, rest, found := strings.Cut(p.label, " "); found && p.prose && lexicon.GetLower(article)&filler != 0 {
		p.label = rest
	}
	if p.label == "" || p.prose && gistOf(p.tail).has(audience) {
		p.takeTrailingLabel()
	}
}

func (f *finder) isProse(p *price, pricesInLine int) bool {
	const mostWords, mostBytesEach = 12, 170
	text, label := f.text(p.line), gistOf(p.label)
	if label.words-label.numbers > mostWords || gistOf(p.tail).naming > mostWords || len(text) > mostBytesEach*pricesInLine {
		return true
	}
	if label.has(pitch) || p.label != "" && gistOf(p.lead).senses&(costs|priceNoun) == costs {
		return true
	}
	long, worded := len(text) > maxName, label.naming > 0 && !label.isVariant()
	answers := p.line > 0 && strings.HasSuffix(strings.TrimRight(f.text(p.line-1), " +"), "?")
	return answers && (long || worded && strings.HasSuffix(text, ".")) || long && worded && isSentence(text)
}

// takeTrailingLabel reads the "Kinder" of "4 € für Kinder".
func (p *price) takeTrailingLabel() {
	const mostWords = 5
	for w := range wordsOf(p.tail) {
		if w.qualifies() && !w.is(numeral) {
			continue
		}
		between := p.tail[:w.start]
		direct := !gistOf(between).has(timeUnit|adverb|per) && !strings.ContainsAny(between, "(/")
		if w.is(audience) || p.label == "" && direct && !w.is(numeral|contract|denial|fee|badge|saving) {
			label, _, _ := strings.Cut(p.tail[w.start:], ". ")
			p.label, _ = splitLabel(label)
			p.tail, p.trailing = between, true
			p.prose = p.prose || !w.is(audience) && gistOf(label).words > mostWords
		}
		return
	}
}
