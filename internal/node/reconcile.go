package node

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflow/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/internal/engine"
	"github.com/galateo-crawler/galateo/internal/ledger"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/store"
)

const (
	// recheck is how often a workflow or schedule that should exist is looked for.
	recheck = 10 * time.Second
	// choreTime bounds one round of a chore, so that a hung server is tried anew.
	choreTime = time.Minute
)

// reconciler brings Temporal in line with the store. Every worker runs one, and
// all that it does may be done twice.
type reconciler struct {
	Options
	client        client.Client
	id, namespace string
	// schedulesLost tells syncSchedules that Temporal has lost its state.
	schedulesLost atomic.Bool
	nudges        []chan struct{}

	// Each of these belongs to one chore.
	crawlsSeen    map[string]time.Time
	schedulesSeen map[string]seenSchedule
	quietCursor   string
	mustWakeAll   bool
}

func newReconciler(options Options, c client.Client, namespace string) *reconciler {
	r := &reconciler{Options: options, client: c, id: rand.Text(), namespace: namespace}
	for range 3 {
		r.nudges = append(r.nudges, make(chan struct{}, 1))
	}
	return r
}

func (r *reconciler) nudge() {
	for _, nudge := range r.nudges {
		select {
		case nudge <- struct{}{}:
		default:
		}
	}
}

// run does the chores until ctx ends or the namespace turns out to be another store's.
func (r *reconciler) run(ctx context.Context, orphans []string) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var chores sync.WaitGroup
	every := func(interval time.Duration, nudge <-chan struct{}, name string, chore func(context.Context) error) {
		chores.Go(func() {
			for failing := false; ctx.Err() == nil; {
				round, cancel := context.WithTimeout(ctx, choreTime)
				err := chore(round)
				cancel()
				if errors.Is(err, engine.ErrOtherStore) {
					stop(err)
				} else if err != nil && !failing && ctx.Err() == nil {
					r.Logger.Error("cannot "+name+"; trying again", "error", err)
				}
				failing = err != nil
				select {
				case <-time.After(interval):
				case <-nudge:
				case <-ctx.Done():
				}
			}
		})
	}
	every(250*time.Millisecond, r.nudges[0], "wake hosts", func(ctx context.Context) error {
		for ; len(orphans) > 0; orphans = orphans[1:] {
			if err := activities.Interrupt(ctx, r.client, orphans[0]); err != nil {
				return err
			}
		}
		_, err := activities.DeliverWakes(ctx, r.Store, r.client)
		return err
	})
	every(500*time.Millisecond, r.nudges[1], "start crawls", r.startCrawls)
	if !r.OneOff {
		every(time.Second, r.nudges[2], "set up schedules", r.syncSchedules)
	}
	if !r.OneOff && !r.ClientOnly {
		every(time.Second, nil, "resume scheduled crawls", r.Store.Schedules.ResumeRuns)
	}
	every(5*time.Second, nil, "check the namespace", r.bind)
	if !r.ClientOnly {
		every(time.Second, nil, "report as alive", r.announce)
		every(5*time.Second, nil, "finish withdrawals and imports", func(context.Context) error { return ledger.Repair(ctx, r.Store) })
		every(2*time.Second, nil, "merge entities", func(context.Context) error { return r.Store.Entities.Refresh(ctx) })
		every(2*time.Second, nil, "restore hosts", r.restoreHosts)
		every(10*time.Minute, nil, "prune the log", r.Store.Prune)
	}
	chores.Wait()
	if r.Lasting {
		leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = r.Store.Workers.Mark(leaving, r.id, false) // the mark lapses by itself
	}
	return context.Cause(ctx)
}

func (r *reconciler) announce(ctx context.Context) error {
	if !r.Lasting {
		return nil
	}
	return r.Store.Workers.Mark(ctx, r.id, true)
}

// bind checks that the namespace is this store's. If it is empty, it gets its
// search attributes and schedules back, and every host its workflow.
func (r *reconciler) bind(ctx context.Context) error {
	wasNew, err := engine.Bind(ctx, r.client, r.Store.ID(), r.Store.Name())
	if r.mustWakeAll = r.mustWakeAll || wasNew; err == nil && r.mustWakeAll {
		r.schedulesLost.Store(true)
		if err = engine.AddSearchAttributes(ctx, r.client, r.namespace); err == nil {
			err = r.Store.Wakes.All(ctx)
		}
		r.mustWakeAll = err != nil
	}
	return err
}

func (r *reconciler) startCrawls(ctx context.Context) error {
	crawls, err := r.Store.Crawls.List(ctx, 0)
	if err != nil {
		return err
	}
	seen := map[string]time.Time{}
	for _, crawl := range crawls {
		// A scheduled crawl's own workflow starts it, unless that is lost.
		if crawl.State != store.Running || crawl.Schedule != "" && time.Since(crawl.StartedAt) < recheck {
			continue
		}
		if seen[crawl.ID] = r.crawlsSeen[crawl.ID]; time.Since(seen[crawl.ID]) < recheck {
			continue
		}
		if _, err := r.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
			ID: activities.CrawlID(crawl.ID), TaskQueue: activities.TaskQueue,
			WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		}, activities.CrawlWorkflow, crawl.ID); err != nil {
			return err
		}
		seen[crawl.ID] = time.Now()
	}
	r.crawlsSeen = seen
	return nil
}

// restoreHosts goes round the hosts that have work but send nothing, a few at a
// time. It starts the workflows that someone has cancelled or terminated, and
// wakes those that rest because Temporal has lost their wake signal.
func (r *reconciler) restoreHosts(ctx context.Context) error {
	const atOnce = 20
	hosts, err := r.Store.Wakes.QuietHosts(ctx, r.quietCursor, recheck, atOnce)
	if r.quietCursor = ""; len(hosts) == atOnce {
		r.quietCursor = hosts[atOnce-1]
	}
	for _, host := range hosts {
		found, err := r.client.DescribeWorkflowExecution(ctx, activities.HostID(host), "")
		_, absent := errors.AsType[*serviceerror.NotFound](err)
		if absent || err == nil && !atWork(found.GetWorkflowExecutionInfo()) {
			err = activities.WakeHost(ctx, r.client, host)
		}
		if err != nil {
			return err
		}
	}
	return err
}

func atWork(host *workflow.WorkflowExecutionInfo) bool {
	var state politeness.State
	shown := host.GetSearchAttributes().GetIndexedFields()[activities.StateAttribute.GetName()]
	_ = converter.GetDefaultDataConverter().FromPayload(shown, &state) // a needless wake does no harm
	return host.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING && (state == politeness.Crawling || state == politeness.Waiting)
}
