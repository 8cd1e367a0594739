// Package politeness holds the rules of conduct: a host's state and an answer go
// in, and its next state and wait come out. It does no I/O and reads no clock.
package politeness

import (
	"time"

	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
)

// MaxCrawlDelay is the longest Crawl-delay at which pages are still read.
const MaxCrawlDelay = time.Hour

// Host is what all crawls and workers share about one host.
type Host struct {
	Name string
	// Version rises with every change to the host's work, and FactsVersion when
	// its facts change outside a crawl, so that what was decided on older ones is
	// not committed.
	Version, FactsVersion int64
	// Lease is set while a request is in flight. LastEnd is then the moment it
	// expires, so an expired lease counts as a response that ended then.
	Lease      int64
	LastEnd    time.Time
	NextAt     time.Time
	NextWhy    string // empty for the ordinary pace
	CrawlDelay time.Duration
	Streaks
	CooldownUntil time.Time
	CooldownWhy   string
	Blocked       bool
	Paused        string // why, or empty
	OptedOut      bool
	// CheckUntil is how long crawls stand back for `starter check`.
	CheckUntil time.Time
}

// Streaks counts bad answers in a row, and cooldowns since the last good crawl.
type Streaks struct{ Throttles, Failures, Refusals, Cooldowns int }

// Refusal is why a request is not sent. The zero value is none.
type Refusal struct {
	Reason reason.Reason
	Detail string
}

// Wait is the time until a host's next slot.
type Wait struct {
	For time.Duration
	// Why names what sets it, if not the pace.
	Why string
}

// Refusal says what keeps any request from the host at now. With too long a
// Crawl-delay, robots.txt alone is still read from time to time.
func (h Host) Refusal(now time.Time, forRobots bool) Refusal {
	switch {
	case h.OptedOut:
		return Refusal{Reason: reason.OptedOut}
	case h.Paused != "":
		return Refusal{reason.Paused, h.Paused}
	case now.Before(h.CooldownUntil):
		refusal := Refusal{reason.Cooldown, h.CooldownWhy + ", until " + h.CooldownUntil.Format(time.RFC3339)}
		if h.Blocked {
			refusal.Reason = reason.Blocked
		}
		return refusal
	case h.CrawlDelay > MaxCrawlDelay:
		if !forRobots || now.Before(h.LastEnd.Add(min(max(h.CrawlDelay, 24*time.Hour), profile.MaxCooldown))) {
			return Refusal{reason.DelayTooLong, "Crawl-delay " + profile.Duration(h.CrawlDelay).String()}
		}
	}
	return Refusal{}
}

// Wait returns how long a request with this pace must wait at now.
func (h Host) Wait(now time.Time, pace time.Duration) Wait {
	if h.Lease != 0 && now.Before(h.LastEnd) {
		return Wait{For: min(h.LastEnd.Sub(now), 250*time.Millisecond)}
	}
	slot, why := h.LastEnd.Add(pace), ""
	if h.CrawlDelay > pace && h.CrawlDelay <= MaxCrawlDelay {
		slot, why = h.LastEnd.Add(h.CrawlDelay), "Crawl-delay "+profile.Duration(h.CrawlDelay).String()
	}
	if h.NextAt.After(slot) {
		slot, why = h.NextAt, h.NextWhy
	}
	if !slot.After(now) {
		return Wait{}
	}
	return Wait{slot.Sub(now), why}
}

// Pace returns the pause that a crawl asks for before a request: its own, or
// else the profile's, and at least that of each of the sites concerned.
func Pace(p *profile.Profile, own *profile.Duration, crawled, requested profile.Site) time.Duration {
	pace := p.Conduct.Pace
	if own != nil {
		pace = *own
	}
	if requested.Pace != nil {
		pace = max(pace, *requested.Pace)
	}
	forInterface, _ := crawled.InterfacePace()
	return max(pace, forInterface).Std()
}
