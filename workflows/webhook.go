package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/webhook"
)

const (
	// betweenMessages is what chat rooms ask for.
	betweenMessages = time.Second
	// messagesPerRun keeps the history short.
	messagesPerRun = 200
)

// Webhook sends a receiver its batches, one after the other, until it has had all.
// One that fails is tried for as long as that takes. failures counts those so far.
func Webhook(ctx workflow.Context, id string, failures int) error {
	for range messagesPerRun {
		var delivery app.Delivery
		if err := workflow.ExecuteLocalActivity(withLocalActivity(ctx, "deliver"), a.Deliver, id).Get(ctx, &delivery); err != nil {
			return err
		}
		wait := betweenMessages
		switch {
		case delivery.Failed:
			wait, failures = webhook.Backoff(failures), failures+1
		case delivery.More:
			failures = 0
		default:
			return nil
		}
		if err := workflow.Sleep(ctx, wait); err != nil {
			return err
		}
	}
	return workflow.NewContinueAsNewError(ctx, activities.WebhookWorkflow, id, failures)
}
