package store

import (
	"context"
	"time"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

const (
	// SendWindow is how long a lease is good for sending. Whoever records an
	// opt-out waits this long before saying that it holds.
	SendWindow = 400 * time.Millisecond
	// ResponseTime is the limit for a whole response.
	ResponseTime = 30 * time.Second

	leaseTime = SendWindow + ResponseTime + 2*time.Second
	// clockSlack covers rounding to milliseconds, and a site that notes the end
	// of its response a moment after the last byte.
	clockSlack = 5 * time.Millisecond
)

// Request is a request that asks to be sent.
type Request struct {
	URL   weburl.URL
	Kind  Kind
	Crawl string
	Pace  time.Duration
	// Version is that of the URL's host as the asker knows it, or AnyVersion.
	Version int64
}

// AnyVersion is for a request to a host whose work the asker does not hold.
const AnyVersion = -1

// Lease is the sole right to talk to a host, for one request.
type Lease struct {
	Request
	// Host is as it stood when the lease was taken.
	Host Host
	// SendBy is on this process's monotonic clock.
	SendBy time.Time
	At     time.Time
}

// Admit is the gate's atomic step: it checks opt-outs, the crawl, pauses,
// cooldowns and the host's next slot, then takes a lease and logs the attempt.
func (s *Store) Admit(ctx context.Context, request Request) (lease *Lease, hold Hold, err error) {
	err = s.writeAs(ctx, permitWrite, func(t *Tx) {
		lease = nil
		sendBy := time.Now().Add(SendWindow)
		host := t.lockHost(request.URL.Host())
		var state CrawlState
		var heldUntil time.Time
		var mayBeOptedOut, probed bool
		t.row(`SELECT state, held_until, EXISTS (SELECT 1 FROM opt_outs WHERE host IN (?)), `+isProbed+` FROM crawls WHERE id = ?`,
			weburl.Domains(host.Name), host.Name, t.Now(), request.Crawl)(&state, &heldUntil, &mayBeOptedOut, &probed)
		if mayBeOptedOut {
			if optOut, covered := t.optOuts(host.Name).Covering(request.URL); covered {
				hold = Hold{Reason: reason.OptedOut, Detail: optOut.Target.String()}
				return
			}
		}
		active := (state == Running || state == Probing) && heldUntil.After(t.Now())
		if !active || request.Version != AnyVersion && (request.Version != host.Version || probed && state == Running) {
			hold = Hold{Stale: true}
			return
		}
		if hold = host.Hold(t.Now(), request.Pace, request.Kind == Robots); !hold.Free() {
			return
		}
		if host.Leased {
			t.exec(`UPDATE log SET outcome = 'interrupted' WHERE host = ? AND at = ? AND outcome = 'sent'`, host.Name, host.LastEnd.Add(-leaseTime))
		}
		lease = &Lease{Request: request, Host: host, SendBy: sendBy, At: t.Now()}
		expiry := t.Now().Add(leaseTime)
		t.exec(`UPDATE hosts SET version = version + 1, lease = version + 1, lease_by_worker = ?, last_end = ?, next_at = ?, next_why = ''
			WHERE host = ?`, state == Running, expiry, expiry.Add(request.Pace), host.Name)
		t.exec(`INSERT INTO log (at, host, crawl, kind, url, requested, outcome) VALUES (?, ?, ?, ?, ?, TRUE, 'sent')`,
			t.Now(), host.Name, request.Crawl, request.Kind, request.URL)
	})
	return lease, hold, err
}

// Foresee returns what would hold a request now, so that no connection is made
// for one that Admit would turn down.
func (s *Store) Foresee(ctx context.Context, request Request) (hold Hold, err error) {
	err = s.read(ctx, func(t *Tx) {
		host, _ := t.loadHost(request.URL.Host(), "")
		hold = host.Hold(t.Now(), request.Pace, request.Kind == Robots)
		if optOut, covered := t.optOuts(host.Name).Covering(request.URL); covered {
			hold = Hold{Reason: reason.OptedOut, Detail: optOut.Target.String()}
		}
	})
	return hold, err
}

// Answer is how a leased request ended, and what follows for its host.
type Answer struct {
	Outcome reason.Reason
	Detail  string
	Status  int
	Bytes   int
	// Unsent says that nothing reached the site.
	Unsent bool
	// Ended is on this process's monotonic clock.
	Ended   time.Time
	Streaks Streaks
	// Wait silences the host beyond the pace, for the reason in Why.
	Wait time.Duration
	Why  string
	// Cooldown, if set, gives the host up for this crawl, for the reason in Why.
	Cooldown time.Duration
	Blocked  bool
}

// Finish logs the answer, frees the host and runs keep, in one transaction.
// keep does not run if the lease has passed to someone else or the host's work
// has changed since, as an opt-out or a new profile does. The host comes back
// as it now stands; its Version is AnyVersion if keep did not run.
func (s *Store) Finish(ctx context.Context, lease *Lease, answer Answer, keep func(*Tx)) (host Host, now time.Time, err error) {
	err = s.writeAs(ctx, pageWrite, func(t *Tx) {
		sinceEnd := time.Since(answer.Ended)
		host = t.lockHost(lease.Host.Name)
		now = t.Now()
		ended := now.Add(-sinceEnd.Truncate(time.Millisecond))
		t.exec(`UPDATE log SET outcome = ?, detail = ?, status = ?, bytes = ?, ended_at = ?, requested = ?
			WHERE host = ? AND at = ? AND url = ? AND ended_at = 0 AND requested`,
			answer.Outcome, shorten(answer.Detail), answer.Status, answer.Bytes, ended, !answer.Unsent, host.Name, lease.At, lease.URL)

		token := lease.Host.Version + 1
		current := host.Version == token || lease.Version == AnyVersion && host.lease == token
		if host.lease == token {
			host.release(lease, answer, ended)
		}
		// A site's wish for silence counts even when it is heard late.
		host.silence(answer, ended)
		host.Version++
		t.exec(`UPDATE hosts SET version = ?, lease = ?, last_end = ?, next_at = ?, next_why = ?, throttles = ?, failures = ?,
			refusals = ?, cooldowns = ?, cooldown_until = ?, cooldown_why = ?, blocked = ? WHERE host = ?`,
			host.Version, host.lease, host.LastEnd, host.NextAt, host.NextWhy, host.Throttles, host.Failures,
			host.Refusals, host.Cooldowns, host.CooldownUntil, host.CooldownWhy, host.Blocked, host.Name)
		if answer.Cooldown > 0 {
			t.exec(`UPDATE shares SET gave_up = ? WHERE crawl = ? AND host = ?`, host.Hold(now, 0, false).Reason, lease.Crawl, host.Name)
		}
		if !current {
			host.Version = AnyVersion
		} else if keep != nil {
			keep(t)
			if lease.Kind == Robots {
				host, _ = t.loadHost(host.Name, "") // for its new Crawl-delay
			}
		}
	})
	return host, now, err
}

func (h *Host) release(lease *Lease, answer Answer, ended time.Time) {
	h.lease, h.Leased, h.Streaks = 0, false, answer.Streaks
	if answer.Outcome == reason.NotSent {
		h.LastEnd, h.NextAt = lease.Host.LastEnd, lease.Host.NextAt
		return
	}
	h.LastEnd = ended
	if lease.Pace > 0 || h.CrawlDelay > 0 || answer.Wait > 0 || lease.Kind == Robots {
		h.LastEnd = ended.Add(clockSlack)
	}
	h.NextAt = h.LastEnd.Add(lease.Pace)
	if answer.Outcome.Read() && lease.Kind != Robots && lease.Kind != TDMRep {
		h.Blocked = false
	}
}

func (h *Host) silence(answer Answer, ended time.Time) {
	ended = ended.Add(clockSlack)
	if until := ended.Add(answer.Wait); answer.Wait > 0 && until.After(h.NextAt) {
		h.NextAt, h.NextWhy = until, answer.Why
	}
	if until := ended.Add(answer.Cooldown); answer.Cooldown > 0 && until.After(h.CooldownUntil) {
		h.CooldownUntil, h.CooldownWhy, h.Blocked = until, answer.Why, answer.Blocked
	}
}

// Update runs fn if the host is still at the given version, and returns the
// version after it, or AnyVersion if it did not run.
func (s *Store) Update(ctx context.Context, host string, version int64, fn func(*Tx)) (after int64, err error) {
	err = s.writeAs(ctx, pageWrite, func(t *Tx) {
		after = AnyVersion
		if t.lockHost(host).Version == version {
			after = version + 1
			t.exec(`UPDATE hosts SET version = ? WHERE host = ?`, after, host)
			fn(t)
		}
	})
	return after, err
}
