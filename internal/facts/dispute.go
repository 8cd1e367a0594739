package facts

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/offer"
)

// dispute is the readings that different sources give of one offer. They are held
// together, until a person has said which source is right.
type dispute []offer.Offer

// mostTwins bounds the disputes of one name that a reading is compared with.
const mostTwins = 64

// joinDisputes keeps one reading of each offer, and returns the disputes by its index.
func joinDisputes(found []offer.Offer) (offers []offer.Offer, disputes map[int]dispute) {
	if !slices.ContainsFunc(found, func(o offer.Offer) bool { return o.Doubt == offer.SourcesDisagree }) {
		return found, nil
	}
	disputes, twins := map[int]dispute{}, map[string][]int{}
	for _, o := range found {
		if key := o.SharedKey(); o.Doubt == offer.SourcesDisagree && o.Price != "" {
			if at := slices.IndexFunc(twins[key], func(i int) bool { return disputes[i].admits(o) }); at >= 0 {
				i := twins[key][at]
				disputes[i], offers[i].Key = append(disputes[i], o), min(offers[i].Key, o.Key)
				continue
			}
			if len(twins[key]) < mostTwins {
				twins[key], disputes[len(offers)] = append(twins[key], len(offers)), dispute{o}
			}
		}
		offers = append(offers, o)
	}
	for i, d := range disputes {
		if len(d) == 1 {
			delete(disputes, i)
		}
	}
	return offers, disputes
}

// admits tells another source's claim from a twin, such as the yearly price.
func (d dispute) admits(o offer.Offer) bool {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	first := d[0]
	isTwin := differ(first.Period, o.Period) || differ(first.Currency, o.Currency) || differ(first.MinimumTerm, o.MinimumTerm)
	return !comesFrom(o, sourceNames(d...)) && (!isTwin || first.Price == o.Price)
}

// undisputed returns a reading as it would be without its rivals.
func undisputed(o offer.Offer) offer.Offer {
	o.Doubt = o.OwnDoubt()
	return o
}

// verifiedAs returns the fingerprint under which one of the readings is among those
// that are shown, or "". One that was approved against its rivals comes first.
func (d dispute) verifiedAs(shown map[string]bool) (fingerprint string) {
	for _, o := range d {
		if approved := o.Fingerprint(); shown[approved] {
			return approved
		} else if plain := undisputed(o).Fingerprint(); shown[plain] {
			fingerprint = plain
		}
	}
	return fingerprint
}

// winner returns the reading of the source that a person has approved, if all the
// others come from sources that it overruled.
func (d dispute) winner(o *Offer) (offer.Offer, bool) {
	if at := slices.IndexFunc(d, func(r offer.Offer) bool { return r.Fingerprint() == o.ShownFingerprint }); at >= 0 {
		o.prefer(d, at) // it was approved as an offer of its own
	}
	s := o.standing()
	left := slices.DeleteFunc(slices.Clone(d), func(r offer.Offer) bool { return comesFrom(r, s.Overruled) && !comesFrom(r, s.Approved) })
	if len(left) != 1 || !comesFrom(left[0], s.Approved) {
		return offer.Offer{}, false
	}
	return undisputed(left[0]), true
}

func (o *Offer) prefer(d dispute, chosen int) {
	o.change(func(s *standing) {
		s.Approved, s.Overruled = sourceNames(d[chosen]), sourceNames(slices.Concat(d[:chosen], d[chosen+1:])...)
	})
}

// lostItsSource reports a reading that only an overruled source gives. A page's
// text is no source of its own while it agrees with the markup, so it is not missed.
func (s standing) lostItsSource(o offer.Offer) bool {
	return comesFrom(o, s.Overruled) && !comesFrom(o, s.Approved) && !strings.HasPrefix(s.Approved[0], string(extract.Text)+" ")
}

// heldReading is a reading that waits for a person, as the site gave it.
type heldReading struct {
	Read        offer.Offer `json:"read"`
	Fingerprint string      `json:"fingerprint"`
	// Rule is the fingerprint of the rule or mapping that gave it.
	Rule string `json:"rule,omitempty"`
}

// heldReadings returns the held reading, or all those of a dispute.
func (o Offer) heldReadings() (readings []heldReading) {
	if o.Rivals != "" {
		_ = json.Unmarshal([]byte(o.Rivals), &readings) // it was written by holdDispute
	} else if o.Held != "" {
		readings = []heldReading{{withDoubt(o.Held, o.HeldReason), o.HeldFingerprint, o.RuleFingerprint}}
	}
	return readings
}

func (j *judgement) holdDispute(d dispute, settings Settings) {
	o, s := j.Offer, j.Offer.standing()
	readings, fingerprints := make([]heldReading, len(d)), make([]string, len(d))
	for i, read := range d {
		fingerprints[i] = undisputed(read).Fingerprint()
		readings[i] = heldReading{read, fingerprints[i], settings.ruleOf(read)}
	}
	slices.Sort(fingerprints)
	if fingerprint := digest.Of(fingerprints...); fingerprint != o.HeldFingerprint {
		o.HeldFingerprint, o.HeldReason, o.HeldAt = fingerprint, rejectedBefore, j.now
		for _, read := range d {
			if settled := s.settle(read, j.now); o.hasRejected(settled) {
				j.addPrice(settled, Rejected, "", Automatic)
			} else {
				o.HeldReason = offer.SourcesDisagree
				j.addPrice(settled, Held, offer.SourcesDisagree, "")
			}
		}
	}
	rivals, _ := json.Marshal(readings) // strings, booleans and their containers always encode
	o.Held, o.Rivals, o.Frozen = encode(d[0]), string(rivals), true
}
