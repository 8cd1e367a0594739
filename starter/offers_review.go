package main

import (
	"cmp"
	"errors"
	"fmt"
	"os/user"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/store"
)

type reviewFlags struct {
	IDs []string `arg:"" name:"id" help:"From 'starter offers --held'. ID@READING decides only on that reading."`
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
	for _, id := range f.IDs {
		review.Offer, review.Reading, _ = strings.Cut(id, "@")
		failures = append(failures, s.review(review, done))
	}
	return errors.Join(failures...)
}

func (s *session) review(review store.Review, done string) (err error) {
	if review.Reading == "" {
		if review.Reading, err = s.soleReading(review.Offer); err != nil {
			return err
		}
	}
	if err := s.store.ReviewOffer(s.ctx, review); err != nil {
		return err
	}
	prices, err := s.store.Prices(s.ctx, review.Offer)
	if len(prices) > 0 {
		say("Offer %s (%s) is %s by %s.", review.Offer, nameAndPrice(prices[len(prices)-1].Offer), done, review.By)
	}
	return err
}

// soleReading returns an offer's held reading, or "" if it has none. It fails
// if another was held since the last decision: the person may have seen that one.
func (s *session) soleReading(id string) (string, error) {
	var held store.Offer
	err := s.store.Offers(s.ctx, store.OfferFilter{ID: id, Held: true, Rejected: true}, func(o store.Offer) error {
		held = o
		return nil
	})
	if err != nil || held.Reading == "" {
		return "", err
	}
	history, err := s.store.Prices(s.ctx, id)
	for _, step := range slices.Backward(history) {
		if step.Decided() {
			break
		}
		if step.Status == store.Held && step.Fingerprint() != held.Reading {
			return "", fmt.Errorf("offer %s has changed while it waited, and is now %q: look at it again, then name it as %[1]s@%[3]s",
				id, nameAndPrice(held.Offer), held.Reading)
		}
	}
	return held.Reading, err
}

func nameAndPrice(o offer.Offer) string {
	return strings.TrimSpace(fmt.Sprintf("%s, %s %s", o.Name, cmp.Or(o.Price, source(o).Text), o.Currency))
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
