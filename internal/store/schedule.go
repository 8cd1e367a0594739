package store

import (
	"context"
	"time"

	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/schedule"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Schedules holds the crawls that repeat. One that waits is a row in an index, and nothing else.
type Schedules struct{ *core }

// runClaim is how long a run that a worker is beginning waits before another tries it.
const runClaim = 20 * time.Second

const scheduleColumns = `id, site, every, request, created_at, last_run, due_at`

// saveSchedule stores a schedule, or deletes one that has ended.
func saveSchedule(t *tx, s schedule.Schedule) {
	if s.Ended() {
		t.exec(`DELETE FROM schedules WHERE id = ?`, s.ID)
		return
	}
	t.exec((&table{name: "schedules", columns: scheduleColumns, upsert: true}).insertOne(), s.ID, s.Site, s.Every, asJSON{s.Spec}, s.CreatedAt, s.LastRun, s.Due)
}

func loadSchedules(t *tx, condition string, args ...any) (list []schedule.Schedule) {
	for scan := range t.rows(`SELECT `+scheduleColumns+` FROM schedules `+condition, args...) {
		var s schedule.Schedule
		scan(&s.ID, &s.Site, &s.Every, asJSON{&s.Spec}, &s.CreatedAt, &s.LastRun, &s.Due)
		list = append(list, s)
	}
	return list
}

// List returns all schedules.
func (s Schedules) List(ctx context.Context) (list []schedule.Schedule, err error) {
	err = s.read(ctx, func(t *tx) { list = loadSchedules(t, "ORDER BY id") })
	return list, err
}

// Runs returns the crawls of some schedules that were unfinished at a time or
// began since, oldest first, and whether any of the schedules is left.
func (s Schedules) Runs(ctx context.Context, ids []string, since time.Time) (runs []Crawl, anyLeft bool, err error) {
	err = s.read(ctx, func(t *tx) {
		anyLeft = t.row(`SELECT id FROM schedules WHERE id IN (?)`+limit(1), ids)(new(string))
		runs = loadCrawls(t, `WHERE (ended_at = 0 OR ended_at >= ?) AND schedule IN (?) ORDER BY started_at`, since, ids)
	})
	return runs, anyLeft, err
}

// DropOptedOut takes the seeds that the opt-outs cover out of all schedules.
func (s Schedules) DropOptedOut(ctx context.Context, optOuts politeness.OptOuts) error {
	return s.write(ctx, func(t *tx) {
		lockSettings(t)
		for _, old := range loadSchedules(t, "ORDER BY id FOR UPDATE") {
			if kept := old.Without(func(seed weburl.URL) bool { return optOuts.Refusal(seed).Reason != "" }); len(kept.Seeds) < len(old.Seeds) {
				saveSchedule(t, kept)
			}
		}
	})
}

// DueRun is a schedule whose time has come.
type DueRun struct {
	schedule.Schedule
	// Last is its unfinished crawl, if it has one.
	Last string
}

// ClaimDue returns up to n runs that are due, the longest overdue first. One that
// is neither begun nor skipped comes up again, so a worker may die in between.
func (s Schedules) ClaimDue(ctx context.Context, n int) (runs []DueRun, err error) {
	const due = `SELECT id FROM schedules WHERE due_at <= ? AND claimed_until <= ? ORDER BY due_at`
	var some bool
	if err := s.read(ctx, func(t *tx) { some = t.row(due+limit(1), t.now(), t.now())(new(string)) }); err != nil || !some {
		return nil, err
	}
	err = s.write(ctx, func(t *tx) {
		lockSettings(t)
		ids := column[string](t, `UPDATE schedules SET claimed_until = ? WHERE id IN (`+due+limit(n)+`) RETURNING id`, t.now().Add(runClaim), t.now(), t.now())
		runs = nil
		for _, claimed := range loadSchedules(t, `WHERE id IN (?) ORDER BY due_at, id`, ids) {
			run := DueRun{Schedule: claimed}
			t.row(`SELECT id FROM crawls WHERE ended_at = 0 AND schedule = ? AND state = 'running'`, run.ID)(&run.Last)
			runs = append(runs, run)
		}
	})
	return runs, err
}

// Skip passes over the run that is due.
func (s Schedules) Skip(ctx context.Context, id string) error {
	return s.write(ctx, func(t *tx) { moveOn(t, id, schedule.Schedule.Skipped) })
}

// moveOn gives a schedule its next time, and reports whether it still exists.
func moveOn(t *tx, id string, next func(schedule.Schedule, time.Time) schedule.Schedule) bool {
	s := schedule.Schedule{ID: id}
	if !t.row(`SELECT site, every, created_at, last_run FROM schedules WHERE id = ? FOR UPDATE`, id)(&s.Site, &s.Every, &s.CreatedAt, &s.LastRun) {
		return false
	}
	s = next(s, t.now())
	t.exec(`UPDATE schedules SET last_run = ?, due_at = ?, claimed_until = 0 WHERE id = ?`, s.LastRun, s.Due, id)
	return true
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
