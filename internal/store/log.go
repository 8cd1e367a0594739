package store

import (
	"context"
	"time"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/profile"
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

var logTable = &table{name: "log", columns: "at, host, crawl, kind, url, requested, outcome, detail, pace, crawl_delay"}

// noPace stands in the log for a pace that is not on record.
const noPace = -time.Millisecond

func logDecision(t *tx, d Decision) {
	t.insert(logTable, t.now(), d.Host, d.Crawl, d.Kind, d.URL, false, d.Reason, shorten(d.Detail), noPace, time.Duration(0))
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
	ID        int64         `json:"-"`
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
	// Pace and CrawlDelay were in force for a request. Pace is nil where it is not on record.
	Pace       *profile.Duration `json:"pace,omitempty"`
	CrawlDelay profile.Duration  `json:"crawl_delay,omitzero"`
}

// ByStaff reports whether the entry is a decision about the host, made outside any crawl.
func (e LogEntry) ByStaff() bool { return e.Crawl == "" && e.URL == "" }

// byStaff is LogEntry.ByStaff.
const byStaff = `(crawl = '' AND url = '')`

// LogFilter chooses log entries. What is unset does not filter.
type LogFilter struct {
	Filter
	ID int64
	// Before is where the time that starts at Since ends.
	Before      time.Time
	Reason      reason.Reason
	Part        LogPart
	NewestFirst bool
}

// LogPart is one of the three sorts of entries.
type LogPart string

// The parts.
const (
	Requests       LogPart = "requests"
	Refusals       LogPart = "refusals"
	StaffDecisions LogPart = "staff"
)

func (f LogFilter) where() *where {
	var w where
	w.add(f.ID != 0, `id = ?`, f.ID)
	w.add(f.Host != "", `host = ?`, f.Host)
	w.add(!f.Since.IsZero(), `at >= ?`, f.Since)
	w.add(!f.Before.IsZero(), `at < ?`, f.Before)
	w.add(f.Reason != "", `outcome = ?`, f.Reason)
	w.add(f.Part == Requests, `requested`)
	w.add(f.Part == Refusals, `NOT requested AND NOT `+byStaff)
	w.add(f.Part == StaffDecisions, `NOT requested AND crawl = '' AND url = ''`)
	return &w
}

// Add puts a decision on record that changes nothing else.
func (s Log) Add(ctx context.Context, d Decision) error {
	return s.write(ctx, func(t *tx) { logDecision(t, d) })
}

// List streams the log, oldest first or newest first.
func (s Log) List(ctx context.Context, filter Filter, newestFirst bool, yield func(LogEntry) error) error {
	return s.Search(ctx, LogFilter{Filter: filter, NewestFirst: newestFirst}, yield)
}

// Search streams the entries that a filter chooses.
func (s Log) Search(ctx context.Context, filter LogFilter, yield func(LogEntry) error) error {
	return s.read(ctx, func(t *tx) { eachLogEntry(t, filter, yield) })
}

func eachLogEntry(t *tx, filter LogFilter, yield func(LogEntry) error) {
	order := "id"
	switch {
	case filter.Host != "" && filter.NewestFirst:
		order = "at DESC, id DESC"
	case filter.Host != "":
		order = "at, id"
	case filter.NewestFirst:
		order = "id DESC"
	}
	w := filter.where()
	for scan := range t.rows(`SELECT id, at, host, crawl, kind, url, requested, status, outcome, detail, bytes, ended_at, pace, crawl_delay
		FROM log`+w.String()+`ORDER BY `+order+filter.paging(), w.args...) {
		var e LogEntry
		var pace, delay time.Duration
		scan(&e.ID, &e.At, &e.Host, &e.Crawl, &e.Kind, &e.URL, &e.Requested, &e.Status, &e.Reason, &e.Detail, &e.Bytes, &e.EndedAt, &pace, &delay)
		if e.CrawlDelay = profile.Duration(delay); pace >= 0 {
			e.Pace = new(profile.Duration(pace))
		}
		if t.err == nil {
			t.fail(yield(e))
		}
	}
}

// Unsent counts how many of a host's last n entries are of requests whose permit ran out.
func (s Log) Unsent(ctx context.Context, host string, n int) (unsent int, err error) {
	err = s.read(ctx, func(t *tx) {
		t.row(`SELECT count(*) FROM (SELECT outcome FROM log WHERE host = ? ORDER BY at DESC`+limit(n)+`) latest WHERE outcome = 'not_sent'`, host)(&unsent)
	})
	return unsent, err
}
