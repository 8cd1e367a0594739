package app

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
)

// Review approves or rejects an offer.
func Review(ctx context.Context, s *store.Store, review facts.Review) (facts.Ruling, error) {
	if strings.TrimSpace(review.By) == "" {
		return facts.Ruling{}, refuse(review, "say who decides")
	}
	return s.Offers.Change(ctx, review.Offer, review.Decide)
}

// Correct sets fields of an offer, until the site's own text for them changes.
func Correct(ctx context.Context, s *store.Store, review facts.Review) (facts.Ruling, error) {
	if err := signed(review.By, review.Note); err != nil {
		return facts.Ruling{}, refuse(review, err.Error())
	}
	return s.Offers.Change(ctx, review.Offer, review.Correct)
}

// Retract takes a verified offer out of the outputs, until it is approved again.
func Retract(ctx context.Context, s *store.Store, review facts.Review) (facts.Ruling, error) {
	if err := signed(review.By, review.Note); err != nil {
		return facts.Ruling{}, refuse(review, err.Error())
	}
	return s.Offers.Change(ctx, review.Offer, review.Retract)
}

func refuse(review facts.Review, why string) error {
	return fmt.Errorf("%w on offer %s: %s", facts.ErrReview, review.Offer, why)
}

// HostApproval is a person's approval of all first readings on a host.
type HostApproval struct {
	Host, By, Note string
	// SeenAt, if set, leaves out what was held after the person looked.
	SeenAt time.Time
}

// ApproveHost approves a host's first readings together. It counts them, and the
// held offers that need a decision of their own.
func ApproveHost(ctx context.Context, s *store.Store, a HostApproval) (approved, left int, err error) {
	if strings.TrimSpace(a.By) == "" {
		return 0, 0, fmt.Errorf("%w on %s: say who decides", facts.ErrReview, a.Host)
	}
	review := facts.Review{By: a.By, Note: a.Note, Approve: true}
	return s.Offers.ChangeHeld(ctx, a.Host, func(c facts.Case) (facts.Ruling, bool) { return review.DecideFirstReading(c, a.SeenAt) })
}

// Remarks words what a person should know of a ruling, beyond that it was made.
func Remarks(ruling facts.Ruling) (remarks []string) {
	if len(ruling.Corrected) > 0 {
		remarks = append(remarks, "Set by hand: "+Changes(ruling.Corrected)+".")
	}
	if ruling.Overrules != "" {
		remarks = append(remarks, "This overrules a decision: "+ruling.Overrules+".")
	}
	if ruling.Stale != "" {
		remarks = append(remarks, "It is not shown, because "+Why(ruling.Stale)+".")
	}
	if ruling.Stale == facts.Expired {
		remarks = append(remarks, "If the site's date is wrong, one more approval sets it aside.")
	}
	return remarks
}

// DismissLost records that a person has seen which verified offers a host has
// lost, and returns how many those are.
func DismissLost(ctx context.Context, s *store.Store, host, by string) (int, error) {
	return s.Offers.DismissLost(ctx, store.Decision{Host: host, Reason: reason.Dismissed, Detail: "by " + by})
}
