package politeness

import (
	"time"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// OptOut is one entry of the register, which only ever grows.
type OptOut struct {
	ID     string
	Target weburl.Target
	By     string
	Reason string
	// How names the way in: "cli", "signal" or "console".
	How string
	At  time.Time
}

// OptOuts are entries of the register.
type OptOuts []OptOut

// Covering returns the target of an entry that covers u.
func (list OptOuts) Covering(u weburl.URL) (target string, covered bool) {
	for _, optOut := range list {
		if optOut.Target.Covers(u) {
			return optOut.Target.String(), true
		}
	}
	return "", false
}

// Refusal is that of an entry that covers u, if any does.
func (list OptOuts) Refusal(u weburl.URL) Refusal {
	if target, covered := list.Covering(u); covered {
		return Refusal{reason.OptedOut, target}
	}
	return Refusal{}
}

// Including returns an entry that covers all that target would: one for that very
// target, or else the oldest.
func (list OptOuts) Including(target weburl.Target) (found OptOut, ok bool) {
	for _, optOut := range list {
		if optOut.Target == target {
			return optOut, true
		}
		if !ok && optOut.Target.Includes(target) {
			found, ok = optOut, true
		}
	}
	return found, ok
}

// WholeSite returns an entry that covers every path of its hosts.
func (list OptOuts) WholeSite() (OptOut, bool) {
	for _, optOut := range list {
		if optOut.Target.Path == "" {
			return optOut, true
		}
	}
	return OptOut{}, false
}
