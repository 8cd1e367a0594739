package store

import (
	"context"
	"slices"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/subresource"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Progress counts a crawl's work.
type Progress struct {
	Hosts     int `json:"hosts"`
	HostsDone int `json:"hosts_done"`
	Queued    int `json:"urls"`
	Settled   int `json:"urls_done"`
	Read      int `json:"pages_read"`
}

// Progress returns how far a crawl has come; all zero once it has been pruned.
func (s Crawls) Progress(ctx context.Context, crawl string) (p Progress, err error) {
	err = s.read(ctx, func(t *tx) { p = progress(t, crawl) })
	return p, err
}

func progress(t *tx, crawl string) (p Progress) {
	var open int
	t.row(`SELECT count(DISTINCT host), count(DISTINCT host) FILTER (WHERE NOT done), CAST(coalesce(sum(queued), 0) AS BIGINT),
		CAST(coalesce(sum(settled), 0) AS BIGINT), CAST(coalesce(sum(was_read), 0) AS BIGINT) FROM host_crawls WHERE crawl = ?`, crawl)(
		&p.Hosts, &open, &p.Queued, &p.Settled, &p.Read)
	p.HostsDone = p.Hosts - open
	return p
}

// Summary says what became of a crawl's URLs.
type Summary struct {
	Progress
	Outcomes []Outcome
	// Dropped counts the items that the profile's filter left out, by type.
	Dropped map[string]int
	// Problems counts the pages that had each.
	Problems   map[string]int
	OverBudget []string
	// Shells are the pages that may need their scripts run, and Refused what rendered ones did not get.
	Shells  []string
	Refused subresource.Tally
}

// Outcome counts the URLs that ended one way.
type Outcome struct {
	Reason reason.Reason
	Count  int
	// Example is one of them, and Detail what the log says about it.
	Example, Detail string
}

// Summarise sums up a crawl.
func (s Crawls) Summarise(ctx context.Context, crawl Crawl) (sum Summary, err error) {
	sum.Dropped, sum.Problems = map[string]int{}, map[string]int{}
	const items = ` FROM host_crawls s JOIN frontier f ON f.host_crawl = s.id WHERE s.crawl = ? AND `
	err = s.read(ctx, func(t *tx) {
		sum.Progress = progress(t, crawl.ID)
		for scan := range t.rows(`SELECT f.outcome, count(*), min(f.url)`+items+`f.outcome <> ''
			AND NOT (f.kind = 'sitemap' AND (f.outcome IN ('ok', 'not_modified') OR f.trail LIKE ?)) GROUP BY f.outcome ORDER BY 2 DESC, 1`, crawl.ID, `%"guess":true%`) {
			var o Outcome
			scan(&o.Reason, &o.Count, &o.Example)
			sum.Outcomes = append(sum.Outcomes, o)
		}
		for i, o := range sum.Outcomes {
			if u, err := weburl.Parse(o.Example); err == nil && !o.Reason.Read() {
				t.row(`SELECT detail FROM log WHERE host = ? AND at >= ? AND url = ? ORDER BY at DESC, id DESC LIMIT 1`, u.Host(), crawl.StartedAt, u)(&sum.Outcomes[i].Detail)
			}
		}
		for scan := range t.rows(`SELECT f.url, f.notes`+items+`f.notes <> ''`, crawl.ID) {
			var notes facts.Notes
			var url string
			if scan(&url, asJSON{&notes}); notes.Shell {
				sum.Shells = append(sum.Shells, url)
			}
			sum.Refused.Add(notes.Refused)
			for typ, n := range notes.Dropped {
				sum.Dropped[typ] += n
			}
			for _, problem := range slices.Compact(notes.Problems) {
				sum.Problems[problem]++
			}
		}
		sum.OverBudget = column[string](t, `SELECT DISTINCT host FROM host_crawls WHERE crawl = ? AND over_budget ORDER BY host`, crawl.ID)
	})
	return sum, err
}

// OpenHosts returns the hosts that still have work in a crawl.
func (s Crawls) OpenHosts(ctx context.Context, crawl string) (hosts []string, err error) {
	err = s.read(ctx, func(t *tx) {
		hosts = column[string](t, `SELECT DISTINCT host FROM host_crawls WHERE crawl = ? AND NOT done ORDER BY host`, crawl)
	})
	return hosts, err
}
