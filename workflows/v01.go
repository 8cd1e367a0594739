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

// This file is only for what version 0.1 left open in Temporal.

// crawlOfV01 replays the polling, and continues as a signalled crawl at the next poll.
func crawlOfV01(ctx workflow.Context, id string) (result activities.CrawlResult, err error) {
	err = workflow.ExecuteActivity(withActivity(ctx, "Wake the hosts", time.Hour), a.WakeHosts).Get(ctx, nil)
	for result.State = store.Running; err == nil && (result.State == store.Running || result.State == ""); {
		if result.State == "" || historyPast(ctx, busyHistory) {
			return result, workflow.NewContinueAsNewError(ctx, activities.CrawlWorkflow, id, true)
		}
		err = workflow.ExecuteActivity(withActivity(ctx, "Wait for the hosts", time.Hour), a.AwaitHosts, id).Get(ctx, &result)
	}
	return result, err
}

// scheduledCrawlOfV01 is one run of a Temporal Schedule, which a new run deletes.
func scheduledCrawlOfV01(ctx workflow.Context, schedule string) (result activities.CrawlResult, err error) {
	var id string
	err = workflow.ExecuteActivity(withActivity(ctx, "Begin the crawl", time.Hour), a.BeginScheduled, schedule).Get(ctx, &id)
	if err != nil || id == "" {
		return activities.CrawlResult{State: store.Cancelled}, err
	}
	child := workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID: activities.CrawlID(id), ParentClosePolicy: enums.PARENT_CLOSE_POLICY_ABANDON,
	})
	err = workflow.ExecuteChildWorkflow(child, activities.CrawlWorkflow, id, true).Get(ctx, &result)
	if _, taken := errors.AsType[*temporal.ChildWorkflowExecutionAlreadyStartedError](err); taken {
		return activities.CrawlResult{State: store.Running}, nil
	}
	return result, err
}
