package workflows

import (
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/internal/store"
)

// Crawl stays open, at no cost, until it is signalled that the crawl has ended.
// Cancelling it cancels the crawl. Version 0.1 started it without signalled.
func Crawl(ctx workflow.Context, id string, signalled bool) (result activities.CrawlResult, err error) {
	if signalled {
		result, err = awaitEnd(ctx, id)
	} else {
		result, err = crawlOfV01(ctx, id)
	}
	if temporal.IsCanceledError(err) {
		ctx, _ := workflow.NewDisconnectedContext(ctx)
		if failed := workflow.ExecuteLocalActivity(withLocalActivity(ctx, "Cancel the crawl"), a.CancelCrawl, id).Get(ctx, nil); failed != nil {
			return result, failed
		}
	}
	return result, err
}

func awaitEnd(ctx workflow.Context, id string) (result activities.CrawlResult, err error) {
	for wakes := workflow.GetSignalChannel(ctx, activities.WakeSignal); ; wakes.ReceiveAsync(nil) {
		err = workflow.ExecuteLocalActivity(withLocalActivity(ctx, "Look at the crawl"), a.CheckCrawl, id).Get(ctx, &result)
		if err != nil || result.State != store.Running {
			return result, err
		}
		if err := workflow.Await(ctx, func() bool { return wakes.Len() > 0 }); err != nil {
			return result, err
		}
	}
}
