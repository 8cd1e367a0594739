// Package crawl decides what a host does next, and what each answer means. It
// keeps nothing between turns: all state is in the store, and all requests go
// through the gate.
package crawl

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/galateo-crawler/galateo/internal/fetch"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
)

// TurnTime is how long a turn goes on starting requests.
const TurnTime = 30 * time.Second

// probeWait is how long a crawl stands back before it looks whether a check is over.
const probeWait = time.Second

// Action is what a host's workflow does next.
type Action string

// The actions.
const (
	Rest       Action = "rest"
	ReadRobots Action = "robots"
	ReadPages  Action = "pages"
	Stop       Action = "stop" // the host is opted out
)

// Step is an action and the wait before it. It travels through Temporal, so it
// holds no URL and nothing from a page.
type Step struct {
	Do    Action          `json:"do"`
	State store.HostState `json:"state"`
	Wait  time.Duration   `json:"wait,omitempty"`
	Why   string          `json:"why,omitempty"`
	Crawl string          `json:"crawl,omitempty"`
	// Requests were sent in the turn that ended with this step.
	Requests int `json:"requests,omitempty"`
}

// Turn is a short run of work on one host.
type Turn struct {
	Host string
	// Do is the only kind of request that the turn sends.
	Do Action
	// Quit, once closed, ends the turn after the request in flight.
	Quit <-chan struct{}
	// Uneasy is asked before each request. True ends the turn, so that the
	// workflow can look at its signals.
	Uneasy func() bool

	probe *Probe
}

// Crawler works on any host.
type Crawler struct {
	store *store.Store
	gate  *fetch.Gate
	// parsing bounds the pages being decoded and parsed at once, and with that
	// memory and the delay of everything else.
	parsing chan struct{}
	// Count, if set, is told the outcome of each request and each skipped URL.
	Count func(requested bool, outcome reason.Reason)
	// LeaveSchedules leaves the runs that fall due to a process that runs schedules.
	LeaveSchedules bool
}

// New returns a crawler.
func New(s *store.Store, gate *fetch.Gate) *Crawler {
	return &Crawler{store: s, gate: gate, parsing: make(chan struct{}, runtime.GOMAXPROCS(0)), Count: func(bool, reason.Reason) {}}
}

// Plan returns a host's next step, and sends nothing.
func (c *Crawler) Plan(ctx context.Context, host string) (Step, error) {
	_, step, err := c.plan(ctx, host, "")
	return step, err
}

func (c *Crawler) plan(ctx context.Context, host, probe string) (store.Work, Step, error) {
	work, err := c.store.Work(ctx, host, probe)
	if err != nil {
		return work, Step{}, err
	}
	if optOut, stopped := work.OptOuts.WholeSite(); stopped {
		if work.Share.ID != 0 || !work.Host.OptedOut {
			err = c.store.StopHost(ctx, host, optOut.Target)
		}
		return work, Step{Do: Stop, State: store.OptedOut}, err
	}
	busy := work.Share.ID != 0
	status := work.Host.Status(work.Now, busy)
	step := Step{Do: ReadPages, State: status.State, Crawl: work.Crawl.ID}
	if work.Share.Stage == store.Fresh {
		step.Do = ReadRobots
	}
	switch {
	case !busy || status.State == store.Paused:
		step.Do, step.Why = Rest, status.WaitsFor
		if status.State == store.CoolingDown {
			step.Wait = status.Until.Sub(work.Now) // to show the host as idle again
		}
	case status.State == store.Waiting && work.Share.GaveUp == "":
		step.Wait, step.Why = status.Until.Sub(work.Now), status.WaitsFor
	case work.Probed:
		step.State, step.Wait, step.Why = store.Waiting, probeWait, "`starter check`"
	}
	return work, step, nil
}

// Run takes a turn and returns the step after it. Its errors are the store's or
// fetch.ErrCannotSend: nothing that a site sends causes one.
func (c *Crawler) Run(ctx context.Context, turn Turn) (Step, error) {
	deadline, requests := time.Now().Add(TurnTime), 0
	var last *reader
	defer func() {
		if last != nil {
			last.session.Close()
		}
	}()
	for {
		work, step, err := c.plan(ctx, turn.Host, turn.probe.crawl())
		step.Requests = requests
		if err != nil || step.Do == Rest || step.Do == Stop || work.Probed || time.Now().After(deadline) {
			return step, err
		}
		r := newReader(c, turn, work, deadline)
		if last != nil && last.Profile == r.Profile {
			r.session = last.session // and with it the connection
		} else if last != nil {
			last.session.Close()
		}
		last = r
		err = r.run(ctx)
		requests += r.requests
		if next, ok := errors.AsType[*handBack](err); ok {
			next.Requests = requests
			return next.Step, r.endTurn(ctx)
		}
		if errors.Is(err, fetch.ErrCannotSend) && turn.probe == nil {
			err = errors.Join(err, c.store.AwaitMeans(ctx, turn.Host, work.Crawl.ID, err))
		}
		if err != nil && !errors.Is(err, errStale) {
			return Step{}, err
		}
	}
}

// handBack ends a turn with the step that the workflow takes next.
type handBack struct{ Step }

func (*handBack) Error() string { return "the turn is over" }

// errStale makes the reader start again from the store.
var errStale = errors.New("the host's work has changed")
