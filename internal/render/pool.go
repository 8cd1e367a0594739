package render

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// idleTime is how long a browser is kept without work.
const idleTime = time.Minute

// Pool renders pages in a bounded number of browsers, which start on demand.
// A browser has one page at a time, so a page that breaks it harms no other.
type Pool struct {
	program string
	limits  Limits
	slots   chan struct{}
	works   atomic.Bool

	mu     sync.Mutex
	idle   []*browser
	expiry *time.Timer
}

// NewPool returns a pool of at most size browsers.
func NewPool(program string, size int, limits Limits) *Pool {
	p := &Pool{program: program, limits: limits, slots: make(chan struct{}, size)}
	p.expiry = time.AfterFunc(idleTime, p.closeIdle)
	return p
}

// Limits returns those that the pool's pages are held to.
func (p *Pool) Limits() Limits { return p.limits }

// Check returns why a browser would not start, unless the last one did.
func (p *Pool) Check(ctx context.Context) error {
	if p.works.Load() {
		return nil
	}
	return p.use(ctx, func(*browser) bool { return true })
}

// Render runs a page's scripts. What the page does wrong is a Failure in the
// result. An error is the context's, the lookup's, or a browser's that did not start.
func (p *Pool) Render(ctx context.Context, page Page, lookup Lookup) (result Result, err error) {
	if startErr := p.use(ctx, func(b *browser) bool {
		result, err = b.render(ctx, page, lookup, p.limits)
		return err == nil && result.Failure == ""
	}); startErr != nil {
		return Result{}, startErr
	}
	return result, err
}

// Close waits for the pages at hand and ends all browsers. The pool must not be used afterwards.
func (p *Pool) Close() {
	for range cap(p.slots) {
		p.slots <- struct{}{}
	}
	p.expiry.Stop()
	p.closeIdle()
}

// use lends a browser to work, which reports whether it is fit for another page.
func (p *Pool) use(ctx context.Context, work func(*browser) bool) (err error) {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	b := p.takeIdle()
	if b == nil {
		b, err = launch(ctx, p.program, noNetwork...)
		if p.works.Store(err == nil); err != nil {
			return err
		}
	}
	if !work(b) {
		b.close()
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, b)
	p.expiry.Reset(idleTime)
	return nil
}

func (p *Pool) takeIdle() *browser {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.idle) > 0 {
		b := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		if b.ctx.Err() == nil {
			return b
		}
		b.close() // it died while it was idle
	}
	return nil
}

func (p *Pool) closeIdle() {
	for b := p.takeIdle(); b != nil; b = p.takeIdle() {
		b.close()
	}
}
