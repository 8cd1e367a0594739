package activities

import (
	"context"
	"sync"
	"time"
)

// stallTime is the longest that a healthy process goes without running.
const stallTime = 1500 * time.Millisecond

// stallDetector notices that the process was frozen, and may have missed signals.
type stallDetector struct {
	mu          sync.Mutex
	last, awake time.Time
	stalls      int
}

func newStallDetector(ctx context.Context) *stallDetector {
	d := &stallDetector{last: time.Now(), awake: time.Now()}
	go func() {
		for ctx.Err() == nil {
			time.Sleep(stallTime / 6)
			d.count()
		}
	}()
	return d
}

// count returns how often the process has been frozen.
func (d *stallDetector) count() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	now := time.Now()
	if now.Sub(d.last) > stallTime {
		d.stalls, d.awake = d.stalls+1, now
	}
	d.last = now
	return d.stalls
}

// awakeSince returns when the process started, or woke from its last freeze.
func (d *stallDetector) awakeSince() time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.awake
}
