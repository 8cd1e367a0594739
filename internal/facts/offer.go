package facts

import (
	"encoding/json"
	"time"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Automatic stands for the built-in checks where a person's name would.
const Automatic = "automatic checks"

// rejectedBefore is why a reading is held that a person has rejected.
const rejectedBefore offer.Reason = "rejected"

// Offer is a stored offer. Its readings are JSON, as they are published.
type Offer struct {
	Fact
	Traits, RuleFingerprint string

	// Shown is the last verified reading, which a person may have corrected.
	// ShownFingerprint is that of the reading as the site gave it.
	Shown, ShownFingerprint string
	VerifiedBy              string
	VerifiedAt              time.Time
	ValidFrom, ValidUntil   time.Time
	// Baseline is what prices are judged against while nothing is shown: the
	// offer's own from before it was withdrawn, or that of one whose place it took.
	Baseline string

	// Held is a later reading that is not verified.
	Held, HeldFingerprint string
	HeldReason            offer.Reason
	HeldAt                time.Time
	// Rejected holds the fingerprints of the prices that a person has rejected,
	// separated by spaces.
	Rejected string

	// DismissedAt is when a person saw that it had gone stale.
	DismissedAt time.Time
	// Lost says that it was withdrawn while verified, and no person has seen that yet.
	Lost bool
}

func encode(o offer.Offer) string {
	text, _ := json.Marshal(o) // strings, booleans and their containers always encode
	return string(text)
}

// decode returns a stored reading, or nil if there is none.
func decode(text string) (o *offer.Offer) {
	if text != "" {
		_ = json.Unmarshal([]byte(text), &o) // it was written by encode
	}
	return o
}

// lastVerified returns what the next reading is judged against, or nil.
func (o Offer) lastVerified() *offer.Offer {
	if o.Shown != "" {
		return decode(o.Shown)
	}
	return decode(o.Baseline)
}

// Status says whether a reading may be shown.
type Status string

// The statuses.
const (
	Verified Status = "verified"
	Held     Status = "held"
	Stale    Status = "stale"
	Rejected Status = "rejected"
)

// Why a verified offer is stale.
const (
	Expired     offer.Reason = "expired"
	NotYetValid offer.Reason = "not_yet_valid"
	Unconfirmed offer.Reason = "unconfirmed"
)

// Staleness says why the shown reading may not be published at now, or returns "".
// The view shown_offers spells the same in SQL, as stale_at.
func (o Offer) Staleness(now time.Time, maxAge time.Duration) offer.Reason {
	switch {
	case !o.ValidUntil.IsZero() && !o.ValidUntil.After(now):
		return Expired
	case o.ValidFrom.After(now):
		return NotYetValid
	case !o.ConfirmedAt.Add(maxAge).After(now):
		return Unconfirmed
	}
	return ""
}

// View is one reading of an offer, as it is printed. While a new price is held,
// the offer has two: the last verified one, under review, and the held one.
type View struct {
	ID string `json:"id"`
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
}

// Views returns the offer's readings at now, the verified one first.
func (o Offer) Views(now time.Time, maxAge time.Duration) (views []View) {
	if shown := decode(o.Shown); shown != nil {
		view := View{ID: o.ID, Offer: *shown, Status: Verified, Reason: o.Staleness(now, maxAge), UnderReview: o.Held != "",
			VerifiedBy: o.VerifiedBy, VerifiedAt: o.VerifiedAt, ConfirmedAt: o.ConfirmedAt}
		if view.Reason != "" {
			view.Status = Stale
		}
		views = append(views, view)
	}
	if held := decode(o.Held); held != nil {
		view := View{ID: o.ID, Offer: *held, Status: Held, Reason: o.HeldReason, HeldAt: o.HeldAt, Reading: o.HeldFingerprint}
		if last := o.lastVerified(); last != nil {
			view.LastVerifiedPrice = last.Price
		}
		if o.HeldReason == rejectedBefore {
			view.Status, view.Reason = Rejected, ""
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

// Price is one step in an offer's history.
type Price struct {
	At     time.Time
	Status Status
	Reason offer.Reason
	By     string
	// Fingerprint is what a rejection goes by, and Data the reading.
	Fingerprint, Data string
}

// Step is a Price as it is printed.
type Step struct {
	At     time.Time    `json:"at"`
	Status Status       `json:"status"`
	Reason offer.Reason `json:"reason,omitempty"`
	By     string       `json:"by,omitempty"`
	offer.Offer
}

// Step returns the price as it is printed.
func (p Price) Step() Step { return Step{p.At, p.Status, p.Reason, p.By, withDoubt(p.Data, p.Reason)} }

// withDoubt decodes a reading, and takes its doubt from why it was held. The doubt
// is not stored with it, but is part of its fingerprints.
func withDoubt(text string, why offer.Reason) (o offer.Offer) {
	if stored := decode(text); stored != nil {
		o = *stored
	}
	if why.IsDoubt() {
		o.Doubt = why
	}
	return o
}
