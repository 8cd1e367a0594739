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

	MinimumTerm, NoticePeriod string
	Fees                      []Fee
	VATIncluded               *bool

	// Doubt is AmbiguousAmount if an amount has no single reading or no clear
	// role, SourcesDisagree if there is a Rival, and UnknownCondition if words
	// that were not understood may limit the price.
	Doubt Reason
}

// ReadPhrase reads one price with the words around it, or one line of terms.
// decimalMark is "." or ",", or "" if it is not known.
func ReadPhrase(text, decimalMark string) Phrase {
	p, stated := readPrice(text, decimalMark)
	phrase := Phrase{
		Text: p.text, Price: p.amount, Readings: p.readings, Rival: p.rival, FromPrice: p.from,
		HighPrice: p.high, RegularPrice: p.regular, IntroDuration: p.introDuration, PriceAfter: p.after,
		Currency: p.currency, Money: p.currency != "", Period: p.period, Unit: p.unit, VATIncluded: p.vat,
	}
	if stated && p.amount == "" {
		phrase.Doubt = AmbiguousAmount
	} else if p.rival != "" {
		phrase.Doubt = SourcesDisagree
	}
	return phrase
}

// With returns p, with what it leaves open filled from another line about the
// same price. The line's own Price, and any doubt about that, is left out.
func (p Phrase) With(line Phrase) Phrase {
	if p.Period == "" && !p.Once {
		p.Period, p.Once = line.Period, line.Once
	}
	p.RegularPrice = cmp.Or(p.RegularPrice, line.RegularPrice)
	p.IntroDuration = cmp.Or(p.IntroDuration, line.IntroDuration)
	p.PriceAfter = cmp.Or(p.PriceAfter, line.PriceAfter)
	p.Currency, p.Money = cmp.Or(p.Currency, line.Currency), p.Money || line.Money
	p.Unit = cmp.Or(p.Unit, line.Unit)
	p.MinimumTerm = cmp.Or(p.MinimumTerm, line.MinimumTerm)
	p.NoticePeriod = cmp.Or(p.NoticePeriod, line.NoticePeriod)
	p.VATIncluded = cmp.Or(p.VATIncluded, line.VATIncluded)
	for _, fee := range line.Fees {
		if !slices.Contains(p.Fees, fee) {
			p.Fees = append(slices.Clip(p.Fees), fee)
		}
	}
	return p
}

// Offer returns the phrase as an offer without a key. The source's Text is the
// phrase's, unless it is set.
func (p Phrase) Offer(name string, source Source) Offer {
	source.Text = cmp.Or(source.Text, p.Text)
	o := Offer{
		Name: tidy(name), Price: p.Price, FromPrice: p.FromPrice, HighPrice: p.HighPrice, RegularPrice: p.RegularPrice,
		Currency: p.Currency, Period: p.Period, Unit: p.Unit, IntroDuration: p.IntroDuration, PriceAfter: p.PriceAfter,
		MinimumTerm: p.MinimumTerm, Fees: p.Fees, VATIncluded: p.VATIncluded, Sources: []Source{source}, Doubt: p.Doubt,
	}
	if p.NoticePeriod != "" {
		o.Terms = map[string]string{"notice_period": p.NoticePeriod}
	}
	if o.Price == "" {
		o.Doubt = AmbiguousAmount
	}
	return o
}
