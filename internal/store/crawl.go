package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// CrawlState is how far a crawl has come.
type CrawlState string

// The states. Suspended is never stored: it is a running crawl whose
// foreground starter has stopped holding it.
const (
	Seeding   CrawlState = "seeding"
	Running   CrawlState = "running"
	Suspended CrawlState = "suspended"
	Done      CrawlState = "done"
	Cancelled CrawlState = "cancelled"
	// Probing is `starter check`, which no workflow works on.
	Probing CrawlState = "probing"
)

// HoldTime is how long a foreground crawl runs on after its starter was killed.
const HoldTime = 4 * time.Second

// forever is the hold of a crawl that needs no starter.
var forever = time.Date(9000, 1, 1, 0, 0, 0, 0, time.UTC)

// seedChunk keeps a huge seed list from holding up other writers.
const seedChunk = 2000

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
	Key, Title, Schedule string
	// Foreground crawls are suspended unless HoldCrawl is called every second.
	Foreground bool
	// Suspended crawls wait for HoldCrawl or ResumeScheduled.
	Suspended bool
	// A Probe needs HoldCrawl like a foreground crawl.
	Probe  bool
	Shares []NewShare
}

// NewShare is a host's seeds.
type NewShare struct {
	Host  string
	Scope Scope
	Seeds []weburl.URL
	// Interface, if set, is read in place of the seeds, which are only logged.
	Interface weburl.URL
}

func seedItems(kind Kind, urls ...weburl.URL) []Item {
	items := make([]Item, len(urls))
	for i, u := range urls {
		items[i] = Item{URL: u, Kind: kind, Priority: Seed, Trail: Trail{Seed: true}}
	}
	return items
}

// BeginCrawl stores a crawl and its seeds, or continues the unfinished one
// with the same key, which a schedule then adopts.
func (s *Store) BeginCrawl(ctx context.Context, n NewCrawl) (crawl Crawl, continued bool, err error) {
	err = s.write(ctx, func(t *Tx) {
		t.exec(`INSERT INTO crawls (id, key, title, schedule, state, held_until, started_at) VALUES (?, ?, ?, ?, 'seeding', 0, ?)
			ON CONFLICT (key) WHERE ended_at = 0 DO UPDATE SET schedule = coalesce(nullif(excluded.schedule, ''), crawls.schedule)`, "c-"+newID(), n.Key, n.Title, n.Schedule, t.Now())
		crawl = t.oneCrawl(`WHERE key = ? AND ended_at = 0`, n.Key)
		if n.Schedule != "" {
			t.exec(`UPDATE schedules SET last_run = ? WHERE id = ?`, t.Now(), n.Schedule)
		}
	})
	continued = crawl.State != Seeding
	if err == nil && !continued {
		err = s.seed(ctx, crawl.ID, n.Shares)
	}
	if err != nil {
		return Crawl{}, false, err
	}
	err = s.write(ctx, func(t *Tx) {
		state, hold := Running, forever
		switch {
		case n.Probe:
			state, hold = Probing, t.Now().Add(HoldTime)
		case n.Foreground:
			hold = t.Now().Add(HoldTime)
		case n.Suspended:
			hold = time.Time{}
		}
		t.exec(`UPDATE crawls SET state = ?, held_until = CASE WHEN held_until > ? THEN held_until ELSE ? END WHERE id = ? AND ended_at = 0`,
			state, hold, hold, crawl.ID)
		if !n.Probe {
			t.wakeCrawl(crawl.ID)
		}
		if crawl = t.oneCrawl(`WHERE id = ?`, crawl.ID); crawl.Ended() {
			t.endCrawl(crawl.ID, crawl.State) // it was cancelled while its seeds were stored
		}
	})
	return crawl, continued, err
}

func (s *Store) seed(ctx context.Context, crawl string, shares []NewShare) error {
	var steps []func(*Tx)
	size := 0
	flush := func() error {
		err := s.write(ctx, func(t *Tx) {
			for _, step := range steps {
				step(t)
			}
		})
		steps, size = nil, 0
		return err
	}
	for _, share := range shares {
		if !share.Interface.IsZero() && share.Interface.Host() == share.Host {
			steps = append(steps, func(t *Tx) {
				t.Enqueue(t.openShare(crawl, share.Host, share.Scope), seedItems(Interface, share.Interface))
			})
		}
		for seeds := range slices.Chunk(share.Seeds, seedChunk) {
			steps = append(steps, func(t *Tx) {
				opened, items := t.openShare(crawl, share.Host, share.Scope), seedItems(HTMLPage, seeds...)
				if share.Interface.IsZero() {
					t.Enqueue(opened, items)
				} else {
					t.Refuse(opened, items, reason.HasInterface, "")
				}
			})
			if size += len(seeds) + 10; size >= seedChunk {
				if err := flush(); err != nil {
					return err
				}
			}
		}
	}
	return flush()
}

// HoldCrawl keeps a foreground crawl running for HoldTime, and wakes its hosts
// if the hold had lapsed.
func (s *Store) HoldCrawl(ctx context.Context, id string) error {
	return s.write(ctx, func(t *Tx) {
		if t.oneCrawl(`WHERE id = ?`, id).State == Suspended {
			t.wakeCrawl(id)
		}
		t.exec(`UPDATE crawls SET held_until = ? WHERE id = ? AND held_until < ?`, t.Now().Add(HoldTime), id, forever)
	})
}

