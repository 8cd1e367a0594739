package node

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/engine"
	"github.com/galateo-crawler/galateo/internal/ledger"
)

const (
	sweepEvery = 500 * time.Millisecond
	// roundTime bounds a round of calls to Temporal, so that a hung server is tried anew.
	roundTime = time.Minute
)

// chore is something that a node does from time to time. Every node does, so all
// of it may be done twice.
type chore struct {
	// name follows "cannot" in the log.
	name  string
	every time.Duration
	run   func(context.Context) error

	busy    atomic.Bool
	due     time.Time
	failing bool
}

func (w *working) chores() []*chore {
	chores := []*chore{{name: "check the namespace", every: 5 * time.Second, run: w.bind}}
	if w.ClientOnly {
		return chores
	}
	if !w.OneOff {
		chores = append(chores, &chore{name: "run schedules", run: w.runSchedules})
	}
	return append(chores, []*chore{
		{name: "follow the heap", run: func(context.Context) error { limitMemory(w.Slots); return nil }},
		{name: "report as alive", every: 2 * time.Second, run: w.announce},
		{name: "follow the clock back", every: 2 * time.Second, run: w.Store.Rewind},
		{name: "restore hosts", every: 2 * time.Second, run: w.restoreHosts},
		{name: "finish withdrawals and imports", every: 5 * time.Second, run: func(ctx context.Context) error { return ledger.Repair(ctx, w.Store) }},
		{name: "merge entities", every: 2 * time.Second, run: w.Store.Entities.RefreshIfIdle},
		{name: "note what needs a person", every: 2 * time.Second, run: w.noteAttention},
		{name: "deliver to webhooks", every: time.Second, run: w.deliver},
		{name: "prune the log", every: 10 * time.Minute, run: w.Store.Prune},
	}...)
}

// sweep starts the chores as they fall due, until ctx ends. A slow one holds up only itself.
func (w *working) sweep(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	chores := w.chores()
	for now, ticks := time.Now(), time.Tick(sweepEvery); ctx.Err() == nil; {
		for _, c := range chores {
			if !now.Before(c.due) && c.busy.CompareAndSwap(false, true) {
				c.due = now.Add(c.every - sweepEvery/2)
				running.Go(func() {
					defer c.busy.Store(false)
					w.do(ctx, c)
				})
			}
		}
		select {
		case now = <-ticks:
		case <-ctx.Done():
		}
	}
}

// do logs the first failure of a series, and stops the node in another store's namespace.
func (w *working) do(ctx context.Context, c *chore) {
	err := c.run(ctx)
	if errors.Is(err, engine.ErrOtherStore) {
		w.stop(err)
	} else if err != nil && !c.failing && ctx.Err() == nil {
		w.Logger.Error("cannot "+c.name+"; trying again", "error", err)
	}
	c.failing = err != nil
}

func (w *working) runSchedules(ctx context.Context) error {
	return errors.Join(w.Store.Schedules.ResumeRuns(ctx), app.BeginDueRuns(ctx, w.Store))
}

func (w *working) announce(ctx context.Context) error {
	if !w.Lasting {
		return nil
	}
	return w.Store.Workers.Mark(ctx, w.id, true)
}
