// Package reservation judges whether a site has reserved a page's content: by
// TDMRep, robots directives, Content-Usage or Content-Signal. Any reservation
// wins over any permission. It does no I/O.
package reservation

import "cmp"

// Bot is who asks.
type Bot struct {
	Token    string
	Purposes []string // of "search", "ai-input" and "ai-train"
}

// Kind says how content was reserved.
type Kind string

// The kinds of reservation.
const (
	TDM   Kind = "tdm_reserved"
	NoAI  Kind = "noai"
	Usage Kind = "usage_reserved"
)

// Verdict says what may be done with a page. The zero value restricts nothing.
type Verdict struct {
	Reserved bool // neither records nor links may be taken
	Kind     Kind // set if Reserved
	NoIndex  bool // no records; also once unavailable_after has passed
	NoFollow bool // no links
	// Detail names the carrier and value behind the strongest restriction, for the log.
	Detail string
	// Policy is the tdm-policy of a TDM reservation, and License an RSL document
	// named in a Link header. Both are as written, and only recorded.
	Policy, License string
	// Warning names a tdm-reservation value that the protocol does not have.
	Warning string
}

func reserved(kind Kind, detail string) Verdict {
	return Verdict{Reserved: true, Kind: kind, Detail: detail}
}

// And adds up the restrictions of two verdicts. Between equals, v's details stay.
func (v Verdict) And(other Verdict) Verdict {
	if other.strength() > v.strength() {
		v, other = other, v
	}
	v.NoIndex = v.NoIndex || other.NoIndex
	v.NoFollow = v.NoFollow || other.NoFollow
	v.Policy = cmp.Or(v.Policy, other.Policy)
	v.License = cmp.Or(v.License, other.License)
	v.Warning = cmp.Or(v.Warning, other.Warning)
	return v
}

func (v Verdict) strength() int {
	switch {
	case v.Kind == TDM:
		return 4
	case v.Reserved:
		return 3
	case v.NoIndex:
		return 2
	case v.NoFollow:
		return 1
	}
	return 0
}
