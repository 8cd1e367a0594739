// Package header reads the response headers that tell a crawler to wait, to
// stop or to look elsewhere. It does no I/O.
package header

import (
	"net/http"
	"strings"
	"time"
)

var timeLayouts = []string{
	time.RFC3339, "2006-01-02", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05",
	"2006-01-02T15:04", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 -0700", "2006-01-02 15:04:05 MST",
	"2006-01-02 15:04:05", "2006-01-02 15:04", "2006-01", "2006",
	"2 Jan 2006 15:04:05 -0700", "2 Jan 2006 15:04:05 MST", "2 Jan 2006 15:04 -0700", "2 Jan 2006 15:04 MST",
	"2 Jan 06 15:04:05 -0700", "2 Jan 06 15:04:05 MST", "2 Jan 06 15:04 -0700", "2 Jan 06 15:04 MST",
	"2-Jan-06 15:04:05 MST", "2-Jan-06 15:04:05 -0700", "2-Jan-2006 15:04:05 MST", "2-Jan-2006 15:04:05 -0700",
	"2 Jan 2006 15:04:05", "2 Jan 2006", "2-Jan-2006", time.ANSIC,
}

// zones has the names in RFC 822 and central Europe's. Package time would read
// them as UTC, or not, depending on the machine's own zone.
var zones = strings.NewReplacer(
	" EST", " -0500", " EDT", " -0400", " CST", " -0600", " CDT", " -0500", " MST", " -0700", " MDT", " -0600",
	" PST", " -0800", " PDT", " -0700", " CET", " +0100", " CEST", " +0200")

// ParseTime reads a time in UTC from the three HTTP formats, RFC 822 or ISO 8601.
// A time without a zone is taken as UTC.
func ParseTime(s string) (time.Time, bool) {
	if s = strings.TrimSpace(s); s == "" || len(s) > 64 {
		return time.Time{}, false
	}
	if _, afterWeekday, ok := strings.Cut(s, ","); ok && s[0] > '9' {
		s = strings.TrimSpace(afterWeekday)
	}
	s = zones.Replace(s)
	// Each layout is tried only on text that starts like it.
	startsWithYear := func(s string) bool { return len(s) >= 4 && strings.Trim(s[:4], "0123456789") == "" }
	for _, layout := range timeLayouts {
		if startsWithYear(layout) != startsWithYear(s) {
			continue
		}
		if t, err := time.Parse(layout, s); err == nil {
			return t.UTC(), true
		}
	}
	return time.Time{}, false
}

// until measures by the server's clock where the response shows it, so that a
// wrong clock on either side does not shorten a wait.
func until(t time.Time, h http.Header, now time.Time) time.Duration {
	if date, ok := ParseTime(h.Get("Date")); ok {
		now = date
	}
	return min(max(t.Sub(now), 0), maxWait)
}
