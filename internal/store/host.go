package store

import (
	"context"
	"fmt"
	"time"

	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
)

// MaxCrawlDelay is the longest Crawl-delay at which pages are still read.
const MaxCrawlDelay = time.Hour

// Host is what all crawls and workers share about one host.
type Host struct {
	Name string
	// Version rises with every change to the host's work, so that a reader
	// notices when what it holds in memory is out of date.
	Version int64
	// Leased says that a request is in flight. LastEnd is then the moment its
	// lease expires, so an expired lease counts as a response that ended then.
	Leased     bool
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

	lease int64
}

// Streaks counts bad answers in a row, and cooldowns since the last good crawl.
type Streaks struct{ Throttles, Failures, Refusals, Cooldowns int }

// Hold is why a request may not be sent now. The zero value lets it go.
type Hold struct {
	// Reason is set for a refusal, which waiting does not lift within this crawl,
	// and for a pause.
	Reason reason.Reason
	Detail string
	// Wait is the time until the host's next slot, and Why what sets it, if not
	// the pace.
	Wait time.Duration
	Why  string
	// Stale says that the asker's crawl or view of the host has changed.
	Stale bool
}

// Free reports whether nothing holds the request.
func (h Hold) Free() bool { return h == Hold{} }

// Hold says what keeps a request with this pace from the host at now.
func (h Host) Hold(now time.Time, pace time.Duration, forRobots bool) Hold {
	switch {
	case h.OptedOut:
		return Hold{Reason: reason.OptedOut}
	case h.Paused != "":
		return Hold{Reason: reason.Paused, Detail: h.Paused}
	case now.Before(h.CooldownUntil):
		hold := Hold{Reason: reason.Cooldown, Detail: h.CooldownWhy + ", until " + h.CooldownUntil.Format(time.RFC3339)}
		if h.Blocked {
			hold.Reason = reason.Blocked
		}
		return hold
	case h.Leased && now.Before(h.LastEnd):
		return Hold{Wait: min(h.LastEnd.Sub(now), 250*time.Millisecond)}
	}
	delay := h.CrawlDelay
	if delay > MaxCrawlDelay {
		delay = min(max(delay, 24*time.Hour), profile.MaxCooldown)
		if !forRobots || now.Before(h.LastEnd.Add(delay)) {
			return Hold{Reason: reason.DelayTooLong, Detail: "Crawl-delay " + profile.Duration(h.CrawlDelay).String()}
		}
	}
	slot, why := h.LastEnd.Add(pace), ""
	if delay > pace {
		slot, why = h.LastEnd.Add(delay), "Crawl-delay "+profile.Duration(delay).String()
	}
	if h.NextAt.After(slot) {
		slot, why = h.NextAt, h.NextWhy
	}
	if !slot.After(now) {
		return Hold{}
	}
	return Hold{Wait: slot.Sub(now), Why: why}
}

const hostColumns = `host, version, lease, last_end, next_at, next_why, crawl_delay, throttles, failures, refusals,
	cooldowns, cooldown_until, cooldown_why, blocked, paused, opted_out`

func (h *Host) fields(more ...any) []any {
	return append([]any{&h.Name, &h.Version, &h.lease, &h.LastEnd, &h.NextAt, &h.NextWhy, &h.CrawlDelay, &h.Throttles,
		&h.Failures, &h.Refusals, &h.Cooldowns, &h.CooldownUntil, &h.CooldownWhy, &h.Blocked, &h.Paused, &h.OptedOut}, more...)
}

func (t *Tx) loadHost(name, locking string) (h Host, found bool) {
	var now time.Time
	if found = t.row(`SELECT `+hostColumns+`, {now} FROM hosts WHERE host = ?`+locking, name)(h.fields(&now)...); found {
		t.setNow(now)
	}
	h.Name, h.Leased = name, h.lease != 0
	return h, found
}

// lockHost returns the host, new if need be. Every write about a host's pages
// holds this lock.
func (t *Tx) lockHost(name string) Host {
	h, found := t.loadHost(name, " FOR UPDATE")
	if !found {
		t.exec(`INSERT INTO hosts (host) VALUES (?) ON CONFLICT DO NOTHING`, name)
		h, _ = t.loadHost(name, " FOR UPDATE")
	}
	return h
}

// Pause holds a host's requests until Resume. The host need not be known.
func (s *Store) Pause(ctx context.Context, host, why string) error {
	return s.write(ctx, func(t *Tx) {
		t.lockHost(host)
		t.exec(`UPDATE hosts SET paused = ? WHERE host = ?`, why, host)
		t.wake(host)
		t.Log(Decision{Host: host, Reason: reason.Paused, Detail: why})
	})
}

// Resume lets a paused host go on, and forgets that its last crawl failed. It
// lifts neither a cooldown nor an opt-out.
func (s *Store) Resume(ctx context.Context, host string) (before Host, err error) {
	err = s.write(ctx, func(t *Tx) {
		var found bool
		if before, found = t.loadHost(host, " FOR UPDATE"); !found {
			t.fail(fmt.Errorf("host %s: %w", host, ErrNotFound))
		}
		t.exec(`UPDATE hosts SET paused = '', trouble = '' WHERE host = ?`, host)
		t.wake(host)
	})
	return before, err
}
