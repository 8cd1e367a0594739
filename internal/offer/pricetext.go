package offer

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"
)

// maxPriceText is the length in bytes past which a text is prose, not a price.
const maxPriceText = 200

// priceText is what one written price says.
type priceText struct {
	text string
	// amount is empty if the text is ambiguous. readings then lists what it may mean.
	amount   string
	readings []string
	// rival is a second amount that the text gives without saying which applies.
	rival string

	high, regular, after, introDuration string
	currency, period, unit              string
	from                                bool
	vat                                 *bool
}

// HasAmount reports whether a text states a price, clearly or not.
func HasAmount(text string) bool {
	_, ok := readPrice(text, "")
	return ok
}

// readPrice reads a price property. ok is false if it states no price at all,
// like "on request". mark is the decimal mark, if that is known.
func readPrice(value any, mark string) (p priceText, ok bool) {
	p.text = text(value)
	if number, isNumber := value.(json.Number); isNumber {
		p.amount, _ = jsonAmount(number)
		return p, true
	}
	if p.text == "" || len(p.text) > maxPriceText {
		return p, strings.ContainsFunc(p.text, isDigit)
	}
	ts := tokenize(p.text).joinCents()
	periods, unit := ts.periods()
	p.unit, p.vat = unit, ts.vat()
	if len(periods) > 0 {
		p.period = periods[0]
	}
	amounts, currencies := ts.amounts(), ts.currencies()
	if len(currencies) > 0 {
		p.currency = currencies[0]
	}
	if len(amounts) == 0 {
		if freeWords[ts.at(0).text] && len(ts) <= 2 && ts.at(1).kind != wordToken {
			p.amount = "0.00"
		}
		return p, p.amount != "" || strings.ContainsFunc(p.text, isDigit)
	}
	mixed := len(slices.Compact(currencies)) > 1 || (len(amounts) > 1 && len(slices.Compact(periods)) > 1)
	if !mixed {
		p.assign(ts, amounts, mark)
	}
	return p, true
}

// assign gives each amount the role that the words before it say. If one stays
// without a role, the text is left without any amount.
func (p *priceText) assign(ts tokens, amounts []int, mark string) {
	read, start := *p, 0
	for _, at := range amounts {
		before := ts[start:at]
		start = at + 1
		values := readings(ts[at].text, ts[at].whole, mark)
		if ts.goesOn(at) {
			return
		}
		if len(values) != 1 {
			if len(amounts) == 1 {
				p.readings = values
			}
			return
		}
		var role *string
		switch {
		case before.has(regularWords):
			role = &read.regular
		case before.has(afterWords):
			role = &read.after
		case read.amount == "":
			if before.has(discountWords) || before.has(ceilingWords) || ts.negative(at) {
				return
			}
			role, read.from = &read.amount, before.has(fromWords)
		case values[0] == read.amount && before.countOthers() == 0: // repeated for screen readers
			continue
		case before.has(rangeWords) && before.countOthers() == 1 && compareAmounts(read.amount, values[0]) < 0:
			role, read.from = &read.high, true
		case before.countOthers() == 0 && len(ts)-ts.countOthers() >= 2: // each has its currency
			role = &read.rival
		}
		if role == nil || *role != "" {
			return
		}
		*role = values[0]
	}
	if read.amount == "" || ts[start:].has(discountWords) {
		return
	}
	if durations := ts.durations(); read.after != "" && len(durations) == 1 {
		read.introDuration = durations[0]
	}
	*p = read
}

// amounts returns the positions of the numbers that do not count something else.
func (ts tokens) amounts() (positions []int) {
	for i, t := range ts {
		if t.kind != numberToken {
			continue
		}
		next := ts.at(i + 1).text
		_, afterCurrency := ts.currencyAt(i - 1)
		counts := (quantityWords[next] && (!afterCurrency || next == "%")) || (ts.timeUnitAfter(i) != "" && !ts.looksLikeMoney(i))
		if !counts {
			positions = append(positions, i)
		}
	}
	return positions
}

// looksLikeMoney tells "CHF 20 Monat" and "19.90 month" from "20 € 12 Monate".
func (ts tokens) looksLikeMoney(i int) bool {
	_, afterCurrency := ts.currencyAt(i - 1)
	return ts[i].whole || strings.ContainsAny(ts[i].text, ".,") || (afterCurrency && ts.at(i-2).kind != numberToken)
}

// goesOn reports that the number at i is not the whole amount, as in "1,2 Mio" or "19⁹⁰".
func (ts tokens) goesOn(i int) bool {
	next, afterNext := ts.at(i+1).text, ts.at(i+2).text
	if next == "p" && (afterNext == "m" || afterNext == "a") {
		return false
	}
	if next == "." || next == "," {
		next = afterNext
	}
	raised := strings.ContainsFunc(next, func(r rune) bool { return unicode.Is(unicode.No, r) })
	return scaleWords[next] || (raised && !ts[i].whole && !strings.ContainsAny(ts[i].text, ".,"))
}

// negative reports a minus sign before the number at i, or before its currency.
func (ts tokens) negative(i int) bool {
	if _, afterCurrency := ts.currencyAt(i - 1); afterCurrency {
		i--
	}
	return ts.at(i-1).text == "-" && (ts[i].glued || i == 1)
}

// currencies returns the codes of the currencies that are named beside a number.
func (ts tokens) currencies() (codes []string) {
	for i := range ts {
		code, _ := ts.currencyAt(i)
		_, isSign := currencySigns[ts[i].text]
		if code != "" && (isSign || ts.at(i-1).kind == numberToken || ts.at(i+1).kind == numberToken || ts.at(i+1).text == "$") {
			codes = append(codes, code)
		}
	}
	return codes
}

// joinCents turns the French "19€90" into "19,90 €".
func (ts tokens) joinCents() tokens {
	for i := 1; i+1 < len(ts); i++ {
		euros, cents := ts[i-1], ts[i+1]
		if ts[i].text == "€" && ts[i].glued && cents.glued && euros.kind == numberToken && cents.kind == numberToken &&
			len(cents.text) == 2 && !strings.ContainsAny(euros.text+cents.text, ".,") && ts.at(i+2).text != "€" && ts.at(i-2).text != "€" {
			ts[i-1].text += "," + cents.text
			ts = slices.Delete(ts, i+1, i+2)
		}
	}
	return ts
}

func (ts tokens) has(words map[string]bool) bool {
	return slices.ContainsFunc(ts, func(t token) bool { return words[t.text] })
}

// countOthers counts the tokens that are not currencies.
func (ts tokens) countOthers() (count int) {
	for i := range ts {
		if _, ok := ts.currencyAt(i); !ok {
			count++
		}
	}
	return count
}
