package store

import (
	"context"
	"time"

	"github.com/galateo-crawler/galateo/internal/offer"
)

// OfferStatus says whether an offer may be shown.
type OfferStatus string

// The statuses.
const (
	Verified OfferStatus = "verified"
	Held     OfferStatus = "held"
	Stale    OfferStatus = "stale"
	Rejected OfferStatus = "rejected"
)

// Offer is one reading of a stored offer. While a new price is held, the offer
// has two: the last verified one, under review, and the held one.
type Offer struct {
	ID string `json:"id"`
	offer.Offer
	Status OfferStatus `json:"status"`
	// Reason says why it is held or stale.
	Reason      offer.Reason `json:"reason,omitempty"`
	UnderReview bool         `json:"under_review,omitempty"`
	// LastVerifiedPrice stands beside a held price.
	LastVerifiedPrice string    `json:"last_verified_price,omitempty"`
	VerifiedBy        string    `json:"verified_by,omitempty"`
	VerifiedAt        time.Time `json:"verified_at,omitzero"`
	ConfirmedAt       time.Time `json:"confirmed_at,omitzero"`
	HeldAt            time.Time `json:"held_at,omitzero"`
	// Reading identifies a held reading, for Review.
	Reading string `json:"reading,omitempty"`
}

// Why a verified offer is stale.
const (
	Expired     offer.Reason = "expired"
	NotYetValid offer.Reason = "not_yet_valid"
	Unconfirmed offer.Reason = "unconfirmed"
)

// OfferFilter chooses offers. Since goes by when one was verified or held.
type OfferFilter struct {
	Filter
	ID                              string
	Verified, Held, Stale, Rejected bool
}

const (
	confirmedAt = `coalesce(nullif(o.frozen_at, 0), p.checked_at)`
	// staleReason takes the time three times: now, now, and now less max_age.
	staleReason = `CASE WHEN o.valid_until > 0 AND o.valid_until <= ? THEN 'expired' WHEN o.valid_from > ? THEN 'not_yet_valid'
		WHEN ` + confirmedAt + ` <= ? THEN 'unconfirmed' ELSE '' END`
	// staleForStaff holds for an offer that has gone stale since a person last
	// looked at it. It takes the same arguments.
	staleForStaff = `o.shown <> '' AND o.held_reason <> 'rejected' AND CASE ` + staleReason + `
		WHEN 'expired' THEN o.dismissed_at < o.valid_until WHEN 'unconfirmed' THEN o.dismissed_at < ` + confirmedAt + ` ELSE FALSE END`
)

func (t *Tx) staleArgs() []any {
	return []any{t.Now(), t.Now(), t.Now().Add(-t.profile().Offers.MaxAge.Std())}
}

// Offers streams offers in the order of their pages. Staleness is judged now.
func (s *Store) Offers(ctx context.Context, filter OfferFilter, yield func(Offer) error) error {
	return s.read(ctx, func(t *Tx) {
		w := where{args: t.staleArgs()}
		w.add(filter.ID != "", `o.id = ?`, filter.ID)
		w.add(filter.Host != "", `p.host = ?`, filter.Host)
		w.add(!filter.Since.IsZero(), `(o.verified_at >= ? OR o.held_at >= ?)`, filter.Since, filter.Since)
		w.addText(`o.shown || o.held`, filter.Text)
		w.add(!filter.Verified && !filter.Stale, `o.held_reason <> ''`)
		w.add(true, `(o.shown <> '' AND CASE WHEN `+staleReason+` = '' THEN CAST(? AS BOOLEAN) ELSE ? END
			OR o.held_reason <> '' AND CASE WHEN o.held_reason = 'rejected' THEN CAST(? AS BOOLEAN) ELSE ? END)`,
			append(t.staleArgs(), filter.Verified, filter.Stale, filter.Rejected, filter.Held)...)
		for scan := range t.rows(`SELECT o.id, o.shown, `+staleReason+`, o.verified_by, o.verified_at, `+confirmedAt+`,
			o.held, o.held_reason, o.held_at, o.held_print FROM offers o JOIN pages p ON p.key = o.page`+
			w.String()+`ORDER BY o.page, o.position`+filter.paging(), w.args...) {
			shown, held := Offer{Status: Verified}, Offer{Status: Held}
			scan(&shown.ID, asJSON{&shown.Offer}, &shown.Reason, &shown.VerifiedBy, &shown.VerifiedAt, &shown.ConfirmedAt,
				asJSON{&held.Offer}, &held.Reason, &held.HeldAt, &held.Reading)
			held.ID, held.LastVerifiedPrice, shown.UnderReview = shown.ID, shown.Price, held.Reason != ""
			if shown.Reason != "" {
				shown.Status = Stale
			}
			if held.Reason == rejectedBefore {
				held.Status, held.Reason = Rejected, ""
			}
			if t.err == nil && shown.VerifiedBy != "" && filter.admits(shown.Status) {
				t.fail(yield(shown))
			}
			if t.err == nil && held.Reading != "" && filter.admits(held.Status) {
				t.fail(yield(held))
			}
		}
	})
}

func (f OfferFilter) admits(status OfferStatus) bool {
	return status == Verified && f.Verified || status == Held && f.Held || status == Stale && f.Stale || status == Rejected && f.Rejected
}

// Price is one step in an offer's history.
type Price struct {
	At     time.Time    `json:"at"`
	Status OfferStatus  `json:"status"`
	Reason offer.Reason `json:"reason,omitempty"`
	By     string       `json:"by,omitempty"`
	offer.Offer
}

// Decided reports whether a person took this step.
func (p Price) Decided() bool { return p.By != "" && p.By != automatic }

// Prices returns an offer's history, oldest first; that of a withdrawn one is empty.
func (s *Store) Prices(ctx context.Context, id string) (prices []Price, err error) {
	err = s.read(ctx, func(t *Tx) {
		for scan := range t.rows(`SELECT h.at, h.status, h.reason, h.who, h.data FROM prices h JOIN offers o ON o.id = h.offer WHERE o.id = ? ORDER BY h.id`, id) {
			var p Price
			scan(&p.At, &p.Status, &p.Reason, &p.By, asJSON{&p.Offer})
			restoreDoubt(&p.Offer, p.Reason)
			prices = append(prices, p)
		}
	})
	return prices, err
}
