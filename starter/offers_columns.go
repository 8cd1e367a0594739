package main

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/output"
)

func source(o offer.Offer) offer.Source {
	if len(o.Sources) == 0 {
		return offer.Source{}
	}
	return o.Sources[0]
}

func jsonCell(value any, empty bool) string {
	if empty {
		return ""
	}
	text, _ := json.Marshal(value) // strings only
	return string(text)
}

var offerColumns = []output.Column[facts.View]{
	{Name: "id", Value: func(o facts.View) string { return o.ID }},
	{Name: "provider", Value: func(o facts.View) string { return o.Provider }},
	{Name: "name", Value: func(o facts.View) string { return o.Name }},
	{Name: "variant", Value: func(o facts.View) string { return o.Variant }},
	{Name: "sku", Wide: true, Value: func(o facts.View) string { return o.SKU }},
	{Name: "price", Value: func(o facts.View) string { return o.Price }},
	{Name: "currency", Value: func(o facts.View) string { return o.Currency }},
	{Name: "period", Value: func(o facts.View) string { return o.Period }},
	{Name: "status", Value: func(o facts.View) string { return string(o.Status) }},
	{Name: "reason", Value: func(o facts.View) string {
		if o.UnderReview && o.Reason == "" {
			return "under_review"
		}
		return string(o.Reason)
	}},
	{Name: "from_price", Wide: true, Value: func(o facts.View) string { return strconv.FormatBool(o.FromPrice) }},
	{Name: "high_price", Wide: true, Value: func(o facts.View) string { return o.HighPrice }},
	{Name: "regular_price", Wide: true, Value: func(o facts.View) string { return o.RegularPrice }},
	{Name: "unit", Wide: true, Value: func(o facts.View) string { return o.Unit }},
	{Name: "intro_duration", Wide: true, Value: func(o facts.View) string { return o.IntroDuration }},
	{Name: "price_after", Value: func(o facts.View) string { return o.PriceAfter }},
	{Name: "minimum_term", Wide: true, Value: func(o facts.View) string { return o.MinimumTerm }},
	{Name: "fees", Wide: true, Value: func(o facts.View) string { return jsonCell(o.Fees, len(o.Fees) == 0) }},
	{Name: "terms", Wide: true, Value: func(o facts.View) string { return jsonCell(o.Terms, len(o.Terms) == 0) }},
	{Name: "vat_included", Wide: true, Value: func(o facts.View) string { return jsonCell(o.VATIncluded, o.VATIncluded == nil) }},
	{Name: "valid_from", Wide: true, Value: func(o facts.View) string { return o.ValidFrom }},
	{Name: "valid_until", Wide: true, Value: func(o facts.View) string { return o.ValidUntil }},
	{Name: "availability", Wide: true, Value: func(o facts.View) string { return o.Availability }},
	{Name: "verified_by", Wide: true, Value: func(o facts.View) string { return o.VerifiedBy }},
	{Name: "confirmed_at", Wide: true, Value: func(o facts.View) string { return output.Time(o.ConfirmedAt) }},
	{Name: "text", Value: func(o facts.View) string { return source(o.Offer).Text }},
	{Name: "url", Wide: true, Value: func(o facts.View) string { return source(o.Offer).URL }},
	{Name: "credit", Wide: true, Value: func(o facts.View) string { return source(o.Offer).Credit }},
	{Name: "reading", Wide: true, Value: func(o facts.View) string { return o.Reading }},
}

type offerColumn = output.Column[facts.View]

func offerColumnsNamed(names ...string) (columns []offerColumn) {
	for _, name := range names {
		column := offerColumns[slices.IndexFunc(offerColumns, func(c offerColumn) bool { return c.Name == name })]
		column.Wide = false
		columns = append(columns, column)
	}
	return columns
}

var (
	conditionsColumn = offerColumn{Name: "conditions", Value: func(o facts.View) string { return app.Conditions(o.Offer) }}
	changesColumn    = offerColumn{Name: "changes", Value: func(o facts.View) string { return app.Changes(o.Changes) }}
	feesColumn       = offerColumn{Name: "fees_total", Value: func(o facts.View) string { return o.FeesTotal() }}
	costColumns      = []offerColumn{
		{Name: "total_cost", Value: func(o facts.View) string { return o.TotalCost }},
		{Name: "total_cost_reason", Value: func(o facts.View) string { return string(o.TotalCostReason) }},
	}
)

// tableColumns are what a person needs to compare offers and, with forReview, to decide on them.
func tableColumns(forReview, withCost bool) []offerColumn {
	provider := offerColumn{Name: "provider", Value: func(o facts.View) string { return cmp.Or(o.Provider, o.Host) }}
	columns := slices.Concat(offerColumnsNamed("id"), []offerColumn{provider},
		offerColumnsNamed("name", "variant", "price", "currency", "period"), []offerColumn{conditionsColumn})
	if withCost {
		columns = append(columns, offerColumn{Name: "total_cost", Value: func(o facts.View) string { return cmp.Or(o.TotalCost, string(o.TotalCostReason)) }})
	}
	if columns = append(columns, offerColumnsNamed("status", "reason")...); forReview {
		columns = slices.Concat(columns, []offerColumn{changesColumn}, offerColumnsNamed("text", "url"))
	}
	return columns
}

// mostFieldColumns bounds the fees and terms that get a column, since sites name them.
const mostFieldColumns = 200

// fieldColumns returns a column for each fee and term of some offers, or for the most common.
func fieldColumns(offers func(yield func(facts.View) error) error) (columns []offerColumn, err error) {
	uses := map[offer.Field]int{}
	err = offers(func(o facts.View) error {
		for _, v := range o.Values() {
			if strings.Contains(string(v.Field), ".") && (uses[v.Field] > 0 || len(uses) < 100*mostFieldColumns) {
				uses[v.Field]++
			}
		}
		return nil
	})
	fields := slices.SortedFunc(maps.Keys(uses), func(a, b offer.Field) int { return cmp.Or(uses[b]-uses[a], cmp.Compare(a, b)) })
	fields = fields[:min(len(fields), mostFieldColumns)]
	slices.Sort(fields)
	for _, field := range fields {
		columns = append(columns, offerColumn{Name: string(field), Value: func(o facts.View) string { return o.FeeOrTerm(field) }})
	}
	return columns, err
}
