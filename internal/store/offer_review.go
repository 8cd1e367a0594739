package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/galateo-crawler/galateo/internal/offer"
)

// Review is a person's decision on a held offer.
type Review struct {
	Offer   string
	By      string
	Approve bool
	// Reading, if set, must equal the held offer's, so that a price that changed
	// after the person looked is not approved unseen.
	Reading string
	// Price and Currency supply what the site's text left in doubt.
	Price, Currency string
}

// noReading is the Reading of someone who saw a stale offer with nothing held.
const noReading = "stale"

// ErrReview marks a decision that cannot be taken as given.
var ErrReview = errors.New("cannot decide")

// ReviewOffer approves or rejects the held reading of an offer. Approving one
// of a rule's first results also trusts the rule from then on. Rejecting
// a stale offer says that it needs no more attention.
func (s *Store) ReviewOffer(ctx context.Context, review Review) error {
	return s.write(ctx, func(t *Tx) {
		var host string
		if !t.row(`SELECT p.host FROM offers o JOIN pages p ON p.key = o.page WHERE o.id = ?`, review.Offer)(&host) {
			t.fail(fmt.Errorf("offer %s: %w", review.Offer, ErrNotFound))
			return
		}
		t.lockHost(host)
		for _, f := range t.facts(offerTable, `f.id = ?`, review.Offer) {
			if err := t.review(t.loadOffer(f), review); err != nil {
				t.fail(fmt.Errorf("%w on offer %s: %w", ErrReview, review.Offer, err))
			}
		}
	})
}

func (t *Tx) review(row offerRow, review Review) error {
	switch {
	case row.held == nil && !review.Approve && (review.Reading == "" || review.Reading == noReading):
		return t.dismissStale(row, review.By)
	case row.held == nil:
		return errors.New("it is not held")
	case review.Reading != "" && review.Reading != row.heldPrint:
		return errors.New("the site has changed it again, so look at it once more")
	case !review.Approve && row.heldReason == rejectedBefore:
		return nil
	case !review.Approve:
		restoreDoubt(row.held, row.heldReason)
		t.addPrice(row, *row.held, Rejected, row.heldReason, review.By)
		t.exec(`UPDATE offers SET held_reason = ? WHERE id = ?`, rejectedBefore, row.id)
		return nil
	}
	next, err := row.held.Corrected(review.Price, review.Currency)
	if err != nil {
		return err
	}
	if row.heldReason == offer.NewRule {
		t.exec(`INSERT INTO approved_rules (print) VALUES (?) ON CONFLICT DO NOTHING`, row.rulePrint)
	}
	var missing bool
	t.row(`SELECT missing FROM offers WHERE id = ?`, row.id)(&missing)
	heldAt := row.heldAt
	t.verify(&row, next, row.heldPrint, review.By)
	t.storeOffer(row)
	if missing {
		t.exec(`UPDATE offers SET missing = TRUE, frozen_at = ? WHERE id = ?`, heldAt, row.id)
	}
	return nil
}

func (t *Tx) dismissStale(row offerRow, who string) error {
	var shown offer.Offer
	if !t.row(`SELECT o.shown FROM offers o JOIN pages p ON p.key = o.page WHERE `+staleForStaff+` AND o.id = ?`,
		append(t.staleArgs(), row.id)...)(asJSON{&shown}) {
		return errors.New("it is neither held nor newly stale")
	}
	t.exec(`UPDATE offers SET dismissed_at = ? WHERE id = ?`, t.Now(), row.id)
	t.addPrice(row, shown, Stale, "", who)
	return nil
}
