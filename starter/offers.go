package main

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/output"
	"github.com/galateo-crawler/galateo/internal/store"
)

type offersCommand struct {
	List    offersListCommand    `cmd:"" default:"withargs" help:"Print the verified offers."`
	Approve offersApproveCommand `cmd:"" help:"Verify held offers."`
	Reject  offersRejectCommand  `cmd:"" help:"Reject held offers; the same price stays rejected. A stale offer stops failing 'status --check'."`
	Dismiss offersDismissCommand `cmd:"" help:"Note that you have seen which verified offers a host has lost."`
	History offersHistoryCommand `cmd:"" help:"Print an offer's prices over time."`
}

// Help names the flags of the default subcommand, which the parser's help leaves out.
func (*offersCommand) Help() string {
	return "'starter offers' is short for 'starter offers list', which takes --held, --all, --distinct, --host, --type and --since."
}

type offersListCommand struct {
	filterFlags
	Held     bool `xor:"which" help:"Print what is not shown instead: held and stale offers, with the reason."`
	Distinct bool `help:"Print a plan that several pages or languages of a host show only once."`
	All      bool `xor:"which" help:"Print verified, held, stale and rejected offers."`
}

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

func (c *offersListCommand) Run(s *session) error {
	for _, typ := range c.Type {
		if !extract.IsA("Offer", typ) {
			return usageError("--type %s: offers have the type Offer; `starter records` has the products", typ)
		}
	}
	filter := store.OfferFilter{Filter: c.filter(), Verified: !c.Held, Held: c.Held || c.All, Stale: c.Held || c.All, Rejected: c.All}
	return s.reading(func() error {
		list := s.store.Offers.List
		if c.Distinct {
			list = s.store.Entities.DistinctOffers
		}
		return printAll(s, offerColumns, func(yield func(facts.View) error) error { return list(s.ctx, filter, yield) })
	})
}

type offersHistoryCommand struct {
	ID string `arg:""`
}

var priceColumns = []output.Column[facts.Step]{
	{Name: "at", Value: func(p facts.Step) string { return output.Time(p.At) }},
	{Name: "price", Value: func(p facts.Step) string { return p.Price }},
	{Name: "currency", Value: func(p facts.Step) string { return p.Currency }},
	{Name: "period", Value: func(p facts.Step) string { return p.Period }},
	{Name: "status", Value: func(p facts.Step) string { return string(p.Status) }},
	{Name: "reason", Value: func(p facts.Step) string { return string(p.Reason) }},
	{Name: "by", Value: func(p facts.Step) string { return p.By }},
	{Name: "url", Value: func(p facts.Step) string { return source(p.Offer).URL }},
}

func (c *offersHistoryCommand) Run(s *session) error {
	if err := s.open(false); err != nil {
		return err
	}
	prices, err := s.store.Offers.History(s.ctx, c.ID)
	if err == nil && len(prices) == 0 {
		err = fmt.Errorf("offer %s: %w", c.ID, store.ErrNotFound)
	}
	if err != nil {
		return err
	}
	return printList(s, priceColumns, prices)
}
