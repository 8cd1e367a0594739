package facts

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/offer"
)

// ErrReview marks a decision that cannot be taken as given.
var ErrReview = errors.New("cannot decide")

// Review is a person's decision on a held or stale offer.
type Review struct {
	Offer   string
	By      string
	Approve bool
	// Reading names the held reading that the person saw. Without it, the offer
	// must not have changed since the last decision on it.
	Reading string
	// Price and Currency supply what the site's text left in doubt.
	Price, Currency string
}

// NoReading is the Reading of someone who saw a stale offer with nothing held.
const NoReading = "stale"

// Case is an offer as it stands before a person.
type Case struct {
	Offer   Offer
	History []Price
	Now     time.Time
	MaxAge  time.Duration
}

// Ruling is what a Review does.
type Ruling struct {
	Edit
	// TrustRule is the fingerprint of a rule that is approved from now on.
	TrustRule string
}

// Decide approves or rejects the held reading. Approving one of a rule's first
// results also trusts the rule. Rejecting a stale offer says that it needs no more
// attention.
func (r Review) Decide(c Case) (ruling Ruling, err error) {
	o := &c.Offer
	j := judgement{Edit: Edit{Op: Update, Offer: o}, now: c.Now}
	switch {
	case o.Held == "" && !r.Approve && (r.Reading == "" || r.Reading == NoReading):
		err = j.dismiss(c.MaxAge, r.By)
	case o.Held == "":
		err = errors.New("it is not held")
	case r.Reading == "" && c.changedUnseen():
		err = fmt.Errorf("it has changed while it waited, and is now %q: look at it again, then name it as %s@%s", o.Describe(), o.ID, o.HeldFingerprint)
	case r.Reading != "" && r.Reading != o.HeldFingerprint:
		err = errors.New("the site has changed it again, so look at it once more")
	case !r.Approve:
		j.reject(r.By)
	default:
		if o.HeldReason == offer.NewRule {
			ruling.TrustRule = o.RuleFingerprint
		}
		err = j.approve(r)
	}
	if err != nil {
		return Ruling{}, fmt.Errorf("%w on offer %s: %w", ErrReview, o.ID, err)
	}
	ruling.Edit = j.Edit
	return ruling, nil
}

// changedUnseen reports whether another reading was held since the last decision.
// The person may have seen that one.
func (c Case) changedUnseen() bool {
	for _, price := range slices.Backward(c.History) {
		if price.By != "" && price.By != Automatic {
			break
		}
		if price.Status == Held && price.Step().Fingerprint() != c.Offer.HeldFingerprint {
			return true
		}
	}
	return false
}

func (j *judgement) approve(r Review) error {
	o := j.Offer
	next, err := decode(o.Held).Corrected(r.Price, r.Currency)
	if err != nil {
		return err
	}
	heldAt := o.HeldAt
	if j.verify(next, o.HeldFingerprint, r.By); o.Missing {
		o.Frozen, o.ConfirmedAt = true, heldAt
	}
	return nil
}

func (j *judgement) reject(by string) {
	if o := j.Offer; o.HeldReason != rejectedBefore {
		held := withDoubt(o.Held, o.HeldReason)
		j.addPrice(held, o.Held, Rejected, o.HeldReason, by)
		o.HeldReason, o.Rejected = rejectedBefore, strings.TrimSpace(o.Rejected+" "+rejectionFingerprint(held))
	}
}

func (j *judgement) dismiss(maxAge time.Duration, by string) error {
	o := j.Offer
	why := o.Staleness(j.now, maxAge)
	if o.Shown == "" || why == "" || why == NotYetValid || o.Staleness(o.DismissedAt, maxAge) != "" && o.DismissedAt.After(o.ValidFrom) {
		return errors.New("it is neither held nor newly stale")
	}
	o.DismissedAt = j.now
	j.addPrice(*decode(o.Shown), o.Shown, Stale, "", by)
	return nil
}

// Describe names the latest reading and its price, or the text that stands for it.
func (o Offer) Describe() string {
	latest := decode(cmp.Or(o.Held, o.Shown))
	var text string
	if len(latest.Sources) > 0 {
		text = latest.Sources[0].Text
	}
	return strings.TrimSpace(fmt.Sprintf("%s, %s %s", latest.Name, cmp.Or(latest.Price, text), latest.Currency))
}
