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
	// note is a person's reason.
	note string
}

// predatesApproval is the RuleFingerprint of an interface's offers that were stored
// before mappings needed approval. Their mapping counts as approved.
const predatesApproval = "trusted"

// ruleOf returns the fingerprint of the rule or mapping that alone gives an offer, or "".
func (s Settings) ruleOf(o offer.Offer) string {
	if len(o.Sources) > 0 && o.Sources[0].Rule == "" && (o.Sources[0].Syntax == extract.JSON || o.Sources[0].Syntax == extract.CSV) {
		return s.Mapping
	}
	return s.Rules[o.Rule()]
}

// judge verifies or holds the reading that the site now gives.
func (j *judgement) judge(read offer.Offer, fingerprint string, settings Settings, approved map[string]bool) {
	o, s, rule := j.Offer, j.Offer.standing(), settings.ruleOf(read)
	sameRule := rule == o.RuleFingerprint || o.RuleFingerprint == predatesApproval
	newRule := rule != "" && !approved[rule] && rule != s.Proven
	o.RuleFingerprint = rule
	switch {
	case fingerprint == o.HeldFingerprint && sameRule:
		o.Held, o.Frozen = encode(read), true
		return
	case fingerprint == o.ShownFingerprint:
		j.confirm(read, newRule)
		return
	}
	last, next := o.lastVerified(), s.settle(read, j.now)
	why := offer.Judge(last, next, settings.MaxJump)
	unchanged := why == "" && o.Shown != "" && sameValues(*last, next)
	switch {
	case unchanged:
	case o.hasRejected(next):
		why = rejectedBefore
	case why.IsDoubt():
	case s.Retracted:
		why = Retracted
	case newRule || o.HeldReason == offer.NewRule:
		why = offer.NewRule
	case why != "":
	case s.lostItsSource(next):
		why = Overruled
	case fromText(next) && !comesFrom(next, s.Approved) && !o.readsOn(last, next):
		why = offer.FirstReading
	}
	if why != "" {
		j.hold(read, next, fingerprint, why)
		return
	}
	if o.Standing != "" {
		o.change(func(s *standing) { s.follow(read, s.correctionOf(read), j.now) })
	}
	if unchanged {
		o.ShownFingerprint = fingerprint
		j.confirm(read, newRule)
	} else {
		j.verify(next, fingerprint, Automatic)
	}
}

// fromText reports whether nothing but a page's text gives the offer.
func fromText(o offer.Offer) bool {
	return len(o.Sources) > 0 && !slices.ContainsFunc(o.Sources, func(s offer.Source) bool { return s.Syntax != extract.Text })
}

// readsOn reports whether a reading comes from the place that was verified for this
// very offer, and not for one whose place it has taken.
func (o Offer) readsOn(last *offer.Offer, next offer.Offer) bool {
	return last != nil && comesFrom(next, sourceNames(*last)) && (o.Shown != "" || last.Name == next.Name)
}

// rejectionFingerprint is what a rejection goes by: the price, or where there is
// none, the whole reading.
func rejectionFingerprint(o offer.Offer) string {
	if o.Price == "" {
		return o.Fingerprint()
	}
	return o.PriceFingerprint()
}

func (o Offer) hasRejected(reading offer.Offer) bool {
	return o.Rejected != "" && slices.Contains(strings.Fields(o.Rejected), rejectionFingerprint(reading))
}

func (o *Offer) release() {
	o.Held, o.Rivals, o.HeldFingerprint, o.HeldReason, o.HeldAt, o.Frozen = "", "", "", "", time.Time{}, false
}

// confirm keeps the verified reading, which a person may have corrected, and
// brings its sources up to date. A new rule that gives the same is right for this offer.
func (j *judgement) confirm(read offer.Offer, newRule bool) {
	o := j.Offer
	if encode(read) != o.Shown {
		shown := decode(o.Shown)
		shown.Sources = read.Sources
		o.Shown = encode(*shown)
		o.recoverCorrection(read, *shown)
	}
	if newRule {
		o.change(func(s *standing) { s.Proven = o.RuleFingerprint })
	}
	if o.Held != "" {
		j.addPrice(*decode(o.Shown), Verified, "", Automatic)
	}
	o.release()
}

// hold keeps a reading for a person. next is that reading with what is settled.
func (j *judgement) hold(read, next offer.Offer, fingerprint string, why offer.Reason) {
	o := j.Offer
	if why != rejectedBefore {
		j.addPrice(next, Held, why, "")
	} else if o.HeldReason != rejectedBefore || decode(o.Held).Price != read.Price {
		j.addPrice(next, Rejected, "", Automatic)
	}
	o.Held, o.Rivals, o.HeldFingerprint, o.HeldReason, o.HeldAt, o.Frozen = encode(read), "", fingerprint, why, j.now, true
}

// verify publishes the site's latest reading. Rejections were made beside the
// last verified price, and end with it.
func (j *judgement) verify(next offer.Offer, fingerprint, by string) {
	o := j.Offer
	if last := o.lastVerified(); last == nil || by != Automatic || last.PriceFingerprint() != next.PriceFingerprint() {
		o.Rejected = ""
	}
	j.publish(next, "", by)
	o.ShownFingerprint = fingerprint
	o.release()
}

// publish is the one way by which values reach the outputs, so the feed has them too.
func (j *judgement) publish(next offer.Offer, how offer.Reason, by string) {
	o, value := j.Offer, encode(next)
	if o.Shown == "" {
		j.Changes = append(j.Changes, Change{Kind: Added, Address: o.Address, New: value})
	} else if !sameValues(*decode(o.Shown), next) {
		j.Changes = append(j.Changes, Change{Kind: Changed, Address: o.Address, Old: o.Shown, New: value})
	}
	o.Shown, o.Baseline, o.VerifiedBy, o.VerifiedAt = value, "", by, j.now
	o.ValidFrom, o.ValidUntil = next.Validity()
	j.Prices = append(j.Prices, Price{j.now, Verified, how, by, j.note, rejectionFingerprint(next), value})
}

func (j *judgement) addPrice(o offer.Offer, status Status, why offer.Reason, by string) {
	j.Prices = append(j.Prices, Price{j.now, status, why, by, j.note, rejectionFingerprint(o), encode(o)})
}

// unpublish makes the verified reading the baseline of an offer that has left the outputs.
func (o *Offer) unpublish() {
	if o.Shown != "" {
		o.Baseline = o.Shown
	}
	o.Shown, o.ShownFingerprint, o.VerifiedBy = "", "", ""
	o.VerifiedAt, o.ValidFrom, o.ValidUntil = time.Time{}, time.Time{}, time.Time{}
}
