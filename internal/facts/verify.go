package facts

import (
	"slices"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/offer"
)

// judgement gathers what a reading, or a person, does to one offer.
type judgement struct {
	Edit
	now time.Time
}

// judge verifies or holds the reading that the site now gives.
func (j *judgement) judge(next offer.Offer, fingerprint string, settings Settings, approved map[string]bool) {
	o, rule := j.Offer, settings.Rules[next.Rule()]
	sameRule := rule == o.RuleFingerprint
	newRule := rule != "" && !approved[rule]
	o.RuleFingerprint = rule
	switch {
	case fingerprint == o.HeldFingerprint && sameRule:
		o.Held, o.Frozen = encode(next), true
		return
	case fingerprint == o.ShownFingerprint && (!newRule || sameRule && o.Held == ""):
		j.confirm(next)
		return
	}
	last := o.lastVerified()
	why := offer.Judge(last, next, settings.MaxJump)
	switch {
	case o.Rejected != "" && slices.Contains(strings.Fields(o.Rejected), rejectionFingerprint(next)):
		why = rejectedBefore
	case why.IsDoubt():
	case newRule || o.HeldReason == offer.NewRule:
		why = offer.NewRule
	case why == "" && fromText(next) && (o.Shown == "" || !samePlace(*last, next)):
		why = offer.FirstReading
	}
	if why == "" {
		j.verify(next, fingerprint, Automatic)
	} else {
		j.hold(next, fingerprint, why)
	}
}

// fromText reports whether nothing but a page's text gives the offer.
func fromText(o offer.Offer) bool {
	return len(o.Sources) > 0 && !slices.ContainsFunc(o.Sources, func(s offer.Source) bool { return s.Syntax != extract.Text })
}

func samePlace(last, next offer.Offer) bool {
	return slices.ContainsFunc(last.Sources, func(s offer.Source) bool { return s.Syntax == extract.Text && s.Place == next.Sources[0].Place })
}

// rejectionFingerprint is what a rejection goes by: the price, or where there is
// none, the whole reading.
func rejectionFingerprint(o offer.Offer) string {
	if o.Price == "" {
		return o.Fingerprint()
	}
	return o.PriceFingerprint()
}

func (o *Offer) release() {
	o.Held, o.HeldFingerprint, o.HeldReason, o.HeldAt, o.Frozen = "", "", "", time.Time{}, false
}

// confirm keeps the verified reading, which a person may have corrected, and
// brings its sources up to date.
func (j *judgement) confirm(next offer.Offer) {
	if o := j.Offer; encode(next) != o.Shown {
		shown := decode(o.Shown)
		shown.Sources = next.Sources
		o.Shown = encode(*shown)
	}
	j.Offer.release()
}

func (j *judgement) hold(next offer.Offer, fingerprint string, why offer.Reason) {
	o := j.Offer
	o.Held, o.HeldFingerprint, o.HeldReason, o.HeldAt, o.Frozen = encode(next), fingerprint, why, j.now, true
	if why != rejectedBefore {
		j.addPrice(next, o.Held, Held, why, "")
	}
}

func (j *judgement) verify(next offer.Offer, fingerprint, by string) {
	o, value := j.Offer, encode(next)
	change := Change{Kind: Changed, Address: o.Address, Old: o.Shown, New: value}
	if o.Shown == "" {
		change.Kind = Added
	}
	if fingerprint != o.ShownFingerprint {
		j.Changes = append(j.Changes, change)
	}
	o.Shown, o.ShownFingerprint, o.Baseline, o.VerifiedBy, o.VerifiedAt = value, fingerprint, "", by, j.now
	o.ValidFrom, o.ValidUntil = next.Validity()
	o.release()
	j.addPrice(next, value, Verified, "", by)
	price := j.Prices[len(j.Prices)-1].Fingerprint
	o.Rejected = strings.Join(slices.DeleteFunc(strings.Fields(o.Rejected), func(rejected string) bool { return rejected == price }), " ")
}

func (j *judgement) addPrice(o offer.Offer, data string, status Status, why offer.Reason, by string) {
	j.Prices = append(j.Prices, Price{j.now, status, why, by, rejectionFingerprint(o), data})
}

// unpublish makes the verified reading the baseline. It is for an offer that has
// left the outputs, and comes back at another price.
func (o *Offer) unpublish() {
	if o.Shown != "" {
		o.Baseline = o.Shown
	}
	o.Shown, o.ShownFingerprint, o.VerifiedBy = "", "", ""
	o.VerifiedAt, o.ValidFrom, o.ValidUntil = time.Time{}, time.Time{}, time.Time{}
}
