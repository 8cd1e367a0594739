package render

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/subresource"
)

// failure ends a rendering with a named reason.
type failure reason.Reason

func (f failure) Error() string { return string(f) }

// errMissing ends a rendering that cannot go on without further responses.
var errMissing = errors.New("responses are missing")

// tab is one rendering. Three goroutines share it: run drives the page, serve
// answers its requests, and watch holds it to the limits. Each may stop all.
type tab struct {
	page   Page
	lookup Lookup
	limits Limits
	target *chromedp.Target
	stop   context.CancelCauseFunc

	requests   chan *fetch.EventRequestPaused
	timeIsUp   chan struct{} // the page has used the time that it was last given
	seen       int           // requests and windows; only listen uses it
	seenBytes  int           // likewise
	committed  bool          // only listen uses it
	admitted   atomic.Int64  // distinct URLs
	unanswered atomic.Int64  // requests that are queued, being looked up or missing
	lookingUp  atomic.Bool

	mu     sync.Mutex
	result Result
	named  map[subresource.Refusal]bool
}

// render runs a page in a browser context of its own, which shares no cookie,
// storage or cache with any other and is thrown away.
func (b *browser) render(caller context.Context, p Page, lookup Lookup, limits Limits) (Result, error) {
	ctx, stop := context.WithCancelCause(caller)
	defer stop(nil)
	t := &tab{
		page: p, lookup: lookup, limits: limits, stop: stop, named: map[subresource.Refusal]bool{},
		requests: make(chan *fetch.EventRequestPaused, limits.Requests), timeIsUp: make(chan struct{}, 1),
	}
	var group sync.WaitGroup
	group.Go(func() { t.watch(ctx, b) })

	target, closeWindow, err := b.open(ctx, t.listen)
	var dom []byte
	if err == nil {
		t.target = target
		group.Go(func() { t.serve(ctx) })
		dom, err = t.run(ctx)
	}
	if _, named := errors.AsType[failure](err); err != nil && !named {
		err = failure(reason.RenderCrashed) // unless another cause came first
	}
	stop(err)
	group.Wait()

	cause := context.Cause(ctx)
	broken, failed := errors.AsType[failure](cause)
	if failed {
		b.close() // quicker than asking a page that may hang
	}
	closeWindow()
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case failed:
		t.result.Failure, t.result.Missing = reason.Reason(broken), nil
	case caller.Err() != nil:
		return Result{}, caller.Err()
	case !errors.Is(cause, errMissing) && !errors.Is(cause, context.Canceled):
		return Result{}, cause
	case len(t.result.Missing) == 0:
		t.result.DOM = dom
	}
	return t.result, nil
}

// listen runs in the driver's loop, so it must not block.
func (t *tab) listen(event any) {
	switch event := event.(type) {
	case *fetch.EventRequestPaused:
		if t.count(sizeOf(event.Request)) {
			t.unanswered.Add(1)
			t.requests <- event
		}
	case *page.EventWindowOpen:
		if t.count(len(event.URL)) {
			t.refuse(subresource.NewRefusal(event.URL, subresource.Window, reason.UnwantedKind))
		}
	case *emulation.EventVirtualTimeBudgetExpired:
		select {
		case t.timeIsUp <- struct{}{}:
		default:
		}
	case *page.EventFrameNavigated:
		// Only about:blank and its kin get this far, since they need no request.
		if event.Frame.ParentID == "" && t.committed {
			t.stop(failure(reason.RenderLeft))
		}
		t.committed = t.committed || event.Frame.URL != "about:blank"
	case *page.EventJavascriptDialogOpening:
		t.stop(failure(reason.RenderDialog))
	case *inspector.EventTargetCrashed:
		t.stop(failure(reason.RenderCrashed))
	}
}

// count reports whether one more request is within the limits. Its size counts, since it may wait in this process's memory.
func (t *tab) count(size int) bool {
	if t.seen, t.seenBytes = t.seen+1, t.seenBytes+size; t.seen > t.limits.Requests || t.seenBytes > t.limits.Bytes {
		t.stop(failure(reason.RenderRequests))
		return false
	}
	return true
}

func sizeOf(request *network.Request) int {
	size := len(request.URL) + len(request.URLFragment) + len(fmt.Sprint(request.Headers))
	for _, part := range request.PostDataEntries {
		size += len(part.Bytes)
	}
	return size
}

func (t *tab) refuse(r *subresource.Refusal) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.named[*r] {
		t.named[*r] = true
		t.result.Refused = append(t.result.Refused, *r)
	}
}

// watch enforces the limits of time and memory, and notices a browser's death.
func (t *tab) watch(ctx context.Context, b *browser) {
	const interval = 100 * time.Millisecond
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for spent, last := time.Duration(0), time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case <-b.ctx.Done():
			t.stop(failure(reason.RenderCrashed))
		case <-ticker.C:
		}
		if !t.lookingUp.Load() {
			spent += time.Since(last)
		}
		last = time.Now()
		if spent > t.limits.Time {
			t.stop(failure(reason.RenderTimeout))
		}
		if b.memory(ctx) > t.limits.Memory {
			t.stop(failure(reason.RenderMemory))
		}
	}
}
