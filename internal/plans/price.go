package plans

import (
	"cmp"
	"slices"
	"strings"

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
