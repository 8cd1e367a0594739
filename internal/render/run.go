package render

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"regexp"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/subresource"
)

var (
	//go:embed prelude.js
	prelude string
	//go:embed observer.js
	observer string
)

// weights are the part of Accept-Language that navigator.languages lacks.
var weights = regexp.MustCompile(`;[^,]*|\s`)

// observerWorld is a JavaScript world that sees the page's DOM, and that the page's scripts cannot reach.
const observerWorld = "galateo"

// The page's clock jumps from timer to timer, and stands still while a request
// is open. A page gets leastTime on it, and then a step more for as long as it
// asks for new URLs.
const (
	leastTime = 5 * time.Second
	timeStep  = time.Second
	mostTime  = 15 * time.Second
)

// realPause comes before each step. It is for work on other threads, such as
// crypto.subtle or IndexedDB, which the page's clock does not wait for.
const realPause = 100 * time.Millisecond

// run loads the page, lets its time pass and returns its DOM.
func (t *tab) run(ctx context.Context) ([]byte, error) {
	if err := t.prepare(ctx); err != nil {
		return nil, err
	}
	if _, err := cdp.Call(ctx, t.target, page.Navigate, page.NavigateParams{URL: t.page.URL.String()}); err != nil {
		return nil, err
	}
	if err := t.pass(ctx, leastTime-timeStep); err != nil {
		return nil, err
	}
	for passed := leastTime; ; passed += timeStep {
		before := t.admitted.Load()
		time.Sleep(realPause)
		if err := t.pass(ctx, timeStep); err != nil {
			return nil, err
		}
		if t.admitted.Load() == before && t.unanswered.Load() == 0 {
			return t.snapshot(ctx)
		}
		if passed >= mostTime {
			return nil, failure(reason.RenderRequests)
		}
	}
}

func (t *tab) prepare(ctx context.Context) error {
	seed := crc32.ChecksumIEEE([]byte(t.page.URL.String()))
	for _, step := range []struct {
		method string
		params any
	}{
		// The driver turns these on. They cost time, and let a page flood this process with events.
		{network.CommandDisable, nil}, {css.CommandDisable, nil}, {dom.CommandDisable, nil}, {log.CommandDisable, nil},
		{fetch.CommandEnable, fetch.EnableParams{}},
		{emulation.CommandSetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: t.page.UserAgent, AcceptLanguage: weights.ReplaceAllString(t.page.Language, "")}},
		{emulation.CommandSetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: 1280, Height: 800, DeviceScaleFactor: 1}},
		{page.CommandAddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
			Source: fmt.Sprintf("(%s)(%d, %d)", prelude, t.page.Clock.Unix()*1000, seed)}},
		{page.CommandAddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: observer, WorldName: observerWorld}},
		{emulation.CommandSetVirtualTimePolicy, emulation.SetVirtualTimePolicyParams{Policy: emulation.VirtualTimePolicyPause}},
	} {
		if err := t.target.Call(ctx, step.method, step.params, nil); err != nil {
			return fmt.Errorf("%s: %w", step.method, err)
		}
	}
	return nil
}

// pass lets the page's clock run for a span.
func (t *tab) pass(ctx context.Context, span time.Duration) error {
	if _, err := cdp.Call(ctx, t.target, emulation.SetVirtualTimePolicy, emulation.SetVirtualTimePolicyParams{
		Policy: emulation.VirtualTimePolicyPauseIfNetworkFetchesPending, Budget: new(float64(span.Milliseconds())),
		MaxVirtualTimeTaskStarvationCount: 100, // or a page that is never idle would hold its clock
	}); err != nil {
		return err
	}
	select {
	case <-t.timeIsUp:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// snapshot returns the DOM, and notes what the page's content security policy kept from it.
func (t *tab) snapshot(ctx context.Context) ([]byte, error) {
	world, err := cdp.Call(ctx, t.target, page.CreateIsolatedWorld,
		page.CreateIsolatedWorldParams{FrameID: cdp.FrameID(t.target.TargetID), WorldName: observerWorld})
	if err != nil {
		return nil, err
	}
	value, err := cdp.Call(ctx, t.target, runtime.Evaluate, runtime.EvaluateParams{
		Expression: fmt.Sprintf("snapshot(%d)", t.limits.DOM), ContextID: world.ExecutionContextID, ReturnByValue: new(true),
	})
	if err != nil {
		return nil, err
	}
	var taken struct {
		HTML    string
		Blocked []struct {
			URL  string
			Kind subresource.Kind
		}
	}
	// Only a DOM that is too large or too deep makes the script throw.
	if value.ExceptionDetails != nil || json.Unmarshal(value.Result.Value, &taken) != nil || len(taken.HTML) > t.limits.DOM {
		return nil, failure(reason.TooLarge)
	}
	for _, blocked := range taken.Blocked {
		t.refuse(subresource.NewRefusal(blocked.URL, blocked.Kind, reason.UnwantedKind))
	}
	return []byte(taken.HTML), nil
}
