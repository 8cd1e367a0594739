package node

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/workflows"
)

type seenSchedule struct {
	every time.Duration
	// until is when it is looked at again.
	until time.Time
}

// syncSchedules keeps a Temporal Schedule for each of the store's.
func (r *reconciler) syncSchedules(ctx context.Context) error {
	intervals, err := r.Store.Schedules.Intervals(ctx)
	if err != nil {
		return err
	}
	if r.schedulesLost.Swap(false) {
		r.schedulesSeen = nil
	}
	seen := map[string]seenSchedule{}
	for id, every := range intervals {
		last := r.schedulesSeen[id]
		switch {
		case every == 0:
			err = r.deleteSchedule(ctx, id)
		case last.every == every && time.Now().Before(last.until):
			seen[id] = last
		default:
			var until time.Time
			until, err = r.keepSchedule(ctx, id)
			seen[id] = seenSchedule{every, until}
		}
		if err != nil {
			return err
		}
	}
	r.schedulesSeen = seen
	return nil
}

func (r *reconciler) deleteSchedule(ctx context.Context, id string) error {
	err := r.client.ScheduleClient().GetHandle(ctx, id).Delete(ctx)
	if _, absent := errors.AsType[*serviceerror.NotFound](err); err != nil && !absent {
		return err
	}
	return r.Store.Schedules.Delete(ctx, id)
}

// firstRunTime is how long a new schedule may take to run before it is triggered
// again. Temporal skips a trigger while a cancelled namesake's last run winds up.
const firstRunTime = 3 * time.Second

// keepSchedule returns when to look at the schedule again.
func (r *reconciler) keepSchedule(ctx context.Context, id string) (time.Time, error) {
	schedule, err := r.Store.Schedules.Get(ctx, id)
	if err != nil || schedule.Cancelled {
		return time.Time{}, err
	}
	again := 3 * recheck
	if schedule.LastRun.IsZero() {
		again = firstRunTime
	}
	return time.Now().Add(again), r.putSchedule(ctx, schedule)
}

func (r *reconciler) putSchedule(ctx context.Context, schedule store.Schedule) error {
	id := schedule.ID
	now, err := r.Store.Now(ctx)
	if err != nil {
		return err
	}
	// Runs fall at whole intervals from when the schedule was made.
	every := schedule.Every.Truncate(time.Second)
	interval := client.ScheduleIntervalSpec{Every: every, Offset: time.Duration(schedule.CreatedAt.Unix()) * time.Second % every}
	spec := client.ScheduleSpec{Intervals: []client.ScheduleIntervalSpec{interval}}
	due := !schedule.Due().After(now)
	_, err = r.client.ScheduleClient().Create(ctx, client.ScheduleOptions{
		ID: id, Spec: spec, Overlap: enums.SCHEDULE_OVERLAP_POLICY_SKIP, CatchupWindow: max(every, 10*time.Second),
		TriggerImmediately: due,
		Action: &client.ScheduleWorkflowAction{
			ID: "schedule/" + id, Workflow: workflows.ScheduledWorkflow, Args: []any{id}, TaskQueue: activities.TaskQueue,
		},
	})
	if !errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		return err
	}
	handle, changed := r.client.ScheduleClient().GetHandle(ctx, id), false
	err = handle.Update(ctx, client.ScheduleUpdateOptions{
		DoUpdate: func(input client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
			existing := input.Description.Schedule
			if len(existing.Spec.Intervals) == 1 && existing.Spec.Intervals[0] == interval {
				return nil, temporal.ErrSkipScheduleUpdate
			}
			changed = true
			existing.Spec, existing.Policy.CatchupWindow = &spec, max(every, 10*time.Second)
			return &client.ScheduleUpdate{Schedule: &existing}, nil
		},
	})
	neverRan := schedule.LastRun.IsZero() && now.Sub(schedule.CreatedAt) > firstRunTime
	if err == nil && (changed && due || neverRan) {
		err = handle.Trigger(ctx, client.ScheduleTriggerOptions{Overlap: enums.SCHEDULE_OVERLAP_POLICY_SKIP})
	}
	return err
}
