package workflows

import (
	"time"

	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/internal/crawl"
	"github.com/galateo-crawler/galateo/internal/politeness"
)

const (
	// A history is cut at these many events: early when the host is idle, so
	// that an idle workflow is short and cheap to load.
	busyHistory, idleHistory = 600, 120
	// turnTimeout covers a turn, its last response and a restarting store.
	turnTimeout = 3 * time.Minute
	// notableWait is the shortest that changes the searchable state to "waiting".
	notableWait = 30 * time.Second
)

// Host is the one workflow of a host. It reads the rules, then pages, sleeps
// on durable timers for every wait that the site asks for, and stays open
// between crawls. It ends, as Canceled, only when the whole host is opted out.
func Host(ctx workflow.Context, input activities.HostInput) error {
	h := &host{status: activities.HostStatus{Host: input.Host, Requests: input.Requests}}
	if err := h.setup(ctx); err != nil {
		return err
	}
	err := h.run(ctx)
	// Signals that are not read now would be lost.
	if failed := h.takeOptOuts(ctx); failed != nil {
		return failed
	}
	if h.optedOut {
		h.show(ctx, politeness.OptedOut)
		return temporal.NewCanceledError("opted out")
	}
	if err != nil {
		return err
	}
	return workflow.NewContinueAsNewError(ctx, activities.HostWorkflow, activities.HostInput{Host: input.Host, Requests: h.status.Requests})
}

type host struct {
	status         activities.HostStatus
	optOuts, wakes workflow.ReceiveChannel
	signalsTaken   int
	// busyRenders counts the turns in a row that no browser was free for.
	busyRenders int
	// news says that the store has changed since the current step was planned.
	news, interrupted, optedOut bool
}

func (h *host) setup(ctx workflow.Context) error {
	h.optOuts = workflow.GetSignalChannel(ctx, activities.OptOutSignal)
	h.wakes = workflow.GetSignalChannel(ctx, activities.WakeSignal)
	h.news = true
	return workflow.SetQueryHandler(ctx, activities.StatusQuery, func() (activities.HostStatus, error) {
		status := h.status
		status.Recording = status.Recording || h.optOuts.Len() > 0
		return status, nil
	})
}

// run returns nil when the host is opted out or its history is long.
func (h *host) run(ctx workflow.Context) (err error) {
	var step crawl.Step
	for err == nil {
		if err = h.takeSignals(ctx); err != nil || h.optedOut || historyPast(ctx, busyHistory) {
			break
		}
		h.status.State, h.status.Crawl, h.status.Doing, h.status.Until = step.State, step.Crawl, step.Why, time.Time{}
		switch {
		case h.news:
			h.news, h.interrupted, step = false, false, crawl.Step{}
			err = workflow.ExecuteLocalActivity(withLocalActivity(ctx, "Look for work"), a.PlanHost, h.status.Host).Get(ctx, &step)
		case step.Do == crawl.Stop:
			h.optedOut = true
		case step.Do == crawl.Idle && historyPast(ctx, idleHistory):
			return nil
		case step.Wait > 0:
			err = h.wait(ctx, step)
			step.Wait, step.State, h.news = 0, politeness.Crawling, h.news || step.Do == crawl.Idle
		case step.Do == crawl.Idle:
			h.show(ctx, step.State)
			err = h.await(ctx, nil, func() bool { return h.news })
		case step.Quick:
			step, err = h.takeQuickTurn(ctx, step)
		default:
			step, err = h.takeTurn(ctx, step)
		}
		if step.Unrecorded != nil {
			err, step.Unrecorded, h.news = recordSilence(ctx, *step.Unrecorded), nil, true
		}
	}
	return err
}

func historyPast(ctx workflow.Context, events int) bool {
	info := workflow.GetInfo(ctx)
	return info.GetCurrentHistoryLength() > events || info.GetContinueAsNewSuggested()
}

// wait sleeps on a durable timer that is named for its cause.
func (h *host) wait(ctx workflow.Context, step crawl.Step) error {
	if step.Wait >= notableWait || step.Do == crawl.Idle {
		h.show(ctx, step.State)
	}
	h.status.Until = workflow.Now(ctx).Add(step.Wait)
	timerCtx, cancel := workflow.WithCancel(ctx)
	defer cancel()
	timer := workflow.NewTimerWithOptions(timerCtx, step.Wait, workflow.TimerOptions{Summary: step.Why})
	return h.await(ctx, timer, func() bool { return h.news })
}

// await blocks until the future is ready or enough has happened. Opt-outs are
// recorded the moment they come.
func (h *host) await(ctx workflow.Context, future workflow.Future, enough func() bool) error {
	ready := func() bool { return future != nil && future.IsReady() }
	for !ready() && !h.optedOut && !enough() {
		if err := workflow.Await(ctx, func() bool { return ready() || h.optOuts.Len()+h.wakes.Len() > 0 }); err != nil {
			return err
		}
		if err := h.takeSignals(ctx); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (h *host) takeSignals(ctx workflow.Context) error {
	var raw converter.RawValue
	for h.wakes.ReceiveAsync(&raw) {
		var wake activities.Wake
		_ = decodeStrictly(raw.Payload().GetData(), &wake) // any wake will do, also one sent by hand
		h.news, h.interrupted = true, h.interrupted || wake.Interrupt
	}
	return h.takeOptOuts(ctx)
}

// show makes the state searchable.
func (h *host) show(ctx workflow.Context, state politeness.State) {
	h.status.State = state
	if shown, _ := workflow.GetTypedSearchAttributes(ctx).GetKeyword(activities.StateAttribute); shown == string(state) {
		return
	}
	if err := workflow.UpsertTypedSearchAttributes(ctx, activities.StateAttribute.ValueSet(string(state))); err != nil {
		workflow.GetLogger(ctx).Warn("the host's state is not searchable", "error", err)
	}
}
