package activities

import (
	"context"
	"time"

	"github.com/galateo-crawler/galateo/internal/crawl"
	"github.com/galateo-crawler/galateo/internal/politeness"
)

const (
	// quickTime is the longest that a local activity holds its workflow, which hears
	// no signal meanwhile.
	quickTime = 600 * time.Millisecond
	// quickWait is the longest wait after which the saving is worth it.
	quickWait = 30 * time.Second
	// timerLead is how much sooner than its wait a timer ends, since it fires late.
	// The next turn sits through what is left.
	timerLead = 200 * time.Millisecond
)

// quickTurn is a turn that may outlast the local activity that began it.
type quickTurn struct {
	done chan struct{}
	step crawl.Step
	err  error
}

// ReadPagesQuickly is ReadPages as a local activity, which costs Temporal half as
// much, for a host that takes one quick request between two timers. In any doubt,
// and if the answer is slow, it leaves the turn to ReadPages.
func (a *Activities) ReadPagesQuickly(ctx context.Context, host, crawlID string) (crawl.Step, error) {
	ordinary := crawl.Step{Do: crawl.ReadPages, State: politeness.Crawling, Crawl: crawlID}
	stalls := a.stalls.count()
	if time.Since(a.stalls.awakeSince()) < 2*stallTime || !a.slots.TryAcquire(1) {
		return ordinary, nil
	}
	turn, quit := &quickTurn{done: make(chan struct{})}, make(chan struct{})
	defer close(quit)
	a.quickTurns.Store(host, turn)
	go func() {
		defer a.slots.Release(1)
		defer close(turn.done)
		defer a.quickTurns.CompareAndDelete(host, turn)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*politeness.ResponseTime)
		defer cancel()
		if turn.err = a.awaitSignals(ctx, host, false); turn.err == nil {
			turn.step, turn.err = a.run(ctx, crawl.Turn{Host: host, Do: crawl.ReadPages, Quit: quit}, stalls)
		}
	}()
	select {
	case <-turn.done:
		if turn.err == nil {
			return turn.step, nil
		}
	case <-time.After(quickTime):
	}
	return ordinary, nil
}

// AwaitTurns returns when no turn is left, or ctx ends.
func AwaitTurns(ctx context.Context, a *Activities) {
	_ = a.slots.Acquire(ctx, a.slotCount) // what is still in flight then ends with the process
}
