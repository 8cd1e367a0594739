package facts

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/offer"
)

var (
	// ErrReview marks a decision that cannot be taken as given.
	ErrReview = errors.New("cannot decide")
	// ErrUnconfirmed marks an amount that may be a typing error.
	ErrUnconfirmed = errors.New("check it, and confirm it if it is right")
)

// Review is a person's decision on an offer.
type Review struct {
	Offer string
	// By says who decides, and Note why.
	By, Note string
	Approve  bool
	// Reading names the reading that the person saw. Without it, the offer must
	// not have changed since the last decision on it.
	Reading string
	// Values supply what the site's text left in doubt, or replace what was read.
	Values offer.Correction
	// Confirmed lets Values pass that are further than the jump limit from what is known.
	Confirmed bool
}

// NoReading is the Reading of someone who saw a stale offer with nothing held.
const NoReading = "stale"

// Ruling is what a Review does. One that repeats the person's last does nothing.
type Ruling struct {
	Edit
	// Subject is the reading that was decided on, and Corrected what the person changed in it.
	Subject   offer.Offer
	Corrected []offer.Difference
	// Overrules words the decision of another person that this one undoes.
	Overrules string
	// Stale says why the offer is still not shown although it is verified.
	Stale offer.Reason
}

// hearing is a review of a case.
type hearing struct {
	Review
	// Case stays as it was, while the judgement changes its copy of the offer.
	Case
	judgement
	ruling Ruling
}

func (r Review) hear(c Case, decide func(*hearing) error) (Ruling, error) {
	h := &hearing{Review: r, Case: c, judgement: judgement{Edit{Op: Update, Offer: new(c.Offer)}, c.Now, r.Note}}
	if err := decide(h); err != nil {
		return Ruling{}, fmt.Errorf("%w on offer %s: %w", ErrReview, c.Offer.ID, err)
	}
	if h.ruling.Edit = h.Edit; h.next().Shown != "" {
		h.ruling.Stale = h.next().Staleness(c.Now, c.MaxAge)
	}
	return h.ruling, nil
}

func (h *hearing) next() *Offer { return h.Edit.Offer }

// Decide approves or rejects a held reading. Approving one of a rule's first
// results also trusts the rule, and approving one of several overrules the others'
// sources. Of a stale offer, approval sets aside the site's expiry date, and
// rejection says that it needs no more attention.
func (r Review) Decide(c Case) (Ruling, error) {
	return r.hear(c, func(h *hearing) error {
		if c.Offer.Held == "" {
			return h.decideShown()
		}
		readings, err := c.named(r.Reading)
		if err != nil {
			return err
		}
		if !r.Approve {
			h.reject(readings)
			return nil
		}
		return h.approve(readings)
	})
}

// DecideFirstReading approves an offer that is held only because its source is new.
// It returns false for any other, and for one that was held after seenAt, if set.
func (r Review) DecideFirstReading(c Case, seenAt time.Time) (Ruling, bool) {
	o := c.Offer
	if !IsFirstReading(o.HeldReason) || !seenAt.IsZero() && o.HeldAt.After(seenAt) ||
		offer.Judge(o.lastVerified(), c.settled(o.heldReadings()[0]), c.MaxJump) != "" {
		return Ruling{}, false
	}
	ruling, err := r.hear(c, func(h *hearing) error { return h.approve(o.heldReadings()) })
	return ruling, err == nil
}

// IsFirstReading reports whether a reason lies in a new source, and not in what it gave.
func IsFirstReading(why offer.Reason) bool { return why == offer.FirstReading || why == offer.NewRule }

