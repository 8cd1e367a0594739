package app

import (
	"context"
	"fmt"
	"time"

	"github.com/galateo-crawler/galateo/internal/excerpt"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/webhook"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// NoteAttention turns each new thing that needs a person into an event, if there are webhooks.
func NoteAttention(ctx context.Context, s *store.Store) error {
	p, err := s.Settings.Profile(ctx)
	if err != nil || len(p.Webhooks) == 0 {
		return err
	}
	a, err := NeedsAttention(ctx, s, "", "")
	if err != nil {
		return err
	}
	var notices []store.Notice
	if a.HeldOffers+a.StaleOffers > 0 {
		if notices, err = s.Webhooks.OfferNotices(ctx); err != nil {
			return err
		}
	}
	return s.Webhooks.SetNotices(ctx, append(notices, a.notices()...))
}

func (a Attention) notices() (all []store.Notice) {
	for _, host := range a.BlockedHosts {
		all = append(all, store.Notice{Kind: profile.BlockedHost, Host: host})
	}
	for _, failed := range a.FailedHosts {
		all = append(all, store.Notice{Kind: profile.FailedHost, Host: failed.Host, Reason: failed.Why})
	}
	for _, page := range a.BrokenPages {
		u, _ := weburl.Parse(page.URL) // it was stored from one
		all = append(all, store.Notice{Kind: profile.BrokenPage, Host: u.Host(), URL: page.URL, Reason: page.Problem})
	}
	for _, rule := range a.UnmatchedRules {
		which := fmt.Sprintf("the rule %q of the site %s", rule.Rule, rule.Site)
		all = append(all, store.Notice{Kind: profile.UnmatchedRule, Reason: which, Fingerprint: which})
	}
	for _, loss := range a.LostOffers {
		what := Count(loss.Offers, "offer") + ", " + loss.Why
		all = append(all, store.Notice{Kind: profile.LostOffers, Host: loss.Host, URL: loss.URL, Reason: what, Fingerprint: what})
	}
	for _, unread := range a.UnreadHours {
		all = append(all, store.Notice{Kind: profile.UnreadHours, Item: unread.Entity, Host: unread.Host, URL: unread.URL, Fingerprint: unread.Text})
	}
	for _, found := range a.Interfaces {
		all = append(all, store.Notice{Kind: profile.NewInterface, Host: found.Host, URL: found.URL.String(), Reason: found.Kind})
	}
	return all
}

// DueWebhooks returns the IDs of the webhooks that have something to hear: now, or
// with atOnce, without waiting for more.
func DueWebhooks(ctx context.Context, s *store.Store, atOnce bool) (ids []string, err error) {
	p, err := s.Settings.Profile(ctx)
	if err != nil {
		return nil, err
	}
	for _, w := range p.Webhooks {
		d, err := s.Webhooks.Next(ctx, w)
		if len(d.Events) == 0 && d.To != d.From && err == nil {
			err = s.Webhooks.Done(ctx, w.ID(), d.Batch) // so that what it does not want is passed over only once
		} else if len(d.Events) > 0 && (atOnce || d.Begun || d.Due(d.Now)) {
			ids = append(ids, w.ID())
		}
		if err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// Delivery is what came of a webhook's turn.
type Delivery struct {
	// Failed says that the receiver has not taken its batch, and More that another may be due.
	Failed, More bool
}

// Deliver sends a webhook its next batch. An error is the store's.
func Deliver(ctx context.Context, s *store.Store, id string) (Delivery, error) {
	p, err := s.Settings.Profile(ctx)
	if err != nil {
		return Delivery{}, err
	}
	w, exists := p.Webhook(id)
	if !exists {
		return Delivery{}, nil
	}
	d, err := s.Webhooks.Next(ctx, w)
	if err != nil || len(d.Events) == 0 && !d.Begun {
		return Delivery{}, err
	}
	if !d.Begun {
		if ours, err := s.Webhooks.Begin(ctx, id, d.Batch); err != nil || !ours {
			return Delivery{More: true}, err
		}
	}
	if len(d.Events) > 0 {
		if err := webhook.Post(ctx, w, d.ID(s.ID(), id), d.Events, time.Now()); err != nil {
			return Delivery{Failed: true}, s.Webhooks.Fail(ctx, id, excerpt.Of(err.Error(), 300))
		}
	}
	return Delivery{More: d.Full() || d.Begun}, s.Webhooks.Done(ctx, id, d.Batch)
}
