// Package crawl is the loop over a host's next pages: gate, capture, extraction,
// diff, commit. It keeps nothing between turns, since all state is in the store.
package crawl

import (
	"context"
	"errors"
	"time"

	"github.com/galateo-crawler/galateo/internal/excerpt"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/gate"
	"github.com/galateo-crawler/galateo/internal/ledger"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/render"
	"github.com/galateo-crawler/galateo/internal/store"
)

// TurnTime is how long a turn goes on starting requests.
const TurnTime = 30 * time.Second

const (
	// checkWait is how long a crawl stands back before it looks whether a check is over.
	checkWait = time.Second
	// egressWait is how long a host waits before the key or the network is tried again.
	egressWait = 3 * time.Second
)

// Action is what a host's workflow does next.
type Action string

// The actions, as open workflows have them in their histories.
const (
	Idle       Action = "rest"
	ReadRobots Action = "robots"
	ReadPages  Action = "pages"
	Render     Action = "render"
	Stop       Action = "stop" // the host is opted out
)

// Step is an action and the wait before it. It travels through Temporal, so it
// holds no URL and nothing from a page.
type Step struct {
	Do    Action           `json:"do"`
	State politeness.State `json:"state"`
	Wait  time.Duration    `json:"wait,omitempty"`
	Why   string           `json:"why,omitempty"`
	Crawl string           `json:"crawl,omitempty"`
	// Requests were sent in the turn that ended with this step.
	Requests int `json:"requests,omitempty"`
	// Quick says that the next turn is likely to be as short as the last.
	Quick bool `json:"quick,omitempty"`
	// Unrecorded must be stored before anything else is done.
	Unrecorded *gate.Unrecorded `json:"unrecorded,omitempty"`
}

// Turn is a short run of work on one host.
type Turn struct {
	Host string
	// Do is the only kind of request that the turn sends.
	Do Action
	// Quit, once closed, ends the turn after the request in flight.
	Quit <-chan struct{}
	// ShouldYield is asked before each request. True ends the turn, so that the
	// workflow can look at its signals.
	ShouldYield func() bool
}

// Crawler works on any host.
type Crawler struct {
	store *store.Store
	gate  *gate.Gate
	// Browser is needed for turns that Render.
	Browser *render.Pool
}

// New returns a crawler.
func New(s *store.Store, g *gate.Gate) *Crawler { return &Crawler{store: s, gate: g} }

// Plan returns a host's next step, and sends nothing.
func (c *Crawler) Plan(ctx context.Context, host string) (Step, error) {
	_, step, err := c.plan(ctx, host)
	return step, err
}

func (c *Crawler) plan(ctx context.Context, host string) (store.Work, Step, error) {
	work, err := c.store.Frontier.Work(ctx, host)
	if err != nil {
		return work, Step{}, err
	}
	busy := work.HostCrawl.ID != 0
	if optOut, stopped := work.OptOuts.WholeSite(); stopped {
		if busy || !work.Host.OptedOut {
			err = c.store.Frontier.Drain(ctx, host, optOut.Target)
		}
		return work, Step{Do: Stop, State: politeness.OptedOut}, err
	}
	status := work.Host.Status(work.Now, busy)
	step := Step{Do: ReadPages, State: status.State, Crawl: work.Crawl.ID}
	if work.HostCrawl.Stage == frontier.Fresh {
		step.Do = ReadRobots
	}
	switch {
	case !busy || status.State == politeness.Paused:
		step.Do, step.Why = Idle, status.WaitsFor
		if status.State == politeness.CoolingDown {
			step.Wait = status.Until.Sub(work.Now) // to show the host as idle again
		}
	case status.State == politeness.Waiting && work.HostCrawl.GaveUp == "":
		step.Wait, step.Why = status.Until.Sub(work.Now), status.WaitsFor
	case work.Now.Before(work.Host.CheckUntil):
		step.State, step.Wait, step.Why = politeness.Waiting, checkWait, "`starter check`"
	}
	return work, step, nil
}

// Run takes a turn and returns the step after it. Its errors are the store's or
// gate.ErrCannotSend: nothing that a site sends causes one.
func (c *Crawler) Run(ctx context.Context, turn Turn) (Step, error) {
	session, deadline := c.gate.Session(), time.Now().Add(TurnTime)
	defer session.Close()
	for {
		work, step, err := c.plan(ctx, turn.Host)
		step.Requests = session.Requests
		if err != nil || step.Do == Idle || step.Do == Stop || work.Now.Before(work.Host.CheckUntil) || time.Now().After(deadline) {
			return step, err
		}
		if work.Backlog {
			err = ledger.Finish(ctx, c.store, turn.Host)
		} else {
			r := newRun(c, session, turn, work, deadline)
			if err = r.crawl(ctx); err == nil && r.next != nil {
				r.next.Requests = session.Requests
				return *r.next, r.endTurn(ctx)
			}
		}
		if errors.Is(err, render.ErrNoStart) {
			return c.AwaitBrowser(ctx, turn.Host, err.Error())
		}
		if failure, ok := errors.AsType[*gate.UnrecordedError](err); ok {
			step.Wait, step.Requests, step.Unrecorded = 0, session.Requests+1, &failure.Unrecorded
			return step, nil
		}
		if errors.Is(err, gate.ErrCannotSend) {
			cause := store.Decision{Host: turn.Host, Crawl: work.Crawl.ID, Reason: reason.CannotSend, Detail: excerpt.Of(err.Error(), 200)}
			err = errors.Join(err, c.store.Hosts.WaitForEgress(ctx, cause, politeness.Wait{For: egressWait, Why: "the means to send: " + cause.Detail}))
		}
		if err != nil {
			return Step{}, err
		}
	}
}

// Drive does a crawl's work in this goroutine, without Temporal, one host at a
// time. It ends early at a host that is paused, or that lacks a browser.
func (c *Crawler) Drive(ctx context.Context, id string) error {
	for {
		hosts, err := c.store.Crawls.OpenHosts(ctx, id)
		if err != nil || len(hosts) == 0 {
			return err
		}
		step := Step{Do: ReadRobots}
		for step.Do == ReadRobots || step.Do == ReadPages || step.Do == Render && c.Browser != nil {
			select {
			case <-time.After(step.Wait):
			case <-ctx.Done():
			}
			if step, err = c.Run(ctx, Turn{Host: hosts[0], Do: step.Do}); err != nil {
				return err
			}
		}
		if step.State == politeness.Paused || step.Do == Render {
			return nil
		}
	}
}
