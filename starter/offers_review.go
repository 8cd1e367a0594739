package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/user"
	"strings"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/store"
)

type byFlag struct {
	By string `placeholder:"WHO" help:"Who decides. Default: your login name."`
}

// who opens the store for a decision, and returns who takes it.
func (f byFlag) who(s *session) (string, error) {
	if me, err := user.Current(); err == nil {
		f.By = cmp.Or(f.By, me.Username)
	}
	if f.By == "" {
		return "", usageError("say who decides with --by")
	}
	return f.By, s.open(false)
}

type reviewUseCase func(context.Context, *store.Store, facts.Review) (facts.Ruling, error)

// decide takes one decision on each offer, and goes on past those that fail.
func (f byFlag) decide(s *session, ids []string, useCase reviewUseCase, review facts.Review, done string) (err error) {
	if review.By, err = f.who(s); err != nil {
		return err
	}
	var failures []error
	for _, id := range ids {
		review.Offer, review.Reading, _ = strings.Cut(id, "@")
		ruling, err := useCase(s.ctx, s.store, review)
		if errors.Is(err, facts.ErrUnconfirmed) {
			err = fmt.Errorf("%w, with --confirm", err)
		}
		if failures = append(failures, err); err == nil {
			say("%s", strings.Join(append([]string{fmt.Sprintf("Offer %s (%s) is %s by %s.", review.Offer, facts.Describe(ruling.Subject), done, review.By)},
				app.Remarks(ruling)...), " "))
		}
	}
	return errors.Join(failures...)
}

// valueFlags give an offer's fields.
type valueFlags struct {
	Price         *string           `placeholder:"AMOUNT" help:"What a new customer pays now."`
	Currency      *string           `placeholder:"CODE" help:"The currency."`
	Period        *string           `placeholder:"PERIOD" help:"How often it is paid: month, year, P3M or once."`
	IntroDuration *string           `placeholder:"MONTHS" help:"How long an introductory price lasts."`
	PriceAfter    *string           `placeholder:"AMOUNT" help:"What follows an introductory price."`
	MinimumTerm   *string           `placeholder:"MONTHS" help:"The minimum term."`
	Name          *string           `placeholder:"TEXT" help:"The offer's name."`
	Set           map[string]string `placeholder:"FIELD=VALUE" mapsep:"none" help:"Any field by its name in JSON, or fees.NAME or terms.NAME. An empty value removes it."`
}

func (f valueFlags) values() offer.Correction {
	values := offer.Correction{}
	for field, value := range f.Set {
		values[offer.Field(field)] = value
	}
	for field, value := range map[offer.Field]*string{"price": f.Price, "currency": f.Currency, "period": f.Period, "name": f.Name,
		"intro_duration": f.IntroDuration, "price_after": f.PriceAfter, "minimum_term": f.MinimumTerm} {
		// A script's --price "" has always meant that none is given.
		if value != nil && (*value != "" || field != offer.FieldPrice && field != offer.FieldCurrency) {
			values[field] = *value
		}
	}
	return values
}

type offersApproveCommand struct {
	IDs  []string `arg:"" optional:"" name:"id" help:"From 'starter offers --held'. ID@READING decides only on that reading."`
	Host hostName `placeholder:"HOST" help:"Approve this host's first readings together. A doubt or a jump still needs its own decision."`
	byFlag
	Reason string `placeholder:"TEXT" help:"Why, for the offer's history."`
	valueFlags
	Confirm bool `help:"The amounts are right, although they are past the jump limit."`
}

func (*offersApproveCommand) Help() string {
	return "Examples:\n\n  starter offers approve --host provider.example\n  starter offers approve ID --price 1015.00 --set fees.Activation=49"
}

func (c *offersApproveCommand) Run(s *session) error {
	values := c.values()
	_, hasCurrency := values[offer.FieldCurrency]
	switch {
	case (c.Host == "") == (len(c.IDs) == 0):
		return usageError("name either offers or a --host")
	case c.Host != "" && len(values) > 0:
		return usageError("--host approves offers as they were read; give values with an offer's ID")
	case c.Host != "":
		return c.approveHost(s)
	case len(c.IDs) > 1 && (len(values) > 1 || len(values) == 1 && !hasCurrency):
		return usageError("--price and the other values are for one offer at a time")
	}
	return c.decide(s, c.IDs, app.Review, facts.Review{Approve: true, Note: c.Reason, Values: values, Confirmed: c.Confirm}, "verified")
}

func (c *offersApproveCommand) approveHost(s *session) error {
	by, err := c.who(s)
	if err != nil {
		return err
	}
	approved, left, err := app.ApproveHost(s.ctx, s.store, app.HostApproval{Host: string(c.Host), By: by, Note: c.Reason})
	if approved > 0 {
		say("%s on %s verified by %s: see `starter offers --host %[2]s`.", count(approved, "offer"), c.Host, by)
	} else if err == nil {
		say("No first reading on %s waits for approval.", c.Host)
	}
	if left > 0 && err == nil {
		say("%s still held for a doubt or a jump: see `starter offers --held --host %s`.", count(left, "offer"), c.Host)
	}
	return err
}

type offersRejectCommand struct {
	IDs []string `arg:"" name:"id" help:"From 'starter offers --held'. ID@READING decides only on that reading."`
	byFlag
	Reason string `placeholder:"TEXT" help:"Why, for the offer's history."`
}

func (c *offersRejectCommand) Run(s *session) error {
	return c.decide(s, c.IDs, app.Review, facts.Review{Note: c.Reason}, "rejected")
}

type offersCorrectCommand struct {
	ID string `arg:"" help:"From 'starter offers'."`
	byFlag
	Reason string `required:"" placeholder:"TEXT" help:"Why, for the offer's history."`
	valueFlags
}

func (*offersCorrectCommand) Help() string {
	return "Example:\n\n  starter offers correct ID --price 39.90 --set fees.Activation= --reason \"the fee is waived\""
}

func (c *offersCorrectCommand) Run(s *session) error {
	values := c.values()
	if len(values) == 0 {
		return usageError("say what is right, with --price or --set FIELD=VALUE")
	}
	return c.decide(s, []string{c.ID}, app.Correct, facts.Review{Note: c.Reason, Values: values}, "corrected")
}

type offersRetractCommand struct {
	IDs []string `arg:"" name:"id" help:"From 'starter offers'."`
	byFlag
	Reason string `required:"" placeholder:"TEXT" help:"Why, for the offer's history."`
}

func (c *offersRetractCommand) Run(s *session) error {
	return c.decide(s, c.IDs, app.Retract, facts.Review{Note: c.Reason}, "retracted")
}

type offersDismissCommand struct {
	Host hostName `arg:""`
	byFlag
}

func (c *offersDismissCommand) Run(s *session) error {
	by, err := c.who(s)
	if err != nil {
		return err
	}
	dismissed, err := app.DismissLost(s.ctx, s.store, string(c.Host), by)
	if err == nil {
		say("The loss of %s on %s is marked as seen by %s.", count(dismissed, "offer"), c.Host, by)
	}
	return err
}
