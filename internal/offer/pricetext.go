package offer

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"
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
	unreadAfter                         bool // a later price is given, with no single reading
	buysDuration                        bool // "für 3 Monate": the period, unless there is another
	currency, period, unit              string
	billed                              string // "billed annually"
	minimumTerm, notice                 string
	fees                                []Fee
	vat                                 *bool
	from, free, once, money             bool
	waived                              bool // a fee is said not to be charged
	unclear                             bool // it has amounts whose roles could not be told
	// unknown holds the words that were not understood, and wording the passages that they stand in.
	unknown []string
	wording string
}

// HasAmount reports whether a text states a price, clearly or not.
func HasAmount(text string) bool {
	_, ok := readPrice(text, "")
	return ok
}

// readPrice reads a price property. ok is false if it states no price at all,
// like "on request". mark is the decimal mark, if that is known.
func readPrice(value any, mark string) (p priceText, ok bool) {
	written := text(value)
	if number, isNumber := value.(json.Number); isNumber {
		p.text = written
		p.amount, _ = jsonAmount(number)
		return p, true
	}
	if written == "" || len(written) > maxPriceText {
		ok = strings.ContainsFunc(written, isDigit)
		return priceText{text: written, unclear: ok}, ok
	}
	r := newReader(written)
	r.read(mark)
	return r.priceText, r.free || strings.ContainsFunc(written, isDigit)
}

// reader takes a short text apart. Each step marks the tokens that it has
// understood, so that what is left at the end is what nobody has read.
type reader struct {
	priceText
	runes    runes
	ts       tokens
	spans    []span
	mentions []mention
	mixed    bool // it names several currencies
	unsure   bool // its unit may be a period
}

func newReader(text string) *reader {
	r := &reader{runes: runesOf(text)}
	r.text, r.ts = text, r.runes.tokens().joinCents()
	return r
}

func (r *reader) read(mark string) {
	r.readCurrencies()
	r.vat = r.ts.vat()
	r.readSpans()
	r.readContract()
	r.readPeriods()
	r.readIntroduction()
	r.readAmounts(mark)
	r.readUnknown()
}

// settle draws what follows once all that is said about a price has been put together.
func (p *priceText) settle() {
	if p.period == "" {
		p.period = p.billed
	} else if p.minimumTerm == "" && compareDurations(p.billed, p.period) > 0 { // paid in advance
		p.minimumTerm = ParseDuration(p.billed)
	}
	switch {
	case p.introDuration == "" || p.after != "" || p.unreadAfter:
	case p.buysDuration && p.period == "":
		p.period, p.introDuration = asPeriod(p.introDuration), ""
	default: // "19.95 während 12 Monaten statt 59.–"
		p.after = p.regular
	}
}

// readUnknown notes the passages with words that no step has read.
func (r *reader) readUnknown() {
	ts := r.ts
	var passages []string
	for i := 0; i < len(ts); i++ {
		if !r.isUnknown(i) {
			continue
		}
		first, last := i, i
		for j := i - 1; j >= 0 && !ts[j].used && ts[j].clause == ts[i].clause; j-- {
			if ts[j].kind != signToken {
				first = j
			}
		}
		for ; i < len(ts) && !ts[i].used; i++ {
			if r.isUnknown(i) {
				last, r.unknown = i, append(r.unknown, ts[i].text)
			} else if ts[i].kind == wordToken && ts[i].glued && last >= i-2 { // "Internet-Abo"
				last = i
			}
		}
		passages = append(passages, r.passage(first, last))
	}
	if r.unsure {
		passages, r.unknown = append(passages, "/"+r.unit), append(r.unknown, "/"+r.unit)
	}
	r.wording = strings.Join(passages, ", ")
}

func (r *reader) isUnknown(i int) bool {
	ts, t := r.ts, &r.ts[i]
	if t.used || t.isFiller() || t.isCurrency {
		return !t.used && t.is(planWord) && ts.beside(i, -1, withWord) >= 0
	}
	// One or two letters beside an amount are a currency's short name, as in "99 TL".
	besideAmount := ts.at(i-1).kind == numberToken && ts[i-1].used || ts.at(i+1).kind == numberToken && ts[i+1].used
	return r.money || t.kind != wordToken || !besideAmount || utf8.RuneCountInString(t.text) > 2 || t.is(^scale)
}

func (r *reader) passage(first, last int) string {
	return string(r.runes[r.ts[first].start:r.ts[last].end])
}

// conditionFor returns the passages that were not understood, unless they only
// repeat words of the offer's name.
func (p priceText) conditionFor(name string) string {
	if len(p.unknown) == 0 {
		return ""
	}
	named := tokenize(name)
	for _, word := range p.unknown {
		if !slices.ContainsFunc(named, func(t token) bool { return t.text == word }) {
			return p.wording
		}
	}
	return ""
}

// as reads the text as the value of a property that has a role of its own, so
// that "danach 39.95" is the amount of a later price.
func (p priceText) as(r role) priceText {
	if p.amount != "" || p.unclear || p.readings != nil {
		return p
	}
	switch {
	case r == later:
		p.amount, p.after, p.unreadAfter = p.after, "", false
	case r == regular || r == struckThrough:
		p.amount, p.regular = p.regular, ""
	case len(p.fees) == 1 && p.after == "" && p.regular == "":
		if r != oneOff { // the price of the activation itself, or a fee in the price's place
			p.wording = cmp.Or(p.wording, p.fees[0].Name)
			for _, t := range tokenize(p.fees[0].Name) {
				p.unknown = append(p.unknown, t.text)
			}
		}
		p.amount, p.fees = p.fees[0].Price, nil
	}
	return p
}
