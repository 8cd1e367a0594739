// Package node is a process's part in a running Galateo: its connection to
// Temporal, embedded if need be, its worker, the outbox relay and the repair sweep.
package node

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"go.temporal.io/sdk/client"

	"github.com/galateo-crawler/galateo/internal/engine"
	"github.com/galateo-crawler/galateo/internal/engine/embedded"
	"github.com/galateo-crawler/galateo/internal/gate"
	"github.com/galateo-crawler/galateo/internal/home"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/render"
	"github.com/galateo-crawler/galateo/internal/store"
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
	working atomic.Pointer[working]
	stop    context.CancelFunc
	done    chan struct{}
	err     error
}

// Start returns once the process works or, where another holds the data
// folder, stands by to take over when that one ends.
func Start(ctx context.Context, options Options) (*Node, error) {
	n := &Node{Options: options, gate: gate.New(options.Store, options.Home.KeyFile), done: make(chan struct{})}
	if !n.ClientOnly {
		if n.Slots = slotsWithin(options.Slots); n.Slots < options.Slots && n.Lasting {
			n.Logger.Warn("the limit on open files leaves room for fewer slots; hosts take turns", "slots", n.Slots)
		}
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

// Nudge makes the relay look at the outbox now.
func (n *Node) Nudge() {
	if w := n.working.Load(); w != nil {
		select {
		case w.nudge <- struct{}{}:
		default:
		}
	}
}

// Ready says why the process is not working, if it is not.
func (n *Node) Ready(ctx context.Context) error {
	w := n.working.Load()
	if w == nil {
		return errors.New("standing by: another process holds the data folder")
	}
	if err := engine.Ping(ctx, w.client); err != nil {
		return err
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
		return n.work(ctx, c, namespace, nil, started)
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
	return n.work(ctx, c, client.DefaultNamespace, orphans, started)
}
