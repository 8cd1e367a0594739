package offer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/extract"
)

// MinimumTerm is the name of the additionalProperty that holds a minimum term,
// for which schema.org has no property.
const MinimumTerm = "minimum_term"

// The names of terms that the reader makes itself.
const (
	// NoticePeriod is the term that says how early to cancel.
	NoticePeriod = "notice_period"
	eligibility  = "eligible"
)

var (
	// minimumTermNames are compared without case, spaces or punctuation.
	minimumTermNames = set("minimumterm minimumcontractterm contractterm mindestlaufzeit mindestvertragsdauer " +
		"mindestvertragslaufzeit vertragslaufzeit duréeminimale duréedengagement durataminima")
	availabilities = func() map[string]string {
		names := map[string]string{"oos": "OutOfStock"}
		for name := range set("InStock OutOfStock SoldOut Discontinued PreOrder PreSale BackOrder " +
			"LimitedAvailability OnlineOnly InStoreOnly MadeToOrder Reserved") {
			names[strings.ToLower(name)] = name
		}
		return names
	}()
)

// candidate is an offer as one record states it.
type candidate struct {
	Offer
	link     string   // the offer's or product's own URL
	readings []string // what an ambiguous price may mean
	words    []string // of the name and the variant

	restricted bool   // the whole offer is for some customers or quantities only
	function   string // its businessFunction, unless that is to sell
	urlLabel   string // what sets its link apart from those of its twins

	termsHash, wholeHash string // order twins, and are made when needed
}

// readRecord reads a trimmed record: a subject with its offers, or one offer alone.
func (r *Result) readRecord(record extract.Record, origin Origin) (found []*candidate) {
	subject, offers := record.Data, extract.Values(record.Data["offers"])
	if offers == nil {
		subject, offers = nil, []any{record.Data}
	}
	source := Source{URL: origin.URL, Syntax: record.Syntax, Rule: record.Rule, Credit: origin.Credit}
	exact := map[string]bool{}
	for _, value := range offers {
		offer, _ := value.(object)
		parts := partsOf(offer)
		if r.watch(parts, origin.Now); len(parts) == 0 {
			r.noteUnpriced(subject, offer, source, origin.Provider)
		}
		prices, fees := choose(parts, origin.Now)
		for _, price := range prices {
			c := &candidate{Offer: priced(price, fees, source), readings: price.readings, link: cmp.Or(text(offer["url"]), text(subject["url"]))}
			c.name(subject, offer, price, len(prices) > 1)
			c.readTerms(offer, price.eligible)
			c.noteCondition(unknownCondition(price, fees, c.Name+" "+c.Variant))
			c.restricted, c.function = price.eligible.restricts, functionOf(offer)
			exact[c.Price] = exact[c.Price] || !c.FromPrice
			found = append(found, c)
		}
	}
	// An aggregate's lowest price adds nothing to the offer that has that price.
	return slices.DeleteFunc(found, func(c *candidate) bool { return c.FromPrice && c.Price != "" && exact[c.Price] })
}

// name fills in what the offer is for, and who makes it.
func (o *Offer) name(subject, offer object, price part, oneOfSeveral bool) {
	o.Name = cmp.Or(text(subject["name"]), text(offer["name"]), price.name)
	labels := []string{text(offer["name"]), text(subject["color"]), text(subject["size"]), price.condition}
	if oneOfSeveral {
		labels = append(labels, price.name)
	}
	if condition := lastSegment(text(offer["itemCondition"])); !strings.HasPrefix(strings.ToLower(condition), "new") {
		labels = append(labels, strings.TrimSuffix(condition, "Condition"))
	}
	o.Variant = strings.Join(slices.DeleteFunc(slices.Compact(labels), func(label string) bool {
		return label == "" || strings.EqualFold(label, o.Name)
	}), ", ")
	for _, property := range codeProperties {
		o.SKU = cmp.Or(o.SKU, text(offer[property]), text(subject[property]))
	}
	// A plan's brand is its provider, while that of other goods is their maker.
	if o.Provider = text(offer["seller"]); o.Provider == "" && o.Period != "" {
		o.Provider = text(subject["brand"])
	}
}

func (o *Offer) readTerms(offer object, eligible condition) {
	o.Availability = availabilities[squash(lastSegment(text(offer["availability"])))]
	o.MinimumTerm = cmp.Or(quantityDuration(minimumOf(offer["eligibleDuration"]), "minValue", ""), o.MinimumTerm)
	terms := map[string]string{}
	if eligible.text != "" {
		terms[eligibility] = eligible.text
	}
	for _, value := range extract.Values(offer["additionalProperty"]) {
		term, _ := value.(object)
		name := text(term["name"])
		written := strings.TrimSpace(text(term["value"]) + " " + cmp.Or(text(term["unitText"]), text(term["unitCode"])))
		if minimumTermNames[squash(name)] {
			if d := ParseDuration(written); d != "" {
				o.MinimumTerm = d
				if notice := readTermLine(written).notice; notice != "" {
					o.Terms = joinTerms(o.Terms, map[string]string{NoticePeriod: notice})
				}
				continue
			}
		}
		terms[name] = cmp.Or(terms[name], written)
	}
	o.Terms = joinTerms(terms, o.Terms)
}

// minimumOf returns an eligibleDuration only as a QuantitativeValue, whose
// minValue is a minimum term. A plain one says how long the offer stands.
func minimumOf(eligibleDuration any) object {
	quantity, _ := eligibleDuration.(object)
	return quantity
}

// joinTerms returns the terms of both, without changing either. Those of a win.
func joinTerms[K comparable](a, b map[K]string) map[K]string {
	if len(a)+len(b) == 0 {
		return nil
	}
	if len(b) == 0 {
		return a
	}
	joined := maps.Clone(b)
	maps.Copy(joined, a)
	return joined
}
