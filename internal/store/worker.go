package store

import (
	"context"
	"time"
)

// Workers holds the signs of life of long-running workers.
type Workers struct{ *core }

// workerSilence is how long a worker may go without Mark and still count.
const workerSilence = 7 * time.Second

// Mark records that a long-running worker is alive, or that it has left.
func (s Workers) Mark(ctx context.Context, id string, alive bool) error {
	return s.write(ctx, func(t *tx) {
		var seen time.Time
		if alive {
			seen = t.now()
		}
		t.exec(`DELETE FROM workers WHERE id = ? OR seen_at < ?`, id, t.now().Add(-workerSilence))
		t.exec(`INSERT INTO workers (id, seen_at) VALUES (?, ?)`, id, seen)
	})
}

// Count returns how many long-running workers are alive, and whether this
// store has ever had one.
func (s Workers) Count(ctx context.Context) (alive int, ever bool, err error) {
	err = s.read(ctx, func(t *tx) {
		t.row(`SELECT count(*) FILTER (WHERE seen_at >= ?), count(*) > 0 FROM workers`, t.now().Add(-workerSilence))(&alive, &ever)
	})
	return alive, ever, err
}