// KeepHolding calls HoldCrawl every second until release is called.
func (s *Store) KeepHolding(ctx context.Context, id string) (release func()) {
	ctx, cancel := context.WithCancel(ctx)
	released := make(chan struct{})
	go func() {
		defer close(released)
		for ticker := time.Tick(time.Second); ctx.Err() == nil; {
			_ = s.HoldCrawl(ctx, id) // the caller's own work shows a store that stays down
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

// SuspendCrawl stops a foreground crawl until it is begun again.
func (s *Store) SuspendCrawl(ctx context.Context, id string) error {
	return s.write(ctx, func(t *Tx) { t.exec(`UPDATE crawls SET held_until = 0 WHERE id = ? AND held_until < ?`, id, forever) })
}

// Cancel ends a crawl, or a schedule together with its running crawl.
func (s *Store) Cancel(ctx context.Context, id string) error {
	return s.write(ctx, func(t *Tx) {
		t.lockSettings()
		isSchedule := t.row(`UPDATE schedules SET cancelled = TRUE WHERE id = ? RETURNING id`, id)(new(string))
		crawls := column[string](t, `SELECT id FROM crawls WHERE ended_at = 0 AND (id = ? OR schedule = ?)`, id, id)
		if !isSchedule && len(crawls) == 0 {
			t.fail(fmt.Errorf("no unfinished crawl or schedule is called %q: %w", id, ErrNotFound))
		}
		for _, crawl := range crawls {
			t.wakeCrawl(crawl)
			t.endCrawl(crawl, Cancelled)
		}
	})
}

func (t *Tx) endCrawl(id string, state CrawlState) {
	// The new version keeps a response in flight from queueing its links.
	t.exec(`UPDATE hosts SET version = version + 1 WHERE host IN (SELECT host FROM shares WHERE crawl = ? AND NOT done)`, id)
	t.exec(`UPDATE crawls SET state = ?, ended_at = ? WHERE id = ? AND ended_at = 0`, state, t.Now(), id)
	t.exec(`UPDATE shares SET done = TRUE WHERE crawl = ? AND NOT done`, id)
}

// DropCrawl removes a crawl and its frontier. Its log stays.
func (s *Store) DropCrawl(ctx context.Context, id string) error {
	err := s.dropFrontier(ctx, id)
	if err == nil {
		err = s.write(ctx, func(t *Tx) { t.exec(`DELETE FROM crawls WHERE id = ?`, id) })
	}
	return err
}

// ConcludeCrawl marks a running crawl done once all its hosts are, and returns
// it. A paused host holds a crawl up, but not past its schedule's next run.
func (s *Store) ConcludeCrawl(ctx context.Context, id string) (crawl Crawl, err error) {
	const holdsUp = `SELECT s.id FROM shares s JOIN hosts h ON h.host = s.host WHERE s.crawl = ? AND NOT s.done
		AND (h.paused = '' OR NOT EXISTS (SELECT 1 FROM schedules WHERE id = ? AND every < ?)) LIMIT 1`
	ready := func(t *Tx) bool {
		crawl = t.oneCrawl(`WHERE id = ?`, id)
		return crawl.State == Running && !t.row(holdsUp, id, crawl.Schedule, t.Now().Sub(crawl.StartedAt))(new(int64))
	}
	var conclude bool
	if err := s.read(ctx, func(t *Tx) { conclude = ready(t) }); err != nil || !conclude {
		return crawl, err
	}
	err = s.write(ctx, func(t *Tx) {
		if ready(t) {
			t.exec(`UPDATE frontier SET outcome = 'paused' WHERE outcome = '' AND share IN (SELECT id FROM shares WHERE crawl = ? AND NOT done)`, id)
			t.endCrawl(id, Done)
			crawl = t.oneCrawl(`WHERE id = ?`, id)
		}
	})
	return crawl, err
}

// Crawl returns one crawl.
func (s *Store) Crawl(ctx context.Context, id string) (crawl Crawl, err error) {
	err = s.read(ctx, func(t *Tx) { crawl = t.oneCrawl(`WHERE id = ?`, id) })
	return crawl, err
}

// Crawls returns the unfinished crawls, then the given number of last ended ones.
func (s *Store) Crawls(ctx context.Context, ended int) (list []Crawl, err error) {
	err = s.read(ctx, func(t *Tx) {
		list = t.crawls(`WHERE ended_at = 0 AND state <> 'probing' ORDER BY started_at`)
		if ended > 0 {
			list = append(list, t.crawls(`WHERE ended_at > 0 ORDER BY ended_at DESC`+limit(ended))...)
		}
	})
	return list, err
}

// CrawlsOf returns the crawls that a schedule began since a time, oldest first.
func (s *Store) CrawlsOf(ctx context.Context, schedule string, since time.Time) (list []Crawl, err error) {
	err = s.read(ctx, func(t *Tx) {
		list = t.crawls(`WHERE schedule = ? AND (ended_at = 0 OR ended_at >= ?) ORDER BY started_at`, schedule, since)
	})
	return list, err
}

func (t *Tx) oneCrawl(condition string, args ...any) Crawl {
	if found := t.crawls(condition, args...); len(found) > 0 {
		return found[0]
	}
	t.fail(fmt.Errorf("crawl %v: %w", args[0], ErrNotFound))
	return Crawl{}
}

func (t *Tx) crawls(condition string, args ...any) (list []Crawl) {
	now := t.Now()
	for scan := range t.rows(`SELECT id, key, title, schedule, state, held_until, started_at, ended_at FROM crawls `+condition, args...) {
		var c Crawl
		var heldUntil time.Time
		scan(&c.ID, &c.Key, &c.Title, &c.Schedule, &c.State, &heldUntil, &c.StartedAt, &c.EndedAt)
		if c.State == Running && !heldUntil.After(now) {
			c.State = Suspended
		}
		list = append(list, c)
	}
	return list
}
