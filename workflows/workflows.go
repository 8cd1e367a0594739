// Package workflows holds Galateo's Temporal workflows. They are deterministic
// and do no I/O, and their payloads hold IDs and counts only.
package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/galateo-crawler/galateo/activities"
)

// a only lends its methods' names; the worker has the real one.
var a *activities.Activities

// untilItWorks suits activities that fail only while the store or Temporal is down.
var untilItWorks = &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: 5 * time.Second}

// Registry is a worker, a test environment or a replayer.
type Registry interface {
	RegisterWorkflowWithOptions(any, workflow.RegisterOptions)
}

// Register registers all workflows under their names.
func Register(r Registry) {
	r.RegisterWorkflowWithOptions(Host, workflow.RegisterOptions{Name: activities.HostWorkflow})
	r.RegisterWorkflowWithOptions(Crawl, workflow.RegisterOptions{Name: activities.CrawlWorkflow})
	r.RegisterWorkflowWithOptions(Webhook, workflow.RegisterOptions{Name: activities.WebhookWorkflow})
	r.RegisterWorkflowWithOptions(scheduledCrawlOfV01, workflow.RegisterOptions{Name: "ScheduledCrawl"})
}

func withActivity(ctx workflow.Context, summary string, timeout time.Duration) workflow.Context {
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary: summary, StartToCloseTimeout: timeout, HeartbeatTimeout: activities.HeartbeatTimeout, RetryPolicy: untilItWorks,
	})
}

// withLocalActivity is for short work on the store. Local activities have slots
// of their own, so they never queue behind pages.
func withLocalActivity(ctx workflow.Context, summary string) workflow.Context {
	return workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		Summary: summary, StartToCloseTimeout: 2 * time.Minute, ScheduleToCloseTimeout: 365 * 24 * time.Hour, RetryPolicy: untilItWorks,
	})
}
