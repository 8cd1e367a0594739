package offer

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Field names one published value of an offer: its key in JSON, or "fees.NAME" or "terms.NAME".
type Field string

// The fields that other packages name.
const (
	FieldPrice      Field = "price"
	FieldPriceAfter Field = "price_after"
	FieldCurrency   Field = "currency"
	FieldValidUntil Field = "valid_until"
)

const (
	feePrefix  = "fees."
	termPrefix = "terms."
)

// plainField is a field that every offer has. It is either a text or a flag.
type plainField struct {
	name  Field
	parse func(string) (string, error)
	text  func(*Offer) *string
	flag  func(*Offer) *bool
}

const fieldVAT Field = "vat_included"

var plainFields = []plainField{
	{name: "name", parse: parseText, text: func(o *Offer) *string { return &o.Name }},
	{name: "variant", parse: parseText, text: func(o *Offer) *string { return &o.Variant }},
	{name: "sku", parse: parseText, text: func(o *Offer) *string { return &o.SKU }},
	{name: "provider", parse: parseText, text: func(o *Offer) *string { return &o.Provider }},
	{name: FieldPrice, parse: parseAmount, text: func(o *Offer) *string { return &o.Price }},
	{name: "from_price", parse: parseFlag, flag: func(o *Offer) *bool { return &o.FromPrice }},
	{name: "high_price", parse: parseAmount, text: func(o *Offer) *string { return &o.HighPrice }},
	{name: "regular_price", parse: parseAmount, text: func(o *Offer) *string { return &o.RegularPrice }},
	{name: FieldCurrency, parse: parseCurrency, text: func(o *Offer) *string { return &o.Currency }},
	{name: "period", parse: parsePeriod, text: func(o *Offer) *string { return &o.Period }},
	{name: "period_inferred", parse: parseFlag, flag: func(o *Offer) *bool { return &o.PeriodInferred }},
	{name: "unit", parse: parseText, text: func(o *Offer) *string { return &o.Unit }},
	{name: "intro_duration", parse: parseDuration, text: func(o *Offer) *string { return &o.IntroDuration }},
	{name: FieldPriceAfter, parse: parseAmount, text: func(o *Offer) *string { return &o.PriceAfter }},
	{name: MinimumTerm, parse: parseDuration, text: func(o *Offer) *string { return &o.MinimumTerm }},
	{name: fieldVAT, parse: parseFlag}, // has three states
	{name: "valid_from", parse: ParseDate, text: func(o *Offer) *string { return &o.ValidFrom }},
	{name: FieldValidUntil, parse: ParseDate, text: func(o *Offer) *string { return &o.ValidUntil }},
	{name: "availability", parse: parseAvailability, text: func(o *Offer) *string { return &o.Availability }},
}

func (f plainField) get(o *Offer) string {
	switch {
	case f.text != nil:
		return *f.text(o)
	case f.flag != nil && *f.flag(o):
		return "true"
	case f.name == fieldVAT && o.VATIncluded != nil:
		return strconv.FormatBool(*o.VATIncluded)
	}
	return ""
}

func (f plainField) set(o *Offer, value string) {
	switch {
	case f.text != nil:
		*f.text(o) = value
	case f.flag != nil:
		*f.flag(o) = value == "true"
	case value == "":
		o.VATIncluded = nil
	default:
		o.VATIncluded = new(value == "true")
	}
}

// Value is what one field of an offer holds.
type Value struct {
	Field Field  `json:"field"`
	Value string `json:"value"`
}

// Values lists every field that a Correction can set, empty ones too: those
// that all offers have, then this offer's fees and terms.
func (o Offer) Values() []Value {
	values := make([]Value, 0, len(plainFields)+len(o.Fees)+len(o.Terms))
	for _, f := range plainFields {
		values = append(values, Value{f.name, f.get(&o)})
	}
	for i, field := range o.feeFields() {
		values = append(values, Value{field, o.Fees[i].Price})
	}
	for _, name := range slices.Sorted(maps.Keys(o.Terms)) {
		values = append(values, Value{Field(termPrefix + name), o.Terms[name]})
	}
	return values
}

// FeeOrTerm returns the value of "fees.NAME" or "terms.NAME".
func (o Offer) FeeOrTerm(field Field) string {
	if name, isTerm := strings.CutPrefix(string(field), termPrefix); isTerm {
		return o.Terms[name]
	}
	if at := slices.Index(o.feeFields(), field); at >= 0 {
		return o.Fees[at].Price
	}
	return ""
}

// feeFields names each fee. One without a name is "fees.fee", and the second of a name ends in " (2)".
func (o Offer) feeFields() []Field {
	fields := make([]Field, len(o.Fees))
	taken := make(map[Field]bool, len(o.Fees))
	for i, fee := range o.Fees {
		plain := feePrefix + cmp.Or(fee.Name, "fee")
		fields[i] = Field(plain)
		for n := 2; taken[fields[i]]; n++ {
			fields[i] = Field(plain + " (" + strconv.Itoa(n) + ")")
		}
		taken[fields[i]] = true
	}
	return fields
}

// Difference is a field that two offers do not agree on. An absent value is
// empty, and an amount without a single reading is the site's text in quotes.
type Difference struct {
	Field Field  `json:"field"`
	Old   string `json:"old"`
	New   string `json:"new"`
}

// Differences lists what changed from one offer to another, in the order of Values.
func Differences(old, next Offer) (differences []Difference) {
	was, is := old.stated(), next.stated()
	for _, v := range slices.Concat(next.Values(), old.Values()) {
		if was[v.Field] != is[v.Field] {
			differences = append(differences, Difference{v.Field, was[v.Field], is[v.Field]})
			was[v.Field] = is[v.Field]
		}
	}
	return differences
}

// stated returns each field's value, or else the site's text for it in quotes.
func (o Offer) stated() map[Field]string {
	stated := map[Field]string{}
	for _, v := range o.Values() {
		stated[v.Field] = v.Value
	}
	for _, field := range o.unreadAmounts() {
		stated[field] = "“" + o.SiteText(field) + "”"
	}
	return stated
}

// SiteText returns the site's own words for an amount: those of an unread fee or
// later price, and otherwise those of the price.
func (o Offer) SiteText(field Field) string {
	if text, ok := o.Unread[field]; ok {
		return text
	}
	texts := make([]string, len(o.Sources))
	for i, source := range o.Sources {
		texts[i] = source.Text
		for _, unread := range slices.Sorted(maps.Values(o.Unread)) {
			texts[i] = strings.Replace(texts[i], "; "+unread, "", 1)
		}
	}
	slices.Sort(texts)
	return strings.Join(slices.Compact(texts), "; ")
}
