package politeness

import (
	"time"

	"github.com/galateo-crawler/galateo/internal/profile"
)

// State is what a host is doing, in one word.
type State string

// The states.
const (
	Idle        State = "idle"
	Crawling    State = "crawling"
	Waiting     State = "waiting"
	Paused      State = "paused"
	CoolingDown State = "cooldown"
	Blocked     State = "blocked"
	OptedOut    State = "opted-out"
)

// Status is a host as operators see it.
type Status struct {
	Host  string `json:"host"`
	State State  `json:"state"`
	// WaitsFor and Until say what holds the host, if more than the pace does.
	WaitsFor string    `json:"waits_for,omitempty"`
	Until    time.Time `json:"until,omitzero"`
	// Queued counts the URLs that running crawls still have for it.
	Queued       int              `json:"queued"`
	CrawlDelay   profile.Duration `json:"crawl_delay,omitzero"`
	LastResponse time.Time        `json:"last_response,omitzero"`
}

// Status describes the host at now; busy says whether it has work.
func (h Host) Status(now time.Time, busy bool) Status {
	status := Status{Host: h.Name, State: Idle, CrawlDelay: profile.Duration(h.CrawlDelay), LastResponse: h.LastEnd}
	if h.Lease != 0 {
		status.LastResponse = h.LeasedAt()
	}
	refusal, wait := h.Refusal(now, false), h.Wait(now, 0)
	switch {
	case h.OptedOut:
		status.State = OptedOut
	case h.Paused != "":
		status.State, status.WaitsFor = Paused, "`starter resume`: "+h.Paused
	case h.Blocked:
		status.State, status.WaitsFor, status.Until = Blocked, "cooldown after "+h.CooldownWhy, h.CooldownUntil
	case now.Before(h.CooldownUntil):
		status.State, status.WaitsFor, status.Until = CoolingDown, "cooldown after "+h.CooldownWhy, h.CooldownUntil
	case refusal.Reason != "":
		status.WaitsFor = "a shorter " + refusal.Detail
	case busy && wait.Why != "":
		status.State, status.WaitsFor, status.Until = Waiting, wait.Why, now.Add(wait.For)
	case busy:
		status.State = Crawling
	}
	return status
}
