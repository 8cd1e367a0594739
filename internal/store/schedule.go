package store

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Schedules holds the crawls that repeat.
type Schedules struct{ *core }

// Schedule repeats a crawl.
type Schedule struct {
	ID string
	// Site names the entry whose seeds it crawls, if any.
	Site  string
	Every time.Duration
	frontier.Spec
	Cancelled bool
	CreatedAt time.Time
	LastRun   time.Time
}

// ScheduleOf returns the schedule that repeats a spec. Its ID depends on the
// spec alone, so the same command always means the same schedule.
func ScheduleOf(spec frontier.Spec, every time.Duration) Schedule {
	var parts []string
	for _, seed := range spec.Seeds {
		parts = append(parts, seed.String())
	}
	slices.Sort(parts)
	flags := spec
	flags.Seeds = nil
	scope, _ := json.Marshal(flags)
	return Schedule{ID: "s-" + digest.Of(append(slices.Compact(parts), string(scope))...)[:12], Every: every, Spec: spec}
}

// ScheduleOfSite returns a site's one schedule, with the spec's settings.
func ScheduleOfSite(site profile.Site, spec frontier.Spec, every time.Duration) Schedule {
	spec.Seeds = site.URLs()
	return Schedule{ID: "s-" + digest.Of(site.Name)[:12], Site: site.Name, Every: every, Spec: spec}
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
func (s Schedules) Missed(ctx context.Context, schedule Schedule) (missed bool, err error) {
	err = s.read(ctx, func(t *tx) {
		latest := t.now().Add(-max(schedule.Every/10, 10*time.Second))
		missed = schedule.Due().Before(latest) && !t.row(`SELECT id FROM crawls WHERE schedule = ?
			AND (ended_at > ? OR ended_at = 0 AND EXISTS (SELECT 1 FROM workers WHERE seen_at > ?))`,
			schedule.ID, latest.Add(-schedule.Every), t.now().Add(-workerSilence))(new(string))
	})
	return missed, err
}

// saveSchedule stores a schedule, or replaces the one with its ID. Seeds that
// are opted out are left out; without any, it returns a cancelled schedule.
func saveSchedule(t *tx, s Schedule) Schedule {
	optOuts := map[string]politeness.OptOuts{}
	s.Seeds = slices.DeleteFunc(slices.Clone(s.Seeds), func(seed weburl.URL) bool {
		if _, loaded := optOuts[seed.Host()]; !loaded {
			optOuts[seed.Host()] = optOutsOf(t, seed.Host())
		}
		_, covered := optOuts[seed.Host()].Covering(seed)
		return covered
	})
	s.Cancelled = len(s.Seeds) == 0
	t.exec(`DELETE FROM schedules WHERE id = ? AND cancelled`, s.ID)
	t.exec(`INSERT INTO schedules (id, site, every, request, cancelled, created_at, last_run) VALUES (?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET every = excluded.every, request = excluded.request, cancelled = excluded.cancelled`,
		s.ID, s.Site, s.Every, asJSON{s.Spec}, s.Cancelled, t.now(), s.LastRun)
	return s
}

// List returns all schedules, the cancelled ones too.
func (s Schedules) List(ctx context.Context) (list []Schedule, err error) {
	err = s.read(ctx, func(t *tx) { list = loadSchedules(t, "") })
	return list, err
}

// Get returns one schedule; an unknown one comes back as cancelled.
func (s Schedules) Get(ctx context.Context, id string) (schedule Schedule, err error) {
	schedule = Schedule{ID: id, Cancelled: true}
	err = s.read(ctx, func(t *tx) {
		if found := loadSchedules(t, "WHERE id = ?", id); len(found) > 0 {
			schedule = found[0]
		}
	})
	return schedule, err
}

func liveSchedules(t *tx) []Schedule { return loadSchedules(t, "WHERE NOT cancelled") }

func loadSchedules(t *tx, condition string, args ...any) (list []Schedule) {
	for scan := range t.rows(`SELECT id, site, every, request, cancelled, created_at, last_run FROM schedules `+condition+` ORDER BY id`, args...) {
		var s Schedule
		scan(&s.ID, &s.Site, &s.Every, asJSON{&s.Spec}, &s.Cancelled, &s.CreatedAt, &s.LastRun)
		list = append(list, s)
	}
	return list
}

// Intervals returns each schedule's interval by ID, and zero for a
// cancelled one. Unlike List it stays cheap with long seed lists.
func (s Schedules) Intervals(ctx context.Context) (intervals map[string]time.Duration, err error) {
	intervals = map[string]time.Duration{}
	err = s.read(ctx, func(t *tx) {
		for scan := range t.rows(`SELECT id, CASE WHEN cancelled THEN 0 ELSE every END FROM schedules`) {
			var id string
			var every time.Duration
			scan(&id, &every)
			intervals[id] = every
		}
	})
	return intervals, err
}

// Delete removes a cancelled schedule once Temporal has dropped it.
func (s Schedules) Delete(ctx context.Context, id string) error {
	return s.write(ctx, func(t *tx) { t.exec(`DELETE FROM schedules WHERE id = ? AND cancelled`, id) })
}

// DropOptedOut takes the seeds that the opt-outs cover out of all schedules.
func (s Schedules) DropOptedOut(ctx context.Context, optOuts politeness.OptOuts) error {
	return s.write(ctx, func(t *tx) {
		lockSettings(t)
		for _, schedule := range liveSchedules(t) {
			if slices.ContainsFunc(schedule.Seeds, func(seed weburl.URL) bool { return optOuts.Refusal(seed).Reason != "" }) {
				saveSchedule(t, schedule)
			}
		}
	})
}

// SuspendRuns suspends the schedules' unfinished crawls, until a process
// that runs schedules calls ResumeRuns.
func (s Schedules) SuspendRuns(ctx context.Context) error {
	return s.write(ctx, func(t *tx) {
		t.exec(`UPDATE crawls SET alive_until = 0 WHERE ended_at = 0 AND schedule <> '' AND alive_until = ?`, forever)
	})
}

// ResumeRuns lets the schedules' suspended crawls go on.
func (s Schedules) ResumeRuns(ctx context.Context) error {
	const suspended = ` WHERE ended_at = 0 AND state = 'running' AND schedule <> '' AND alive_until < ?`
	var some bool
	if err := s.read(ctx, func(t *tx) { some = t.row(`SELECT id FROM crawls`+suspended+limit(1), forever)(new(string)) }); err != nil || !some {
		return err
	}
	return s.write(ctx, func(t *tx) {
		for _, crawl := range column[string](t, `UPDATE crawls SET alive_until = ?`+suspended+` RETURNING id`, forever, forever) {
			wakeCrawl(t, crawl)
		}
	})
}
