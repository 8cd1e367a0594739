package activities

import (
	"context"
	"errors"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// HostInput starts a host's workflow, and carries it over a continue-as-new.
type HostInput struct {
	Host     string `json:"host"`
	Requests int    `json:"requests,omitempty"`
}

// Wake is the wake signal: the store has news for the workflow.
type Wake struct {
	// Interrupt abandons a host's running activity, whose worker may be gone.
	Interrupt bool `json:"interrupt,omitempty"`
}

// WakeHost signals a host's workflow, and starts it if need be.
func WakeHost(ctx context.Context, c client.Client, host string) error {
	_, err := c.SignalWithStartWorkflow(ctx, HostID(host), WakeSignal, Wake{}, client.StartWorkflowOptions{
		TaskQueue:             TaskQueue,
		StaticSummary:         "Reads " + host + ". Send the signal opt-out to stop it for good.",
		TypedSearchAttributes: temporal.NewSearchAttributes(HostAttribute.ValueSet(weburl.ShortHost(host)), StateAttribute.ValueSet(string(politeness.Crawling))),
	}, HostWorkflow, HostInput{Host: host})
	return err
}

// Interrupt makes a host's workflow, if it has one, drop what it is doing and
// look at the store.
func Interrupt(ctx context.Context, c client.Client, host string) error {
	return unlessAbsent(c.SignalWorkflow(ctx, HostID(host), "", WakeSignal, Wake{Interrupt: true}))
}

// StartCrawl starts a crawl's workflow, unless it is open.
func StartCrawl(ctx context.Context, c client.Client, id string) error {
	const signalled = true
	_, err := c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: CrawlID(id), TaskQueue: TaskQueue, WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
	}, CrawlWorkflow, id, signalled)
	return err
}

// WakeCrawl makes a crawl's workflow, if it has one, look at the store.
func WakeCrawl(ctx context.Context, c client.Client, id string) error {
	return unlessAbsent(c.SignalWorkflow(ctx, CrawlID(id), "", WakeSignal, Wake{}))
}

func unlessAbsent(err error) error {
	if _, absent := errors.AsType[*serviceerror.NotFound](err); absent {
		return nil
	}
	return err
}
