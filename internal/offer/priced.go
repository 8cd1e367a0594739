package offer

import (
	"cmp"
	"slices"
	"strings"
)

// priced makes an offer of a price and its fees.
func priced(p part, fees []part, source Source) Offer {
	if len(p.steps) > 0 {
		p.after, p.unreadAfter = p.steps[0].amount, p.steps[0].amount == ""
		p.introDuration = cmp.Or(p.steps[0].starts, p.term(), p.introDuration, p.steps[0].introDuration)
	}
	p.settle()
	o := Offer{
		Price: p.amount, FromPrice: p.from, HighPrice: p.high, RegularPrice: p.regular, Currency: p.currency,
		Period: p.period, PeriodInferred: p.inferred, Unit: p.unit, PriceAfter: p.after, IntroDuration: p.introDuration,
		MinimumTerm: p.minimumTerm, VATIncluded: p.vat, ValidFrom: p.validFrom, ValidUntil: p.validTo, Terms: p.unreadDates,
	}
	if o.PriceAfter == "" && !p.unreadAfter {
		o.MinimumTerm = cmp.Or(p.term(), o.MinimumTerm)
	}
	if p.notice != "" {
		o.Terms = joinTerms(o.Terms, map[string]string{NoticePeriod: p.notice})
	}
	o.addSteps(p)
	fees = slices.DeleteFunc(slices.Clone(fees), func(fee part) bool { return fee.amount == "" && fee.waived })
	o.addFees(p, fees)

	texts := []string{p.text}
	for i, other := range slices.Concat([]part{p}, p.steps, fees) {
		if other.amount == "" && i > 0 {
			texts = append(texts, other.text)
		} else if other.amount != "" && (other.disputed || differ(o.Currency, other.currency)) {
			o.Doubt = SourcesDisagree
		}
		o.Currency = cmp.Or(o.Currency, other.currency)
	}
	if len(o.unreadAmounts()) > 0 {
		o.Doubt = AmbiguousAmount
	}
	source.Text = strings.Join(texts, "; ")
	o.Sources = []Source{source}
	return o
}

// addSteps notes a later price that could not be read, and any prices after it.
func (o *Offer) addSteps(p part) {
	for i, step := range p.steps {
		field := FieldPriceAfter
		if i > 0 {
			o.Terms = joinTerms(o.Terms, map[string]string{laterPricePrefix + step.starts: step.amount})
			field = Field(termPrefix + laterPricePrefix + step.starts)
		}
		if step.amount == "" {
			o.noteUnread(field, step.text)
		}
	}
	if p.unreadAfter {
		o.noteUnread(FieldPriceAfter, p.text)
	}
}

// addFees adds the fees that have properties of their own, and those in the price's text.
func (o *Offer) addFees(p part, fees []part) {
	texts := map[string][]string{} // of the unread fees, by name
	add := func(fee Fee, text string) {
		if o.Fees = append(o.Fees, fee); fee.Price == "" {
			texts[fee.Name] = append(texts[fee.Name], text)
		}
	}
	for _, fee := range fees {
		add(Fee{Name: fee.name, Price: fee.amount}, fee.text)
	}
	for _, fee := range p.fees {
		if !slices.ContainsFunc(fees, func(other part) bool { return other.amount == fee.Price }) {
			add(fee, p.text)
		}
	}
	if sortFees(o.Fees); len(texts) == 0 {
		return
	}
	for i, field := range o.feeFields() {
		if fee := o.Fees[i]; fee.Price == "" {
			o.noteUnread(field, texts[fee.Name][0])
			texts[fee.Name] = texts[fee.Name][1:]
		}
	}
}

// unknownCondition returns the words that were not understood beside a price, a
// later price or the waiver of a fee. Other words beside a fee only name it.
func unknownCondition(price part, fees []part, name string) string {
	var passages []string
	for _, p := range slices.Concat([]part{price}, price.steps, fees) {
		if wording := p.conditionFor(name + " " + p.name); wording != "" && (p.role != oneOff || p.waived) {
			passages = append(passages, wording)
		}
	}
	return tidy(strings.Join(passages, ", "))
}
