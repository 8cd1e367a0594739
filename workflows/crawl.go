package workflows

import (
	"errors"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/internal/store"
)

// Crawl wakes a crawl's hosts and waits until the store says that they are
// done, or that the crawl is suspended. Cancelling it cancels the crawl.
func Crawl(ctx workflow.Context, id string) (result activities.CrawlResult, err error) {
	err = workflow.ExecuteActivity(withActivity(ctx, "Wake the hosts", time.Hour), a.WakeHosts).Get(ctx, nil)
	for result.State = store.Running; err == nil && result.State == store.Running; {
		if historyPast(ctx, busyHistory) {
			return result, workflow.NewContinueAsNewError(ctx, activities.CrawlWorkflow, id)
		}
		err = workflow.ExecuteActivity(withActivity(ctx, "Wait for the hosts", 2*activities.AwaitTime), a.AwaitHosts, id).Get(ctx, &result)
	}
	if temporal.IsCanceledError(err) {
		ctx, _ := workflow.NewDisconnectedContext(ctx)
		if failed := workflow.ExecuteLocalActivity(withLocalActivity(ctx, "Cancel the crawl"), a.CancelCrawl, id).Get(ctx, nil); failed != nil {
			return result, failed
		}
	}
	return result, err
}

// ScheduledCrawl is one run of a schedule. It lasts as long as its crawl, so
// that the schedule skips runs that would overlap.
func ScheduledCrawl(ctx workflow.Context, schedule string) (result activities.CrawlResult, err error) {
	var id string
	err = workflow.ExecuteActivity(withActivity(ctx, "Begin the crawl", time.Hour), a.BeginScheduled, schedule).Get(ctx, &id)
	if err != nil || id == "" {
		return activities.CrawlResult{State: store.Cancelled}, err
	}
	child := workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID: activities.CrawlID(id), ParentClosePolicy: enums.PARENT_CLOSE_POLICY_ABANDON,
	})
	err = workflow.ExecuteChildWorkflow(child, activities.CrawlWorkflow, id).Get(ctx, &result)
	if _, taken := errors.AsType[*temporal.ChildWorkflowExecutionAlreadyStartedError](err); taken {
		// The reconciler was quicker. The store joins any later run to this crawl.
		return activities.CrawlResult{State: store.Running}, nil
	}
	return result, err
}
