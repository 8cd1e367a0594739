package visible

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/wordmap"
)

// readNumber reads the number whose first digit is at start.
func readNumber(text string, start int) number {
	at, marked, spaced := start, false, false
	for {
		group := digitsAt(text, at)
		at += group
		if at+1 >= len(text) {
			break
		}
		if c := text[at]; isMark(c) && isDigit(text[at+1]) {
			at, marked = at+1, true
		} else if (c == '\'' || c == ' ' && !marked && group <= 3) && digitsAt(text, at+1) == 3 {
			at, spaced = at+1, true
		} else if strings.HasPrefix(text[at:], "’") && digitsAt(text, at+len("’")) == 3 {
			at, spaced = at+len("’"), true
		} else {
			break
		}
	}
	n := number{start: start, end: at, digits: text[start:at]}
	if spaced {
		n.digits = apostrophes.Replace(n.digits)
	}
	if start > 0 && text[start-1] == '.' && len(n.digits) == 2 { // "–.50" and "$.50"
		if c, size := utf8.DecodeLastRuneInString(text[:start-1]); unicode.Is(unicode.Pd, c) {
			n.start, n.digits = start-1-size, "0."+n.digits
		} else if unicode.Is(unicode.Sc, c) {
			n.start, n.digits = start-1, "0."+n.digits
		}
	}
	if at < len(text) && isMark(text[at]) {
		if dash := dashAt(text, at+1); dash > 0 && digitsAt(text, at+1+dash) == 0 {
			n.whole, n.end = !n.looksLikeMoney(), at+1+dash+dashAt(text, at+1+dash)
		}
	}
	return n
}

var apostrophes = strings.NewReplacer(" ", "'", "’", "'")

func digitsAt(text string, at int) (count int) {
	for at+count < len(text) && isDigit(text[at+count]) {
		count++
	}
	return count
}

// dashAt returns the length of the dash at an offset, or 0.
func dashAt(text string, at int) int {
	if c, size := utf8.DecodeRuneInString(text[at:]); c == '-' || c == '−' || c > 0x2000 && unicode.Is(unicode.Pd, c) {
		return size
	}
	return 0
}

// sign is a currency as a text writes it. The zero value stands for none.
type sign struct {
	start, end int
	text, code string
}

// maxSign is the length in bytes of the longest word for a currency.
const maxSign = 8

// signBefore finds the currency that ends at an offset, or one space before.
func signBefore(text string, end int) (sign, bool) {
	if end > 0 && isSpace[text[end-1]] {
		end--
	}
	start, wordEnd := end, end
	last, size := utf8.DecodeLastRuneInString(text[:end])
	switch {
	case last == '.': // "Fr."
		start, wordEnd = end-1, end-1
	case last == '$' || last > 0x7F && unicode.Is(unicode.Sc, last):
		start -= size
		if last == '$' {
			return dollarBefore(text, start), true
		}
		return signOf(text, start, end, end)
	}
	for size := letterBefore(text, start); size > 0 && wordEnd-start <= maxSign; size = letterBefore(text, start) {
		start -= size
	}
	return signOf(text, start, wordEnd, end)
}

// dollars are the countries' letters that stand before a $.
var dollars = map[string]string{
	"US": "USD", "USD": "USD", "C": "CAD", "CA": "CAD", "CAD": "CAD", "CDN": "CAD", "A": "AUD", "AU": "AUD", "AUD": "AUD", "NZ": "NZD", "NZD": "NZD",
	"HK": "HKD", "S": "SGD", "SG": "SGD", "MX": "MXN", "NT": "TWD", "R": "BRL",
}

// dollarBefore reads the $ at an offset, with its country. A single letter
// counts across a space only at the start of a line: "Plan A $5" is not Australian.
func dollarBefore(text string, at int) sign {
	end := len(strings.TrimSuffix(text[:at], " "))
	start := end
	for start > 0 && end-start <= 3 && letterBefore(text, start) == 1 {
		start--
	}
	code, known := dollars[text[start:end]]
	if !known || end < at && end-start == 1 && (text[start] != 'C' || start > 0 && text[start-1] != '\n') {
		start, code = at, ""
	}
	return sign{start, at + 1, text[start : at+1], code}
}

func letterBefore(text string, at int) (size int) {
	if c, size := utf8.DecodeLastRuneInString(text[:at]); unicode.IsLetter(c) {
		return size
	}
	return 0
}

// signAfter finds the currency that starts at an offset, or one space after.
func signAfter(text string, start int) (sign, bool) {
	if start < len(text) && isSpace[text[start]] {
		start++
	}
	end := start
	for end-start <= maxSign {
		c, size := utf8.DecodeRuneInString(text[end:])
		if end == start && (c == '$' || c > 0x7F && unicode.Is(unicode.Sc, c)) {
			return signOf(text, start, start+size, start+size)
		}
		if !unicode.IsLetter(c) {
			break
		}
		end += size
	}
	return signOf(text, start, end, end)
}

// lookalikes are currencies that far more often are a word, a unit or a part of a product's name.
const lookalikes = " ALL TOP CUP PEN MAD GEL BOB SOS MOP AMD BAM DOP PHP SSP CVE SDG STD LED MXV XXX XTS XAU XAG MTL DDR LTL ATS ESP ITL SIT ft FT FR fr RS rs try "

// otherSigns are written on pages, though hardly in markup.
var otherSigns = wordmap.New(map[string]string{"TL": "TRY", "円": "JPY", "元": "", "원": "KRW", "тг": "KZT", "р": "", "Dhs": "", "RM": "MYR"})

func signOf(text string, start, wordEnd, end int) (sign, bool) {
	word := text[start:wordEnd]
	if word == "" || len(word) > maxSign {
		return sign{}, false
	}
	code, ok := offer.CurrencySign(word)
	if !ok {
		code, ok = otherSigns.Find(word)
	}
	if !ok || strings.Contains(lookalikes, " "+word+" ") && (word != "fr" || !strings.HasPrefix(text[wordEnd:], ".")) {
		return sign{}, false
	}
	return sign{start, end, text[start:end], code}, true
}

// isMeasure reports that a bare number is part of a code, a date or a time, or has a unit.
func isMeasure(text string, start, end int) bool {
	if letterBefore(text, start) > 0 || strings.HasPrefix(text[end:], ".") && strings.Count(text[start:end], ".") == 1 && text[start] == '0' {
		return true
	}
	rest := strings.TrimPrefix(text[end:], " ")
	length := strings.IndexFunc(rest[:min(len(rest), maxSign)], func(c rune) bool { return !unicode.IsLetter(c) })
	if length < 0 {
		length = min(len(rest), maxSign)
	}
	return units.GetLower(rest[:length]) || strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "″")
}

var units = wordmap.Set("mm cm m km g kg mg l ml cl oz lb lbs in inch inches zoll ft x h uhr am pm v w kw kwh ghz mhz gb mb tb mbit gbit out stars sterne")
