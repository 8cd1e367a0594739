package offer

import (
	"slices"
	"strings"

	"golang.org/x/text/currency"
)

func isCurrencyCode(word string) bool {
	unit, err := currency.ParseISO(word)
	return (err == nil && unit != currency.XXX) || recentCurrencies[word]
}

// currencyAt returns the code of the currency that is named at i, if that is certain.
func (ts tokens) currencyAt(i int) string {
	if ts[i].text == "$" {
		return dollars[ts.at(i-1).text]
	}
	return ts[i].currency
}

// ParseCurrency reads a code or an unmistakable sign as an ISO 4217 code, or returns "".
func ParseCurrency(text string) string {
	ts := tokenize(strings.ToUpper(text))
	for i := range ts {
		if code := ts.currencyAt(i); code != "" {
			return code
		}
	}
	return ""
}

// readCurrencies reads the signs of currencies, and the codes that stand beside a number.
func (r *reader) readCurrencies() {
	ts := r.ts
	for i := range ts {
		if !ts[i].isCurrency {
			continue
		}
		if _, isSign := currencySigns[ts[i].text]; !isSign && ts.at(i-1).kind != numberToken && ts.at(i+1).kind != numberToken && ts.at(i+1).text != "$" {
			continue
		}
		code := ts.currencyAt(i)
		if ts[i].used, r.money = true, true; ts[i].text == "$" && code != "" {
			ts[i-1].used = true
		}
		r.mixed = r.mixed || differ(r.currency, code)
		if r.currency == "" {
			r.currency = code
		}
	}
}

// joinCents turns the French "19€90" into "19,90 €".
func (ts tokens) joinCents() tokens {
	for i := 1; i+1 < len(ts); i++ {
		euros, cents := &ts[i-1], &ts[i+1]
		if ts[i].text == "€" && ts[i].glued && cents.glued && euros.kind == numberToken && cents.kind == numberToken &&
			len(cents.text) == 2 && !strings.ContainsAny(euros.text+cents.text, ".,") && ts.at(i+2).text != "€" && ts.at(i-2).text != "€" {
			euros.text, ts[i].end = euros.text+","+cents.text, cents.end
			ts = slices.Delete(ts, i+1, i+2)
		}
	}
	return ts
}

// looksLikeMoney tells "CHF 20 Monat" and "19.90 month" from "20 € 12 Monate".
func (ts tokens) looksLikeMoney(i int) bool {
	return ts[i].hasDecimals() || (ts.at(i-1).isCurrency && ts.at(i-2).kind != numberToken)
}

// vat reads phrases such as "inkl. MwSt." and "HT". It returns nil if there is none.
func (ts tokens) vat() *bool {
	for i := range ts {
		t := &ts[i]
		if t.text == "ttc" || t.text == "ht" {
			t.used = true
			return new(t.text == "ttc")
		}
		if !t.is(vatWord) {
			continue
		}
		for _, offset := range []int{-1, 1, -2, -3, -4} { // "inkl. 8.1 % gesetzl. MwSt."
			near := ts.at(i + offset)
			if !near.is(included | excluded) {
				continue
			}
			t.used, near.used = true, true
			if ts.at(i+offset-1).text == "non" { // "TVA non comprise" is read at "non"; "non inclusa IVA" here
				ts[i+offset-1].used = true
				return new(false)
			}
			if near.text == "non" && ts.at(i+offset+1).is(included) {
				ts[i+offset+1].used = true
			}
			return new(near.is(included))
		}
	}
	return nil
}

// ParseVAT reads whether VAT is included from a yes, a no or a phrase such as
// "inkl. MwSt.". It returns nil for anything else.
func ParseVAT(text string) *bool {
	if flag, ok := flags[strings.ToLower(strings.TrimSuffix(lastSegment(text), "."))]; ok {
		return new(flag == "true")
	}
	return tokenize(text).vat()
}

// lastSegment reduces "https://schema.org/InStock" and "schema:InStock" to "InStock".
func lastSegment(term string) string {
	return term[strings.LastIndexAny(term, "/:#")+1:]
}
