package offer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Correction holds the values that a person gives to an offer's fields, as typed.
// An empty value removes the field. A fee or term that the offer lacks is added.
type Correction map[Field]string

// FieldError says why a field cannot be published as it is given, or left.
type FieldError struct {
	Field Field
	Err   error
}

func (e *FieldError) Error() string { return string(e.Field) + ": " + e.Err.Error() }
func (e *FieldError) Unwrap() error { return e.Err }

// Apply returns the offer as a person publishes it: corrected, and without doubt.
// The error is a *FieldError if a value cannot be read, or one of Open is left open.
func (c Correction) Apply(o Offer) (Offer, error) {
	corrected, err := c.set(o)
	if err != nil {
		return o, err
	}
	if open := corrected.Open(); len(open) > 0 {
		return o, &FieldError{open[0], c.whyOpen(o, open[0])}
	}
	if corrected.HighPrice != "" && compareAmounts(corrected.HighPrice, corrected.Price) < 0 {
		return o, &FieldError{"high_price", fmt.Errorf("%s is below the price, so correct or remove it", corrected.HighPrice)}
	}
	if from, until := corrected.Validity(); !until.IsZero() && !from.Before(until) && (c["valid_from"] != "" || c[FieldValidUntil] != "") {
		return o, &FieldError{FieldValidUntil, errors.New("lies before valid_from")}
	}
	corrected.Doubt = ""
	return corrected, nil
}

func (c Correction) whyOpen(o Offer, field Field) error {
	if _, removed := c[field]; removed {
		return errors.New("an offer needs one, so it cannot be removed")
	}
	if field == FieldCurrency {
		return errors.New("it has no currency, so one must be given")
	}
	what := "amount"
	if field == FieldPrice {
		what = "price"
	}
	return fmt.Errorf("%.80q is in doubt, so the %s must be given", o.SiteText(field), what)
}

// Standing returns the part of a correction that still holds for a later reading:
// the fields of which the site says the same as in the reading that was corrected.
// Both are offers as they were read, before any correction.
func (c Correction) Standing(read, later Offer) Correction {
	was, is := read.stated(), later.stated()
	standing := maps.Clone(c)
	maps.DeleteFunc(standing, func(field Field, _ string) bool {
		return was[field] != is[field] || (field == FieldPrice && read.SiteText(field) != later.SiteText(field))
	})
	return standing
}

// Carry applies a standing correction to a later reading. Unlike Apply it leaves
// the doubts that the correction does not settle, for Judge to find.
func (c Correction) Carry(later Offer) Offer {
	corrected, err := c.set(later)
	if err != nil || len(c) == 0 {
		return later
	}
	if later.Doubt != SourcesDisagree && later.Doubt != "" {
		corrected.Doubt = corrected.OwnDoubt()
	}
	return corrected
}

func (c Correction) set(o Offer) (Offer, error) {
	feeFields := o.feeFields()
	o.Fees, o.Terms, o.Unread = slices.Clone(o.Fees), maps.Clone(o.Terms), maps.Clone(o.Unread)
	var removedFees []int
	for _, field := range slices.Sorted(maps.Keys(c)) {
		value, err := parseField(field, c[field])
		if err != nil {
			return o, &FieldError{field, err}
		}
		delete(o.Unread, field)
		if name, isFee := strings.CutPrefix(string(field), feePrefix); isFee {
			switch at := slices.Index(feeFields, field); {
			case at >= 0 && value == "":
				removedFees = append(removedFees, at)
			case at >= 0:
				o.Fees[at].Price = value
			case value != "":
				o.Fees = append(o.Fees, Fee{Name: name, Price: value})
			default:
				return o, &FieldError{field, errors.New("the offer has no such fee")}
			}
		} else if name, isTerm := strings.CutPrefix(string(field), termPrefix); isTerm {
			if o.Terms = joinTerms(map[string]string{name: value}, o.Terms); value == "" {
				delete(o.Terms, name)
			}
		} else {
			plainFieldNamed(field).set(&o, value)
			o.PeriodInferred = o.PeriodInferred && field != "period"
		}
	}
	slices.Sort(removedFees)
	for _, at := range slices.Backward(removedFees) {
		o.Fees = slices.Delete(o.Fees, at, at+1)
	}
	sortFees(o.Fees)
	if len(o.Unread) == 0 {
		o.Unread = nil
	}
	return o, nil
}

func sortFees(fees []Fee) {
	slices.SortFunc(fees, func(a, b Fee) int { return cmp.Or(cmp.Compare(a.Name, b.Name), compareAmounts(a.Price, b.Price)) })
}

// Then returns one correction that does to a reading what c and a later one do in turn.
func (c Correction) Then(later Correction, read Offer) Correction {
	both := Correction{}
	maps.Copy(both, c)
	for field, value := range later {
		_, corrected := c[field]
		isAddedFee := corrected && strings.HasPrefix(string(field), feePrefix) && !slices.Contains(read.feeFields(), field)
		if both[field] = value; isAddedFee && strings.TrimSpace(value) == "" {
			delete(both, field)
		}
	}
	return both
}
