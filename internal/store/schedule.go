package store

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Order is a crawl as an operator asks for it. What is unset comes from the
// site's entry or the profile when the crawl begins.
type Order struct {
	Seeds        []weburl.URL      `json:"seeds,omitempty"`
	Depth        *int              `json:"depth,omitempty"`
	MaxPages     *int              `json:"max_pages,omitempty"`
	Pace         *profile.Duration `json:"pace,omitempty"`
	Include      []string          `json:"include,omitempty"`
	Exclude      []string          `json:"exclude,omitempty"`
	AllowPrivate bool              `json:"allow_private,omitempty"`
}

// Schedule repeats a crawl.
type Schedule struct {
	ID string
	// Site names the entry whose seeds it crawls, if any.
	Site  string
	Every time.Duration
	Order
	Cancelled bool
	CreatedAt time.Time
	LastRun   time.Time
}

// ScheduleOf returns the schedule that repeats an order. Its ID depends on the
// order alone, so the same command always means the same schedule.
func ScheduleOf(order Order, every time.Duration) Schedule {
	var parts []string
	for _, seed := range order.Seeds {
		parts = append(parts, seed.String())
	}
	slices.Sort(parts)
	flags := order
	flags.Seeds = nil
	scope, _ := json.Marshal(flags)
	return Schedule{ID: "s-" + Digest(append(slices.Compact(parts), string(scope))...)[:12], Every: every, Order: order}
}

// ScheduleOfSite returns a site's one schedule, with the order's settings.
func ScheduleOfSite(site profile.Site, order Order, every time.Duration) Schedule {
	order.Seeds = site.URLs()
	return Schedule{ID: "s-" + Digest(site.Name)[:12], Site: site.Name, Every: every, Order: order}
}

// Due returns when the next run should start.
func (s Schedule) Due() time.Time {
	if s.LastRun.IsZero() {
		return s.CreatedAt
	}
	return s.LastRun.Add(s.Every)
}

// Missed reports whether a run is overdue by more than start-up can explain. A
// run that is skipped because the last one still lasts is not missed.
func (s *Store) Missed(ctx context.Context, schedule Schedule) (missed bool, err error) {
	err = s.read(ctx, func(t *Tx) {
		latest := t.Now().Add(-max(schedule.Every/10, 10*time.Second))
		missed = schedule.Due().Before(latest) && !t.row(`SELECT id FROM crawls WHERE schedule = ?
			AND (ended_at > ? OR ended_at = 0 AND EXISTS (SELECT 1 FROM workers WHERE seen_at > ?))`,
			schedule.ID, latest.Add(-schedule.Every), t.Now().Add(-workerSilence))(new(string))
	})
	return missed, err
}

// saveSchedule stores a schedule, or replaces the one with its ID. Seeds that
// are opted out are left out; without any, it returns a cancelled schedule.
func (t *Tx) saveSchedule(s Schedule) Schedule {
	optOuts := map[string]OptOuts{}
	s.Seeds = slices.DeleteFunc(slices.Clone(s.Seeds), func(seed weburl.URL) bool {
		if _, loaded := optOuts[seed.Host()]; !loaded {
			optOuts[seed.Host()] = t.optOuts(seed.Host())
		}
		_, covered := optOuts[seed.Host()].Covering(seed)
		return covered
	})
	s.Cancelled = len(s.Seeds) == 0
	t.exec(`DELETE FROM schedules WHERE id = ? AND cancelled`, s.ID)
	t.exec(`INSERT INTO schedules (id, site, every, request, cancelled, created_at, last_run) VALUES (?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET every = excluded.every, request = excluded.request, cancelled = excluded.cancelled`,
		s.ID, s.Site, s.Every, asJSON{s.Order}, s.Cancelled, t.Now(), s.LastRun)
	return s
}

// Schedules returns all schedules, the cancelled ones too.
func (s *Store) Schedules(ctx context.Context) (list []Schedule, err error) {
	err = s.read(ctx, func(t *Tx) { list = t.loadSchedules("") })
	return list, err
}

// Schedule returns one schedule; an unknown one comes back as cancelled.
func (s *Store) Schedule(ctx context.Context, id string) (schedule Schedule, err error) {
	schedule = Schedule{ID: id, Cancelled: true}
	err = s.read(ctx, func(t *Tx) {
		if found := t.loadSchedules("WHERE id = ?", id); len(found) > 0 {
			schedule = found[0]
		}
	})
	return schedule, err
}

func (t *Tx) schedules() []Schedule { return t.loadSchedules("WHERE NOT cancelled") }

func (t *Tx) loadSchedules(condition string, args ...any) (list []Schedule) {
	for scan := range t.rows(`SELECT id, site, every, request, cancelled, created_at, last_run FROM schedules `+condition+` ORDER BY id`, args...) {
		var s Schedule
		scan(&s.ID, &s.Site, &s.Every, asJSON{&s.Order}, &s.Cancelled, &s.CreatedAt, &s.LastRun)
		list = append(list, s)
	}
	return list
}

// ScheduleIntervals returns each schedule's interval by ID, and zero for a
// cancelled one. Unlike Schedules it stays cheap with long seed lists.
func (s *Store) ScheduleIntervals(ctx context.Context) (intervals map[string]time.Duration, err error) {
	intervals = map[string]time.Duration{}
	err = s.read(ctx, func(t *Tx) {
		for scan := range t.rows(`SELECT id, CASE WHEN cancelled THEN 0 ELSE every END FROM schedules`) {
			var id string
			var every time.Duration
			scan(&id, &every)
			intervals[id] = every
		}
	})
	return intervals, err
}

// ForgetSchedule removes a cancelled schedule once Temporal has dropped it.
func (s *Store) ForgetSchedule(ctx context.Context, id string) error {
	return s.write(ctx, func(t *Tx) { t.exec(`DELETE FROM schedules WHERE id = ? AND cancelled`, id) })
}

func (t *Tx) pruneSchedules(target weburl.Target) {
	t.lockSettings()
	for _, schedule := range t.schedules() {
		if slices.ContainsFunc(schedule.Seeds, target.Covers) {
			t.saveSchedule(schedule)
		}
	}
}

// SuspendScheduled suspends the schedules' unfinished crawls, until a process
// that runs schedules calls ResumeScheduled.
func (s *Store) SuspendScheduled(ctx context.Context) error {
	return s.write(ctx, func(t *Tx) {
		t.exec(`UPDATE crawls SET held_until = 0 WHERE ended_at = 0 AND schedule <> '' AND held_until = ?`, forever)
	})
}

// ResumeScheduled lets the schedules' suspended crawls go on.
func (s *Store) ResumeScheduled(ctx context.Context) error {
	const suspended = ` WHERE ended_at = 0 AND state = 'running' AND schedule <> '' AND held_until < ?`
	var some bool
	if err := s.read(ctx, func(t *Tx) { some = t.row(`SELECT id FROM crawls`+suspended+limit(1), forever)(new(string)) }); err != nil || !some {
		return err
	}
	return s.write(ctx, func(t *Tx) {
		for _, crawl := range column[string](t, `UPDATE crawls SET held_until = ?`+suspended+` RETURNING id`, forever, forever) {
			t.wakeCrawl(crawl)
		}
	})
}
