package header

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dunglas/httpsfv"
)

// maxWait stands for any longer wait, and leaves room for arithmetic.
const maxWait = 100 * 365 * 24 * time.Hour

// A reset from these values on is a Unix time (September 2001), not a delay.
const (
	firstEpochSeconds      = 1e9
	firstEpochMilliseconds = 1e12
)

var (
	secondsList = regexp.MustCompile(`^\d+(\.\d+)?(\s*,\s*\d+(\.\d+)?)*$`)
	decimal     = regexp.MustCompile(`^-?\d+(\.\d+)?$`)
)

// RetryAfter returns the longest valid Retry-After, and whether there is one.
// A past date gives 0, and the result saturates at 100 years.
func RetryAfter(h http.Header, now time.Time) (wait time.Duration, ok bool) {
	for _, value := range h.Values("Retry-After") {
		if value = strings.TrimSpace(value); secondsList.MatchString(value) {
			for part := range strings.SplitSeq(value, ",") {
				n, _ := number(part)
				wait, ok = max(wait, seconds(n)), true
			}
		} else if t, isTime := ParseTime(value); isTime {
			wait, ok = max(wait, until(t, h, now)), true
		}
	}
	return wait, ok
}

// RateLimit returns how long to wait before the next request: until the last
// reset of the quotas that are used up, else 0. It reads every draft of the IETF
// RateLimit fields, and X-RateLimit-* with a delay, a Unix time or a date as reset.
func RateLimit(h http.Header, now time.Time) time.Duration {
	wait := max(listedQuotas(h), dictionaryQuota(h))
	for _, prefix := range []string{"Ratelimit-", "X-Ratelimit-", "X-Rate-Limit-"} {
		wait = max(wait, separateQuotas(h, prefix, now))
	}
	return wait
}

// listedQuotas reads the form since draft 8: "daily";r=0;t=30.
func listedQuotas(h http.Header) (wait time.Duration) {
	var windows map[string]time.Duration
	for _, quota := range items(h, "Ratelimit") {
		if remaining, ok := parameter(quota, "r"); !ok || remaining > 0 {
			continue
		}
		if reset, ok := parameter(quota, "t"); ok {
			wait = max(wait, seconds(reset))
			continue
		}
		if windows == nil {
			windows = policyWindows(h)
		}
		wait = max(wait, windows[policyName(quota)])
	}
	return wait
}

// dictionaryQuota reads the form of draft 7: limit=100, remaining=0, reset=30.
func dictionaryQuota(h http.Header) time.Duration {
	fields, err := httpsfv.UnmarshalDictionary(h.Values("Ratelimit"))
	if err != nil {
		return 0
	}
	field := func(name string) (float64, bool) {
		member, _ := fields.Get(name)
		item, _ := member.(httpsfv.Item)
		return numeric(item.Value)
	}
	if remaining, ok := field("remaining"); !ok || remaining > 0 {
		return 0
	}
	if reset, ok := field("reset"); ok {
		return seconds(reset)
	}
	return policyWindows(h)[""]
}

// separateQuotas reads a Remaining and a Reset header, which may list several quotas.
func separateQuotas(h http.Header, prefix string, now time.Time) (wait time.Duration) {
	list := func(name string) []string { return strings.Split(strings.Join(h.Values(prefix+name), ","), ",") }
	resets := list("Reset")
	resetTime, isTime := ParseTime(h.Get(prefix + "Reset"))
	usedUp, known := false, false
	for i, value := range list("Remaining") {
		if remaining, ok := number(value); !ok || remaining >= 1 {
			continue
		}
		usedUp = true
		if reset, ok := number(resets[min(i, len(resets)-1)]); ok {
			wait, known = max(wait, untilReset(reset, h, now)), true
		}
	}
	if !usedUp || known {
		return wait
	}
	if after, ok := number(h.Get(prefix + "Reset-After")); ok {
		return seconds(after)
	}
	if isTime {
		return until(resetTime, h, now)
	}
	return policyWindows(h)[""]
}

func untilReset(reset float64, h http.Header, now time.Time) time.Duration {
	if reset < firstEpochSeconds {
		return seconds(reset)
	}
	if reset < firstEpochMilliseconds {
		reset *= 1000
	}
	return until(time.UnixMilli(int64(min(reset, 1e15))), h, now)
}

// policyWindows returns each policy's window by name, which is the longest that
// a quota can take to reset. The early drafts' policies have the name "".
func policyWindows(h http.Header) map[string]time.Duration {
	windows := map[string]time.Duration{}
	for _, policy := range items(h, "Ratelimit-Policy") {
		window, _ := parameter(policy, "w")
		name := policyName(policy)
		windows[name] = max(windows[name], seconds(window))
	}
	return windows
}

func policyName(item httpsfv.Item) string {
	if token, ok := item.Value.(httpsfv.Token); ok {
		return string(token)
	}
	name, _ := item.Value.(string)
	return name
}

// items returns the plain members of a Structured Fields list, or none if it is malformed.
func items(h http.Header, name string) (found []httpsfv.Item) {
	list, _ := httpsfv.UnmarshalList(h.Values(name))
	for _, member := range list {
		if item, ok := member.(httpsfv.Item); ok {
			found = append(found, item)
		}
	}
	return found
}

func parameter(item httpsfv.Item, name string) (float64, bool) {
	value, _ := item.Params.Get(name)
	return numeric(value)
}

func numeric(value any) (float64, bool) {
	if n, ok := value.(int64); ok {
		return float64(n), true
	}
	n, ok := value.(float64)
	return n, ok
}

func number(s string) (float64, bool) {
	if s = strings.TrimSpace(s); !decimal.MatchString(s) {
		return 0, false
	}
	n, _ := strconv.ParseFloat(s, 64) // an overflow gives infinity, which saturates
	return n, true
}

func seconds(n float64) time.Duration {
	return time.Duration(min(max(n, 0), maxWait.Seconds()) * float64(time.Second))
}
