package activities

import "context"

// The workflows that version 0.1 left open call these.

// WakeHosts has nothing left to do, since the node relays the outbox.
func (a *Activities) WakeHosts(context.Context) error { return nil }

// AwaitHosts returns no state, which makes its workflow continue as one that is signalled.
func (a *Activities) AwaitHosts(context.Context, string) (CrawlResult, error) {
	return CrawlResult{}, nil
}

// BeginScheduled deletes the Temporal Schedule that has called it, and begins no crawl.
func (a *Activities) BeginScheduled(ctx context.Context, schedule string) (string, error) {
	return "", unlessAbsent(a.client.ScheduleClient().GetHandle(ctx, schedule).Delete(ctx))
}
