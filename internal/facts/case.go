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

// Case is an offer as it stands before a person.
type Case struct {
	Offer   Offer
	History []Price
	Now     time.Time
	MaxAge  time.Duration
	MaxJump float64
}

// rejectedSuffix after a reading's name says that the person has seen its rejection.
const rejectedSuffix = "-rejected"

func (o Offer) isRejected(settled offer.Offer) bool {
	return o.HeldReason == rejectedBefore || o.Rivals != "" && o.hasRejected(settled)
}

func (c Case) settled(h heldReading) offer.Offer { return c.Offer.standing().settle(h.Read, c.Now) }

func (c Case) isRejected(h heldReading) bool { return c.Offer.isRejected(c.settled(h)) }

// named returns the held readings that a review means: the one that it names, or
// else those that still wait.
func (c Case) named(name string) ([]heldReading, error) {
	readings := c.Offer.heldReadings()
	if name != "" {
		readings = slices.DeleteFunc(readings, func(h heldReading) bool { return h.Fingerprint != strings.TrimSuffix(name, rejectedSuffix) })
		if len(readings) == 0 {
			return nil, c.overtaken()
		}
		return readings, nil
	}
	if c.changedUnseen(readings) {
		prices, names := c.choices(readings)
		return nil, fmt.Errorf("it has changed while it waited, and is now %s: look at it again, then name it as %s", prices, names)
	}
	if c.Offer.HeldReason != rejectedBefore {
		readings = slices.DeleteFunc(readings, c.isRejected)
	}
	return readings, nil
}

// choices lists some readings, and in the same order their names for a review.
func (c Case) choices(readings []heldReading) (prices, names string) {
	for _, h := range readings {
		prices += fmt.Sprintf(" or %q", Describe(c.settled(h)))
		names += " or " + c.Offer.ID + "@" + h.Fingerprint
	}
	return strings.TrimPrefix(prices, " or "), strings.TrimPrefix(names, " or ")
}

// changedUnseen reports whether another reading was held since the last decision.
// The person may have seen that one.
func (c Case) changedUnseen(readings []heldReading) bool {
	for _, price := range slices.Backward(c.History) {
		if price.isDecision() {
			break
		}
		isCurrent := func(h heldReading) bool {
			seen, is := price.Step().Offer, c.settled(h)
			return sameValues(seen, is) && (len(is.Open()) == 0 || seen.SiteText(offer.FieldPrice) == is.SiteText(offer.FieldPrice))
		}
		if price.Status == Held && !slices.ContainsFunc(readings, isCurrent) {
			return true
		}
	}
	return false
}

func (p Price) isDecision() bool { return p.By != "" && p.By != Automatic }

// lastStep returns the end of the history, which is blank for none.
func (c Case) lastStep() Price {
	if len(c.History) == 0 {
		return Price{}
	}
	return c.History[len(c.History)-1]
}

// overtaken says what happened since a person looked at the offer.
func (c Case) overtaken() error {
	if last := c.lastStep(); last.isDecision() {
		return errors.New(last.decision() + ", so look at it once more")
	}
	return errors.New("the site has changed it again, so look at it once more")
}

// decision says who decided what.
func (p Price) decision() string {
	did := map[Status]string{Verified: "approved", Rejected: "rejected", Stale: "has seen"}[p.Status]
	if p.Reason == Retracted || p.Reason == Corrected {
		did = string(p.Reason)
	}
	return strings.TrimSuffix(fmt.Sprintf("%s %s it on %s UTC (%s)", p.By, did, p.At.UTC().Format(time.DateTime), p.Note), " ()")
}

// Describe names a reading and its price, or the text that stands for it.
func Describe(o offer.Offer) string {
	return strings.TrimSpace(fmt.Sprintf("%s, %s %s", o.Name, cmp.Or(o.Price, o.SiteText(offer.FieldPrice)), o.Currency))
}
