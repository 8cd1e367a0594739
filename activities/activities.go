// Package activities holds Galateo's Temporal activities. They are thin: each
// joins a workflow to the crawler or the store.
package activities

import (
	"context"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/galateo-crawler/galateo/internal/crawl"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
	"golang.org/x/sync/semaphore"
)

// The names by which workflows are started, found and signalled.
const (
	TaskQueue     = "galateo"
	HostWorkflow  = "Host"
	CrawlWorkflow = "Crawl"
	OptOutSignal  = "opt-out"
	WakeSignal    = "wake"
	StatusQuery   = "status"
)

// Hosts can be searched by these in the Temporal UI.
var (
	HostAttribute  = temporal.NewSearchAttributeKeyKeyword("GalateoHost")
	StateAttribute = temporal.NewSearchAttributeKeyKeyword("GalateoState")
)

// HeartbeatTimeout is how long a dead worker's activities go unnoticed. Each
// heartbeat is a write in Temporal, so a turn sends one at most.
const HeartbeatTimeout = 25 * time.Second

const heartbeatEvery = 18 * time.Second

// HostID returns the ID of a host's workflow.
func HostID(host string) string { return "host/" + weburl.ShortHost(host) }

// CrawlID returns the ID of a crawl's workflow.
func CrawlID(crawl string) string { return "crawl/" + crawl }

// Activities holds what the activities depend on.
type Activities struct {
	store   *store.Store
	crawler *crawl.Crawler
	client  client.Client
	stalls  *stallDetector
	// slots bounds the turns, in activities of both kinds.
	slots     *semaphore.Weighted
	slotCount int64
	// quickTurns holds those under way, by host.
	quickTurns sync.Map
}

// New returns the activities of a worker that runs until ctx ends.
func New(ctx context.Context, s *store.Store, crawler *crawl.Crawler, c client.Client, slots int) *Activities {
	return &Activities{store: s, crawler: crawler, client: c, stalls: newStallDetector(ctx), slots: semaphore.NewWeighted(int64(slots)), slotCount: int64(slots)}
}

// heartbeat tells Temporal that the activity is alive until stop is called.
func heartbeat(ctx context.Context) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	go func() {
		ticker := time.NewTicker(heartbeatEvery)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				activity.RecordHeartbeat(ctx)
			case <-ctx.Done():
				return
			}
		}
	}()
	return stop
}
