package facts

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/offer"
)

// standing is what people have decided about an offer that outlasts one reading.
type standing struct {
	// Correction was made to Read, which is the last verified reading as the site gave it.
	Correction offer.Correction `json:"correction,omitempty"`
	Read       *offer.Offer     `json:"read,omitempty"`
	// IgnoresExpiry lasts while the site's valid_until lies in the past.
	IgnoresExpiry bool `json:"ignores_expiry,omitempty"`
	// Approved and Overruled name sources that have disagreed.
	Approved  []string `json:"approved,omitempty"`
	Overruled []string `json:"overruled,omitempty"`
	// Proven is the fingerprint of a rule that is not approved, but gave the verified reading.
	Proven    string `json:"proven,omitempty"`
	Retracted bool   `json:"retracted,omitempty"`
}

func (o Offer) standing() standing {
	if o.Standing == "" {
		return standing{}
	}
	var s standing
	_ = json.Unmarshal([]byte(o.Standing), &s) // it was written by change
	return s
}

func (o *Offer) change(edit func(*standing)) {
	s := o.standing()
	edit(&s)
	text, _ := json.Marshal(s) // strings, booleans and their containers always encode
	if o.Standing = string(text); o.Standing == "{}" {
		o.Standing = ""
	}
}

// correctionOf returns the part of the correction that holds for a reading.
func (s standing) correctionOf(read offer.Offer) offer.Correction {
	if s.Read == nil {
		return nil
	}
	return s.Correction.Standing(*s.Read, read)
}

// settle returns a reading as it would be published at now.
func (s standing) settle(read offer.Offer, now time.Time) offer.Offer {
	settled := s.correctionOf(read).Carry(read)
	if s.IgnoresExpiry && hasExpired(read, now) && settled.ValidUntil == read.ValidUntil {
		settled.ValidUntil = ""
	}
	return settled
}

// follow ties what stands to a reading that has been verified with a correction.
func (s *standing) follow(read offer.Offer, correction offer.Correction, now time.Time) {
	s.Correction, s.Read = correction, nil
	s.IgnoresExpiry = s.IgnoresExpiry && hasExpired(read, now)
	if len(correction) > 0 || s.IgnoresExpiry {
		s.Read = new(read)
	}
}

// recoverCorrection gives a price and currency that were stored without their
// reading the standing of any correction.
func (o *Offer) recoverCorrection(read, shown offer.Offer) {
	if o.Standing != "" || read.Price == shown.Price && read.Currency == shown.Currency {
		return
	}
	correction := offer.Correction{}
	for _, d := range offer.Differences(read, shown) {
		if d.Field == offer.FieldPrice || d.Field == offer.FieldCurrency {
			correction[d.Field] = d.New
		}
	}
	o.change(func(s *standing) { s.Correction, s.Read = correction, &read })
}

func hasExpired(o offer.Offer, now time.Time) bool {
	_, until := o.Validity()
	return !until.IsZero() && !until.After(now)
}

// asRead returns the verified reading as the site gave it.
func (o Offer) asRead() offer.Offer {
	shown := *decode(o.Shown)
	if read := o.standing().Read; read != nil {
		read.Sources = shown.Sources
		return *read
	}
	return shown
}

// sameValues reports whether two readings publish the same, whatever their sources.
func sameValues(a, b offer.Offer) bool {
	a.Doubt, b.Doubt = "", ""
	return a.Fingerprint() == b.Fingerprint()
}

func sourceName(s offer.Source) string { return string(s.Syntax) + " " + s.Rule + " " + s.Place }

func sourceNames(readings ...offer.Offer) (names []string) {
	for _, o := range readings {
		for _, s := range o.Sources {
			names = append(names, sourceName(s))
		}
	}
	return names
}

func comesFrom(o offer.Offer, names []string) bool {
	return len(names) > 0 && slices.ContainsFunc(o.Sources, func(s offer.Source) bool { return slices.Contains(names, sourceName(s)) })
}
