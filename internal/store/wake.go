package store

import (
	"context"
	"time"
)

// Wakes is the outbox: the hosts and crawls whose workflows must look at the store again.
type Wakes struct{ *core }

// wakeClaim is how long a claimed wake-up waits before another worker tries it.
const wakeClaim = 10 * time.Second

// Wake is a host whose workflow must look at the store again.
type Wake struct {
	Host     string
	OptedOut bool
	claim    time.Time
}

func wake(t *tx, host string) {
	t.exec(`INSERT INTO hosts (host, wake_at) VALUES (?, ?) ON CONFLICT (host) DO UPDATE SET wake_at = excluded.wake_at`, host, t.now())
}

func wakeCrawl(t *tx, crawl string) {
	t.exec(`UPDATE hosts SET wake_at = ? WHERE host IN (SELECT host FROM host_crawls WHERE crawl = ? AND NOT done)`, t.now(), crawl)
	t.exec(`UPDATE crawls SET wake_at = ? WHERE id = ?`, t.now(), crawl)
}

// All marks every host and crawl that should have a workflow, after Temporal has
// lost its state. Hosts with work come first.
func (s Wakes) All(ctx context.Context) error {
	return s.write(ctx, func(t *tx) {
		t.exec(`UPDATE hosts SET wake_at = ? WHERE NOT opted_out AND wake_at = 0 AND last_end > 0`, t.now().Add(wakeClaim))
		t.exec(`UPDATE hosts SET wake_at = ? WHERE host IN (SELECT host FROM host_crawls WHERE NOT done)`, t.now())
		t.exec(`UPDATE crawls SET wake_at = ? WHERE ended_at = 0 AND state = 'running'`, t.now())
	})
}

// Claim returns up to n hosts to wake. Those not passed to Delivered come up
// again, so a worker may die in between.
func (s Wakes) Claim(ctx context.Context, n int) (wakes []Wake, err error) {
	const due = `SELECT host FROM hosts WHERE wake_at > 0 AND wake_at <= ? ORDER BY wake_at`
	var someDue bool
	if err := s.read(ctx, func(t *tx) { someDue = t.row(due+limit(1), t.now())(new(string)) }); err != nil || !someDue {
		return nil, err
	}
	err = s.write(ctx, func(t *tx) {
		wakes = nil
		claim := t.now().Add(wakeClaim)
		for scan := range t.rows(`UPDATE hosts SET wake_at = ? WHERE wake_at <= ? AND host IN (`+due+limit(n)+`) RETURNING host, opted_out`,
			claim, t.now(), t.now()) {
			wake := Wake{claim: claim}
			scan(&wake.Host, &wake.OptedOut)
			wakes = append(wakes, wake)
		}
	})
	return wakes, err
}

// Delivered records delivered wake-ups. A host marked again meanwhile stays marked.
func (s Wakes) Delivered(ctx context.Context, wakes []Wake) error {
	return s.write(ctx, func(t *tx) {
		for _, wake := range wakes {
			t.exec(`UPDATE hosts SET wake_at = 0 WHERE host = ? AND wake_at = ?`, wake.Host, wake.claim)
		}
	})
}

// QuietHosts returns up to n hosts after the given name that have work, and
// could have had a request for the last quiet but had none.
func (s Wakes) QuietHosts(ctx context.Context, after string, quiet time.Duration, n int) (hosts []string, err error) {
	err = s.read(ctx, func(t *tx) {
		since := t.now().Add(-quiet)
		hosts = column[string](t, `SELECT s.host FROM host_crawls s JOIN crawls c ON c.id = s.crawl JOIN hosts h ON h.host = s.host
			WHERE NOT s.done AND s.host > ? AND c.state = 'running' AND c.alive_until > ? AND c.started_at < ?
			AND h.paused = '' AND h.wake_at = 0 AND h.last_end < ? ORDER BY s.host`+limit(n), after, t.now(), since, since)
	})
	return hosts, err
}

// JustFinished returns up to n hosts without work whose last response ended
// within the given time, the latest first.
func (s Wakes) JustFinished(ctx context.Context, within time.Duration, n int) (hosts []string, err error) {
	err = s.read(ctx, func(t *tx) {
		hosts = column[string](t, `SELECT host FROM hosts WHERE last_end > ? AND NOT opted_out
			AND host NOT IN (SELECT host FROM host_crawls WHERE NOT done) ORDER BY last_end DESC`+limit(n), t.now().Add(-within))
	})
	return hosts, err
}

// TakeOver is for the one process that may run a worker on a SQLite file, as
// it starts: what the last one held is free at once, without waiting for
// leases to expire. It returns the hosts that have work.
func (s Wakes) TakeOver(ctx context.Context) (busy []string, err error) {
	err = s.write(ctx, func(t *tx) {
		const orphaned = ` WHERE lease <> 0 AND lease_by_worker`
		t.exec(`UPDATE log SET outcome = 'interrupted' WHERE id IN (SELECT (SELECT id FROM log WHERE log.host = hosts.host
			AND outcome = 'sent' ORDER BY at DESC LIMIT 1) FROM hosts` + orphaned + `)`)
		t.exec(`UPDATE hosts SET lease = 0, version = version + 1, next_at = ? + next_at - last_end, last_end = ?`+
			orphaned+` AND last_end > ?`, t.now(), t.now(), t.now())
		// A foreground crawl whose starter is alive renews its hold within a second.
		t.exec(`UPDATE crawls SET alive_until = 0 WHERE state = 'running' AND alive_until < ?`, forever)
		busy = column[string](t, `SELECT DISTINCT host FROM host_crawls WHERE NOT done`)
	})
	return busy, err
}
