package facts

import (
	"maps"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// View is one reading of an offer, as it is printed. While a new price is held,
// the offer has two: the last verified one, under review, and the held one.
// Where sources disagree, each has a held one.
type View struct {
	ID   string `json:"id"`
	Host string `json:"-"`
	offer.Offer
	Status Status `json:"status"`
	// Reason says why it is held or stale.
	Reason      offer.Reason `json:"reason,omitempty"`
	UnderReview bool         `json:"under_review,omitempty"`
	// LastVerifiedPrice stands beside a held price.
	LastVerifiedPrice string    `json:"last_verified_price,omitempty"`
	VerifiedBy        string    `json:"verified_by,omitempty"`
	VerifiedAt        time.Time `json:"verified_at,omitzero"`
	ConfirmedAt       time.Time `json:"confirmed_at,omitzero"`
	HeldAt            time.Time `json:"held_at,omitzero"`
	// Reading identifies a held reading, for a Review.
	Reading string `json:"reading,omitempty"`
	// Changes are a held reading's, from the last verified one.
	Changes []offer.Difference `json:"changes,omitempty"`
	// Corrected names the fields that a person has set.
	Corrected []offer.Field `json:"corrected,omitempty"`
	// TotalCost is set by WithCost, or else TotalCostReason says why it is not known.
	TotalCost       string       `json:"total_cost,omitempty"`
	TotalCostReason offer.NoCost `json:"total_cost_reason,omitempty"`
}

// Version names the reading for a Review as it was seen, also if it is the verified one.
func (v View) Version() string {
	switch {
	case v.Status == Rejected:
		return v.Reading + rejectedSuffix
	case v.Reading != "":
		return v.Reading
	}
	return v.Fingerprint()
}

// WithCost adds what a new customer pays in so many months.
func (v View) WithCost(months int) View {
	v.TotalCost, v.TotalCostReason = v.CostOver(months)
	return v
}

// Views returns the offer's readings at now, the verified one first.
func (o Offer) Views(now time.Time, maxAge time.Duration) (views []View) {
	s := o.standing()
	if shown := decode(o.Shown); shown != nil {
		view := View{ID: o.ID, Host: o.Host, Offer: *shown, Status: Verified, Reason: o.Staleness(now, maxAge), UnderReview: o.Held != "",
			VerifiedBy: o.VerifiedBy, VerifiedAt: o.VerifiedAt, ConfirmedAt: o.ConfirmedAt}
		if s.Read != nil {
			for _, d := range offer.Differences(*s.Read, *shown) {
				view.Corrected = append(view.Corrected, d.Field)
			}
		}
		if view.Reason != "" {
			view.Status = Stale
		}
		views = append(views, view)
	}
	for _, held := range o.heldReadings() {
		view := View{ID: o.ID, Host: o.Host, Offer: s.settle(held.Read, now), Status: Held, Reason: o.HeldReason, HeldAt: o.HeldAt, Reading: held.Fingerprint,
			Corrected: slices.Sorted(maps.Keys(s.correctionOf(held.Read)))}
		if last := o.lastVerified(); last != nil {
			view.LastVerifiedPrice, view.Changes = last.Price, offer.Differences(*last, view.Offer)
		}
		if o.isRejected(view.Offer) {
			if view.Status, view.Reason = Rejected, ""; s.Retracted {
				view.Reason = Retracted
			}
		}
		views = append(views, view)
	}
	return views
}

// Preview returns an offer as it would stand at now on a host that has nothing stored.
func Preview(found offer.Offer, page weburl.URL, settings Settings, now time.Time) View {
	c := offerClaim(found)
	id := namerOf(Page{URL: page, Family: frontier.Key(page)}).choices(offerIDs, c)[0]
	j := judgement{Edit: Edit{Offer: &Offer{Fact: Fact{ID: id, ConfirmedAt: now}}}, now: now}
	j.judge(found, c.digest, settings, nil)
	view := j.Offer.Views(now, settings.MaxAge)[0]
	return View{ID: id, Offer: found, Status: view.Status, Reason: view.Reason}
}
