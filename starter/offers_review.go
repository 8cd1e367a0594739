package main

import (
	"cmp"
	"errors"
	"os/user"
	"strings"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/facts"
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

type reviewFlags struct {
	IDs []string `arg:"" name:"id" help:"From 'starter offers --held'. ID@READING decides only on that reading."`
	byFlag
}

func (f reviewFlags) decide(s *session, review facts.Review, done string) (err error) {
	if review.By, err = f.who(s); err != nil {
		return err
	}
	var failures []error
	for _, id := range f.IDs {
		review.Offer, review.Reading, _ = strings.Cut(id, "@")
		ruling, err := app.Review(s.ctx, s.store, review)
		if failures = append(failures, err); err == nil {
			say("Offer %s (%s) is %s by %s.", review.Offer, ruling.Offer.Describe(), done, review.By)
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
	return c.decide(s, facts.Review{Approve: true, Price: c.Price, Currency: c.Currency}, "verified")
}

type offersRejectCommand struct{ reviewFlags }

func (c *offersRejectCommand) Run(s *session) error { return c.decide(s, facts.Review{}, "rejected") }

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