func (h *hearing) approve(readings []heldReading) error {
	c, o := h.Case, h.next()
	chosen, err := h.choose(readings)
	if err != nil {
		return err
	}
	if last := c.lastStep(); c.isRejected(chosen) && last.isDecision() && last.By != h.By {
		// A retracted reading had no name before its retraction.
		if h.Reading == chosen.Fingerprint && !o.standing().Retracted {
			return fmt.Errorf("%w; to overrule that, name it as %s@%s", c.overtaken(), o.ID, chosen.Fingerprint+rejectedSuffix)
		}
		h.ruling.Overrules = last.decision()
	}
	seen := c.settled(chosen)
	if o.HeldReason == offer.AmbiguousAmount && len(seen.Open())+len(h.Values) == 0 {
		return fmt.Errorf("%.80q is in doubt, so the amounts must be given", seen.SiteText(offer.FieldPrice))
	}
	next, err := h.corrected(chosen.Read)
	if err != nil {
		return err
	}
	if typo, found := offer.Unlikely(seen, next, o.lastVerified(), c.MaxJump); found && !h.Confirmed {
		return fmt.Errorf("%s: %s is more than %.0f%% from %s: %w", typo.Field, typo.New, 100*c.MaxJump, typo.Old, ErrUnconfirmed)
	}
	h.trustSource(chosen)
	h.ruling.Subject, h.ruling.Corrected = next, offer.Differences(seen, next)
	if h.verify(next, chosen.Fingerprint, h.By); o.Missing {
		o.Frozen, o.ConfirmedAt = true, c.Offer.HeldAt
	}
	return nil
}

// choose returns the one reading, or of several the one with the price that was given.
func (h *hearing) choose(readings []heldReading) (heldReading, error) {
	priced := slices.DeleteFunc(slices.Clone(readings), func(r heldReading) bool {
		given := offer.Correction{offer.FieldPrice: h.Values[offer.FieldPrice]}
		return len(readings) > 1 && given.Carry(r.Read).Price != r.Read.Price
	})
	if len(priced) != 1 {
		prices, names := h.choices(readings)
		return heldReading{}, fmt.Errorf("its sources give %s, so name the right one, as %s", prices, names)
	}
	return priced[0], nil
}

// corrected applies the person's values to a reading, on top of those that stand,
// and makes them last.
func (h *hearing) corrected(read offer.Offer) (next offer.Offer, err error) {
	h.next().change(func(s *standing) {
		correction := s.correctionOf(read).Then(h.Values, read)
		if until, given := h.Values[offer.FieldValidUntil]; given {
			s.IgnoresExpiry = strings.TrimSpace(until) == ""
		}
		s.follow(read, correction, h.Now)
		if s.IgnoresExpiry {
			correction = correction.Then(offer.Correction{offer.FieldValidUntil: ""}, read)
		}
		next, err = correction.Apply(read)
	})
	return next, err
}

func (h *hearing) trustSource(chosen heldReading) {
	o := h.next()
	if o.RuleFingerprint = chosen.Rule; o.HeldReason == offer.NewRule {
		h.TrustRule = chosen.Rule
	}
	if o.Rivals != "" {
		var d dispute
		rivals := o.heldReadings()
		for _, rival := range rivals {
			d = append(d, rival.Read)
		}
		o.prefer(d, slices.IndexFunc(rivals, func(r heldReading) bool { return r.Fingerprint == chosen.Fingerprint }))
	}
	o.change(func(s *standing) {
		if s.lostItsSource(chosen.Read) {
			s.Approved, s.Overruled = nil, nil
		}
		if s.Retracted = false; h.TrustRule == "" {
			s.Proven = chosen.Rule
		}
	})
}

func (h *hearing) reject(readings []heldReading) {
	o := h.next()
	for _, reading := range readings {
		if h.ruling.Subject = h.settled(reading); !h.isRejected(reading) {
			h.addRejection(h.ruling.Subject, o.HeldReason)
		}
	}
	if o.Rivals == "" || !slices.ContainsFunc(o.heldReadings(), func(r heldReading) bool { return !o.hasRejected(h.settled(r)) }) {
		o.HeldReason = rejectedBefore
	} else if o.Shown != "" && o.hasRejected(*decode(o.Shown)) {
		h.withdraw() // the person has turned down the very price that is published
	}
}

func (h *hearing) addRejection(reading offer.Offer, why offer.Reason) {
	h.addPrice(reading, Rejected, why, h.By)
	h.next().Rejected = strings.TrimSpace(h.next().Rejected + " " + rejectionFingerprint(reading))
}
