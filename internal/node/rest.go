package node

import (
	"context"
	"sync"
	"time"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/internal/politeness"
)

const (
	// restTime bounds the wait for hosts to come to rest; it is mostly a few milliseconds.
	restTime = time.Second
	// mostResting bounds the hosts that are waited for.
	mostResting = 8
)

// letHostsRest waits for the workflows of the hosts that have just finished. A
// workflow task that is handed out as the worker stops is lost, and would hold
// up the host's next crawl until it times out.
func (r *reconciler) letHostsRest(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, restTime)
	defer cancel()
	hosts, _ := r.Store.Wakes.JustFinished(ctx, restTime, mostResting) // at worst, the next crawl starts late
	var waits sync.WaitGroup
	for _, host := range hosts {
		waits.Go(func() { r.awaitRest(ctx, host) })
	}
	waits.Wait()
}

// awaitRest relies on queries being answered after pending workflow tasks. It
// takes two answers, since the first may be from a run that continues as new.
func (r *reconciler) awaitRest(ctx context.Context, host string) {
	for resting := 0; resting < 2; {
		var status activities.HostStatus
		answer, err := r.client.QueryWorkflow(ctx, activities.HostID(host), "", activities.StatusQuery)
		if err != nil || answer.Get(&status) != nil {
			return
		}
		if resting++; status.State == politeness.Crawling || status.State == "" {
			resting = 0
			time.Sleep(5 * time.Millisecond)
		}
	}
}
