package node

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflow/v1"
	"go.temporal.io/sdk/converter"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/internal/engine"
	"github.com/galateo-crawler/galateo/internal/politeness"
)

// quietTime is how long a host with work may send nothing before its workflow is looked for.
const quietTime = 10 * time.Second

// bind checks that the namespace is this store's. If it is empty, it gets its
// search attributes back, and every host and crawl its workflow.
func (w *working) bind(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, roundTime)
	defer cancel()
	wasNew, err := engine.Bind(ctx, w.client, w.Store.ID(), w.Store.Name())
	if w.mustWakeAll = w.mustWakeAll || wasNew; err == nil && w.mustWakeAll {
		if err = engine.AddSearchAttributes(ctx, w.client, w.namespace); err == nil {
			err = w.Store.Wakes.All(ctx)
		}
		w.mustWakeAll = err != nil
	}
	return err
}

// restoreHosts goes round the hosts that have work but send nothing, a few at a
// time. It starts the workflows that someone has cancelled or terminated, and
// wakes those that are idle because Temporal has lost their wake signal.
func (w *working) restoreHosts(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, roundTime)
	defer cancel()
	const atOnce = 20
	hosts, err := w.Store.Wakes.QuietHosts(ctx, w.quietCursor, quietTime, atOnce)
	if w.quietCursor = ""; len(hosts) == atOnce {
		w.quietCursor = hosts[atOnce-1]
	}
	for _, host := range hosts {
		found, err := w.client.DescribeWorkflowExecution(ctx, activities.HostID(host), "")
		_, absent := errors.AsType[*serviceerror.NotFound](err)
		if absent || err == nil && !atWork(found.GetWorkflowExecutionInfo()) {
			err = activities.WakeHost(ctx, w.client, host)
		}
		if err != nil {
			return err
		}
	}
	return err
}

func atWork(host *workflow.WorkflowExecutionInfo) bool {
	var state politeness.State
	shown := host.GetSearchAttributes().GetIndexedFields()[activities.StateAttribute.GetName()]
	_ = converter.GetDefaultDataConverter().FromPayload(shown, &state) // a needless wake does no harm
	return host.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING && (state == politeness.Crawling || state == politeness.Waiting)
}
