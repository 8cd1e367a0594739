package store

import (
	"context"
	"time"
)

// wakeClaim is how long a claimed wake-up waits before another worker tries it.
const wakeClaim = 10 * time.Second

// Wake is a host whose workflow must look at the store again.
type Wake struct {
	Host     string
	OptedOut bool
	claim    time.Time
}

func (t *Tx) wake(host string) {
	t.exec(`INSERT INTO hosts (host, wake_at) VALUES (?, ?) ON CONFLICT (host) DO UPDATE SET wake_at = excluded.wake_at`, host, t.Now())
}

func (t *Tx) wakeCrawl(crawl string) {
	t.exec(`UPDATE hosts SET wake_at = ? WHERE host IN (SELECT host FROM shares WHERE crawl = ? AND NOT done)`, t.Now(), crawl)
}

// WakeAll marks every host that should have a workflow, after Temporal has
// lost its state. Hosts with work come first.
func (s *Store) WakeAll(ctx context.Context) error {
	return s.write(ctx, func(t *Tx) {
		t.exec(`UPDATE hosts SET wake_at = ? WHERE NOT opted_out AND wake_at = 0 AND last_end > 0`, t.Now().Add(wakeClaim))
		t.exec(`UPDATE hosts SET wake_at = ? WHERE host IN (SELECT host FROM shares WHERE NOT done)`, t.Now())
	})
}

// ClaimWakes returns up to n hosts to wake. Those not passed to Woken come up
// again, so a worker may die in between.
func (s *Store) ClaimWakes(ctx context.Context, n int) (wakes []Wake, err error) {
	const due = `SELECT host FROM hosts WHERE wake_at > 0 AND wake_at <= ? ORDER BY wake_at`
	var someDue bool
	if err := s.read(ctx, func(t *Tx) { someDue = t.row(due+limit(1), t.Now())(new(string)) }); err != nil || !someDue {
		return nil, err
	}
	err = s.write(ctx, func(t *Tx) {
		wakes = nil
		claim := t.Now().Add(wakeClaim)
		for scan := range t.rows(`UPDATE hosts SET wake_at = ? WHERE wake_at <= ? AND host IN (`+due+limit(n)+`) RETURNING host, opted_out`,
			claim, t.Now(), t.Now()) {
			wake := Wake{claim: claim}
			scan(&wake.Host, &wake.OptedOut)
			wakes = append(wakes, wake)
		}
	})
	return wakes, err
}

// Woken records delivered wake-ups. A host marked again meanwhile stays marked.
func (s *Store) Woken(ctx context.Context, wakes []Wake) error {
	return s.write(ctx, func(t *Tx) {
		for _, wake := range wakes {
			t.exec(`UPDATE hosts SET wake_at = 0 WHERE host = ? AND wake_at = ?`, wake.Host, wake.claim)
		}
	})
}

// QuietHosts returns up to n hosts after the given name that have work, and
// could have had a request for the last quiet but had none.
func (s *Store) QuietHosts(ctx context.Context, after string, quiet time.Duration, n int) (hosts []string, err error) {
	err = s.read(ctx, func(t *Tx) {
		since := t.Now().Add(-quiet)
		hosts = column[string](t, `SELECT s.host FROM shares s JOIN crawls c ON c.id = s.crawl JOIN hosts h ON h.host = s.host
			WHERE NOT s.done AND s.host > ? AND c.state = 'running' AND c.held_until > ? AND c.started_at < ?
			AND h.paused = '' AND h.wake_at = 0 AND h.last_end < ? ORDER BY s.host`+limit(n), after, t.Now(), since, since)
	})
	return hosts, err
}

// JustFinished returns up to n hosts without work whose last response ended
// within the given time, the latest first.
func (s *Store) JustFinished(ctx context.Context, within time.Duration, n int) (hosts []string, err error) {
	err = s.read(ctx, func(t *Tx) {
		hosts = column[string](t, `SELECT host FROM hosts WHERE last_end > ? AND NOT opted_out
			AND host NOT IN (SELECT host FROM shares WHERE NOT done) ORDER BY last_end DESC`+limit(n), t.Now().Add(-within))
	})
	return hosts, err
}

// TakeOver is for the one process that may run a worker on a SQLite file, as
// it starts: what the last one held is free at once, without waiting for
// leases to expire. It returns the hosts that have work.
func (s *Store) TakeOver(ctx context.Context) (busy []string, err error) {
	err = s.write(ctx, func(t *Tx) {
		const orphaned = ` WHERE lease <> 0 AND lease_by_worker`
		t.exec(`UPDATE log SET outcome = 'interrupted' WHERE id IN (SELECT (SELECT id FROM log WHERE log.host = hosts.host
			AND outcome = 'sent' ORDER BY at DESC LIMIT 1) FROM hosts` + orphaned + `)`)
		t.exec(`UPDATE hosts SET lease = 0, version = version + 1, next_at = ? + next_at - last_end, last_end = ?`+
			orphaned+` AND last_end > ?`, t.Now(), t.Now(), t.Now())
		// A foreground crawl whose starter is alive renews its hold within a second.
		t.exec(`UPDATE crawls SET held_until = 0 WHERE state = 'running' AND held_until < ?`, forever)
		busy = column[string](t, `SELECT DISTINCT host FROM shares WHERE NOT done`)
	})
	return busy, err
}
