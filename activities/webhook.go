package activities

import (
	"context"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/galateo-crawler/galateo/internal/app"
)

// WebhookWorkflow is the name of the workflow that delivers to one receiver.
const WebhookWorkflow = "Webhook"

// StartWebhook starts a webhook's workflow, unless it is open. That there is only
// one keeps its messages in order.
func StartWebhook(ctx context.Context, c client.Client, id string) error {
	_, err := c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: "webhook/" + id, TaskQueue: TaskQueue, WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
	}, WebhookWorkflow, id, 0)
	return err
}

// Deliver sends a webhook its next batch.
func (a *Activities) Deliver(ctx context.Context, id string) (app.Delivery, error) {
	return app.Deliver(ctx, a.store, id)
}
