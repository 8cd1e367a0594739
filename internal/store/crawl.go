package store

import (
	"context"
	"fmt"
	"time"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/schedule"
)

// Crawls holds the runs over seeds.
type Crawls struct{ *core }

// CrawlState is how far a crawl has come.
type CrawlState string

// The states. Suspended is never stored: it is a running crawl whose
// foreground starter has stopped renewing it.
const (
	Seeding   CrawlState = "seeding"
	Running   CrawlState = "running"
	Suspended CrawlState = "suspended"
	Done      CrawlState = "done"
	Cancelled CrawlState = "cancelled"
)

// AliveTime is how long a foreground crawl runs on after its starter was killed.
const AliveTime = 4 * time.Second

// forever is how long a crawl that needs no starter is alive.
var forever = time.Date(9000, 1, 1, 0, 0, 0, 0, time.UTC)

// Crawl is one run over some seeds.
type Crawl struct {
	ID string `json:"id"`
	// Key stands for the seeds and scope; one unfinished crawl has it at most.
	Key       string     `json:"-"`
	Title     string     `json:"title"`
	Schedule  string     `json:"schedule,omitempty"`
	State     CrawlState `json:"state"`
	StartedAt time.Time  `json:"started_at"`
	EndedAt   time.Time  `json:"ended_at,omitzero"`
}

// Ended reports whether the crawl is over for good.
func (c Crawl) Ended() bool { return !c.EndedAt.IsZero() }

// NewCrawl describes a crawl to begin.
type NewCrawl struct {
	frontier.Plan
	Schedule string
	// Foreground crawls are suspended unless Renew is called every second.
	Foreground bool
}

// Begin stores a crawl and its seeds, or continues the unfinished one
// with the same key, which a schedule then adopts.
func (s Crawls) Begin(ctx context.Context, n NewCrawl) (crawl Crawl, continued bool, err error) {
	err = s.write(ctx, func(t *tx) {
		t.exec(`INSERT INTO crawls (id, key, title, schedule, state, alive_until, started_at) VALUES (?, ?, ?, ?, 'seeding', 0, ?)
			ON CONFLICT (key) WHERE ended_at = 0 DO UPDATE SET schedule = coalesce(nullif(excluded.schedule, ''), crawls.schedule)`, "c-"+newID(), n.Key, n.Title, n.Schedule, t.now())
		crawl = oneCrawl(t, `WHERE key = ? AND ended_at = 0`, n.Key)
	})
	continued = crawl.State != Seeding
	if err == nil && !continued {
		err = s.seed(ctx, crawl.ID, crawl.StartedAt, n.Hosts)
	}
	if err != nil {
		return Crawl{}, false, err
	}
	err = s.write(ctx, func(t *tx) {
		until := forever
		if n.Foreground {
			until = t.now().Add(AliveTime)
		}
		if n.Schedule != "" && !moveOn(t, n.Schedule, schedule.Schedule.Ran) {
			endCrawl(t, crawl.ID, Cancelled) // its schedule has just ended
		}
		t.exec(`UPDATE crawls SET state = ?, alive_until = CASE WHEN alive_until > ? THEN alive_until ELSE ? END WHERE id = ? AND ended_at = 0`,
			Running, until, until, crawl.ID)
		wakeCrawl(t, crawl.ID)
		if crawl = oneCrawl(t, `WHERE id = ?`, crawl.ID); crawl.Ended() {
			endCrawl(t, crawl.ID, crawl.State) // it was cancelled while its seeds were stored
		}
	})
	return crawl, continued, err
}

// Renew keeps a foreground crawl running for AliveTime, and wakes its hosts
// if it had lapsed.
func (s Crawls) Renew(ctx context.Context, id string) error {
	return s.write(ctx, func(t *tx) {
		if oneCrawl(t, `WHERE id = ?`, id).State == Suspended {
			wakeCrawl(t, id)
		}
		t.exec(`UPDATE crawls SET alive_until = ? WHERE id = ? AND alive_until < ?`, t.now().Add(AliveTime), id, forever)
	})
}

// KeepAlive calls Renew every second until release is called.
func (s Crawls) KeepAlive(ctx context.Context, id string) (release func()) {
	ctx, cancel := context.WithCancel(ctx)
	released := make(chan struct{})
	go func() {
		defer close(released)
		for ticker := time.Tick(time.Second); ctx.Err() == nil; {
			_ = s.Renew(ctx, id) // the caller's own work shows a store that stays down
			select {
			case <-ticker:
			case <-ctx.Done():
			}
		}
	}()
	return func() {
		cancel()
		<-released
	}
}

// Suspend stops a foreground crawl until it is begun again.
func (s Crawls) Suspend(ctx context.Context, id string) error {
	return s.write(ctx, func(t *tx) { t.exec(`UPDATE crawls SET alive_until = 0 WHERE id = ? AND alive_until < ?`, id, forever) })
}

