package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/facts"
)

// Offers holds the prices, and their history.
type Offers struct{ *core }

// OfferFilter chooses offers. Since goes by when one was verified or held.
type OfferFilter struct {
	Filter
	ID                              string
	IDs                             []string
	Verified, Held, Stale, Rejected bool
	// InProfile leaves out what is held on sites that have left the profile.
	InProfile bool
	// Crawl keeps to the pages that a crawl has settled.
	Crawl string
	// Following keeps to the offers that are listed after the one with this ID.
	Following string

	// fromHost leaves out the pages that come before those of this host.
	fromHost string
}

func (f OfferFilter) admits(status facts.Status) bool {
	return status == facts.Verified && f.Verified || status == facts.Held && f.Held || status == facts.Stale && f.Stale || status == facts.Rejected && f.Rejected
}

// onSites is the condition that a row of shown_offers was read for one of some sites.
const onSites = `EXISTS (SELECT 1 FROM pages WHERE key = shown_offers.page AND site IN (?))`

// List streams offers in the order of their pages. Staleness is judged now.
func (s Offers) List(ctx context.Context, filter OfferFilter, yield func(facts.View) error) error {
	return s.list(ctx, filter, func(view facts.View, _ Place) error { return yield(view) })
}

func (s Offers) list(ctx context.Context, filter OfferFilter, yield func(facts.View, Place) error) error {
	return s.read(ctx, func(t *tx) {
		p := profileInForce(t)
		now, maxAge := t.now(), p.Offers.MaxAge.Std()
		var w where
		w.add(filter.ID != "", `id = ?`, filter.ID)
		w.add(len(filter.IDs) > 0, `id IN (?)`, filter.IDs)
		w.add(filter.Host != "", `host = ?`, filter.Host)
		w.add(!filter.Since.IsZero(), `(verified_at >= ? OR held_at >= ?)`, filter.Since, filter.Since)
		w.add(filter.Following != "", `(page, position) > (SELECT page, position FROM offers WHERE id = ?)`, filter.Following)
		w.add(filter.Crawl != "", `page IN (SELECT page FROM results WHERE crawl = ?)`, filter.Crawl)
		if filter.InProfile {
			w.add(true, `(shown <> '' AND stale_at <= ? OR `+onSites+`)`, now, facts.SitesOf(p))
		}
		w.addSearch(`shown || held || rivals`, `url`, filter.Filter)
		w.add(!filter.Verified && !filter.Stale, `held_reason <> ''`)
		w.add(true, `(shown <> '' AND CASE WHEN valid_from <= ? AND stale_at > ? THEN CAST(? AS BOOLEAN) ELSE ? END
			OR held_reason <> '' AND CASE WHEN held_reason = 'rejected' THEN CAST(? AS BOOLEAN) ELSE ? END)`,
			now, now, filter.Verified, filter.Stale, filter.Rejected, filter.Held)
		w.add(filter.fromHost != "", `page >= (SELECT min(key) FROM pages WHERE host = ?)`, filter.fromHost)
		rest, args := filter.inPageOrder(t, w)
		for scan := range t.rows(`SELECT `+offerColumns+`, id, host, confirmed_at, page, position, fetched_at FROM shown_offers`+rest, args...) {
			var o facts.Offer
			var place Place
			scan(append(offerFields(&o), &o.ID, &o.Host, &o.ConfirmedAt, &place.Key, &place.Position, &place.ReadAt)...)
			if place.ID = o.ID; !filter.Window.take(place) {
				break
			}
			for _, view := range o.Views(now, maxAge) {
				if t.err == nil && filter.admits(view.Status) {
					t.fail(yield(view, place))
				}
			}
		}
	})
}

// History returns an offer's prices, oldest first; that of a withdrawn one is empty.
func (s Offers) History(ctx context.Context, id string) (steps []facts.Step, err error) {
	err = s.read(ctx, func(t *tx) {
		for _, price := range loadPrices(t, id) {
			steps = append(steps, price.Step())
		}
	})
	return steps, err
}

