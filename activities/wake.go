package activities

import (
	"context"
	"errors"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"golang.org/x/sync/errgroup"

	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/store"
)

// HostInput starts a host's workflow, and carries it over a continue-as-new.
type HostInput struct {
	Host     string `json:"host"`
	Requests int    `json:"requests,omitempty"`
}

// Wake is the wake signal: the store has news for the host.
type Wake struct {
	// Interrupt abandons the running activity, whose worker may be gone.
	Interrupt bool `json:"interrupt,omitempty"`
}

// DeliverWakes signals the hosts that the store has marked, until none is left.
func DeliverWakes(ctx context.Context, s *store.Store, c client.Client) (delivered int, err error) {
	for {
		wakes, err := s.Wakes.Claim(ctx, 40)
		if err != nil || len(wakes) == 0 {
			return delivered, err
		}
		var group errgroup.Group
		group.SetLimit(4)
		for _, wake := range wakes {
			group.Go(func() error {
				if wake.OptedOut {
					return Interrupt(ctx, c, wake.Host)
				}
				return WakeHost(ctx, c, wake.Host)
			})
		}
		if err := group.Wait(); err != nil {
			return delivered, err
		}
		if err := s.Wakes.Delivered(ctx, wakes); err != nil {
			return delivered, err
		}
		delivered += len(wakes)
	}
}

// WakeHost signals a host's workflow, and starts it if need be.
func WakeHost(ctx context.Context, c client.Client, host string) error {
	_, err := c.SignalWithStartWorkflow(ctx, HostID(host), WakeSignal, Wake{}, client.StartWorkflowOptions{
		TaskQueue:             TaskQueue,
		StaticSummary:         "Reads " + host + ". Send the signal opt-out to stop it for good.",
		TypedSearchAttributes: temporal.NewSearchAttributes(HostAttribute.ValueSet(host), StateAttribute.ValueSet(string(politeness.Crawling))),
	}, HostWorkflow, HostInput{Host: host})
	return err
}

// Interrupt makes a host's workflow, if it has one, drop what it is doing and
// look at the store.
func Interrupt(ctx context.Context, c client.Client, host string) error {
	err := c.SignalWorkflow(ctx, HostID(host), "", WakeSignal, Wake{Interrupt: true})
	if _, absent := errors.AsType[*serviceerror.NotFound](err); absent {
		return nil
	}
	return err
}
