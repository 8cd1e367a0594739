package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os/user"
	"strconv"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/output"
	"github.com/galateo-crawler/galateo/internal/store"
)

type offersCommand struct {
	List    offersListCommand    `cmd:"" default:"withargs" help:"Print the verified offers."`
	Approve offersApproveCommand `cmd:"" help:"Verify held offers."`
	Reject  offersRejectCommand  `cmd:"" help:"Reject held offers; the same price stays rejected. A stale offer stops failing 'status --check'."`
	History offersHistoryCommand `cmd:"" help:"Print an offer's prices over time."`
}

type offersListCommand struct {
	filterFlags
	Held bool `xor:"which" help:"Print what is not shown instead: held and stale offers, with the reason."`
	All  bool `xor:"which" help:"Print verified, held, stale and rejected offers."`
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

var offerColumns = []output.Column[store.Offer]{
	{Name: "id", Value: func(o store.Offer) string { return o.ID }},
	{Name: "provider", Value: func(o store.Offer) string { return o.Provider }},
	{Name: "name", Value: func(o store.Offer) string { return o.Name }},
	{Name: "variant", Value: func(o store.Offer) string { return o.Variant }},
	{Name: "sku", Wide: true, Value: func(o store.Offer) string { return o.SKU }},
	{Name: "price", Value: func(o store.Offer) string { return o.Price }},
	{Name: "currency", Value: func(o store.Offer) string { return o.Currency }},
	{Name: "period", Value: func(o store.Offer) string { return o.Period }},
	{Name: "status", Value: func(o store.Offer) string { return string(o.Status) }},
	{Name: "reason", Value: func(o store.Offer) string {
		if o.UnderReview && o.Reason == "" {
			return "under_review"
		}
		return string(o.Reason)
	}},
	{Name: "from_price", Wide: true, Value: func(o store.Offer) string { return strconv.FormatBool(o.FromPrice) }},
	{Name: "high_price", Wide: true, Value: func(o store.Offer) string { return o.HighPrice }},
	{Name: "regular_price", Wide: true, Value: func(o store.Offer) string { return o.RegularPrice }},
	{Name: "unit", Wide: true, Value: func(o store.Offer) string { return o.Unit }},
	{Name: "intro_duration", Wide: true, Value: func(o store.Offer) string { return o.IntroDuration }},
	{Name: "price_after", Value: func(o store.Offer) string { return o.PriceAfter }},
	{Name: "minimum_term", Wide: true, Value: func(o store.Offer) string { return o.MinimumTerm }},
	{Name: "fees", Wide: true, Value: func(o store.Offer) string { return jsonCell(o.Fees, len(o.Fees) == 0) }},
	{Name: "terms", Wide: true, Value: func(o store.Offer) string { return jsonCell(o.Terms, len(o.Terms) == 0) }},
	{Name: "vat_included", Wide: true, Value: func(o store.Offer) string { return jsonCell(o.VATIncluded, o.VATIncluded == nil) }},
	{Name: "valid_from", Wide: true, Value: func(o store.Offer) string { return o.ValidFrom }},
	{Name: "valid_until", Wide: true, Value: func(o store.Offer) string { return o.ValidUntil }},
	{Name: "availability", Wide: true, Value: func(o store.Offer) string { return o.Availability }},
	{Name: "verified_by", Wide: true, Value: func(o store.Offer) string { return o.VerifiedBy }},
	{Name: "confirmed_at", Wide: true, Value: func(o store.Offer) string { return output.Time(o.ConfirmedAt) }},
	{Name: "text", Value: func(o store.Offer) string { return source(o.Offer).Text }},
	{Name: "url", Wide: true, Value: func(o store.Offer) string { return source(o.Offer).URL }},
	{Name: "credit", Wide: true, Value: func(o store.Offer) string { return source(o.Offer).Credit }},
}

func (c *offersListCommand) Run(s *session) error {
	for _, typ := range c.Type {
		if !extract.IsA("Offer", typ) {
			return usageError("--type %s: offers have the type Offer; `starter records` has the products", typ)
		}
	}
	filter := store.OfferFilter{Filter: c.filter(), Verified: !c.Held, Held: c.Held || c.All, Stale: c.Held || c.All, Rejected: c.All}
	return s.reading(func() error {
		return printAll(s, offerColumns, func(yield func(store.Offer) error) error { return s.store.Offers(s.ctx, filter, yield) })
	})
}

type reviewFlags struct {
	IDs []string `arg:"" name:"id" help:"From 'starter offers --held'."`
	By  string   `placeholder:"WHO" help:"Who decides. Default: your login name."`
}

func (f reviewFlags) decide(s *session, review store.Review, done string) error {
	if me, err := user.Current(); err == nil {
		review.By = me.Username
	}
	if review.By = cmp.Or(f.By, review.By); review.By == "" {
		return usageError("say who decides with --by")
	}
	if err := s.open(false); err != nil {
		return err
	}
	var failures []error
	for _, review.Offer = range f.IDs {
		if err := s.store.ReviewOffer(s.ctx, review); err != nil {
			failures = append(failures, err)
			continue
		}
		// The price is named, since a crawl may have changed it after the person looked.
		prices, err := s.store.Prices(s.ctx, review.Offer)
		if failures = append(failures, err); len(prices) > 0 {
			last := prices[len(prices)-1]
			say("Offer %s (%s, %s %s) is %s by %s.", review.Offer, last.Name, cmp.Or(last.Price, source(last.Offer).Text), last.Currency, done, review.By)
		}
	}
	return errors.Join(failures...)
}

type offersApproveCommand struct {
	reviewFlags
	Price    string `placeholder:"AMOUNT" help:"The right amount, where the site's text leaves it in doubt."`
	Currency string `placeholder:"CODE" help:"The currency, where the site names none."`
}

func (c *offersApproveCommand) Run(s *session) error {
	if c.Price != "" && len(c.IDs) > 1 {
		return usageError("--price is for one offer at a time")
	}
	return c.decide(s, store.Review{Approve: true, Price: c.Price, Currency: c.Currency}, "verified")
}

type offersRejectCommand struct{ reviewFlags }

func (c *offersRejectCommand) Run(s *session) error { return c.decide(s, store.Review{}, "rejected") }

type offersHistoryCommand struct {
	ID string `arg:""`
}

var priceColumns = []output.Column[store.Price]{
	{Name: "at", Value: func(p store.Price) string { return output.Time(p.At) }},
	{Name: "price", Value: func(p store.Price) string { return p.Price }},
	{Name: "currency", Value: func(p store.Price) string { return p.Currency }},
	{Name: "period", Value: func(p store.Price) string { return p.Period }},
	{Name: "status", Value: func(p store.Price) string { return string(p.Status) }},
	{Name: "reason", Value: func(p store.Price) string { return string(p.Reason) }},
	{Name: "by", Value: func(p store.Price) string { return p.By }},
	{Name: "url", Value: func(p store.Price) string { return source(p.Offer).URL }},
}

func (c *offersHistoryCommand) Run(s *session) error {
	if err := s.open(false); err != nil {
		return err
	}
	prices, err := s.store.Prices(s.ctx, c.ID)
	if err == nil && len(prices) == 0 {
		err = fmt.Errorf("offer %s: %w", c.ID, store.ErrNotFound)
	}
	if err != nil {
		return err
	}
	return printList(s, priceColumns, prices)
}
