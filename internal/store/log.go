package store

import (
	"context"
	"time"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/reason"
)

// Log holds every request, and every decision not to send one.
type Log struct{ *core }

// Decision is a choice not to send a request.
type Decision struct {
	Host, Crawl string
	Kind        frontier.Kind
	URL         string
	Reason      reason.Reason
	Detail      string
}

var logTable = &table{name: "log", columns: "at, host, crawl, kind, url, requested, outcome, detail"}

func logDecision(t *tx, d Decision) {
	t.insert(logTable, t.now(), d.Host, d.Crawl, d.Kind, d.URL, false, d.Reason, shorten(d.Detail))
}

// shorten bounds a text that a site had a hand in.
func shorten(text string) string {
	const most = 500
	if len(text) > most {
		return text[:most] + "…"
	}
	return text
}

// LogEntry is a request, or a decision not to send one.
type LogEntry struct {
	At        time.Time     `json:"at"`
	Host      string        `json:"host"`
	Crawl     string        `json:"crawl,omitempty"`
	Kind      frontier.Kind `json:"kind,omitempty"`
	URL       string        `json:"url,omitempty"`
	Requested bool          `json:"requested"`
	Status    int           `json:"status,omitempty"`
	Reason    reason.Reason `json:"reason"`
	Detail    string        `json:"detail,omitempty"`
	Bytes     int64         `json:"bytes,omitempty"`
	EndedAt   time.Time     `json:"ended_at,omitzero"`
}

// Add puts a decision on record that changes nothing else.
func (s Log) Add(ctx context.Context, d Decision) error {
	return s.write(ctx, func(t *tx) { logDecision(t, d) })
}

// List streams the log, oldest first or newest first.
func (s Log) List(ctx context.Context, filter Filter, newestFirst bool, yield func(LogEntry) error) error {
	order := "id"
	switch {
	case filter.Host != "" && newestFirst:
		order = "at DESC, id DESC"
	case filter.Host != "":
		order = "at, id"
	case newestFirst:
		order = "id DESC"
	}
	var w where
	w.add(filter.Host != "", `host = ?`, filter.Host)
	w.add(!filter.Since.IsZero(), `at >= ?`, filter.Since)
	return s.read(ctx, func(t *tx) {
		for scan := range t.rows(`SELECT at, host, crawl, kind, url, requested, status, outcome, detail, bytes, ended_at FROM log`+
			w.String()+`ORDER BY `+order+filter.paging(), w.args...) {
			var e LogEntry
			if scan(&e.At, &e.Host, &e.Crawl, &e.Kind, &e.URL, &e.Requested, &e.Status, &e.Reason, &e.Detail, &e.Bytes, &e.EndedAt); t.err == nil {
				t.fail(yield(e))
			}
		}
	})
}

// LogSummary answers "what did your bot do here?".
type LogSummary struct {
	Host     string `json:"host"`
	Requests int    `json:"requests"`
	// PerDay counts requests by UTC date.
	PerDay   map[string]int        `json:"requests_per_day"`
	Statuses map[int]int           `json:"statuses"`
	Refusals map[reason.Reason]int `json:"not_requested"`
	// ShortestGapSeconds is from the end of a response to the next request.
	ShortestGapSeconds *float64        `json:"shortest_gap_seconds,omitempty"`
	LastRequest        *LogEntry       `json:"last_request,omitempty"`
	Robots             []RobotsVersion `json:"robots_txt"`
}

// Summarise sums up a host's log since a time.
func (s Log) Summarise(ctx context.Context, host string, since time.Time) (LogSummary, error) {
	sum := LogSummary{Host: host, PerDay: map[string]int{}, Statuses: map[int]int{}, Refusals: map[reason.Reason]int{}}
	err := s.List(ctx, Filter{Host: host, Since: since}, false, func(e LogEntry) error {
		if !e.Requested {
			sum.Refusals[e.Reason]++
			return nil
		}
		sum.Requests++
		sum.PerDay[e.At.Format(time.DateOnly)]++
		sum.Statuses[e.Status]++
		if last := sum.LastRequest; last != nil && !last.EndedAt.IsZero() {
			if gap := max(e.At.Sub(last.EndedAt).Seconds(), 0); sum.ShortestGapSeconds == nil || gap < *sum.ShortestGapSeconds {
				sum.ShortestGapSeconds = &gap
			}
		}
		sum.LastRequest = &e
		return nil
	})
	if err != nil {
		return sum, err
	}
	versions, err := RuleFiles(s).Versions(ctx, host)
	for i, version := range versions {
		replaced := false
		for _, later := range versions[i+1:] {
			replaced = replaced || later.Origin == version.Origin && later.Since.Before(since)
		}
		if !replaced {
			sum.Robots = append(sum.Robots, version)
		}
	}
	return sum, err
}

// Unsent counts how many of a host's last n entries are of requests whose permit ran out.
func (s Log) Unsent(ctx context.Context, host string, n int) (unsent int, err error) {
	err = s.read(ctx, func(t *tx) {
		t.row(`SELECT count(*) FROM (SELECT outcome FROM log WHERE host = ? ORDER BY at DESC`+limit(n)+`) latest WHERE outcome = 'not_sent'`, host)(&unsent)
	})
	return unsent, err
}
