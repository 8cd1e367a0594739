package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/galateo-crawler/galateo/internal/browse"
	"github.com/galateo-crawler/galateo/internal/document"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/subresource"
)

// render runs the scripts of a page that has passed, and judges what they make of it.
func (c *check) render(ctx context.Context, visit facts.Visit, page subresource.Response) error {
	rendering, err := c.runScripts(ctx, page)
	if err != nil {
		return err
	}
	extractor, served := document.NewExtractor(c.view.Profile, c.site), browse.Served(page, visit.Item)
	capture := rendering.Capture(served, c.gate.Extract(extractor, served))
	outcome := document.Outcome{Reason: rendering.Failure}
	if rendering.Failure == "" {
		outcome = c.gate.Extract(extractor, capture).Outcome(capture, politeness.Bot(c.view.Profile))
	}
	c.Body, c.Refused = rendering.DOM, capture.Rendered.Refused
	if c.note(page.URL, c.Status, outcome.Reason, outcome.Detail); c.Reason == reason.OK || c.Reason == reason.NoData || c.Reason == reason.Filtered {
		return nil
	}
	logged := store.Decision{Host: page.URL.Host(), Crawl: c.view.Crawl, Kind: frontier.HTMLPage, URL: page.URL.String(), Reason: c.Reason, Detail: c.Detail}
	_, err = c.session.Commit(ctx, store.Commit{Log: []store.Decision{logged}, Facts: visit.Checked(c.Reason)})
	return err
}

func (c *check) runScripts(ctx context.Context, page subresource.Response) (browse.Rendering, error) {
	loader := &browse.Loader{Store: c.store, Gate: c.gate, Browser: c.browser, Session: c.session}
	defer loader.Close()
	for {
		rendering, err := loader.Render(ctx, page, subresource.Progress{}, c.site.OtherHosts())
		interruption, interrupted := errors.AsType[browse.Interruption](err)
		if !interrupted || ctx.Err() != nil {
			return rendering, errors.Join(err, ctx.Err())
		}
		if wait := interruption.Wait; wait != nil {
			return rendering, fmt.Errorf("a host that the page loads from must be left alone for %s (%s)", wait.For.Round(time.Second), wait.Why)
		}
	}
}
