package politeness

import "time"

// Silence is what an answer asks for beyond the pace. It is small, so that it can
// wait in a workflow while the store is down.
type Silence struct {
	// Wait silences the host, for the reason in Why.
	Wait time.Duration `json:"wait,omitempty"`
	Why  string        `json:"why"`
	// Cooldown, if set, gives the host up for this crawl, for the reason in Why.
	Cooldown time.Duration `json:"cooldown,omitempty"`
	Blocked  bool          `json:"blocked,omitempty"`
}

// Length returns how long it lasts.
func (s Silence) Length() time.Duration { return max(s.Wait, s.Cooldown) }

// Silenced returns the host after a silence that began at the given time. It never
// shortens one, so it may be heard late, or twice.
func (h Host) Silenced(s Silence, from time.Time) Host {
	from = from.Add(clockSlack)
	if until := from.Add(s.Wait); s.Wait > 0 && until.After(h.NextAt) {
		h.NextAt, h.NextWhy = until, s.Why
	}
	if until := from.Add(s.Cooldown); s.Cooldown > 0 && until.After(h.CooldownUntil) {
		h.CooldownUntil, h.CooldownWhy, h.Blocked = until, s.Why, s.Blocked
	}
	return h
}

// Rewound returns the host with the times that a clock gave it while that was
// ahead moved back. Each wait then runs in full from now, and no longer.
func (h Host) Rewound(now time.Time) Host {
	if h.Lease != 0 {
		now = now.Add(leaseTime)
	}
	if ahead := h.LastEnd.Sub(now); ahead > time.Second {
		if h.CooldownUntil.After(h.LastEnd) {
			h.CooldownUntil = h.CooldownUntil.Add(-ahead)
		}
		h.LastEnd, h.NextAt = now, h.NextAt.Add(-ahead)
	}
	return h
}
