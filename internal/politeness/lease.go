package politeness

import (
	"time"

	"github.com/galateo-crawler/galateo/internal/frontier"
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
	// lapseGrace is how long the holder of a lapsed lease has to report its answer,
	// from when the store is known to be up.
	lapseGrace = 2 * time.Second
	// clockSlack covers rounding to milliseconds, and a site that notes the end
	// of its response a moment after the last byte.
	clockSlack = 5 * time.Millisecond
)

// AnyVersion is for a request to a host whose work the asker does not hold.
const AnyVersion = -1

// Request asks to be sent.
type Request struct {
	URL   weburl.URL
	Kind  frontier.Kind
	Crawl string
	// Check marks a request of `starter check`, whose Crawl only names it in the log.
	Check bool
	Pace  time.Duration
	// Version is that of the URL's host as the asker knows it, or AnyVersion.
	Version int64
	// Outwaited is the Verdict.Lapsed whose wait the asker has sat through.
	Outwaited int64
}

// Verdict is why a request may not be sent now. The zero value lets it go.
type Verdict struct {
	Refusal Refusal
	Wait    Wait
	// Stale says that the asker's crawl or view of the host has changed.
	Stale bool
	// Lapsed is the lease that Wait is for, if its holder may have been cut off from the store.
	Lapsed int64
}

// Judge decides on a request at now. running says whether its crawl is.
func (h Host) Judge(request Request, optOuts OptOuts, running bool, now time.Time) Verdict {
	if refusal := optOuts.Refusal(request.URL); refusal.Reason != "" {
		return Verdict{Refusal: refusal}
	}
	if !running && !request.Check || request.Version != AnyVersion && (request.Version != h.Version || now.Before(h.CheckUntil)) {
		return Verdict{Stale: true}
	}
	if refusal := h.Refusal(now, request.Kind == frontier.Robots); refusal.Reason != "" {
		return Verdict{Refusal: refusal}
	}
	wait := h.Wait(now, request.Pace)
	if wait.For == 0 && h.Lease != 0 && h.Lease != request.Outwaited {
		return Verdict{Wait: Wait{For: lapseGrace}, Lapsed: h.Lease}
	}
	return Verdict{Wait: wait}
}

// Lease is the sole right to talk to a host, for one request.
type Lease struct {
	Request
	// Before is the host as it stood when the lease was taken, At.
	Before Host
	At     time.Time
	// SendBy is on this process's monotonic clock.
	SendBy time.Time
}

// Leased returns the host as it stands while the request is in flight.
func (l Lease) Leased() Host {
	h := l.Before
	h.Version++
	h.Lease, h.LastEnd = h.Version, l.At.Add(leaseTime)
	h.NextAt, h.NextWhy = h.LastEnd.Add(l.Pace), ""
	return h
}

// LeasedAt returns when the host's lease was taken.
func (h Host) LeasedAt() time.Time { return h.LastEnd.Add(-leaseTime) }

// Current reports whether what the answer means may still be stored: the lease
// has not passed to someone else, nor the host's work changed, as an opt-out or a
// new profile makes it.
func (l Lease) Current(h Host) bool {
	token := l.Before.Version + 1
	return h.Version == token || l.Version == AnyVersion && h.Lease == token
}

// Answered returns the host after an answer that ended at the given time.
func (h Host) Answered(lease Lease, answer Answer, ended time.Time) Host {
	if h.Lease == lease.Before.Version+1 {
		h.release(lease, answer, ended)
	}
	h = h.Silenced(answer.Silence, ended)
	h.Version++
	return h
}

func (h *Host) release(lease Lease, answer Answer, ended time.Time) {
	h.Lease, h.Streaks = 0, answer.Streaks
	if answer.Outcome == reason.NotSent {
		h.LastEnd, h.NextAt = lease.Before.LastEnd, lease.Before.NextAt
		return
	}
	h.LastEnd = ended
	if lease.Pace > 0 || h.CrawlDelay > 0 || answer.Wait > 0 || lease.Kind == frontier.Robots {
		h.LastEnd = ended.Add(clockSlack)
	}
	h.NextAt = h.LastEnd.Add(lease.Pace)
	if answer.Outcome.Read() && lease.Kind != frontier.Robots && lease.Kind != frontier.TDMRep {
		h.Blocked = false
	}
}
