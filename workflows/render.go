package workflows

import (
	"errors"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/internal/crawl"
)

// renderPatience is how long a turn first waits for a worker with Chromium. It
// doubles, up to mostDoublings times, for as long as all of them are busy.
const (
	renderPatience = 3 * time.Second
	mostDoublings  = 4
)

// onRenderQueue gives the wait for a browser an end, so that the host can say
// what it waits for and let its other crawls go on.
func (h *host) onRenderQueue(ctx workflow.Context) workflow.Context {
	return workflow.WithScheduleToStartTimeout(workflow.WithTaskQueue(ctx, activities.RenderQueue), renderPatience<<min(h.busyRenders, mostDoublings))
}

// afterRender returns the step after a turn on the render queue.
func (h *host) afterRender(ctx workflow.Context, next crawl.Step, err error) (crawl.Step, error) {
	if timeout, ok := errors.AsType[*temporal.TimeoutError](err); !ok || timeout.TimeoutType() != enums.TIMEOUT_TYPE_SCHEDULE_TO_START {
		h.busyRenders = 0
		return next, err
	}
	err = workflow.ExecuteLocalActivity(withLocalActivity(ctx, "Wait for a browser"), a.AwaitBrowser, h.status.Host).Get(ctx, &next)
	if h.busyRenders++; next.Wait > 0 {
		h.busyRenders = 0
	}
	return next, err
}
