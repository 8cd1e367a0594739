package visible

import (
	"strings"

	"github.com/galateo-crawler/galateo/internal/offer"
)

// maxAmounts bounds the work of those who compare amounts. Later ones are not listed.
const maxAmounts = 5000

// Amount is a number that stands beside a currency, or is written as only money
// is: with two decimals, or with a dash for them.
type Amount struct {
	Start, End int // in Page.Text, with the currency
	Digits     int // where the number starts
	// Node is the innermost node around the number's first digit.
	Node int
	// Value is written as in an offer: "1299.00". Three digits after a single
	// separator count as thousands, unless the page's other amounts show that
	// separator to be the decimal mark.
	Value string
	// Ambiguous says that the separator could be either, and no other amount tells.
	Ambiguous bool
	// Sign is the currency as written, or "" for a bare number. Currency is its
	// ISO 4217 code, or "" if several currencies share the sign.
	Sign, Currency string

	number string // digits and separators
	whole  bool
}

// number is a written number, with the currencies on its two sides.
type number struct {
	start, end    int
	digits        string // with ' for each space or apostrophe
	whole         bool   // closed by a dash
	before, after sign
}

func (n *number) looksLikeMoney() bool {
	length := len(n.digits)
	return n.whole || length > 3 && isMark(n.digits[length-3])
}

func (p *Page) findAmounts() {
	text := p.Text
	var last number
	for at := 0; at < len(text) && len(p.Amounts) < maxAmounts; at++ {
		if text[at]-'0' > 9 {
			continue
		}
		n := readNumber(text, at)
		at = n.end - 1
		n.before, _ = signBefore(text, n.start)
		n.after, _ = signAfter(text, n.end)
		if n.before.end > 0 && n.before.start < last.after.end {
			if p.isFrenchCents(&last, &n) {
				last.digits, last.after.end = last.digits+","+n.digits, n.end
				continue
			}
			p.share(&last, &n)
		}
		p.add(&last)
		last = n
	}
	p.add(&last)
	p.settleValues()
}

// isFrenchCents recognises "19€95".
func (p *Page) isFrenchCents(euros, cents *number) bool {
	// With a space, as in "under 16 €12", and "23:00 €20", the first number may be none of the price.
	if euros.start > 0 && p.Text[euros.end] == ' ' {
		if c := p.Text[euros.start-1]; c == ':' || c == '-' || c != '\n' && p.Lang != "" && !strings.HasPrefix(p.Lang, "fr") {
			return false
		}
	}
	return cents.before.text == "€" && cents.before.end == cents.start && len(cents.digits) == 2 && euros.before.end == 0 &&
		p.Text[euros.end] != '\n' && !euros.looksLikeMoney() && cents.after.text != "€"
}

// share gives a currency that stands between two numbers to one of them.
func (p *Page) share(left, right *number) {
	s := right.before
	distance := func(from, to int) int { return to - from + 2*strings.Count(p.Text[from:to], "\n") }
	lean := 2 * (distance(left.end, s.start) - distance(s.end, right.start)) // to the right, if positive
	if left.before.end > 0 && distance(left.before.end, left.start) <= distance(left.end, s.start) {
		lean += 4
	}
	if right.after.end > 0 && distance(right.end, right.after.start) <= distance(s.end, right.start) && right.after.text == s.text && left.before.end == 0 && left.looksLikeMoney() {
		lean -= 4
	}
	if left.looksLikeMoney() != right.looksLikeMoney() {
		if lean++; left.looksLikeMoney() {
			lean -= 2
		}
	}
	if lean > 0 || lean == 0 && s.text != "€" {
		left.after = sign{}
	} else {
		right.before = sign{}
	}
}

// add lists a number if it is an amount.
func (p *Page) add(n *number) {
	if n.digits == "" {
		return
	}
	s := n.before
	if s.end == 0 || n.after.end > 0 && p.Text[n.start-1] == '\n' && p.Text[n.end] != '\n' {
		s = n.after
	}
	a := Amount{Start: n.start, End: n.end, Digits: n.start, Sign: s.text, Currency: s.code, number: n.digits, whole: n.whole}
	switch {
	case s.end == 0 && (!n.looksLikeMoney() || isMeasure(p.Text, n.start, n.end)), strings.HasPrefix(strings.TrimLeft(p.Text[n.end:min(len(p.Text), n.end+2)], " "), "%"):
		return
	case s.end > n.end:
		a.End = s.end
	case s.end > 0:
		a.Start = s.start
		if s.code == "" && n.after.code != "" && p.Text[n.end] != '\n' { // "$5 CAD"
			a.Currency, a.End = n.after.code, n.after.end
		}
	}
	a.Node = p.NodeAt(n.start)
	p.Amounts = append(p.Amounts, a)
}

// settleValues reads the numbers, with the decimal mark that the page uses.
func (p *Page) settleValues() {
	mark := p.DecimalMark()
	kept := p.Amounts[:0]
	for _, a := range p.Amounts {
		values := offer.Readings(a.number, a.whole, "")
		if len(values) == 0 {
			continue
		}
		if a.Value = values[0]; len(values) > 1 {
			a.Ambiguous = mark == ""
			if mark == "," || mark == "" && strings.Contains(a.number, ".") {
				a.Value = values[1]
			}
		}
		kept = append(kept, a)
	}
	p.Amounts = kept
}

// DecimalMark returns "." or "," if nearly all amounts with a currency and two
// decimals use it, and "" otherwise.
func (p *Page) DecimalMark() string {
	points, commas := 0, 0
	for i := range p.Amounts {
		if a := &p.Amounts[i]; a.Sign != "" && len(a.number) > 3 {
			switch a.number[len(a.number)-3] {
			case '.':
				points++
			case ',':
				commas++
			}
		}
	}
	switch {
	case points > 4*commas:
		return "."
	case commas > 4*points:
		return ","
	}
	return ""
}
