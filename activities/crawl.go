package activities

import (
	"context"
	"errors"

	"github.com/galateo-crawler/galateo/internal/store"
)

// CrawlResult is how a crawl stands.
type CrawlResult struct {
	State store.CrawlState `json:"state"`
	// Progress is set once it has ended.
	store.Progress
}

// CheckCrawl returns how a crawl stands in the store.
func (a *Activities) CheckCrawl(ctx context.Context, id string) (CrawlResult, error) {
	crawl, err := a.store.Crawls.Get(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return CrawlResult{State: store.Cancelled}, nil // the store was restored from before it
	}
	if err != nil || !crawl.Ended() {
		return CrawlResult{State: store.Running}, err
	}
	progress, err := a.store.Crawls.Progress(ctx, id)
	return CrawlResult{crawl.State, progress}, err
}

// CancelCrawl ends a crawl whose workflow was cancelled.
func (a *Activities) CancelCrawl(ctx context.Context, id string) error {
	if err := a.store.Crawls.Cancel(ctx, id); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	return nil
}
