package politeness

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

var noon = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)

func TestJudge(t *testing.T) {
	page := Request{URL: weburl.MustParse("https://park.example/rides"), Kind: frontier.HTMLPage, Pace: 2 * time.Second}
	robots, check := page, page
	robots.Kind, check.Check, check.Version = frontier.Robots, true, AnyVersion
	second := noon.Add(-time.Second)
	for name, test := range map[string]struct {
		host    Host
		request Request
		wait    time.Duration
		refusal reason.Reason
		stale   bool
	}{
		"a new host":                    {Host{}, page, 0, "", false},
		"the pace":                      {Host{LastEnd: second}, page, time.Second, "", false},
		"a longer Crawl-delay":          {Host{LastEnd: second, CrawlDelay: 5 * time.Second}, page, 4 * time.Second, "", false},
		"a shorter Crawl-delay":         {Host{LastEnd: second, CrawlDelay: time.Second}, page, time.Second, "", false},
		"a wait that the site asked":    {Host{NextAt: noon.Add(time.Minute)}, page, time.Minute, "", false},
		"a request in flight":           {Host{Lease: 1, LastEnd: noon.Add(time.Minute)}, page, 250 * time.Millisecond, "", false},
		"a lease that has just expired": {Host{Lease: 1, LastEnd: second}, page, time.Second, "", false},
		"a cooldown":                    {Host{CooldownUntil: noon.Add(1)}, page, 0, reason.Cooldown, false},
		"a block":                       {Host{CooldownUntil: noon.Add(1), Blocked: true}, check, 0, reason.Blocked, false},
		"a pause":                       {Host{Paused: "why"}, check, 0, reason.Paused, false},
		"too long a delay":              {Host{CrawlDelay: 2 * time.Hour}, page, 0, reason.DelayTooLong, false},
		"robots.txt a day later":        {Host{CrawlDelay: 2 * time.Hour, LastEnd: noon.Add(-24 * time.Hour)}, robots, 0, "", false},
		"robots.txt sooner":             {Host{CrawlDelay: 2 * time.Hour, LastEnd: noon.Add(-3 * time.Hour)}, robots, 0, reason.DelayTooLong, false},
		"changed work":                  {Host{Version: 1}, page, 0, "", true},
		"a crawl beside a check":        {Host{CheckUntil: noon.Add(1)}, page, 0, "", true},
		"that check":                    {Host{CheckUntil: noon.Add(1), Version: 1}, check, 0, "", false},
	} {
		verdict := test.host.Judge(test.request, nil, !test.request.Check, noon)
		require.Equal(t, []any{test.wait, test.refusal, test.stale}, []any{verdict.Wait.For, verdict.Refusal.Reason, verdict.Stale}, name)
	}
	optOuts := OptOuts{{Target: weburl.Target{Host: "park.example", Path: "/rides"}}}
	require.Equal(t, reason.OptedOut, Host{}.Judge(check, optOuts, false, noon).Refusal.Reason)
	require.True(t, Host{}.Judge(page, nil, false, noon).Stale, "its crawl has ended")
}

func TestAnAnswerSetsTheNextWait(t *testing.T) {
	conduct := profile.Default().Conduct
	for name, test := range map[string]struct {
		before         Streaks
		outcome        reason.Reason
		retryAfter     string
		wait, cooldown time.Duration
	}{
		"a page":                        {Streaks{Failures: 4}, reason.OK, "60", 2 * time.Second, 0},
		"Retry-After":                   {Streaks{}, reason.Throttled, "60", time.Minute, 0},
		"a first backoff":               {Streaks{}, reason.Throttled, "", 4 * time.Second, 0},
		"a second":                      {Streaks{Throttles: 1}, reason.Throttled, "", 8 * time.Second, 0},
		"the fourth failure":            {Streaks{Failures: 3}, reason.Timeout, "", 2 * time.Second, 0},
		"the fifth":                     {Streaks{Failures: 4}, reason.Timeout, "", 2 * time.Second, conduct.Cooldown.Std()},
		"a challenge, again":            {Streaks{Cooldowns: 1}, reason.Challenge, "", 2 * time.Second, 2 * conduct.Cooldown.Std()},
		"nothing was sent":              {Streaks{}, reason.NotSent, "", 0, 0},
		"more than max_wait":            {Streaks{}, reason.Throttled, "864000", 2 * time.Second, 240 * time.Hour},
		"more than a cooldown may last": {Streaks{Cooldowns: 20}, reason.Challenge, "", 2 * time.Second, profile.MaxCooldown},
	} {
		lease := Lease{Request: Request{Kind: frontier.HTMLPage, Pace: 2 * time.Second}, Before: Host{Streaks: test.before}, At: noon}
		answer := Answer{Outcome: test.outcome, Header: http.Header{}, Ended: noon}
		if test.retryAfter != "" {
			answer.Header.Set("Retry-After", test.retryAfter)
		}
		answer.Weigh(lease, conduct, 0)
		host := lease.Leased().Answered(lease, answer, noon)
		require.Zero(t, host.Lease, name)
		require.Equal(t, test.wait, host.Wait(noon, lease.Pace).For.Round(time.Second), name)
		require.Equal(t, test.cooldown, max(0, host.CooldownUntil.Sub(noon)).Round(time.Second), name)
	}
}

func TestALateAnswerFreesNobodyElsesLease(t *testing.T) {
	late := Lease{At: noon}
	next := Lease{Before: late.Leased(), At: noon.Add(time.Minute)}
	host := next.Leased().Answered(late, Answer{Silence: Silence{Wait: time.Hour}}, noon.Add(time.Minute))
	require.False(t, late.Current(next.Leased()))
	require.Equal(t, next.Leased().Lease, host.Lease)
	require.Equal(t, time.Hour, host.NextAt.Sub(next.At).Round(time.Second), "its wish for silence counts")
}
