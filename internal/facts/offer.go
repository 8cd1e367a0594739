package facts

import (
	"encoding/json"
	"time"

	"github.com/galateo-crawler/galateo/internal/offer"
)

// Automatic stands for the built-in checks where a person's name would.
const Automatic = "automatic checks"

// rejectedBefore is why a reading is held that a person has rejected.
const rejectedBefore offer.Reason = "rejected"

// Reasons that lie in a person's decision.
const (
	// Retracted: a person took the offer out of the outputs.
	Retracted offer.Reason = "retracted"
	// Overruled: the source that a person approved is gone, and one that it overruled is left.
	Overruled offer.Reason = "overruled_source"
	// Corrected marks a step in the history that mends the verified one before it.
	Corrected offer.Reason = "corrected"
)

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

	// Held is a later reading that is not verified, as the site gave it. Where
	// sources disagree, Rivals has the readings of all.
	Held, HeldFingerprint string
	Rivals                string
	HeldReason            offer.Reason
	HeldAt                time.Time
	// Rejected holds the fingerprints of the prices that a person has rejected,
	// separated by spaces.
	Rejected string
	// Standing is the JSON of the other decisions that outlast a reading.
	Standing string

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

// Price is one step in an offer's history.
type Price struct {
	At       time.Time
	Status   Status
	Reason   offer.Reason
	By, Note string
	// Fingerprint is what a rejection goes by, and Data the reading.
	Fingerprint, Data string
}

// Step is a Price as it is printed.
type Step struct {
	At     time.Time    `json:"at"`
	Status Status       `json:"status"`
	Reason offer.Reason `json:"reason,omitempty"`
	By     string       `json:"by,omitempty"`
	// Note is the reason that the person gave.
	Note string `json:"note,omitempty"`
	offer.Offer
}

// Step returns the price as it is printed.
func (p Price) Step() Step {
	return Step{p.At, p.Status, p.Reason, p.By, p.Note, withDoubt(p.Data, p.Reason)}
}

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
