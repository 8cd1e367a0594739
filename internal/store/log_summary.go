package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
)

// LogSummary answers "what did your bot do here?".
type LogSummary struct {
	Host     string `json:"host"`
	Requests int    `json:"requests"`
	// PerDay counts requests by UTC date, and PerHour by the hour of the UTC day.
	PerDay   map[string]int        `json:"requests_per_day"`
	PerHour  [24]int               `json:"requests_per_hour"`
	Statuses map[int]int           `json:"statuses"`
	Refusals map[reason.Reason]int `json:"not_requested"`
	// Paces counts requests by the pause that was in force: the pace, or a longer Crawl-delay.
	Paces map[profile.Duration]int `json:"paces"`
	// ShortestGapSeconds is from the end of a response to the next request.
	ShortestGapSeconds *float64        `json:"shortest_gap_seconds,omitempty"`
	LastRequest        *LogEntry       `json:"last_request,omitempty"`
	Robots             []RobotsVersion `json:"robots_txt"`
	// RobotsFailures are as things stand now, whatever the time summed up.
	RobotsFailures []RobotsFailure `json:"robots_txt_unreadable,omitempty"`
}

// Summarise sums up a host's log from since and before before. A zero time sets no bound.
func (s Log) Summarise(ctx context.Context, host string, since, before time.Time) (LogSummary, error) {
	sum := LogSummary{Host: host, PerDay: map[string]int{}, Statuses: map[int]int{}, Refusals: map[reason.Reason]int{}, Paces: map[profile.Duration]int{}}
	span := Filter{Host: host, Since: since}
	err := s.read(ctx, func(t *tx) {
		sum.addRequests(t, LogFilter{Filter: span, Before: before, Part: Requests}.where())
		w := LogFilter{Filter: span, Before: before, Part: Refusals}.where()
		for scan := range t.rows(`SELECT outcome, count(*) FROM log`+w.String()+`GROUP BY outcome`, w.args...) {
			var why reason.Reason
			var n int
			scan(&why, &n)
			sum.Refusals[why] = n
		}
		span.Limit = 1
		eachLogEntry(t, LogFilter{Filter: span, Before: before, Part: Requests, NewestFirst: true}, func(e LogEntry) error {
			sum.LastRequest = &e
			return nil
		})
	})
	if err == nil {
		sum.Robots, err = RuleFiles(s).InForce(ctx, host, since, before)
	}
	if err == nil {
		sum.RobotsFailures, err = RuleFiles(s).Unreadable(ctx, host)
	}
	return sum, err
}

// addRequests reads only numbers, since a day may have 40,000 rows.
func (sum *LogSummary) addRequests(t *tx, w *where) {
	const hour, day = int64(time.Hour / time.Millisecond), 24 * int64(time.Hour/time.Millisecond)
	var at, ended, status, pace, lastEnd int64
	perDay := map[int64]int{}
	for scan := range t.rows(`SELECT at, ended_at, status, CASE WHEN crawl_delay > pace THEN crawl_delay ELSE pace END, pace >= 0
		FROM log`+w.String()+`ORDER BY at, id`, w.args...) {
		var paced bool
		scan(&at, &ended, &status, &pace, &paced)
		sum.Requests++
		perDay[at/day]++
		sum.PerHour[at%day/hour]++
		if sum.Statuses[int(status)]++; paced {
			sum.Paces[profile.Duration(time.Duration(pace)*time.Millisecond)]++
		}
		if gap := float64(max(at-lastEnd, 0)) / 1000; lastEnd != 0 && (sum.ShortestGapSeconds == nil || gap < *sum.ShortestGapSeconds) {
			sum.ShortestGapSeconds = new(gap)
		}
		lastEnd = ended
	}
	for n, requests := range perDay {
		sum.PerDay[time.UnixMilli(n*day).UTC().Format(time.DateOnly)] = requests
	}
}

// LogDay counts a host's entries on one UTC day.
type LogDay struct {
	Start              time.Time
	Requests, Refusals int
}

// Days returns the last n days, before a time if one is given, on which a crawl or a
// check did anything on a host, newest first. It reads little but indexes.
func (s Log) Days(ctx context.Context, host string, before time.Time, n int) (days []LogDay, err error) {
	err = s.read(ctx, func(t *tx) {
		for end := cmp.Or(before, forever); len(days) < n; end = days[len(days)-1].Start {
			var last time.Time
			if !t.row(`SELECT at FROM log WHERE host = ? AND at < ? AND NOT `+byStaff+` ORDER BY at DESC LIMIT 1`, host, end)(&last) {
				return
			}
			start := last.Truncate(24 * time.Hour)
			const entries = `(SELECT count(*) FROM log WHERE host = ? AND at >= ? AND at < ?`
			var all, unrequested, decisions int
			t.row(`SELECT `+entries+`), `+entries+` AND NOT requested), `+entries+` AND NOT requested AND crawl = '' AND url = '')`,
				slices.Repeat([]any{host, start, start.AddDate(0, 0, 1)}, 3)...)(&all, &unrequested, &decisions)
			days = append(days, LogDay{start, all - unrequested, unrequested - decisions})
		}
	})
	return days, err
}
