package crawl

import (
	"context"
	"errors"
	"time"

	"github.com/galateo-crawler/galateo/internal/browse"
	"github.com/galateo-crawler/galateo/internal/document"
	"github.com/galateo-crawler/galateo/internal/excerpt"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/gate"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/subresource"
)

// browserWait is how long a host waits before a browser is looked for again.
const browserWait = 5 * time.Second

// renders reports whether the item's scripts are run.
func (v *visit) renders() bool {
	return v.Item.Kind == frontier.HTMLPage && (v.site.Render || v.HostCrawl.Scope.Render)
}

// render is request for a page whose scripts are run. The page stays on the
// frontier until that is done, which may take many turns.
func (v *visit) render(ctx context.Context) (politeness.Refusal, error) {
	if v.turn.Do != Render {
		v.yield(gate.Wait{})
		return politeness.Refusal{}, nil
	}
	if err := v.Browser.Check(ctx); err != nil {
		return politeness.Refusal{}, err
	}
	page, progress, err := v.store.Responses.Get(ctx, subresource.Request{URL: v.Item.URL, Kind: subresource.Page}, v.site.AcceptLanguage)
	if err != nil {
		return politeness.Refusal{}, err
	}
	var result gate.Result
	if page.Current(v.Crawl.StartedAt, v.session.Now) {
		result, err = v.session.Permit(ctx, page.URL)
	} else {
		result, err = v.session.Do(ctx, v.Item, browse.HeaderFor(page))
	}
	switch {
	case err != nil || result.Refusal.Reason != "":
	case result.Stale:
		v.over = true
	case result.Wait != nil:
		v.yield(*result.Wait)
	case result.Capture != nil:
		err = v.keep(ctx, result.Capture, page)
	default:
		err = v.runScripts(ctx, page, progress)
	}
	return result.Refusal, err
}

// keep stores a page and runs its scripts. Any other answer, and a page that may
// not be used, ends as it would without rendering.
func (v *visit) keep(ctx context.Context, capture *gate.Capture, stored subresource.Response) error {
	page, toRun := stored, false
	if capture.Outcome == reason.NotModified || capture.Outcome == reason.OK && document.IsHTML(capture.Header) {
		page = browse.Take(v.gate, capture, stored)
		toRun = page.Outcome == reason.OK
	}
	if toRun && capture.Outcome == reason.OK {
		_, _, outcome := v.served(page)
		toRun = outcome.RunsScripts()
	}
	if !toRun {
		if err := v.finish(ctx, capture); err != nil || stored.CheckedAt.IsZero() {
			return err
		}
		return v.store.Responses.Erase(ctx, page.URL)
	}
	receipt, err := v.session.Finish(ctx, capture, func(context.Context) (store.Commit, error) {
		if v.capture, v.decided = capture, (store.Commit{}); capture.Unstorable {
			v.unread()
		} else {
			v.decided.Response = &store.SavedResponse{Response: page, Owner: v.HostCrawl.ID}
		}
		v.decided.HostCrawl = v.HostCrawl
		return v.decided, nil
	})
	if v.decided = (store.Commit{}); err != nil || receipt.Stale || capture.Unstorable {
		v.over = true
		return err
	}
	return v.runScripts(ctx, page, subresource.Progress{})
}

// served reads a page as its site sent it.
func (v *visit) served(page subresource.Response) (document.Capture, document.Extraction, document.Outcome) {
	capture := browse.Served(page, v.Item)
	x := v.gate.Extract(v.extractor, capture)
	return capture, x, x.Outcome(capture, politeness.Bot(v.Profile))
}

// runScripts renders a stored page, and commits what comes of it.
func (v *visit) runScripts(ctx context.Context, page subresource.Response, progress subresource.Progress) error {
	capture, held, outcome := v.served(page)
	var rendering browse.Rendering
	if outcome.RunsScripts() {
		if v.loader == nil {
			v.loader = &browse.Loader{Store: v.store, Gate: v.gate, Browser: v.Browser, Session: v.session, Owner: v.HostCrawl.ID}
		}
		var err error
		rendering, err = v.loader.Render(ctx, page, progress, v.site.OtherHosts())
		if interruption, ok := errors.AsType[browse.Interruption](err); ok {
			if v.over = true; interruption.Wait != nil {
				v.yield(*interruption.Wait)
			}
			return nil
		} else if err != nil {
			return err
		}
		capture = rendering.Capture(capture, held)
	}
	err := v.conclude(ctx, &gate.Capture{At: page.CheckedAt}, func(ctx context.Context) {
		if v.capture.Outcome = rendering.Failure; rendering.Failure != "" {
			v.unread()
			v.settle(facts.Notes{Refused: capture.Rendered.Refused})
		} else if v.readDocument(ctx, capture); v.reading != nil {
			v.decided.Sources = &store.PageSources{Page: v.Item.Key(), URLs: rendering.Sources}
		}
		// The page's own entry was made before its scripts ran.
		if c := v.capture; !c.Outcome.Read() || c.Outcome.Forbids() {
			v.decided.Log = []store.Decision{{Host: v.Host.Name, Crawl: v.Crawl.ID, Kind: v.Item.Kind, URL: page.URL.String(), Reason: c.Outcome, Detail: c.Detail}}
		}
	})
	if err != nil || !v.capture.Outcome.Forbids() {
		return err
	}
	return v.store.Responses.Erase(ctx, page.URL)
}

// AwaitBrowser returns the step after a turn that no browser took. The host's
// other crawls go first. why says what is wrong, unless the browsers are just busy.
func (c *Crawler) AwaitBrowser(ctx context.Context, host, why string) (Step, error) {
	work, step, err := c.plan(ctx, host)
	if err != nil || step.Do == Idle || step.Do == Stop {
		return step, err
	}
	if work.Rivals > 0 {
		_, err = c.store.Commit(ctx, store.Commit{Host: work.Host, Advance: store.Advance{HostCrawl: work.HostCrawl, EndTurn: true}})
	}
	if err == nil && why != "" {
		cause := store.Decision{Host: host, Crawl: work.Crawl.ID, Reason: reason.NoBrowser, Detail: excerpt.Of(why, 400)}
		err = c.store.Hosts.WaitForEgress(ctx, cause, politeness.Wait{For: browserWait, Why: "a worker with Chromium: " + cause.Detail})
	}
	if err != nil {
		return Step{}, err
	}
	return c.Plan(ctx, host)
}
