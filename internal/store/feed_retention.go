package store

import (
	"context"
	"fmt"
	"slices"
)

// BehindError says that entries after a reader's cursor have passed the feed's retention.
type BehindError struct{ Cursor, Horizon int64 }

func (e *BehindError) Error() string {
	return fmt.Sprintf("the cursor %d has fallen behind feed.retention: the entries up to %d are deleted. "+
		"Read the records and offers afresh, and go on after %[2]d", e.Cursor, e.Horizon)
}

// requireUnbroken lets a reader without a cursor begin at the oldest entry.
func requireUnbroken(t *tx, cursor int64) {
	var horizon int64
	if t.row(`SELECT cursor FROM feed_horizon`)(&horizon); 0 < cursor && cursor < horizon {
		t.fail(&BehindError{cursor, horizon})
	}
}

// prune deletes the entries that have passed the retention. The latest stays, as
// the mark of where the feed stands, and so do those that a webhook has not had.
func (s Feed) prune(ctx context.Context) (err error) {
	for n := pruneChunk; n == pruneChunk && err == nil; {
		err = s.write(ctx, func(t *tx) {
			var ids []int64
			if retention := profileInForce(t).Feed.Retention.Std(); retention > 0 {
				ids = column[int64](t, `DELETE FROM changes WHERE at < ? AND id IN (SELECT id FROM changes ORDER BY id`+limit(pruneChunk)+`)
					AND id < (SELECT max(id) FROM changes) AND NOT EXISTS (SELECT 1 FROM webhooks WHERE sent_change < changes.id) RETURNING id`, t.now().Add(-retention))
			}
			if n = len(ids); n > 0 {
				t.exec(`UPDATE feed_horizon SET cursor = ? WHERE cursor < ?`, slices.Max(ids), slices.Max(ids))
			}
		})
	}
	return err
}
