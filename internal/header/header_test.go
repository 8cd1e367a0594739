package header

import (
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

var now = time.Date(1994, 11, 6, 8, 48, 37, 0, time.UTC)

// headers reads lines that are separated by " · ".
func headers(lines string) http.Header {
	h := http.Header{}
	for line := range strings.SplitSeq(lines, " · ") {
		name, value, _ := strings.Cut(line, ":")
		h.Add(name, strings.TrimSpace(value))
	}
	return h
}

func TestRetryAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"120": 2 * time.Minute, "7": 7 * time.Second, "0": 0, "Sat, 05 Nov 1994 08:49:37 GMT": 0,
		"Sun, 06 Nov 1994 08:49:37 GMT": time.Minute, "Sunday, 06-Nov-94 08:49:37 GMT": time.Minute,
		"Sun Nov  6 08:49:37 1994": time.Minute, "Sun, 06 Nov 1994 08:49:37 +0000": time.Minute,
		"Sun, 06 Nov 1994 08:49:37 UTC": time.Minute, "Sun, 06 Nov 1994 00:49:37 PST": time.Minute,
		"Sun, 06 Nov 1994 08:49:37 GMT · Date: Sun, 06 Nov 1994 08:39:37 GMT": 10 * time.Minute,
		"120.0": 2 * time.Minute, "1.5": 1500 * time.Millisecond,
		"5 · Retry-After: Sun, 06 Nov 1994 08:49:37 GMT · Retry-After: x": time.Minute,
		"5, 30": 30 * time.Second, "3600": time.Hour,
		strings.Repeat("9", 400): maxWait, "Fri, 31 Dec 9999 23:59:59 GMT": maxWait,
	} {
		wait, ok := RetryAfter(headers("Retry-After: "+value), now)
		require.True(t, ok, value)
		require.Equal(t, want, wait, value)
	}
	for _, value := range []string{"-5", "1.5.2", "10s", "", "soon"} {
		_, ok := RetryAfter(headers("Retry-After: "+value), now)
		require.False(t, ok, value)
	}
}

func TestRateLimit(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	const usedUp = "X-RateLimit-Remaining: 0 · X-RateLimit-Reset"
	for lines, want := range map[string]float64{
		`RateLimit: "default";r=0;t=30`: 30, `RateLimit: "default";r=1;t=30`: 0, `RateLimit: "a";t=30`: 0, `RateLimit: ;;`: 0,
		`RateLimit: "burst";r=0;t=5, "day";r=9;t=900 · RateLimit: "hour";r=0;t=60`: 60,
		`RateLimit: "b";r=0 · RateLimit-Policy: "a";q=9;w=900, "b";q=5;w=60`:       60,
		`RateLimit-Policy: "a";q=9;w=900`:                                          0,
		"RateLimit: limit=10, remaining=0, reset=30":                               30,
		"RateLimit: limit=10, remaining=2, reset=30":                               0,
		"RateLimit: limit=10, remaining=0 · RateLimit-Policy: 10;w=60":             60,
		"RateLimit-Remaining: 0 · RateLimit-Reset: 30":                             30,
		"RateLimit-Remaining: 3 · RateLimit-Reset: 30":                             0,
		"RateLimit-Remaining: 0 · RateLimit-Policy: 10;w=60":                       60,
		"X-Rate-Limit-Remaining: 0, 500 · X-Rate-Limit-Reset: 1, 9000":             1,
		usedUp + ": 1800000040":                                                    40,
		usedUp + ": 1800000040500":                                                 40.5,
		usedUp + ": 1700000000":                                                    0,
		usedUp + ": 1800000040 · Date: Fri, 15 Jan 2027 07:59:00 GMT":              100,
		usedUp + ": 2027-01-15T08:00:20Z":                                          20,
		usedUp + ": Fri, 15 Jan 2027 08:00:20 GMT":                                 20,
		usedUp + "-After: 2.5":                                                     2.5,
		usedUp + ": -4":                                                            0,
		usedUp + ": " + strings.Repeat("9", 400):                                   maxWait.Seconds(),
		"X-RateLimit-Reset: 30":                                                    0,
	} {
		require.InDelta(t, want, RateLimit(headers(lines), now).Seconds(), 0.001, lines)
	}
}

func TestChallenge(t *testing.T) {
	for line, want := range map[string]string{
		"cf-mitigated: Challenge": "Cloudflare challenge", "x-amzn-waf-action: challenge": "AWS WAF challenge",
		"x-amzn-waf-action: captcha": "AWS WAF CAPTCHA", "x-vercel-mitigated: challenge": "Vercel challenge",
		"x-vercel-mitigated: deny": "Vercel block", "crawler-price: USD 0.01": "pay per crawl (crawler-price: USD 0.01)",
		"server: cloudflare · cf-ray: 1-ZRH": "",
	} {
		what, ok := Challenge(headers(line))
		require.Equal(t, want != "", ok, line)
		require.Contains(t, what, want)
	}
}

func TestLinks(t *testing.T) {
	links := Links(headers(`Link: </a,b;c>; title="x, \"y\"; rel=no"; REL="Next  Alternate"; rel=last, junk, <b>;anchor="#x";rel=next` +
		` · Link: <https://a.ch/d>;rel=alternate;type="Application/LD+JSON; charset=utf-8", <open; rel=next`))
	require.Equal(t, []Link{
		{URL: "/a,b;c", Rels: []string{"next", "alternate"}},
		{URL: "https://a.ch/d", Rels: []string{"alternate"}, Type: "application/ld+json"},
	}, links)
	require.True(t, links[0].Has("NEXT"))
	require.False(t, links[0].Has("last"))
}

func FuzzHeaders(f *testing.F) {
	for _, value := range []string{"0", `"a";r=0;t=3`, "remaining=0, reset=1", `</a>; rel="next"`, "Sun, 06 Nov 1994 08:49:37 GMT", `%"a%c3", @1, :YQ==:`} {
		f.Add(value, "1800000000")
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		h := http.Header{"Retry-After": {a, b}, "Date": {b}, "Ratelimit": {a}, "Ratelimit-Policy": {b}, "Link": {a, b},
			"X-Ratelimit-Remaining": {a}, "X-Ratelimit-Reset": {b}, "Crawler-Price": {a}}
		wait, _ := RetryAfter(h, now)
		for _, wait := range []time.Duration{wait, RateLimit(h, now)} {
			require.True(t, wait >= 0 && wait <= maxWait, wait)
		}
		what, _ := Challenge(h)
		require.True(t, utf8.ValidString(what))
		for _, link := range Links(h) {
			require.True(t, utf8.ValidString(link.URL))
		}
	})
}
