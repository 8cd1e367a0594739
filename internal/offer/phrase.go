package offer

import (
	"cmp"
	"slices"
)

// Phrase is what a short text says about a price: "CHF 19.95/Mt. statt 59.–",
// or a line that has none of its own, such as "inkl. MwSt." or "Aktivierung 59.–".
// Amounts and durations are written as in an Offer.
type Phrase struct {
	Text string

	// Price is empty if the text gives none, or none with a single reading.
	Price string
	// Readings lists what an ambiguous price such as "1.015" may mean.
	Readings []string
	// Rival is a second price that the text gives without saying which applies.
	Rival     string
	FromPrice bool
	Free      bool // the price is a word, such as "gratis"

	HighPrice, RegularPrice   string
	IntroDuration, PriceAfter string
	Currency                  string
	// Money says that a currency is named, even by a sign that several share, such as "$".
	Money        bool
	Period, Unit string
	Once         bool // it is said to be paid once
	// Billed is the period of "billed annually". Beside a shorter Period it is the
	// offer's minimum term, and without a Period it stands in for that.
	Billed string

	MinimumTerm, NoticePeriod string
	Fees                      []Fee
	FeeWaived                 bool // "keine Aktivierungsgebühr"
	VATIncluded               *bool

	// Unknown holds the passages that were not understood. Beside a price they
	// may be a condition, and Offer keeps them as the term PriceCondition.
	Unknown string
	// Doubt is AmbiguousAmount if an amount has no single reading or no clear
	// role, and SourcesDisagree if there is a Rival.
	Doubt Reason

	unknown     []string
	unreadAfter bool
}

// ReadPhrase reads one price with the words around it, or one line of terms.
// decimalMark is "." or ",", or "" if it is not known.
func ReadPhrase(text, decimalMark string) Phrase {
	p, _ := readPrice(text, decimalMark)
	if p.amount != "" {
		p.settle()
	}
	phrase := Phrase{
		Text: p.text, Price: p.amount, Readings: p.readings, Rival: p.rival, FromPrice: p.from, Free: p.free,
		HighPrice: p.high, RegularPrice: p.regular, IntroDuration: p.introDuration, PriceAfter: p.after,
		Currency: p.currency, Money: p.money, Period: p.period, Unit: p.unit, Once: p.once, Billed: p.billed,
		MinimumTerm: p.minimumTerm, NoticePeriod: p.notice, Fees: p.fees, FeeWaived: p.waived, VATIncluded: p.vat,
		Unknown: p.wording, unknown: p.unknown, unreadAfter: p.unreadAfter,
	}
	if p.unclear || p.unreadAfter || hasUnreadFee(p.fees) {
		phrase.Doubt = AmbiguousAmount
	} else if p.rival != "" {
		phrase.Doubt = SourcesDisagree
	}
	return phrase
}

// With returns p, with what it leaves open filled from another line about the
// same price. The line's own Price, any doubt about that, and its Unknown are left out.
func (p Phrase) With(line Phrase) Phrase {
	if p.Period == "" && !p.Once {
		p.Period, p.Once = line.Period, line.Once
	}
	if p.PriceAfter == "" && !p.unreadAfter && !differ(p.Period, line.Period) {
		p.PriceAfter, p.unreadAfter = line.PriceAfter, line.unreadAfter
	}
	p.RegularPrice = cmp.Or(p.RegularPrice, line.RegularPrice)
	p.IntroDuration = cmp.Or(p.IntroDuration, line.IntroDuration)
	p.Currency, p.Money = cmp.Or(p.Currency, line.Currency), p.Money || line.Money
	p.Unit, p.Billed = cmp.Or(p.Unit, line.Unit), cmp.Or(p.Billed, line.Billed)
	p.MinimumTerm = cmp.Or(p.MinimumTerm, line.MinimumTerm)
	p.NoticePeriod = cmp.Or(p.NoticePeriod, line.NoticePeriod)
	p.VATIncluded = cmp.Or(p.VATIncluded, line.VATIncluded)
	for _, fee := range line.Fees {
		if !slices.Contains(p.Fees, fee) {
			p.Fees = append(slices.Clip(p.Fees), fee)
		}
	}
	if line.unreadAfter || hasUnreadFee(line.Fees) {
		p.Text += "; " + line.Text
	}
	return p
}

// Offer returns the phrase as an offer without a key. The source's Text is the
// phrase's, unless it is set. Unknown words that only repeat the name are dropped.
func (p Phrase) Offer(name string, source Source) Offer {
	written := priceText{
		text: cmp.Or(source.Text, p.Text), amount: p.Price, from: p.FromPrice, high: p.HighPrice, regular: p.RegularPrice,
		introDuration: p.IntroDuration, after: p.PriceAfter, unreadAfter: p.unreadAfter, currency: p.Currency,
		period: p.Period, unit: p.Unit, billed: p.Billed, minimumTerm: p.MinimumTerm, notice: p.NoticePeriod,
		fees: p.Fees, vat: p.VATIncluded, unknown: p.unknown, wording: p.Unknown,
	}
	o := priced(part{priceText: written}, nil, source)
	o.Name = tidy(name)
	o.noteCondition(written.conditionFor(o.Name))
	o.Doubt = cmp.Or(o.Doubt, p.Doubt)
	return o
}
