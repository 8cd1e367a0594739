package activities

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/store"
)

// AwaitTime is how long AwaitHosts watches before it reports back.
const AwaitTime = 5 * time.Minute

// CrawlResult is how a crawl stands.
type CrawlResult struct {
	State store.CrawlState `json:"state"`
	store.Progress
}

// WakeHosts wakes every host that the store has marked, and returns how many.
func (a *Activities) WakeHosts(ctx context.Context) (int, error) {
	defer heartbeat(ctx)()
	return DeliverWakes(ctx, a.store, a.client)
}

// AwaitHosts watches the store until the crawl's hosts are done, it is
// suspended or cancelled, or AwaitTime has passed.
func (a *Activities) AwaitHosts(ctx context.Context, id string) (CrawlResult, error) {
	defer heartbeat(ctx)()
	for over := time.After(AwaitTime); ; {
		crawl, err := a.store.Crawls.Conclude(ctx, id)
		if errors.Is(err, store.ErrNotFound) {
			return CrawlResult{State: store.Cancelled}, nil // the store was restored from before it
		}
		if err != nil {
			return CrawlResult{}, err
		}
		if crawl.State == store.Running {
			select {
			case <-time.After(250 * time.Millisecond):
				continue
			case <-over:
			case <-activity.GetWorkerStopChannel(ctx):
			case <-ctx.Done():
			}
		}
		progress, err := a.store.Crawls.Progress(ctx, id)
		return CrawlResult{crawl.State, progress}, err
	}
}

// CancelCrawl ends a crawl whose workflow was cancelled.
func (a *Activities) CancelCrawl(ctx context.Context, id string) error {
	if err := a.store.Crawls.Cancel(ctx, id); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	return nil
}

// BeginScheduled begins a schedule's next crawl and returns its ID, or "" if
// the schedule has been cancelled.
func (a *Activities) BeginScheduled(ctx context.Context, schedule string) (string, error) {
	defer heartbeat(ctx)()
	return app.BeginScheduled(ctx, a.store, schedule, a.LeaveSchedules)
}
