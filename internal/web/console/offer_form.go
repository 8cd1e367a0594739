package console

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/offer"
)

// reviewForm is a decision as it was sent.
type reviewForm struct {
	facts.Review
	Decision string
	// Unconfirmed says that it was refused for an unlikely amount.
	Unconfirmed bool
}

// readReviewForm takes as values the fields that differ from what the form started
// with. It sends that as "was.FIELD", unless it was empty.
func readReviewForm(r *http.Request) reviewForm {
	decision := field(r, "decision")
	values := offer.Correction{}
	for _, blank := range (offer.Offer{}).Values() {
		if name := string(blank.Field); r.Form.Has(name) && field(r, name) != field(r, "was."+name) {
			values[blank.Field] = field(r, name)
		}
	}
	for name := range r.Form {
		if (strings.HasPrefix(name, "fees.") || strings.HasPrefix(name, "terms.")) && field(r, name) != field(r, "was."+name) {
			values[offer.Field(name)] = field(r, name)
		}
	}
	if amount := field(r, "new_fee_price"); amount != "" {
		values[offer.Field("fees."+cmp.Or(field(r, "new_fee_name"), "fee"))] = amount
	}
	return reviewForm{Decision: decision, Review: facts.Review{
		Offer: r.PathValue("id"), By: field(r, "by"), Note: field(r, "note"), Approve: decision == "approve",
		Reading: field(r, "reading"), Values: values, Confirmed: field(r, "confirm") != "",
	}}
}

// input is the form's field for one value of an offer.
type input struct {
	Field      offer.Field
	Was, Value string
	// Quote is the site's text for an amount that is in doubt.
	Quote string
}

// inputs are those of one reading: the ones that must be filled, and the rest.
type inputs struct {
	Open, Others []input
	// Sent says that they come back with what staff entered, and Edited that the rest has some of that.
	Sent, Edited bool
	NewFee       input
}

// Inputs returns a reading's inputs. What was entered for another reading is not kept.
func (f reviewForm) Inputs(v facts.View) (all inputs) {
	all.Sent = f.Reading == v.Version()
	open, values := v.Open(), v.Values()
	for _, value := range values {
		in := input{Field: value.Field}
		if value.Value != "" {
			in.Was = app.Value(value.Field, value.Value)
		}
		in.Value = in.Was
		if typed, given := f.Values[value.Field]; given && all.Sent {
			in.Value = typed
		}
		if !slices.Contains(open, value.Field) {
			all.Others, all.Edited = append(all.Others, in), all.Edited || in.Value != in.Was
			continue
		}
		if value.Field != offer.FieldCurrency {
			in.Quote = v.SiteText(value.Field)
		}
		all.Open = append(all.Open, in)
	}
	for name, typed := range f.Values {
		fee, isFee := strings.CutPrefix(string(name), "fees.")
		if all.Sent && isFee && !slices.ContainsFunc(values, func(v offer.Value) bool { return v.Field == name }) {
			all.NewFee, all.Edited = input{Field: offer.Field(fee), Value: typed}, true
		}
	}
	return all
}

var labels = map[offer.Field]string{
	"sku": "SKU", "from_price": "Lowest of several", "high_price": "Highest price", "intro_duration": "Introductory for",
	"price_after": "Price afterwards", "vat_included": "VAT included",
}

// label names a field for staff.
func label(field offer.Field) string {
	if name, isFee := strings.CutPrefix(string(field), "fees."); isFee {
		return "Fee: " + name
	}
	if name, isTerm := strings.CutPrefix(string(field), "terms."); isTerm {
		return name
	}
	words := strings.ReplaceAll(string(field), "_", " ")
	return cmp.Or(labels[field], strings.ToUpper(words[:1])+words[1:])
}
