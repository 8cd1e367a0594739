package activities

import (
	"context"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/taskqueue/v1"

	"github.com/galateo-crawler/galateo/internal/crawl"
)

// RenderQueue is the task queue of RenderPages, which only workers with Chromium poll.
const RenderQueue = "galateo-render"

// pollGap is how long a worker may go without polling and still be there: one
// poll, or one turn, lasts about a minute.
const pollGap = 70 * time.Second

// RenderPages reads a short run of pages and runs their scripts.
func (a *Activities) RenderPages(ctx context.Context, host string) (crawl.Step, error) {
	return a.takeTurn(ctx, host, crawl.Render)
}

// AwaitBrowser follows a RenderPages that no worker took in time.
func (a *Activities) AwaitBrowser(ctx context.Context, host string) (crawl.Step, error) {
	why := "none is running"
	queue, _ := a.client.DescribeTaskQueue(ctx, RenderQueue, enums.TASK_QUEUE_TYPE_ACTIVITY) // it only chooses the words
	if slices.ContainsFunc(queue.GetPollers(), func(p *taskqueue.PollerInfo) bool { return time.Since(p.GetLastAccessTime().AsTime()) < pollGap }) {
		why = ""
	}
	return a.crawler.AwaitBrowser(ctx, host, why)
}
