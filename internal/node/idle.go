package node

import (
	"context"
	"sync"
	"time"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/internal/politeness"
)

const (
	// idleTime bounds the wait for hosts to go idle; it is mostly a few milliseconds.
	idleTime = time.Second
	// mostAwaited bounds the hosts that are waited for.
	mostAwaited = 8
)

// letHostsGoIdle waits for the workflows of the hosts that have just finished. A
// workflow task that is handed out as the worker stops is lost, and would hold
// up the host's next crawl until it times out.
func (w *working) letHostsGoIdle(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, idleTime)
	defer cancel()
	hosts, _ := w.Store.Wakes.JustFinished(ctx, idleTime, mostAwaited) // at worst, the next crawl starts late
	var waits sync.WaitGroup
	for _, host := range hosts {
		waits.Go(func() { w.awaitIdle(ctx, host) })
	}
	waits.Wait()
}

// awaitIdle relies on queries being answered after pending workflow tasks. It
// takes two answers, since the first may be from a run that continues as new.
func (w *working) awaitIdle(ctx context.Context, host string) {
	for idle := 0; idle < 2; {
		var status activities.HostStatus
		answer, err := w.client.QueryWorkflow(ctx, activities.HostID(host), "", activities.StatusQuery)
		if err != nil || answer.Get(&status) != nil {
			return
		}
		if idle++; status.State == politeness.Crawling || status.State == "" {
			idle = 0
			time.Sleep(5 * time.Millisecond)
		}
	}
}
