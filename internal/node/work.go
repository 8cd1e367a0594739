package node

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/internal/crawl"
	"github.com/galateo-crawler/galateo/internal/engine"
	"github.com/galateo-crawler/galateo/workflows"
)

// working is a node that has its Temporal.
type working struct {
	Options
	client        client.Client
	id, namespace string
	nudge         chan struct{}
	stop          context.CancelCauseFunc

	// Each of these belongs to one chore.
	quietCursor   string
	mustWakeAll   bool
	nextAttention time.Time
}

// work runs the worker, the relay and the sweep, until ctx ends or the namespace
// turns out to be another store's.
func (n *Node) work(ctx context.Context, c client.Client, namespace string, orphans []string, started chan<- struct{}) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w := &working{Options: n.Options, client: c, id: rand.Text(), namespace: namespace, nudge: make(chan struct{}, 1), stop: stop}
	if err := w.bind(ctx); err != nil {
		return err
	}
	alive, die := context.WithCancel(context.WithoutCancel(ctx))
	defer die()
	if !n.ClientOnly {
		if n.OneOff {
			// Any process that does run schedules takes them up again within a second.
			if err := n.Store.Schedules.SuspendRuns(ctx); err != nil {
				return err
			}
		}
		temporalWorker, a := n.newWorker(alive, c)
		if err := temporalWorker.Start(); err != nil {
			return fmt.Errorf("start the Temporal worker: %w", err)
		}
		stopRenderer, err := n.startRenderer(c, a)
		if err != nil {
			temporalWorker.Stop()
			return err
		}
		defer func() { // together, so that they share the time of grace
			grace, over := context.WithTimeout(alive, n.Grace)
			defer over()
			var stops sync.WaitGroup
			stops.Go(stopRenderer)
			temporalWorker.Stop()
			activities.AwaitTurns(grace, a)
			stops.Wait()
		}()
		defer w.letHostsGoIdle(alive)
	}
	if err := w.announce(ctx); err != nil {
		return err
	}
	n.working.Store(w)
	defer n.working.Store(nil)
	started <- struct{}{}
	var loops sync.WaitGroup
	loops.Go(func() { w.relay(ctx, orphans) })
	loops.Go(func() { w.sweep(ctx) })
	loops.Wait()
	if !n.Lasting && !n.ClientOnly && !errors.Is(context.Cause(ctx), engine.ErrOtherStore) {
		w.flushWebhooks(alive)
	}
	if n.Lasting {
		leaving, cancel := context.WithTimeout(alive, time.Second)
		defer cancel()
		_ = n.Store.Workers.Mark(leaving, w.id, false) // the mark lapses by itself
	}
	return context.Cause(ctx)
}

func (n *Node) newWorker(ctx context.Context, c client.Client) (worker.Worker, *activities.Activities) {
	if n.Count != nil {
		n.gate.Count = n.Count
	}
	w := worker.New(c, activities.TaskQueue, worker.Options{
		MaxConcurrentActivityExecutionSize: n.Slots,
		// Quick turns hold one of each, and must leave room for opt-outs.
		MaxConcurrentLocalActivityExecutionSize: n.Slots + 1000,
		MaxConcurrentWorkflowTaskExecutionSize:  n.Slots + 1000,
		MaxConcurrentActivityTaskPollers:        4,
		MaxConcurrentWorkflowTaskPollers:        4,
		StickyScheduleToStartTimeout:            2 * time.Second,
		DeadlockDetectionTimeout:                time.Minute, // a busy or frozen process is no deadlock
		WorkerStopTimeout:                       n.Grace,
	})
	workflows.Register(w)
	crawler := crawl.New(n.Store, n.gate)
	crawler.Browser = n.Browser
	a := activities.New(ctx, n.Store, crawler, c, n.Slots)
	w.RegisterActivity(a)
	return w, a
}