// Cancel ends a crawl, or a schedule together with its running crawl.
func (s Crawls) Cancel(ctx context.Context, id string) error {
	return s.write(ctx, func(t *tx) {
		lockSettings(t)
		isSchedule := t.row(`DELETE FROM schedules WHERE id = ? RETURNING id`, id)(new(string))
		crawls := column[string](t, `SELECT id FROM crawls WHERE ended_at = 0 AND (id = ? OR schedule = ?)`, id, id)
		if !isSchedule && len(crawls) == 0 {
			t.fail(fmt.Errorf("no unfinished crawl or schedule is called %q: %w", id, ErrNotFound))
		}
		for _, crawl := range crawls {
			wakeCrawl(t, crawl)
			endCrawl(t, crawl, Cancelled)
		}
	})
}

func endCrawl(t *tx, id string, state CrawlState) {
	// The new version keeps a response in flight from queueing its links.
	t.exec(`UPDATE hosts SET version = version + 1 WHERE host IN (SELECT host FROM host_crawls WHERE crawl = ? AND NOT done)`, id)
	t.exec(`UPDATE crawls SET state = ?, ended_at = ?, wake_at = ? WHERE id = ? AND ended_at = 0`, state, t.now(), t.now(), id)
	t.exec(`UPDATE host_crawls SET done = TRUE WHERE crawl = ? AND NOT done`, id)
}

// Conclude marks a running crawl done if all its hosts are, and returns it.
func (s Crawls) Conclude(ctx context.Context, id string) (crawl Crawl, err error) {
	var ready bool
	if err := s.read(ctx, func(t *tx) { ready, crawl = isFinished(t, id), oneCrawl(t, `WHERE id = ?`, id) }); err != nil || !ready {
		return crawl, err
	}
	err = s.write(ctx, func(t *tx) {
		conclude(t, id)
		crawl = oneCrawl(t, `WHERE id = ?`, id)
	})
	return crawl, err
}

func isFinished(t *tx, id string) bool {
	return t.row(`SELECT id FROM crawls c WHERE id = ? AND state = 'running' AND alive_until > ?
		AND NOT EXISTS (SELECT 1 FROM host_crawls WHERE crawl = c.id AND NOT done)`, id, t.now())(new(string))
}

func conclude(t *tx, id string) {
	if isFinished(t, id) {
		endCrawl(t, id, Done)
	}
}

// ConcludeWithoutPaused is Conclude for a crawl that waits no longer for paused hosts.
func (s Crawls) ConcludeWithoutPaused(ctx context.Context, id string) (crawl Crawl, err error) {
	err = s.write(ctx, func(t *tx) {
		if !t.row(`SELECT s.id FROM host_crawls s JOIN hosts h ON h.host = s.host WHERE s.crawl = ? AND NOT s.done AND h.paused = ''`+limit(1), id)(new(int64)) {
			t.exec(`UPDATE frontier SET outcome = 'paused' WHERE outcome = '' AND host_crawl IN (SELECT id FROM host_crawls WHERE crawl = ? AND NOT done)`, id)
			endCrawl(t, id, Done)
		}
		crawl = oneCrawl(t, `WHERE id = ?`, id)
	})
	return crawl, err
}

// Get returns one crawl.
func (s Crawls) Get(ctx context.Context, id string) (crawl Crawl, err error) {
	err = s.read(ctx, func(t *tx) { crawl = oneCrawl(t, `WHERE id = ?`, id) })
	return crawl, err
}

// List returns the unfinished crawls, then the given number of last ended ones.
func (s Crawls) List(ctx context.Context, ended int) (list []Crawl, err error) {
	err = s.read(ctx, func(t *tx) {
		list = loadCrawls(t, `WHERE ended_at = 0 ORDER BY started_at`)
		if ended > 0 {
			list = append(list, loadCrawls(t, `WHERE ended_at > 0 ORDER BY ended_at DESC`+limit(ended))...)
		}
	})
	return list, err
}

func oneCrawl(t *tx, condition string, args ...any) Crawl {
	if found := loadCrawls(t, condition, args...); len(found) > 0 {
		return found[0]
	}
	t.fail(fmt.Errorf("crawl %v: %w", args[0], ErrNotFound))
	return Crawl{}
}

func loadCrawls(t *tx, condition string, args ...any) (list []Crawl) {
	now := t.now()
	for scan := range t.rows(`SELECT id, key, title, schedule, state, alive_until, started_at, ended_at FROM crawls `+condition, args...) {
		var c Crawl
		var aliveUntil time.Time
		scan(&c.ID, &c.Key, &c.Title, &c.Schedule, &c.State, &aliveUntil, &c.StartedAt, &c.EndedAt)
		if c.State == Running && !aliveUntil.After(now) {
			c.State = Suspended
		}
		list = append(list, c)
	}
	return list
}
