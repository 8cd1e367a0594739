package store

import (
	"context"
	"time"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/subresource"
)

const (
	// frontierLife is how long a crawl's frontier outlives it, for its summary.
	frontierLife = time.Hour
	// pruneChunk keeps each deletion short, since other writers wait for it.
	pruneChunk = 2000
)

// Prune deletes what has passed the log's retention, and the frontiers of
// ended crawls. It erases the facts that have been hidden for long enough.
func (s *Store) Prune(ctx context.Context) error {
	var now, cutoff time.Time
	var ended []string
	err := s.read(ctx, func(t *tx) {
		now, cutoff = t.now(), t.now().Add(-profileInForce(t).Log.Retention.Std())
		old := t.now().Add(-frontierLife)
		ended = column[string](t, `SELECT id FROM crawls c WHERE ended_at > 0 AND ended_at < ? AND EXISTS (SELECT 1 FROM host_crawls WHERE crawl = c.id)`, old)
	})
	for _, crawl := range ended {
		if err == nil {
			err = s.dropFrontier(ctx, crawl)
		}
	}
	if err == nil {
		// Ids rise with time, so the oldest rows are found without an index.
		err = s.deleteAll(ctx, `DELETE FROM log WHERE at < ? AND id IN (SELECT id FROM log ORDER BY id`+limit(pruneChunk)+`) RETURNING 1`, cutoff)
	}
	if err == nil {
		err = s.deleteAll(ctx, `DELETE FROM responses WHERE id IN (SELECT id FROM responses WHERE owner = 0 AND checked_at < ?`+limit(pruneChunk)+`) RETURNING 1`,
			now.Add(-subresource.CacheLife))
	}
	if err == nil {
		err = s.Feed.prune(ctx)
	}
	if err == nil {
		err = s.Webhooks.prune(ctx)
	}
	if err == nil {
		err = s.deleteAll(ctx, `DELETE FROM redirects WHERE url IN (SELECT url FROM redirects WHERE at < ?`+limit(pruneChunk)+`) RETURNING 1`, cutoff)
	}
	if err == nil {
		err = s.eraseHidden(ctx, now.Add(-facts.HiddenFor))
	}
	if err == nil {
		err = s.Evidence.prune(ctx)
	}
	if err != nil {
		return err
	}
	return s.write(ctx, func(t *tx) {
		t.exec(`DELETE FROM crawls WHERE ended_at > 0 AND ended_at < ?`, cutoff)
		for _, found := range announced(t, `TRUE`) {
			if found.DealtWith(profileInForce(t)) { // it makes room for others
				t.exec(`DELETE FROM interfaces WHERE host = ? AND key = ?`, found.Host, frontier.Key(found.URL))
			}
		}
		t.exec(`DELETE FROM robots_versions WHERE since < ? AND EXISTS (SELECT 1 FROM robots_versions later WHERE later.host = robots_versions.host
			AND later.origin = robots_versions.origin AND later.id > robots_versions.id AND later.since < ?)`, cutoff, cutoff)
	})
}

// eraseHidden erases what was withdrawn before a time. A page stays for as long as
// anything names it, which a later opt-out must find.
func (s *Store) eraseHidden(ctx context.Context, before time.Time) (err error) {
	const expired = ` WHERE withdrawn_at > 0 AND withdrawn_at < ?`
	const unused = `SELECT key FROM pages p` + expired + ` AND NOT EXISTS (SELECT 1 FROM records WHERE page = p.key)
		AND NOT EXISTS (SELECT 1 FROM offers WHERE page = p.key) AND NOT EXISTS (SELECT 1 FROM prices WHERE page = p.key)
		AND NOT EXISTS (SELECT 1 FROM hidden WHERE key = p.key)`
	for _, rows := range []string{
		`prices WHERE id IN (SELECT h.id FROM offers o JOIN prices h ON h.offer = o.id` + expired,
		`offers WHERE id IN (SELECT id FROM offers` + expired,
		`records WHERE id IN (SELECT id FROM records` + expired,
		`page_links WHERE page IN (` + unused + ` AND EXISTS (SELECT 1 FROM page_links WHERE page = p.key)`,
		`page_sources WHERE page IN (` + unused + ` AND EXISTS (SELECT 1 FROM page_sources WHERE page = p.key)`,
		`pages WHERE key IN (` + unused,
	} {
		if err == nil {
			err = s.deleteAll(ctx, `DELETE FROM `+rows+limit(pruneChunk)+`) RETURNING 1`, before)
		}
	}
	return err
}

func (s *Store) dropFrontier(ctx context.Context, crawl string) error {
	err := s.deleteAll(ctx, `DELETE FROM frontier WHERE (host_crawl, key) IN
		(SELECT f.host_crawl, f.key FROM host_crawls s JOIN frontier f ON f.host_crawl = s.id WHERE s.crawl = ?`+limit(pruneChunk)+`) RETURNING 1`, crawl)
	if err == nil {
		err = s.deleteAll(ctx, `DELETE FROM results WHERE id IN (SELECT id FROM results WHERE crawl = ?`+limit(pruneChunk)+`) RETURNING 1`, crawl)
	}
	if err != nil {
		return err
	}
	return s.write(ctx, func(t *tx) {
		t.exec(`DELETE FROM responses WHERE owner IN (SELECT id FROM host_crawls WHERE crawl = ?)`, crawl)
		t.exec(`DELETE FROM host_crawls WHERE crawl = ?`, crawl)
	})
}

// deleteAll repeats a deletion of up to pruneChunk rows until it falls short.
func (c *core) deleteAll(ctx context.Context, query string, arg any) error {
	for {
		var deleted int
		if err := c.write(ctx, func(t *tx) { deleted = len(column[int](t, query, arg)) }); err != nil || deleted < pruneChunk {
			return err
		}
	}
}
