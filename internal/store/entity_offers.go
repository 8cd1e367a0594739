package store

import (
	"context"
	"errors"

	"github.com/galateo-crawler/galateo/internal/entity"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// DistinctOffers is Offers.List with each plan once, however many of its host's pages show it.
func (s Entities) DistinctOffers(ctx context.Context, filter OfferFilter, yield func(facts.View) error) error {
	if err := s.Refresh(ctx); err != nil {
		return err
	}
	return s.distinctOffers(ctx, filter, func(o facts.View, _ string) error { return yield(o) })
}

func (s Entities) distinctOffers(ctx context.Context, filter OfferFilter, yield func(o facts.View, entity string) error) error {
	// Whether a plan is new depends on all that its host has shown before.
	window, after := filter.Window, Place{Position: -1}
	if filter.Window = nil; window != nil {
		err := s.read(ctx, func(t *tx) { after = window.resume(t) })
		if err != nil {
			return err
		}
		if page, err := weburl.Parse(after.Key); err == nil {
			filter.fromHost = page.Host()
		}
	}
	var pending []facts.View
	var places []Place
	plans := map[facts.Status]*entity.Plans{}
	flush := func(t *tx) {
		ids, showings := make([]string, len(pending)), map[string]entity.Showing{}
		for i, o := range pending {
			ids[i] = o.ID
		}
		for scan := range t.rows(`SELECT o.id, p.host, p.url, p.context, coalesce(s.entity, '') FROM offers o JOIN pages p ON p.key = o.page
			LEFT JOIN offer_owners w ON w.offer = o.id LEFT JOIN statements s ON s.id = w.statement WHERE o.id IN (?)`, ids) {
			var id string
			var showing entity.Showing
			scan(&id, &showing.Host, &showing.URL, asJSON{&showing.Context}, &showing.Entity)
			showings[id] = showing
		}
		for i, o := range pending {
			if plans[o.Status] == nil {
				plans[o.Status] = &entity.Plans{}
			}
			showing, found := showings[o.ID]
			if showing.Offer = o.Offer; !found || t.err != nil || !plans[o.Status].IsNew(showing) || !places[i].follows(after) {
				continue
			}
			if window.take(places[i]) {
				t.fail(yield(o, showing.Entity))
			} else {
				t.fail(errWindowFull)
			}
		}
		pending, places = pending[:0], places[:0]
	}
	err := Offers(s).list(ctx, filter, func(o facts.View, place Place) error {
		if pending, places = append(pending, o), append(places, place); len(pending) < entityChunk {
			return nil
		}
		return s.read(ctx, flush)
	})
	if err == nil {
		err = s.read(ctx, flush)
	}
	if errors.Is(err, errWindowFull) {
		return nil
	}
	return err
}
