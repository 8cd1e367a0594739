package node

import (
	"context"
	"errors"
	"time"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/internal/app"
)

// flushTime is how long a command that ends waits for its webhooks.
const flushTime = 20 * time.Second

// noteAttention looks at all offers, so in a large store it rests for far longer than it works.
func (w *working) noteAttention(ctx context.Context) error {
	began := time.Now()
	if began.Before(w.nextAttention) {
		return nil
	}
	defer func() { w.nextAttention = began.Add(50 * time.Since(began)) }()
	return app.NoteAttention(ctx, w.Store)
}

func (w *working) deliver(ctx context.Context) error {
	_, err := w.startWebhooks(ctx, false)
	return err
}

func (w *working) startWebhooks(ctx context.Context, atOnce bool) (due int, err error) {
	ctx, cancel := context.WithTimeout(ctx, roundTime)
	defer cancel()
	ids, err := app.DueWebhooks(ctx, w.Store, atOnce)
	for _, id := range ids {
		err = errors.Join(err, activities.StartWebhook(ctx, w.client, id))
	}
	return len(ids), err
}

// flushWebhooks sends what a command has found before it ends, since no worker may
// follow it. What does not arrive waits in the store.
func (w *working) flushWebhooks(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, flushTime)
	defer cancel()
	p, err := w.Store.Settings.Profile(ctx)
	if err != nil || len(p.Webhooks) == 0 {
		return
	}
	err = errors.Join(w.Store.Entities.Refresh(ctx), app.NoteAttention(ctx, w.Store))
	for began := time.Now(); err == nil; time.Sleep(sweepEvery / 2) {
		var due int
		if due, err = w.startWebhooks(ctx, true); due == 0 {
			break
		}
		// One that failed before gets a moment, in which its overdue timer fires.
		if failing, _ := w.Store.Webhooks.Failing(ctx); len(failing) >= due && time.Since(began) > 3*time.Second {
			err = errors.New(failing[0].Label + ": " + failing[0].Why)
		}
	}
	if err != nil {
		w.Logger.Warn("events wait for a worker or the next crawl to deliver them", "why", err)
	}
}