func loadPrices(t *tx, id string) (prices []facts.Price) {
	for scan := range t.rows(`SELECT h.at, h.status, h.reason, h.who, h.note, h.fingerprint, h.data FROM prices h JOIN shown_offers o ON o.id = h.offer
		WHERE o.id = ? ORDER BY h.id`, id) {
		var p facts.Price
		scan(&p.At, &p.Status, &p.Reason, &p.By, &p.Note, &p.Fingerprint, &p.Data)
		prices = append(prices, p)
	}
	return prices
}

// ErrImporting says that an offer cannot be changed while its page is being stored.
var ErrImporting = errors.New("its file is being stored, so try again in a moment")

// Change stores what a pure function decides on an offer as it stands.
func (s Offers) Change(ctx context.Context, id string, decide func(facts.Case) (facts.Ruling, error)) (ruling facts.Ruling, err error) {
	err = s.write(ctx, func(t *tx) {
		var host string
		var cases []facts.Case
		if t.row(`SELECT host FROM shown_offers WHERE id = ?`, id)(&host) {
			cases = openCases(t, host, "offer "+id, []string{id})
		}
		if len(cases) == 0 {
			t.fail(fmt.Errorf("offer %s: %w", id, ErrNotFound))
			return
		}
		var err error
		cases[0].History = loadPrices(t, id)
		ruling, err = decide(cases[0])
		if t.fail(err); t.err == nil {
			applyEdit(t, ruling.Edit, "")
		}
	})
	return ruling, err
}

// casesPerCommit keeps a large approval from holding up other hosts.
const casesPerCommit = 1000

// ChangeHeld puts each held offer of a host, without its history, before a pure
// function. It counts those that were decided on, and those that were left.
func (s Offers) ChangeHeld(ctx context.Context, host string, decide func(facts.Case) (facts.Ruling, bool)) (decided, left int, err error) {
	var ids []string
	err = s.read(ctx, func(t *tx) {
		ids = column[string](t, `SELECT id FROM shown_offers WHERE host = ? AND held_reason <> '' AND held_reason <> 'rejected' ORDER BY page, position`, host)
	})
	for batch := range slices.Chunk(ids, casesPerCommit) {
		var n int
		began := time.Now()
		err = s.write(ctx, func(t *tx) {
			n = 0
			for _, c := range openCases(t, host, host, batch) {
				if ruling, ok := decide(c); ok && t.err == nil {
					applyEdit(t, ruling.Edit, "")
					n++
				}
			}
		})
		if err != nil {
			break
		}
		decided += n
		s.standBack(time.Since(began) / 10)
	}
	return decided, len(ids) - decided, err
}

// openCases loads some offers of a host for a person's decision.
func openCases(t *tx, host, subject string, ids []string) (cases []facts.Case) {
	// What a crawl has decided on the offers as they were is not committed.
	t.exec(`UPDATE hosts SET facts_version = facts_version + 1 WHERE host = ?`, host)
	var found []facts.Offer
	askOffers(t, &found, `f.id IN (?) AND EXISTS (SELECT 1 FROM shown_offers WHERE id = f.id) ORDER BY f.page, f.position`, ids)
	t.flush()
	if t.row(`SELECT 1 FROM import_steps WHERE host = ? LIMIT 1`, host)(new(int)) {
		t.fail(fmt.Errorf("%w on %s: %w", facts.ErrReview, subject, ErrImporting))
	}
	now, limits := t.now(), profileInForce(t).Offers
	for _, o := range found {
		cases = append(cases, facts.Case{Offer: o, Now: now, MaxAge: limits.MaxAge.Std(), MaxJump: float64(limits.MaxJumpPercent) / 100})
	}
	return cases
}

// DismissLost records that a person has seen which offers a host has lost, and
// returns how many those are.
func (s Offers) DismissLost(ctx context.Context, d Decision) (dismissed int, err error) {
	for n := sweepRows; n == sweepRows && err == nil; dismissed += n {
		err = s.write(ctx, func(t *tx) {
			t.exec(`UPDATE hosts SET facts_version = facts_version + 1 WHERE host = ?`, d.Host)
			n = len(column[int](t, `UPDATE offers SET lost = FALSE WHERE id IN
				(SELECT o.id FROM offers o JOIN pages p ON p.key = o.page WHERE o.lost AND p.host = ?`+limit(sweepRows)+`) RETURNING 1`, d.Host))
			if dismissed == 0 && n > 0 {
				logDecision(t, d)
			}
		})
	}
	return dismissed, err
}
