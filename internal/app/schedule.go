package app

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/schedule"
	"github.com/galateo-crawler/galateo/internal/store"
)

// runsAtOnce are begun together, and so share their commits.
const runsAtOnce = 64

// BeginDueRuns begins the crawl of every schedule that is due. A run that would
// overlap the last is skipped.
func BeginDueRuns(ctx context.Context, s *store.Store) error {
	for {
		runs, err := s.Schedules.ClaimDue(ctx, runsAtOnce)
		if err != nil || len(runs) == 0 {
			return err
		}
		p, err := s.Settings.Profile(ctx)
		if err != nil {
			return err
		}
		var group errgroup.Group
		for _, run := range runs {
			group.Go(func() error { return beginRun(ctx, s, p, run) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
}

func beginRun(ctx context.Context, s *store.Store, p *profile.Profile, run store.DueRun) error {
	if run.Last != "" {
		if last, err := s.Crawls.ConcludeWithoutPaused(ctx, run.Last); err != nil || !last.Ended() {
			return errors.Join(err, s.Schedules.Skip(ctx, run.ID))
		}
	}
	_, _, err := s.Crawls.Begin(ctx, store.NewCrawl{Plan: run.Plan(p), Schedule: run.ID})
	return err
}

// ScheduleWarnings says which hosts have more scheduled than their pace allows.
func ScheduleWarnings(ctx context.Context, s *store.Store, p *profile.Profile) (warnings []string, err error) {
	schedules, err := s.Schedules.List(ctx)
	for _, o := range schedule.Overloads(schedules, p) {
		warnings = append(warnings, fmt.Sprintf("At its pace, the schedules of %s take at least %.1f times as long as they have. "+
			"They take turns, and runs are skipped: lengthen `every`.", o.Host, o.Times))
	}
	return warnings, err
}
