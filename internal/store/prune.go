package store

import (
	"context"
	"time"
)

const (
	// frontierLife is how long a crawl's frontier outlives it, for its summary.
	frontierLife = time.Hour
	// pruneChunk keeps each deletion short, since other writers wait for it.
	pruneChunk = 2000
)

// Prune deletes what has passed the log's retention, and the frontiers of
// ended crawls. Opt-outs, facts and the feed stay.
func (s *Store) Prune(ctx context.Context) error {
	var cutoff time.Time
	var ended, probes []string
	err := s.read(ctx, func(t *Tx) {
		cutoff = t.Now().Add(-t.profile().Log.Retention.Std())
		old := t.Now().Add(-frontierLife)
		ended = column[string](t, `SELECT id FROM crawls c WHERE ended_at > 0 AND ended_at < ? AND EXISTS (SELECT 1 FROM shares WHERE crawl = c.id)`, old)
		probes = column[string](t, `SELECT id FROM crawls WHERE ended_at = 0 AND state = 'probing' AND started_at < ?`, old)
	})
	for _, crawl := range append(ended, probes...) {
		if err == nil {
			err = s.dropFrontier(ctx, crawl)
		}
	}
	if err == nil {
		// Ids rise with time, so the oldest rows are found without an index.
		err = s.deleteAll(ctx, `DELETE FROM log WHERE at < ? AND id IN (SELECT id FROM log ORDER BY id`+limit(pruneChunk)+`) RETURNING 1`, cutoff)
	}
	if err != nil {
		return err
	}
	return s.write(ctx, func(t *Tx) {
		t.exec(`DELETE FROM crawls WHERE ended_at > 0 AND ended_at < ? OR id IN (?)`, cutoff, probes)
		for _, found := range t.announced(`TRUE`) {
			if dealtWith(t.profile(), found) { // it makes room for others
				t.exec(`DELETE FROM interfaces WHERE host = ? AND key = ?`, found.Host, PageKey(found.URL))
			}
		}
		t.exec(`DELETE FROM robots_versions WHERE since < ? AND EXISTS (SELECT 1 FROM robots_versions later WHERE later.host = robots_versions.host
			AND later.origin = robots_versions.origin AND later.id > robots_versions.id AND later.since < ?)`, cutoff, cutoff)
	})
}

func (s *Store) dropFrontier(ctx context.Context, crawl string) error {
	err := s.deleteAll(ctx, `DELETE FROM frontier WHERE (share, key) IN
		(SELECT f.share, f.key FROM shares s JOIN frontier f ON f.share = s.id WHERE s.crawl = ?`+limit(pruneChunk)+`) RETURNING 1`, crawl)
	if err == nil {
		err = s.deleteAll(ctx, `DELETE FROM results WHERE id IN (SELECT id FROM results WHERE crawl = ?`+limit(pruneChunk)+`) RETURNING 1`, crawl)
	}
	if err != nil {
		return err
	}
	return s.write(ctx, func(t *Tx) { t.exec(`DELETE FROM shares WHERE crawl = ?`, crawl) })
}

// deleteAll repeats a deletion of up to pruneChunk rows until it falls short.
func (s *Store) deleteAll(ctx context.Context, query string, arg any) error {
	for {
		var deleted int
		if err := s.write(ctx, func(t *Tx) { deleted = len(column[int](t, query, arg)) }); err != nil || deleted < pruneChunk {
			return err
		}
	}
}
