package activities

import (
	"context"
	"sync"
	"time"
)

// stallTime is the longest that a healthy process goes without running.
const stallTime = 1500 * time.Millisecond

// pulse notices that the process was frozen, and may have missed signals.
type pulse struct {
	mu          sync.Mutex
	last, awake time.Time
	count       int
}

func newPulse(ctx context.Context) *pulse {
	p := &pulse{last: time.Now(), awake: time.Now()}
	go func() {
		for ctx.Err() == nil {
			time.Sleep(stallTime / 6)
			p.stalls()
		}
	}()
	return p
}

// stalls returns how often the process has been frozen.
func (p *pulse) stalls() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if now.Sub(p.last) > stallTime {
		p.count, p.awake = p.count+1, now
	}
	p.last = now
	return p.count
}

// awakeSince returns when the process started, or woke from its last freeze.
func (p *pulse) awakeSince() time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.awake
}
