package store

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/galateo-crawler/galateo/internal/politeness"
)

const (
	// clockTolerance is how far the database's clock may move unexplained.
	clockTolerance = 5 * time.Second
	// jumpPatience is how long a clock that has jumped is disbelieved. While it is,
	// the store counts as down, so that no wait is cut short and nothing pruned.
	jumpPatience = 30 * time.Second
	// longestHold is more than any claim, check or foreground crawl is given.
	longestHold = 10 * time.Minute
)

// clockWatch compares the database's clock with the process's.
type clockWatch struct {
	mu sync.Mutex
	// believed is the last reading that was, and believedAt when it came.
	believed, believedAt time.Time
	doubtedSince         time.Time
	// latest is the highest reading since the last Rewind, believed or not.
	latest time.Time
}

// check judges a reading that was taken between asked and answered.
func (w *clockWatch) check(reading, asked, answered time.Time, skew time.Duration) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if reading.Add(skew).After(w.latest) {
		w.latest = reading.Add(skew)
	}
	passed, took := reading.Sub(w.believed), answered.Sub(asked)
	fits := func(own time.Duration) bool { return passed < own+clockTolerance && passed > own-took-clockTolerance }
	// The wall clock counts too, since the monotonic one stands still while a machine is suspended.
	if !w.believed.IsZero() && !fits(answered.Sub(w.believedAt)) && !fits(answered.Round(0).Sub(w.believedAt.Round(0))) {
		if w.doubtedSince.IsZero() {
			w.doubtedSince = answered
		}
		if answered.Sub(w.doubtedSince) < jumpPatience {
			return fmt.Errorf("its clock has jumped by %s, and is not believed for %s", (passed - answered.Sub(w.believedAt)).Round(time.Second), jumpPatience)
		}
		w.believed = time.Time{}
	}
	// A slow answer says too little about when its reading was taken.
	if w.doubtedSince = (time.Time{}); took < time.Second {
		w.believed, w.believedAt = reading, answered
	}
	return nil
}

// wentBack reports whether the clock has been well ahead of now, and forgets that.
func (w *clockWatch) wentBack(now time.Time) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	ahead := w.latest.Sub(now) > clockTolerance
	w.latest = now
	return ahead
}

// Rewind moves back the times that were written while the clock was ahead. It looks
// for them when it is first called, and whenever the clock has gone back.
func (s *Store) Rewind(ctx context.Context) error {
	var needed bool
	err := s.read(ctx, func(t *tx) {
		now := t.now()
		if t.err == nil && s.clock.wentBack(now) {
			s.rewound.Store(false)
		}
		if soon := now.Add(clockTolerance); !s.rewound.Load() {
			t.row(`SELECT EXISTS (SELECT 1 FROM hosts WHERE last_end > ? AND (lease = 0 OR last_end > ?) OR wake_at > ? OR check_until > ?)
				OR EXISTS (SELECT 1 FROM schedules WHERE due_at - every > ? OR claimed_until > ?)
				OR EXISTS (SELECT 1 FROM crawls WHERE ended_at = 0 AND (started_at > ? OR wake_at > ?))`,
				soon, now.Add(time.Minute), now.Add(time.Minute), now.Add(longestHold), soon, now.Add(time.Minute), soon, now.Add(longestHold))(&needed)
		}
	})
	if err == nil && needed {
		err = s.write(ctx, rewind)
	}
	if err == nil {
		s.rewound.Store(true)
	}
	return err
}

func rewind(t *tx) {
	now := t.now()
	soon, late := now.Add(clockTolerance), now.Add(longestHold)
	for _, name := range column[string](t, `SELECT host FROM hosts WHERE last_end > ? OR wake_at > ? OR check_until > ? ORDER BY host`, soon, soon, late) {
		saveSilence(t, lockHost(t, name).Rewound(now))
		t.exec(`UPDATE hosts SET check_until = 0 WHERE host = ? AND check_until > ?`, name, late)
		t.exec(`UPDATE rule_files SET checked_at = 1, hop_at = 0 WHERE host = ? AND (checked_at > ? OR hop_at > ?)`, name, soon, soon) // read anew
		t.exec(`UPDATE host_crawls SET turn_at = ? WHERE host = ? AND NOT done AND turn_at > ?`, now, name, soon)
		wake(t, name)
	}
	t.exec(`UPDATE crawls SET started_at = ? WHERE started_at > ?`, now, soon)
	t.exec(`UPDATE crawls SET wake_at = ? WHERE wake_at > ?`, now, soon)
	t.exec(`UPDATE crawls SET alive_until = ? WHERE ended_at = 0 AND alive_until > ? AND alive_until < ?`, soon, soon, forever)
	t.exec(`UPDATE schedules SET last_run = ? WHERE last_run > ?`, now, soon)
	t.exec(`UPDATE schedules SET due_at = ?, claimed_until = 0 WHERE due_at - every > ? OR claimed_until > ?`, now, soon, now.Add(time.Minute))
	t.exec(`DELETE FROM workers WHERE seen_at > ?`, soon)
}

func saveSilence(t *tx, h politeness.Host) {
	t.exec(`UPDATE hosts SET last_end = ?, next_at = ?, next_why = ?, cooldown_until = ?, cooldown_why = ?, blocked = ? WHERE host = ?`,
		h.LastEnd, h.NextAt, h.NextWhy, h.CooldownUntil, h.CooldownWhy, h.Blocked, h.Name)
}
