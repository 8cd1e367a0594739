package facts

import (
	"errors"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/reason"
)

// This file holds a person's decisions on what is already verified.

// Correct sets fields of the site's latest reading, or of the verified one if that
// is named or the latest is rejected. Each lasts until the site's text for it changes.
// The offer is published with them, unless it is retracted.
func (r Review) Correct(c Case) (Ruling, error) {
	r.Confirmed = true // this is how a wrong amount is mended, however far off it was
	return r.hear(c, func(h *hearing) error {
		o := c.Offer
		isHeld := slices.ContainsFunc(o.heldReadings(), func(held heldReading) bool { return strings.HasPrefix(r.Reading, held.Fingerprint) })
		if o.Shown != "" && !isHeld && (r.Reading != "" || o.Held == "" || o.HeldReason == rejectedBefore) {
			return h.correctShown()
		}
		readings, err := c.named(r.Reading)
		if err != nil {
			return err
		}
		if o.standing().Retracted {
			return h.correctRetracted(readings)
		}
		return h.approve(readings)
	})
}

func (h *hearing) correctShown() error {
	shown := *decode(h.Case.Offer.Shown)
	next, err := h.corrected(h.Case.Offer.asRead())
	if h.ruling.Subject = next; err != nil {
		return err
	}
	if h.ruling.Corrected = offer.Differences(shown, next); len(h.ruling.Corrected) == 0 {
		return nil
	}
	if !h.sawShown() {
		return h.overtaken()
	}
	h.publish(next, Corrected, h.By)
	return nil
}

func (h *hearing) correctRetracted(readings []heldReading) error {
	chosen, err := h.choose(readings)
	if err == nil {
		h.ruling.Subject, err = h.corrected(chosen.Read)
	}
	if h.ruling.Corrected = offer.Differences(h.settled(chosen), h.ruling.Subject); err == nil && len(h.ruling.Corrected) > 0 {
		h.addRejection(h.ruling.Subject, Corrected)
	}
	return err
}

// sawShown reports whether the review names no other verified reading than the present one.
func (h *hearing) sawShown() bool {
	return h.Reading == "" || h.Reading == NoReading || h.Reading == decode(h.Case.Offer.Shown).Fingerprint()
}

// Retract takes the verified reading out of the outputs. Whatever the site gives
// from then on waits for a person.
func (r Review) Retract(c Case) (Ruling, error) {
	return r.hear(c, func(h *hearing) error {
		o := h.next()
		switch {
		case o.Shown == "" && o.standing().Retracted && o.Baseline != "":
			h.ruling.Subject = *decode(o.Baseline)
			return nil
		case o.Shown == "":
			return errors.New("it is not published")
		case !h.sawShown():
			return c.overtaken()
		case o.Held == "":
			o.Held, o.HeldFingerprint, o.HeldReason, o.HeldAt = encode(o.asRead()), o.ShownFingerprint, rejectedBefore, o.ConfirmedAt
		}
		h.ruling.Subject = *decode(o.Shown)
		h.addRejection(h.ruling.Subject, Retracted)
		o.change(func(s *standing) { s.Retracted = true })
		h.withdraw()
		return nil
	})
}

func (h *hearing) withdraw() {
	o := h.next()
	h.Changes = append(h.Changes, Change{Kind: Withdrawn, Address: o.Address, Reason: reason.Reason(Retracted), Old: o.Shown})
	o.unpublish()
}

// decideShown approves or rejects an offer of which nothing is held.
func (h *hearing) decideShown() error {
	o, last := h.next(), h.lastStep()
	if o.Shown == "" {
		return errors.New("it is not held")
	}
	h.ruling.Subject = *decode(o.Shown)
	stale, sawHeld := o.Staleness(h.Now, h.MaxAge), h.Reading != "" && h.Reading != NoReading
	switch {
	case h.Approve && stale == Expired && !sawHeld:
		h.Values = offer.Correction{offer.FieldValidUntil: ""}.Then(h.Values, h.ruling.Subject)
		return h.correctShown()
	case h.Approve && h.repeatsApproval():
		return nil
	case !h.Approve && !sawHeld:
		return h.dismiss(stale)
	case last.isDecision():
		return errors.New("it is not held: " + last.decision())
	}
	return errors.New("it is not held")
}

// repeatsApproval reports whether the same person has just published the same, as by a double click.
func (h *hearing) repeatsApproval() bool {
	o, last, shown := h.Case.Offer, h.lastStep(), h.ruling.Subject
	again, err := h.Values.Apply(shown)
	sameReading := slices.Contains([]string{"", NoReading, o.ShownFingerprint, o.ShownFingerprint + rejectedSuffix}, h.Reading)
	return last.By == h.By && last.Status == Verified && sameReading && err == nil && sameValues(shown, again) && o.Staleness(h.Now, h.MaxAge) != Unconfirmed
}

func (h *hearing) dismiss(stale offer.Reason) error {
	o, last := h.next(), h.lastStep()
	switch seen := o.Staleness(o.DismissedAt, h.MaxAge) != "" && o.DismissedAt.After(o.ValidFrom); {
	case stale != "" && stale != NotYetValid && !seen:
		o.DismissedAt = h.Now
		h.addPrice(h.ruling.Subject, Stale, "", h.By)
		return nil
	case stale != "" && last.Status == Stale && last.By == h.By:
		return nil
	case last.isDecision():
		return errors.New("it is neither held nor newly stale: " + last.decision())
	}
	return errors.New("it is neither held nor newly stale")
}
