// Package offer reads prices and subscription terms from schema.org records,
// and judges whether they can be shown without a person's check. It does no I/O.
package offer

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/extract"
)

// Offer is one price of one product or plan. Amounts are exact decimal strings
// with at least two decimals, durations are ISO 8601, and what is unknown is empty.
type Offer struct {
	// Key names the offer on its page, whatever the order, price, currency,
	// period or page URL. It is unique among the offers of one Read.
	Key string `json:"-"`

	Name     string `json:"name,omitempty"`
	Variant  string `json:"variant,omitempty"` // what sets it apart from the product's other offers
	SKU      string `json:"sku,omitempty"`
	Provider string `json:"provider,omitempty"`

	Price          string `json:"price,omitempty"`      // what a new customer pays now
	FromPrice      bool   `json:"from_price,omitempty"` // Price is the lowest of several
	HighPrice      string `json:"high_price,omitempty"`
	RegularPrice   string `json:"regular_price,omitempty"` // the price without the current sale
	Currency       string `json:"currency,omitempty"`
	Period         string `json:"period,omitempty"`
	PeriodInferred bool   `json:"period_inferred,omitempty"` // taken from billingDuration, which may mean a term
	Unit           string `json:"unit,omitempty"`            // what Price buys, where that is not a period

	IntroDuration string `json:"intro_duration,omitempty"` // how long an introductory Price lasts
	PriceAfter    string `json:"price_after,omitempty"`    // what follows an introductory Price
	MinimumTerm   string `json:"minimum_term,omitempty"`
	Fees          []Fee  `json:"fees,omitempty"`

	VATIncluded  *bool             `json:"vat_included,omitempty"`
	ValidFrom    string            `json:"valid_from,omitempty"`  // a date, or an RFC 3339 time
	ValidUntil   string            `json:"valid_until,omitempty"` // a date, or an RFC 3339 time
	Availability string            `json:"availability,omitempty"`
	Terms        map[string]string `json:"terms,omitempty"` // notice period, allowance and the like

	Sources []Source `json:"sources"`

	// Unread holds the site's text for each fee or later price that has no single
	// reading. An offer that can be published has none.
	Unread map[Field]string `json:"unread,omitempty"`

	// Doubt is a reason to hold the offer that lies in the reading itself.
	Doubt Reason `json:"-"`
}

// Fee is an amount that is charged once, in the offer's currency.
type Fee struct {
	Name  string `json:"name,omitempty"`
	Price string `json:"price,omitempty"`
}

// Source says where an offer was read.
type Source struct {
	URL    string         `json:"url"`
	Syntax extract.Syntax `json:"syntax,omitempty"`
	Text   string         `json:"text,omitempty"` // the text that the price was read from
	Rule   string         `json:"rule,omitempty"`
	Credit string         `json:"credit,omitempty"`
	// Place is a short hash of where on its page a text was read. Other amounts,
	// another order and unrelated content leave it the same.
	Place string `json:"place,omitempty"`
}

// Origin describes the page or file that records came from.
type Origin struct {
	URL      string
	Provider string // replaces the provider that the records name
	Credit   string
	Now      time.Time // decides between a sale price and the regular one
}

// Fingerprint is a short hash of everything that is published, except Sources.
// For an offer in doubt it also covers the texts that were read.
func (o Offer) Fingerprint() string {
	texts := o.doubtfulTexts()
	o.Sources, o.Unread = nil, nil
	return hash(o, o.Doubt, texts)
}

// PriceFingerprint is a short hash of the amounts, currency, period and fees.
// Where an amount could not be read, its text stands in for it.
func (o Offer) PriceFingerprint() string {
	fees := make([]string, len(o.Fees))
	for i, fee := range o.Fees {
		fees[i] = fee.Price
	}
	slices.Sort(fees)
	var texts []string
	if o.Price == "" || o.Doubt == AmbiguousAmount {
		texts = o.doubtfulTexts()
	}
	return hash(o.Price, o.PriceAfter, o.Currency, o.Period, fees, texts)
}

func (o Offer) doubtfulTexts() []string {
	if o.Doubt == "" {
		return nil
	}
	texts := make([]string, len(o.Sources))
	for i, source := range o.Sources {
		texts[i] = source.Text
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

func hash(values ...any) string {
	encoded, _ := json.Marshal(values) // strings, booleans and their containers always encode
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:12])
}

// Rule returns the name of the site rule that the offer came from, or "" if it
// has a source that is not a rule.
func (o Offer) Rule() string {
	if len(o.Sources) == 0 || slices.ContainsFunc(o.Sources, func(s Source) bool { return s.Rule == "" }) {
		return ""
	}
	return o.Sources[0].Rule
}

// Validity returns the instants at which the offer begins and expires, each
// zero if open. A date counts in UTC, and an offer is valid through its last day.
func (o Offer) Validity() (from, until time.Time) {
	return instant(o.ValidFrom, 0), expiry(o.ValidUntil)
}

func expiry(validUntil string) time.Time { return instant(validUntil, 24*time.Hour) }

// instant reads an RFC 3339 time, or a date and the given time into that day.
func instant(value string, intoDay time.Duration) time.Time {
	if day, err := time.Parse(time.DateOnly, value); err == nil {
		return day.Add(intoDay)
	}
	t, _ := time.Parse(time.RFC3339, value)
	return t
}
