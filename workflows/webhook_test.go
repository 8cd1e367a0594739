package workflows

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"github.com/galateo-crawler/galateo/internal/app"
)

func TestWebhookOutlastsADayWithoutItsReceiver(t *testing.T) {
	began := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	now, id, failures, tries := began, "hook", 0, 0
	for run := 0; ; run++ {
		require.Less(t, run, 3)
		env := new(testsuite.WorkflowTestSuite).NewTestWorkflowEnvironment()
		env.SetStartTime(now)
		Register(env)
		env.RegisterActivity(a)
		env.OnActivity(a.Deliver, mock.Anything, "hook").Return(func(context.Context, string) (app.Delivery, error) {
			tries++
			return app.Delivery{Failed: env.Now().Sub(began) < 24*time.Hour}, nil
		})
		env.ExecuteWorkflow(Webhook, id, failures)
		if now = env.Now(); env.GetWorkflowError() == nil {
			break
		}
		var next *workflow.ContinueAsNewError
		require.ErrorAs(t, env.GetWorkflowError(), &next)
		require.NoError(t, converter.GetDefaultDataConverter().FromPayloads(next.Input, &id, &failures))
	}
	require.WithinRange(t, now, began.Add(24*time.Hour), began.Add(24*time.Hour+5*time.Minute))
	require.Less(t, tries, 300)
}
