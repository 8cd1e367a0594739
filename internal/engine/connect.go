// Package engine connects to Temporal, and prepares a namespace for a store.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/converter"
	sdklog "go.temporal.io/sdk/log"

	"github.com/galateo-crawler/galateo/activities"
)

const dialTime = 4 * time.Second

// SearchAttributes are those that a namespace needs.
var SearchAttributes = map[string]enums.IndexedValueType{
	activities.HostAttribute.GetName():  enums.INDEXED_VALUE_TYPE_KEYWORD,
	activities.StateAttribute.GetName(): enums.INDEXED_VALUE_TYPE_KEYWORD,
}

// Connect dials the outside Temporal, with the SDK's environment variables for
// namespace, TLS and API key, and adds the search attributes if they are missing.
func Connect(ctx context.Context, logger *slog.Logger) (c client.Client, namespace string, err error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, "", fmt.Errorf("the Temporal settings in the environment: %w", err)
	}
	options.Namespace = cmp.Or(options.Namespace, client.DefaultNamespace)
	if c, err = Dial(ctx, options, logger); err != nil {
		return nil, "", err
	}
	if err := AddSearchAttributes(ctx, c, options.Namespace); err != nil {
		c.Close()
		return nil, "", fmt.Errorf("cannot use the namespace %q of Temporal at %s: %w", options.Namespace, options.HostPort, err)
	}
	return c, options.Namespace, nil
}

// Dial connects within a few seconds or says why not.
func Dial(ctx context.Context, options client.Options, logger *slog.Logger) (client.Client, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTime)
	defer cancel()
	options.Logger = sdklog.NewStructuredLogger(logger)
	options.WorkerHeartbeatInterval = -1
	c, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("cannot reach Temporal at %s: %w", options.HostPort, err)
	}
	return c, nil
}

// AddSearchAttributes tries a search, which every account may do, and adds the
// attributes only if that fails.
func AddSearchAttributes(ctx context.Context, c client.Client, namespace string) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	names := activities.HostAttribute.GetName() + " and " + activities.StateAttribute.GetName()
	query := activities.HostAttribute.GetName() + " = 'x' AND " + activities.StateAttribute.GetName() + " = 'x'"
	for {
		_, err := c.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{Query: query, PageSize: 1})
		if _, unknown := errors.AsType[*serviceerror.InvalidArgument](err); !unknown {
			return err
		}
		_, err = c.OperatorService().AddSearchAttributes(ctx, &operatorservice.AddSearchAttributesRequest{Namespace: namespace, SearchAttributes: SearchAttributes})
		_, raced := errors.AsType[*serviceerror.AlreadyExists](err)
		if _, busy := errors.AsType[*serviceerror.Unavailable](err); err != nil && !raced && !busy {
			return fmt.Errorf("it needs the Keyword search attributes %s, which could not be added: %w", names, err)
		}
		time.Sleep(500 * time.Millisecond) // the server's caches take a moment
	}
}

// ErrOtherStore says that the namespace works for another store.
var ErrOtherStore = errors.New("this Temporal namespace works for another store")

const bindingID = "galateo/store"

// Ping makes a call within the namespace, since a namespace's API key may not ask
// for the server's health.
func Ping(ctx context.Context, c client.Client) error {
	if _, err := c.DescribeWorkflowExecution(ctx, bindingID, ""); err != nil {
		return fmt.Errorf("cannot reach Temporal: %w", err)
	}
	return nil
}

// Bind ties the namespace to a store, through a workflow that only stays open.
// It reports whether the namespace was new, which after the first time means
// that Temporal has lost its state.
func Bind(ctx context.Context, c client.Client, storeID, storeName string) (wasNew bool, err error) {
	found, err := c.DescribeWorkflowExecution(ctx, bindingID, "")
	_, absent := errors.AsType[*serviceerror.NotFound](err)
	if absent || err == nil && found.GetWorkflowExecutionInfo().GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
		wasNew = true
		_, err = c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
			ID: bindingID, TaskQueue: activities.TaskQueue + "-binding", Memo: map[string]any{"store": storeID, "name": storeName},
			StaticSummary: "Ties this namespace to one store. It stays open and does nothing.",
		}, "StoreBinding")
		if err == nil {
			found, err = c.DescribeWorkflowExecution(ctx, bindingID, "")
		}
	}
	if err != nil {
		return false, fmt.Errorf("cannot reach Temporal: %w", err)
	}
	var boundID, boundName string
	memo, decode := found.GetWorkflowExecutionInfo().GetMemo().GetFields(), converter.GetDefaultDataConverter().FromPayload
	if err := errors.Join(decode(memo["store"], &boundID), decode(memo["name"], &boundName)); err != nil || boundID != storeID {
		return false, fmt.Errorf("%w (%s, not %s): check GALATEO_DATABASE_URL, or terminate the workflow %s to release the namespace",
			ErrOtherStore, boundName, storeName, bindingID)
	}
	return wasNew, nil
}
