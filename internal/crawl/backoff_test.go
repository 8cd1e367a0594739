package crawl_test

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/crawl"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

func TestRetryAfter(t *testing.T) {
	const date = "Date: Sun, 06 Nov 1994 08:47:37 GMT"
	for name, c := range map[string]struct {
		headers []string
		wait    time.Duration
	}{
		"seconds":  {[]string{"Retry-After: 7"}, 7 * time.Second},
		"max_wait": {[]string{"Retry-After: 300"}, 5 * time.Minute},
		"zero":     {[]string{"Retry-After: 0"}, 0},
		"date":     {[]string{"Retry-After: Sun, 06 Nov 1994 08:49:37 GMT", date}, 2 * time.Minute},
		"RFC 850":  {[]string{"Retry-After: Sunday, 06-Nov-94 08:49:37 GMT", date}, 2 * time.Minute},
		"asctime":  {[]string{"Retry-After: Sun Nov  6 08:49:37 1994", date}, 2 * time.Minute},
		"several":  {[]string{"Retry-After: 10", "Retry-After: 90"}, 90 * time.Second},
		"negative": {[]string{"Retry-After: -5"}, 4 * time.Second},
		"absent":   {nil, 4 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			r, site := newRig(t, ""), parkSite(t)
			site.Handle("/a", inTurn(testsite.Answer(429, "", c.headers...), testsite.Answer(200, testsite.Page("A"))))
			r.crawl(site.URL("/a"), site.URL("/b"))
			require.Equal(t, []string{"/a", "/a", "/b"}, pagesOf(site))
			require.GreaterOrEqual(t, r.silences(site.URL("/a"))[0], c.wait)
			require.Zero(t, r.cooldown(site))
		})
	}
}

func TestRetryAfterOnARedirectDelaysItsTarget(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	site.Handle("/a", testsite.Answer(302, "", "Location: /b", "Retry-After: 60"))
	r.crawl(site.URL("/a"))
	require.GreaterOrEqual(t, r.entries(site.URL("/b"))[0].At.Sub(r.entries(site.URL("/a"))[0].EndedAt), time.Minute)
}

func TestBackoffGrows(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	site.Handle("/", testsite.Answer(503, ""))
	r.crawl(site.URL("/"))
	gaps := r.silences(site.URL("/"))
	require.Len(t, gaps, 3)
	for i, gap := range gaps {
		require.GreaterOrEqual(t, gap, 4*time.Second<<i)
	}
}

func TestGivingUp(t *testing.T) {
	answer := testsite.Answer
	for name, c := range map[string]struct {
		conduct  string
		handler  http.HandlerFunc
		requests int
		rest     reason.Reason
		cooldown time.Duration
	}{
		"retries used up":      {"retries = 2", answer(429, ""), 3, reason.Cooldown, time.Hour},
		"no retries":           {"retries = 0", answer(429, ""), 1, reason.Cooldown, time.Hour},
		"stop":                 {"on_throttle = 'stop'", answer(503, "", "Retry-After: 1"), 1, reason.Cooldown, time.Hour},
		"above max_wait":       {"", answer(429, "", "Retry-After: 301"), 1, reason.Cooldown, time.Hour},
		"above the cooldown":   {"", answer(429, "", "Retry-After: 7200"), 1, reason.Cooldown, 2 * time.Hour},
		"overflow":             {"", answer(429, "", "Retry-After: 99999999999999999999999"), 1, reason.Cooldown, profile.MaxCooldown},
		"five server errors":   {"", answer(500, ""), 5, reason.Cooldown, time.Hour},
		"five hang-ups":        {"", hangUp, 5, reason.Cooldown, time.Hour},
		"five refusals":        {"", inTurn(answer(401, ""), answer(451, ""), answer(403, "")), 5, reason.Blocked, time.Hour},
		"Cloudflare challenge": {"", answer(403, "", "Cf-Mitigated: challenge"), 1, reason.Blocked, time.Hour},
		"AWS challenge":        {"", answer(202, testsite.Page("No"), "X-Amzn-Waf-Action: challenge"), 1, reason.Blocked, time.Hour},
		"AWS CAPTCHA":          {"", answer(405, "", "X-Amzn-Waf-Action: captcha"), 1, reason.Blocked, time.Hour},
		"Vercel":               {"", answer(429, "", "X-Vercel-Mitigated: challenge"), 1, reason.Blocked, time.Hour},
		"pay per crawl":        {"", answer(402, "", "Crawler-Price: USD 0.01"), 1, reason.Blocked, time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			r, site := newRig(t, "[conduct]\n"+c.conduct), parkSite(t)
			site.Handle("*", c.handler)
			var seeds []string
			for i := range 8 {
				seeds = append(seeds, site.URL(fmt.Sprint("/", i)))
			}
			for range 2 {
				r.crawl(seeds...)
				require.Len(t, site.Paths(), 2+c.requests)
				r.ended(seeds[7], c.rest)
			}
			require.Equal(t, c.cooldown, r.cooldown(site))
			require.Empty(t, r.sources())
		})
	}
}

