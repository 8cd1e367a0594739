package main

import (
	"fmt"
	"slices"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/output"
	"github.com/galateo-crawler/galateo/internal/store"
)

type offersCommand struct {
	List    offersListCommand    `cmd:"" default:"withargs" help:"Print the verified offers."`
	Approve offersApproveCommand `cmd:"" help:"Verify held offers, a host's first readings, or one whose expiry date is wrong."`
	Reject  offersRejectCommand  `cmd:"" help:"Reject held offers; the same price stays rejected. A stale offer stops failing 'status --check'."`
	Correct offersCorrectCommand `cmd:"" help:"Set an offer's price or another field, until the site's own text for it changes."`
	Retract offersRetractCommand `cmd:"" help:"Take verified offers out of the outputs, until they are approved again."`
	Dismiss offersDismissCommand `cmd:"" help:"Note that you have seen which verified offers a host has lost."`
	History offersHistoryCommand `cmd:"" help:"Print an offer's prices over time."`
}

// Help names the flags of the default subcommand, which the parser's help leaves out.
func (*offersCommand) Help() string {
	return "'starter offers' is short for 'starter offers list', which takes --held, --all, --distinct, --cost-over, --host, --type and --since."
}

type offersListCommand struct {
	filterFlags
	Held     bool `xor:"which" help:"Print what is not shown instead: held and stale offers, with the reason."`
	Distinct bool `help:"Print a plan that several pages or languages of a host show only once."`
	All      bool `xor:"which" help:"Print verified, held, stale and rejected offers."`
	CostOver *int `placeholder:"MONTHS" help:"Add total_cost: what a new customer pays in so many months, with introduction and fees."`
}

func (c *offersListCommand) Run(s *session) error {
	for _, typ := range c.Type {
		if !extract.IsA("Offer", typ) {
			return usageError("--type %s: offers have the type Offer; `starter records` has the products", typ)
		}
	}
	if c.CostOver != nil && (*c.CostOver < 1 || *c.CostOver > offer.MaxCostMonths) {
		return usageError("--cost-over takes a number of months from 1 to %d", offer.MaxCostMonths)
	}
	filter := store.OfferFilter{Filter: c.filter(), Verified: !c.Held, Held: c.Held || c.All, Stale: c.Held || c.All, Rejected: c.All, InProfile: c.Held}
	printed := false
	offers := func(yield func(facts.View) error) error {
		list := s.store.Offers.List
		if c.Distinct {
			list = s.store.Entities.DistinctOffers
		}
		return list(s.ctx, filter, func(o facts.View) error {
			if printed = true; c.CostOver != nil {
				o = o.WithCost(*c.CostOver)
			}
			return yield(o)
		})
	}
	return s.reading(func() error {
		columns := tableColumns(c.Held || c.All, c.CostOver != nil)
		if s.outputFormat() == output.CSV {
			fields, err := fieldColumns(offers)
			if err != nil {
				return err
			}
			if columns = slices.Concat(offerColumns, []offerColumn{changesColumn, feesColumn}); c.CostOver != nil {
				columns = append(columns, costColumns...)
			}
			columns = append(columns, fields...)
		}
		if err := printAll(s, columns, offers); err != nil || printed || filter.Held {
			return err
		}
		held, err := app.FindOffers(s.ctx, s.store, store.OfferFilter{Filter: store.Filter{Host: filter.Host, Limit: 1}, Held: true, InProfile: true})
		if len(held) > 0 {
			say("Offers wait for review: see `starter offers --held`.")
		}
		return err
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
	{Name: "conditions", Value: func(p facts.Step) string { return app.Conditions(p.Offer) }},
	{Name: "note", Value: func(p facts.Step) string { return p.Note }},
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
