// Package node is a process's part in a running Galateo: its connection to
// Temporal, embedded if need be, its worker and its reconciler.
package node

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/internal/crawl"
	"github.com/galateo-crawler/galateo/internal/engine"
	"github.com/galateo-crawler/galateo/internal/engine/embedded"
	"github.com/galateo-crawler/galateo/internal/gate"
	"github.com/galateo-crawler/galateo/internal/home"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/render"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/workflows"
)

// DefaultSlots is how many hosts a worker reads at once; the rest take turns.
const DefaultSlots = 1200

// Options say what part a process plays.
type Options struct {
	Home   home.Home
	Store  *store.Store
	Logger *slog.Logger
	// TemporalLogger gets the SDK's messages.
	TemporalLogger *slog.Logger
	// Lasting marks a `worker`, which others may leave their crawls to.
	Lasting bool
	// ClientOnly leaves the work on an outside Temporal to other processes.
	ClientOnly bool
	// OneOff marks a starter that is there for one crawl, and runs no schedules.
	OneOff bool
	Slots  int
	// Browser, if set, makes the process take pages to render.
	Browser *render.Pool
	// Grace is how long requests in flight get to finish when stopping.
	Grace time.Duration
	Count func(requested bool, outcome reason.Reason)
}

// folderLock is held until the process ends, as the embedded server lasts as long.
var folderLock *flock.Flock

// Node is a started process, which has only one.
type Node struct {
	Options
	gate    *gate.Gate
	working atomic.Pointer[reconciler]
	stop    context.CancelFunc
	done    chan struct{}
	err     error
}

// Start returns once the process works or, where another holds the data
// folder, stands by to take over when that one ends.
func Start(ctx context.Context, options Options) (*Node, error) {
	n := &Node{Options: options, gate: gate.New(options.Store, options.Home.KeyFile), done: make(chan struct{})}
	if !n.ClientOnly {
		tuneProcess(n.Slots)
		p, err := n.Store.Settings.Profile(ctx)
		if err == nil {
			err = n.gate.Ready(ctx, p)
		}
		if err != nil {
			return nil, err
		}
	}
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, stop)()
	n.stop = stop
	started := make(chan struct{}, 2)
	go func() {
		defer close(n.done)
		if n.err = n.run(life, started); life.Err() != nil {
			n.err = nil
		}
	}()
	select {
	case <-started:
		return n, nil
	case <-n.done:
		return nil, errors.Join(n.err, ctx.Err())
	}
}

// Done is closed when the node has stopped, by itself or through Stop.
func (n *Node) Done() <-chan struct{} { return n.done }

// Stop lets running requests finish; the process should then end. It returns
// the error that stopped the node earlier, if any.
func (n *Node) Stop() error {
	n.stop()
	<-n.done
	return n.err
}

// Nudge makes the reconciler look at the store now.
func (n *Node) Nudge() {
	if r := n.working.Load(); r != nil {
		r.nudge()
	}
}

// Ready says why the process is not working, if it is not.
func (n *Node) Ready(ctx context.Context) error {
	r := n.working.Load()
	if r == nil {
		return errors.New("standing by: another process holds the data folder")
	}
	if _, err := r.client.CheckHealth(ctx, &client.CheckHealthRequest{}); err != nil {
		return fmt.Errorf("cannot reach Temporal: %w", err)
	}
	p, err := n.Store.Settings.Profile(ctx)
	if err != nil {
		return err
	}
	return n.gate.Ready(ctx, p)
}

// UIURL returns the address of the Temporal UI, or "" if it is not known.
func (n *Node) UIURL() string {
	if ports := embedded.Published(n.Home.Dir); !n.Home.OutsideTemporal && ports.UI != 0 {
		return ports.UIURL()
	}
	return os.Getenv("GALATEO_TEMPORAL_UI")
}

// Address returns where the embedded Temporal listens, or "" for an outside one.
func (n *Node) Address() string {
	if n.Home.OutsideTemporal {
		return ""
	}
	return embedded.Published(n.Home.Dir).Address()
}

func (n *Node) run(ctx context.Context, started chan<- struct{}) error {
	if n.Home.OutsideTemporal {
		c, namespace, err := engine.Connect(ctx, n.TemporalLogger)
		if err != nil {
			return err
		}
		defer c.Close()
		return n.work(ctx, newReconciler(n.Options, c, namespace), nil, started)
	}
	if err := os.MkdirAll(n.Home.Dir, 0o700); err != nil {
		return err
	}
	folderLock = flock.New(filepath.Join(n.Home.Dir, "lock"))
	locked, err := folderLock.TryLock()
	if err == nil && !locked {
		started <- struct{}{}
		_, err = folderLock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return fmt.Errorf("lock the data folder: %w", err)
	}
	var orphans []string
	if n.Store.IsLocal() {
		if orphans, err = n.Store.Wakes.TakeOver(ctx); err != nil {
			return err
		}
	}
	// The server ends with the process. It has to survive a kill anyway, and
	// stopping it in good order would add a second to every crawl.
	server, err := embedded.Start(n.Home.Dir, n.Store.ID())
	if err != nil {
		return err
	}
	c, err := engine.Dial(ctx, client.Options{HostPort: server.Address()}, n.TemporalLogger)
	if err != nil {
		return err
	}
	defer c.Close()
	return n.work(ctx, newReconciler(n.Options, c, client.DefaultNamespace), orphans, started)
}

// work runs the worker and the reconciler. Orphans are hosts whose activities
// may have died with the last process.
func (n *Node) work(ctx context.Context, r *reconciler, orphans []string, started chan<- struct{}) error {
	if err := r.bind(ctx); err != nil {
		return err
	}
	if !n.ClientOnly {
		if n.OneOff {
			// Any process that does run schedules takes them up again within a second.
			if err := n.Store.Schedules.SuspendRuns(ctx); err != nil {
				return err
			}
		}
		alive, stop := context.WithCancel(context.WithoutCancel(ctx))
		defer stop()
		w, a := n.newWorker(alive, r.client)
		if err := w.Start(); err != nil {
			return fmt.Errorf("start the Temporal worker: %w", err)
		}
		stopRenderer, err := n.startRenderer(r.client, a)
		if err != nil {
			w.Stop()
			return err
		}
		defer func() { // together, so that they share the time of grace
			var stops sync.WaitGroup
			stops.Go(stopRenderer)
			w.Stop()
			stops.Wait()
		}()
		defer r.letHostsRest(alive)
	}
	if err := r.announce(ctx); err != nil {
		return err
	}
	n.working.Store(r)
	defer n.working.Store(nil)
	started <- struct{}{}
	return r.run(ctx, orphans)
}

func (n *Node) newWorker(ctx context.Context, c client.Client) (worker.Worker, *activities.Activities) {
	if n.Count != nil {
		n.gate.Count = n.Count
	}
	w := worker.New(c, activities.TaskQueue, worker.Options{
		// A sleeping activity holds its slot; a few more are for crawls that wait.
		MaxConcurrentActivityExecutionSize: n.Slots + 50,
		MaxConcurrentActivityTaskPollers:   4,
		MaxConcurrentWorkflowTaskPollers:   4,
		StickyScheduleToStartTimeout:       2 * time.Second,
		DeadlockDetectionTimeout:           time.Minute, // a busy or frozen process is no deadlock
		WorkerStopTimeout:                  n.Grace,
	})
	workflows.Register(w)
	crawler := crawl.New(n.Store, n.gate)
	crawler.Browser = n.Browser
	a := activities.New(ctx, n.Store, crawler, c)
	a.LeaveSchedules = n.OneOff
	w.RegisterActivity(a)
	return w, a
}
