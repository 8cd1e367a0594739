package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/galateo-crawler/galateo/internal/crawl"
	"github.com/galateo-crawler/galateo/internal/gate"
	"github.com/galateo-crawler/galateo/internal/politeness"
)

func (h *host) takeTurn(ctx workflow.Context, step crawl.Step) (next crawl.Step, err error) {
	h.show(ctx, politeness.Crawling)
	activity, summary := a.ReadPages, "Check TDM reservations, read pages"
	if step.Do == crawl.ReadRobots {
		activity, summary = a.ReadRobots, "Read robots.txt"
	}
	if step.Do == crawl.Render {
		activity, summary = a.RenderPages, "Render pages"
	}
	h.status.Doing = summary
	turnCtx, cancel := workflow.WithCancel(withActivity(ctx, summary+" for "+step.Crawl, turnTimeout))
	defer cancel()
	if step.Do == crawl.Render {
		turnCtx = h.onRenderQueue(turnCtx)
	}
	turn := workflow.ExecuteActivity(turnCtx, activity, h.status.Host)
	if err := h.await(ctx, turn, func() bool { return h.interrupted }); err != nil || !turn.IsReady() {
		return step, err
	}
	if err = turn.Get(ctx, &next); step.Do == crawl.Render {
		next, err = h.afterRender(ctx, next, err)
	}
	h.status.Requests += next.Requests
	return next, err
}

// takeQuickTurn hears no signal while it lasts, which is a fraction of a second.
func (h *host) takeQuickTurn(ctx workflow.Context, step crawl.Step) (next crawl.Step, err error) {
	err = workflow.ExecuteLocalActivity(withLocalActivity(ctx, "Read a page for "+step.Crawl), a.ReadPagesQuickly, h.status.Host, step.Crawl).Get(ctx, &next)
	h.status.Requests += next.Requests
	return next, err
}

// recordSilence keeps a site's wish until the store is back, even if the worker dies.
func recordSilence(ctx workflow.Context, silence gate.Unrecorded) error {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	// A quick turn's result is in the history only once its workflow task has ended.
	if err := workflow.NewTimerWithOptions(ctx, time.Millisecond, workflow.TimerOptions{Summary: silence.Why}).Get(ctx, nil); err != nil {
		return err
	}
	return workflow.ExecuteLocalActivity(withLocalActivity(ctx, "Record the wait"), a.RecordSilence, silence).Get(ctx, nil)
}
