package fetch

import (
	"fmt"
	"net/http"
	"time"

	"github.com/galateo-crawler/galateo/internal/header"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
)

const (
	// patience is how many failures, or refusals, in a row end a host's part in a crawl.
	patience = 5
	// firstBackoff is the least wait after a 429 or 503 without Retry-After.
	firstBackoff = 4 * time.Second
)

// judge works out what the response means for its host: streaks, a wait, or
// giving up.
func (r *Response) judge(conduct profile.Conduct, attempts int) {
	before := r.Lease.Host.Streaks
	r.Streaks = before
	if r.Outcome == reason.NotSent || r.Outcome == reason.Interrupted {
		return
	}
	// A rule file read between two attempts ends the streak, but earns no further retries.
	before.Throttles = max(before.Throttles, attempts)
	r.Streaks = store.Streaks{Cooldowns: before.Cooldowns}
	reset := header.RateLimit(r.Header, r.Ended)
	r.wait(reset, "RateLimit")
	retryAfter, asked := header.RetryAfter(r.Header, r.Ended)
	if asked && r.Outcome != reason.OK && r.Outcome != reason.NotModified {
		r.wait(retryAfter, "Retry-After")
	}

	switch r.Outcome {
	case reason.Throttled:
		r.Streaks.Throttles = before.Throttles + 1
		if r.Status == http.StatusServiceUnavailable {
			r.Streaks.Failures = before.Failures + 1
		}
	case reason.ServerError, reason.Timeout, reason.NetworkError:
		r.Streaks.Failures = before.Failures + 1
	case reason.Refused:
		r.Streaks.Refusals = before.Refusals + 1
	}

	switch throttled := r.Outcome == reason.Throttled; {
	case r.Outcome == reason.Challenge:
		r.giveUp(conduct, true, "a challenge")
	case r.Streaks.Refusals >= patience:
		r.giveUp(conduct, true, "five refusals in a row")
	case reset > conduct.MaxWait.Std() && reset == r.Wait && r.Streaks == store.Streaks{Cooldowns: before.Cooldowns}:
		// To use up a quota is no fault, so it neither lengthens nor repeats a cooldown.
		r.Cooldown, r.Wait = min(reset, profile.MaxCooldown), 0
	case r.Wait > conduct.MaxWait.Std():
		r.giveUp(conduct, false, r.Why)
	case throttled && (conduct.OnThrottle == profile.Stop || r.Streaks.Throttles > conduct.Retries):
		r.giveUp(conduct, false, fmt.Sprintf("status %d", r.Status))
	case r.Streaks.Failures >= patience:
		r.giveUp(conduct, false, "five failures in a row")
	case throttled && !asked:
		backoff := max(firstBackoff, 2*max(r.Lease.Pace, min(r.Lease.Host.CrawlDelay, store.MaxCrawlDelay))) << before.Throttles
		r.wait(min(backoff, max(conduct.MaxWait.Std(), firstBackoff)), "Backoff")
	}
	if r.Detail == "" {
		r.Detail = r.Why
	}
}

func (r *Response) wait(d time.Duration, what string) {
	if d > r.Wait {
		r.Wait, r.Why = d, what+" "+profile.Duration(d.Round(time.Millisecond)).String()
	}
}

func (r *Response) giveUp(conduct profile.Conduct, blocked bool, why string) {
	cooldown := min(max(conduct.Cooldown.Std(), r.Wait), profile.MaxCooldown)
	for range r.Streaks.Cooldowns {
		cooldown = min(2*cooldown, profile.MaxCooldown)
	}
	r.Cooldown, r.Blocked, r.Why, r.Wait = cooldown, blocked, why, 0
	r.Streaks = store.Streaks{Cooldowns: r.Streaks.Cooldowns + 1}
}

// GaveUp reports whether the response ends its host's part in the crawl.
func (r *Response) GaveUp() bool { return r.Cooldown > 0 }
