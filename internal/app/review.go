package app

import (
	"context"
	"fmt"
	"strings"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
)

// Review carries out a person's decision on an offer.
func Review(ctx context.Context, s *store.Store, review facts.Review) (facts.Ruling, error) {
	if strings.TrimSpace(review.By) == "" {
		return facts.Ruling{}, fmt.Errorf("%w on offer %s: say who decides", facts.ErrReview, review.Offer)
	}
	return s.Offers.Change(ctx, review.Offer, review.Decide)
}

// DismissLost records that a person has seen which verified offers a host has
// lost, and returns how many those are.
func DismissLost(ctx context.Context, s *store.Store, host, by string) (int, error) {
	return s.Offers.DismissLost(ctx, store.Decision{Host: host, Reason: reason.Dismissed, Detail: "by " + by})
}
