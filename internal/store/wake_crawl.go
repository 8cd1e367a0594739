package store

import (
	"context"
	"slices"
	"time"
)

// crawlRecheck is how often an unfinished crawl comes up in the outbox without news,
// in case someone has terminated its workflow.
const crawlRecheck = 5 * time.Minute

// CrawlWake is a crawl whose workflow must be started or, if it has ended, told so.
type CrawlWake struct {
	ID    string
	Ended bool
	claim time.Time
}

// ClaimCrawls is Claim for crawls. It first concludes those whose last host has
// finished. A host marks only its own row, so that hosts never wait for each other.
func (s Wakes) ClaimCrawls(ctx context.Context, n int) (wakes []CrawlWake, err error) {
	const due = `SELECT id FROM crawls WHERE wake_at > 0 AND wake_at <= ? ORDER BY wake_at`
	var some bool
	err = s.read(ctx, func(t *tx) {
		t.row(`SELECT EXISTS (SELECT 1 FROM host_crawls WHERE unreported) OR EXISTS (`+due+`)`, t.now())(&some)
	})
	if err != nil || !some {
		return nil, err
	}
	err = s.write(ctx, func(t *tx) {
		news := column[string](t, `UPDATE host_crawls SET unreported = FALSE WHERE unreported RETURNING crawl`)
		news = append(news, column[string](t, due+limit(n), t.now())...)
		slices.Sort(news)
		for _, crawl := range slices.Compact(news) {
			conclude(t, crawl)
		}
		claim := t.now().Add(wakeClaim)
		wakes = nil
		for scan := range t.rows(`UPDATE crawls SET wake_at = ? WHERE wake_at <= ? AND id IN (`+due+limit(n)+`) RETURNING id, ended_at > 0`, claim, t.now(), t.now()) {
			wake := CrawlWake{claim: claim}
			scan(&wake.ID, &wake.Ended)
			wakes = append(wakes, wake)
		}
	})
	return wakes, err
}

// DeliveredCrawls is Delivered for crawls.
func (s Wakes) DeliveredCrawls(ctx context.Context, wakes []CrawlWake) error {
	return s.write(ctx, func(t *tx) {
		for _, wake := range wakes {
			var again time.Time
			if !wake.Ended {
				again = t.now().Add(crawlRecheck)
			}
			t.exec(`UPDATE crawls SET wake_at = ? WHERE id = ? AND wake_at = ?`, again, wake.ID, wake.claim)
		}
	})
}
