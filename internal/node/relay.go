package node

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/internal/store"
)

const (
	// relayEvery is how soon what another process has put in the outbox is seen.
	relayEvery = 250 * time.Millisecond
	// relayBatch is claimed at once, and relayWidth of it are in flight.
	relayBatch, relayWidth = 40, 4
)

// relay delivers the store's outbox to the workflows until ctx ends. Orphans are
// hosts whose activities may have died with the last process.
func (w *working) relay(ctx context.Context, orphans []string) {
	c := chore{name: "wake workflows", run: func(ctx context.Context) error {
		for ; len(orphans) > 0; orphans = orphans[1:] {
			if err := activities.Interrupt(ctx, w.client, orphans[0]); err != nil {
				return err
			}
		}
		return w.emptyOutbox(ctx)
	}}
	for ctx.Err() == nil {
		w.do(ctx, &c)
		select {
		case <-time.After(relayEvery):
		case <-w.nudge:
		case <-ctx.Done():
		}
	}
}

func (w *working) emptyOutbox(ctx context.Context) error {
	for {
		round, cancel := context.WithTimeout(ctx, roundTime)
		hosts, hostErr := deliver(round, w.Store.Wakes.Claim, w.wakeHost, w.Store.Wakes.Delivered)
		crawls, crawlErr := deliver(round, w.Store.Wakes.ClaimCrawls, w.wakeCrawl, w.Store.Wakes.DeliveredCrawls)
		cancel()
		if err := errors.Join(hostErr, crawlErr); err != nil || max(hosts, crawls) < relayBatch {
			return err
		}
	}
}

// deliver relays one batch, and returns its size.
func deliver[W any](ctx context.Context, claim func(context.Context, int) ([]W, error), send func(context.Context, W) error, done func(context.Context, []W) error) (int, error) {
	wakes, err := claim(ctx, relayBatch)
	if err != nil || len(wakes) == 0 {
		return 0, err
	}
	var group errgroup.Group
	group.SetLimit(relayWidth)
	for _, wake := range wakes {
		group.Go(func() error { return send(ctx, wake) })
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	return len(wakes), done(ctx, wakes)
}

func (w *working) wakeHost(ctx context.Context, wake store.Wake) error {
	if wake.OptedOut {
		return activities.Interrupt(ctx, w.client, wake.Host)
	}
	return activities.WakeHost(ctx, w.client, wake.Host)
}

func (w *working) wakeCrawl(ctx context.Context, wake store.CrawlWake) error {
	if wake.Ended {
		return activities.WakeCrawl(ctx, w.client, wake.ID)
	}
	return activities.StartCrawl(ctx, w.client, wake.ID)
}