func TestFourRefusalsAndACloudflareHeaderAreNoBlock(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	site.Serve("/", testsite.Page("Home", "/1", "/2", "/3", "/4", "/open", "/5", "/last"))
	site.Handle("*", testsite.Answer(403, "", "Server: cloudflare", "Cf-Ray: 1"))
	site.Serve("/open", testsite.Page("Open"))
	site.Serve("/last", testsite.Page("Last"))
	r.crawl(site.URL("/"))
	require.Equal(t, []string{"/", "/1", "/2", "/3", "/4", "/open", "/5", "/last"}, pagesOf(site))
	require.Zero(t, r.cooldown(site))
}

func TestCooldownDoublesUpToThirtyDaysAndAGoodCrawlEndsThat(t *testing.T) {
	const day = 24 * time.Hour
	r, site := newRig(t, "[conduct]\non_throttle = 'stop'\ncooldown = '5d'"), parkSite(t)
	throttled := func(want time.Duration) {
		site.Handle("/", testsite.Answer(429, ""))
		r.crawl(site.URL("/"))
		require.Equal(t, want, r.cooldown(site))
		r.store.Advance(want - time.Hour)
		r.crawl(site.URL("/"))
		r.ended(site.URL("/"), reason.Cooldown)
		r.store.Advance(time.Hour)
	}
	for _, days := range []time.Duration{5, 10, 20, 30, 30} {
		throttled(days * day)
	}
	site.Serve("/", testsite.Page("Home"))
	r.crawl(site.URL("/"))
	throttled(5 * day)
}

func TestEveryRequestOnADroppedConnectionIsPacedAndLogged(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	r.order.Pace = new(profile.Duration(150 * time.Millisecond))
	site.Handle("/", inTurn(hangUp, testsite.Answer(200, testsite.Page("Home"))))
	r.crawl(site.URL("/"))
	log := site.Log()
	require.Equal(t, log[1].Remote, log[2].Remote, "the connection that drops had served before")
	require.Equal(t, []string{"/", "/"}, pagesOf(site))
	require.Len(t, r.entries(site.URL("/")), 2)
	require.GreaterOrEqual(t, testsite.ShortestGap(site), 150*time.Millisecond)
}

func TestASitesPaceHoldsForRequestsThatComeFromElsewhere(t *testing.T) {
	r, site, slow := newRig(t, ""), parkSite(t), parkSite(t)
	site.Handle("/", redirectTo(302, slow.URL("/a")))
	site.Handle(robotsTxt, redirectTo(302, slow.URL("/rules")))
	slow.Handle("/rules", http.NotFound)
	// The entry comes into force while the crawl runs.
	r.beforeWork = func() { r.apply(fmt.Sprintf("[[site]]\nseeds = [%q]\npace = '200ms'", slow.URL("/"))) }
	r.crawl(site.URL("/"), slow.URL("/"))
	require.ElementsMatch(t, []string{"/", "/a", "/rules"}, pagesOf(slow))
	require.GreaterOrEqual(t, testsite.ShortestGap(slow), 200*time.Millisecond)
}

func TestRetriesOfScatteredFailuresMakeNoRow(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	var seeds []string
	for i := range 6 {
		site.Handle(fmt.Sprint("/bad", i), testsite.Answer(500, ""))
		seeds = append(seeds, site.URL(fmt.Sprint("/bad", i)), site.URL(fmt.Sprint("/good", i)))
	}
	r.crawl(seeds...)
	require.Len(t, pagesOf(site), len(seeds)+2)
	require.Zero(t, r.cooldown(site))
	r.ended(site.URL("/bad5"), reason.ServerError)
}

func TestUsedUpQuotaHoldsUntilItsResetEachTime(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	const usedUp = `RateLimit: "default";r=0;t=600`
	site.Handle("/", inTurn(testsite.Answer(200, testsite.Page("Home"), `ETag: "1"`, usedUp), testsite.Answer(304, "", usedUp)))
	for _, want := range []reason.Reason{reason.OK, reason.NotModified, reason.NotModified} {
		r.crawl(site.URL("/"), site.URL("/next"))
		r.ended(site.URL("/"), want)
		r.ended(site.URL("/next"), reason.Cooldown)
		require.Equal(t, 10*time.Minute, r.cooldown(site))
		r.store.Advance(10 * time.Minute)
	}
}

func TestACancelledTurnDoesNotShortenThePause(t *testing.T) {
	const pace = 100 * time.Millisecond
	r, site := newRig(t, ""), parkSite(t)
	r.order.Pace = new(profile.Duration(pace))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	site.Handle(robotsTxt, func(http.ResponseWriter, *http.Request) {
		cancel()
		time.Sleep(3 * pace) // a site works on, whether or not the bot has hung up
	})
	r.beforeWork = func() {
		_, _ = r.crawler.Run(ctx, crawl.Turn{Host: site.Host, Do: crawl.ReadRobots})
		_, err := r.crawler.Run(t.Context(), crawl.Turn{Host: site.Host, Do: crawl.ReadRobots})
		require.NoError(t, err)
	}
	r.crawl(site.URL("/"))
	require.GreaterOrEqual(t, testsite.ShortestGap(site), pace)
}
