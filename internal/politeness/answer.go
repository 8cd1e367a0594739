package politeness

import (
	"fmt"
	"net/http"
	"time"

	"github.com/galateo-crawler/galateo/internal/header"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
)

const (
	// patience is how many failures, or refusals, in a row end a host's part in a crawl.
	patience = 5
	// firstBackoff is the least wait after a 429 or 503 without Retry-After.
	firstBackoff = 4 * time.Second
)

// Answer is how a leased request ended, and what follows for its host.
type Answer struct {
	Outcome reason.Reason
	Detail  string
	Status  int
	Header  http.Header
	Size    int
	// Unsent says that nothing reached the site.
	Unsent bool
	// Ended is on this process's monotonic clock.
	Ended time.Time

	// The rest is set by Weigh.
	Streaks Streaks
	Silence
}

// Weigh works out what the answer means for its host: streaks, a wait, or giving
// up. attempts counts the earlier requests for its URL in this crawl.
func (a *Answer) Weigh(lease Lease, conduct profile.Conduct, attempts int) {
	before := lease.Before.Streaks
	a.Streaks = before
	if a.Outcome == reason.NotSent || a.Outcome == reason.Interrupted {
		return
	}
	// A rule file read between two attempts ends the streak, but earns no further retries.
	before.Throttles = max(before.Throttles, attempts)
	a.Streaks = Streaks{Cooldowns: before.Cooldowns}
	reset := header.RateLimit(a.Header, a.Ended)
	a.wait(reset, "RateLimit")
	retryAfter, asked := header.RetryAfter(a.Header, a.Ended)
	if asked && a.Outcome != reason.OK && a.Outcome != reason.NotModified {
		a.wait(retryAfter, "Retry-After")
	}

	switch a.Outcome {
	case reason.Throttled:
		a.Streaks.Throttles = before.Throttles + 1
		if a.Status == http.StatusServiceUnavailable {
			a.Streaks.Failures = before.Failures + 1
		}
	case reason.ServerError, reason.Timeout, reason.NetworkError:
		a.Streaks.Failures = before.Failures + 1
	case reason.Refused:
		a.Streaks.Refusals = before.Refusals + 1
	}

	switch throttled := a.Outcome == reason.Throttled; {
	case a.Outcome == reason.Challenge:
		a.giveUp(conduct, true, "a challenge")
	case a.Streaks.Refusals >= patience:
		a.giveUp(conduct, true, "five refusals in a row")
	case reset > conduct.MaxWait.Std() && reset == a.Wait && a.Streaks == Streaks{Cooldowns: before.Cooldowns}:
		// To use up a quota is no fault, so it neither lengthens nor repeats a cooldown.
		a.Cooldown, a.Wait = min(reset, profile.MaxCooldown), 0
	case a.Wait > conduct.MaxWait.Std():
		a.giveUp(conduct, false, a.Why)
	case throttled && (conduct.OnThrottle == profile.Stop || a.Streaks.Throttles > conduct.Retries):
		a.giveUp(conduct, false, fmt.Sprintf("status %d", a.Status))
	case a.Streaks.Failures >= patience:
		a.giveUp(conduct, false, "five failures in a row")
	case throttled && !asked:
		backoff := max(firstBackoff, 2*max(lease.Pace, min(lease.Before.CrawlDelay, MaxCrawlDelay))) << before.Throttles
		a.wait(min(backoff, max(conduct.MaxWait.Std(), firstBackoff)), "Backoff")
	}
	if a.Detail == "" {
		a.Detail = a.Why
	}
}

func (a *Answer) wait(d time.Duration, what string) {
	if d > a.Wait {
		a.Wait, a.Why = d, what+" "+profile.Duration(d.Round(time.Millisecond)).String()
	}
}

func (a *Answer) giveUp(conduct profile.Conduct, blocked bool, why string) {
	cooldown := min(max(conduct.Cooldown.Std(), a.Wait), profile.MaxCooldown)
	for range a.Streaks.Cooldowns {
		cooldown = min(2*cooldown, profile.MaxCooldown)
	}
	a.Cooldown, a.Blocked, a.Why, a.Wait = cooldown, blocked, why, 0
	a.Streaks = Streaks{Cooldowns: a.Streaks.Cooldowns + 1}
}

// GaveUp reports whether the answer ends its host's part in the crawl.
func (a *Answer) GaveUp() bool { return a.Cooldown > 0 }
