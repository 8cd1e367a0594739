package store

import (
	"context"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/reason"
)

const (
	// maxTwins bounds the work on a site that gives one subject ever new prices.
	maxTwins = 20
	// maxRereads bounds the requests for a page whose price changes with each.
	maxRereads = 3
)

// askTwins loads the pages that a query finds with the next flush.
func askTwins(t *tx, into *[]facts.Page, q facts.TwinQuery) {
	add := func(p facts.Page) { *into = append(*into, p) }
	if q.Subject != "" {
		askPages(t, add, `subject = ? AND subject <> '' AND has_data ORDER BY key`+limit(maxTwins), q.Subject)
	}
	if len(q.Keys) > 0 {
		askPages(t, add, `key IN (?) AND NOT (subject = ? AND has_data) ORDER BY key`, q.Keys, q.Subject)
	}
}

// OffersOn returns the offers of some pages, the hidden ones too.
func (s Facts) OffersOn(ctx context.Context, keys []string) (offers []facts.Offer, err error) {
	err = s.read(ctx, func(t *tx) { askOffers(t, &offers, `p.key IN (?) ORDER BY p.key, f.position`, keys) })
	return offers, err
}

func applyFold(t *tx, d facts.Diff, crawl string) {
	for _, c := range d.Copies {
		t.exec(`UPDATE pages SET copy_of = ?, disputed = FALSE WHERE key = ?`, c.Of, c.Key)
	}
	for _, c := range d.Aliases {
		t.exec(`UPDATE pages SET moved_to = ?, outcome = ? WHERE key = ?`, c.Of, reason.Duplicate, c.Key)
	}
	for _, r := range d.Rereads {
		query, args := `UPDATE pages SET disputed = ?, etag = NULL, last_modified = NULL WHERE key = ? RETURNING key, host`, []any{r.Disputed, r.Key}
		if r.Copy {
			query, args = `SELECT key, host FROM pages WHERE copy_of = ? AND copy_of <> '' ORDER BY key LIMIT 1`, []any{r.Key}
		}
		if key, host := "", ""; t.row(query, args...)(&key, &host) {
			requeue(t, crawl, host, key, 1)
		}
	}
}

// requeue puts a page that has had its turn back on a crawl's frontier, and adds to its attempts.
func requeue(t *tx, crawl, host, key string, attempts int) {
	for _, id := range column[int64](t, `UPDATE frontier SET outcome = '', attempts = attempts + ? WHERE key = ? AND outcome <> '' AND attempts * ? < ?
		AND host_crawl IN (SELECT id FROM host_crawls WHERE crawl = ? AND host = ?) RETURNING host_crawl`, attempts, key, attempts, maxRereads, crawl, host) {
		t.exec(`UPDATE host_crawls SET settled = settled - 1, done = FALSE WHERE id = ?`, id)
		wake(t, host)
	}
}
