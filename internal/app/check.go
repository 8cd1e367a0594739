package app

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/document"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/gate"
	"github.com/galateo-crawler/galateo/internal/ledger"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/render"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/subresource"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

const (
	// checkPatience is the longest wait that Check sits through.
	checkPatience = 2 * time.Minute
	// standBack is how long crawls wait for a check beyond its next slot.
	standBack = 4 * time.Second
)

// Checked is the answer to "may we fetch this, and why".
type Checked struct {
	URL weburl.URL `json:"url"`
	// Allowed says that no rule forbids fetching and using the page.
	Allowed bool          `json:"allowed"`
	Reason  reason.Reason `json:"reason"`
	Detail  string        `json:"detail,omitempty"`
	// Rule and Line are the deciding line of robots.txt, if one matched.
	Rule     string     `json:"rule,omitempty"`
	Line     int        `json:"line,omitempty"`
	Status   int        `json:"status,omitempty"`
	FinalURL weburl.URL `json:"final_url,omitzero"`
	// Refused is what a rendered page did not get.
	Refused []subresource.Refusal `json:"refused,omitempty"`
	// Body is the page, if it is allowed and was read.
	Body []byte `json:"-"`
}

type check struct {
	Checked
	store   *store.Store
	gate    *gate.Gate
	session *gate.Session
	view    gate.View
	site    profile.Site
	browser *render.Pool
	// hosts are those that crawls have stood back from.
	hosts []string
}

// Check takes one URL to the gate and, if that lets it pass, requests it, since a
// page's own reservations show only then. It is paced and logged like any request,
// and stores no records. Crawls on the host stand back meanwhile. With a browser, the
// page's scripts are run.
func Check(ctx context.Context, s *store.Store, g *gate.Gate, u weburl.URL, allowPrivate bool, browser *render.Pool) (Checked, error) {
	p, err := s.Settings.Profile(ctx)
	if err != nil {
		return Checked{}, err
	}
	since, err := s.Now(ctx)
	sites := p.IndexSites()
	c := &check{Checked: Checked{URL: u}, store: s, gate: g, session: g.Session(), site: sites.For(u).On(since), browser: browser}
	defer c.session.Close()
	scope := frontier.ScopeFor(p, c.site, frontier.Spec{})
	c.view = gate.View{
		Profile: p, Crawl: "check-" + strings.ToLower(rand.Text()[:12]), Check: true, Since: since, Exclude: scope.Filter(p).Exclude, Sit: c.sit,
		SiteOf: func(frontier.Item) profile.Site { return c.site },
		Pace:   func(u weburl.URL) time.Duration { return politeness.Pace(p, scope.Pace, c.site, sites.For(u)) },
	}
	for item := &(frontier.Item{URL: u, Kind: kindAt(c.site, u), Trail: frontier.Trail{Seed: true}}); item != nil && err == nil; {
		c.view.AllowPrivate = allowPrivate && item.URL.Host() == u.Host()
		item, err = c.visit(ctx, *item)
	}
	ctx = context.WithoutCancel(ctx)
	for _, host := range c.hosts {
		err = errors.Join(err, s.Hosts.Reserve(ctx, host, 0))
	}
	return c.Checked, errors.Join(err, ledger.Finish(ctx, s, c.hosts...))
}

// kindAt takes the address of a site's interface for that, whatever the query.
func kindAt(site profile.Site, u weburl.URL) frontier.Kind {
	if start, ok := site.InterfaceURL(); ok && start.Origin() == u.Origin() && start.Path() == u.Path() {
		return frontier.Interface
	}
	return frontier.HTMLPage
}

func (c *check) sit(ctx context.Context, wait gate.Wait) bool {
	if wait.For > checkPatience || c.store.Hosts.Reserve(ctx, c.view.Host.Name, wait.For+standBack) != nil {
		return false
	}
	select {
	case <-time.After(wait.For):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// visit takes an item to the gate once, and returns the one to take there next.
func (c *check) visit(ctx context.Context, item frontier.Item) (next *frontier.Item, err error) {
	host := item.URL.Host()
	work, err := c.store.Frontier.Work(ctx, host)
	if err != nil {
		return nil, err
	}
	stored, err := c.store.Pages.Get(ctx, item.URL)
	if err != nil {
		return nil, err
	}
	if host != c.view.Host.Name {
		c.hosts = append(c.hosts, host)
	}
	c.view.Host, c.view.OptOuts, c.view.Now = politeness.Host{Name: host, Version: politeness.AnyVersion}, work.OptOuts, work.Now
	c.session.Reset(c.view)
	header, visit := http.Header{}, facts.Visit{Item: item, Page: stored}
	if c.site.AcceptLanguage != "" {
		header.Set("Accept-Language", c.site.AcceptLanguage)
	}
	var result gate.Result
	if pattern, excluded := c.view.Exclude.Match(item.URL); excluded && len(item.Via) > 0 {
		result.Refusal = politeness.Refusal{Reason: reason.Excluded, Detail: pattern}
	} else if result, err = c.session.Do(ctx, item, header); err != nil || result.Stale {
		return &item, err
	}
	if result.Wait != nil {
		return nil, fmt.Errorf("%s must be left alone for %s (%s)", host, result.Wait.For.Round(time.Second), result.Wait.Why)
	}
	if result.Capture == nil {
		c.note(item.URL, 0, result.Refusal.Reason, result.Refusal.Detail)
		logged := store.Decision{Host: host, Crawl: c.view.Crawl, Kind: item.Kind, URL: item.URL.String(), Reason: c.Reason, Detail: c.Detail}
		_, err = c.session.Commit(ctx, store.Commit{Log: []store.Decision{logged}, Facts: visit.Checked(c.Reason)})
		return nil, err
	}
	capture := result.Capture
	next = c.answer(item, capture)
	c.note(item.URL, capture.Status, capture.Outcome, capture.Detail)
	var page subresource.Response
	if c.browser != nil && c.Body != nil && item.Kind == frontier.HTMLPage && document.IsHTML(capture.Header) && (document.Outcome{Reason: c.Reason}).RunsScripts() {
		page = subresource.Response{
			Request: subresource.Request{URL: item.URL, Kind: subresource.Page}, Language: c.site.AcceptLanguage,
			Outcome: reason.OK, Header: subresource.KeptHeaders(capture.Header), Body: c.Body, CheckedAt: capture.At,
		}
	}
	_, err = c.session.Finish(ctx, capture, func(context.Context) (store.Commit, error) { return store.Commit{Facts: visit.Checked(c.Reason)}, nil })
	if err == nil && page.Usable() {
		err = c.render(ctx, visit, page)
	}
	return next, err
}

// answer refines the capture's outcome, and returns where it redirects.
func (c *check) answer(item frontier.Item, capture *gate.Capture) *frontier.Item {
	switch capture.Outcome {
	case reason.Redirected:
		next, err := capture.Redirect(item, "")
		if err == nil {
			return &next
		}
		capture.Outcome, capture.Detail = reason.BadRedirect, err.Error()
	case reason.OK:
		page := capture.Document(item)
		x := c.gate.Extract(document.NewExtractor(c.view.Profile, c.site), page)
		outcome := x.Outcome(page, politeness.Bot(c.view.Profile))
		if outcome.Reason == reason.Redirected {
			capture.Outcome, capture.Refresh = outcome.Reason, x.Refresh
			return c.answer(item, capture)
		}
		if capture.Outcome, capture.Detail = outcome.Reason, outcome.Detail; page.Body != nil && outcome.Reason != reason.NotHTML {
			if body, err := page.Body.Bytes(document.Limit(item, page.Header)); err == nil {
				c.Body = bytes.Clone(body)
			}
		}
	}
	return nil
}

func (c *check) note(u weburl.URL, status int, outcome reason.Reason, detail string) {
	c.Status, c.Reason, c.Detail, c.Rule, c.Line = status, outcome, detail, "", 0
	if rules := c.session.Robots(u); rules != nil {
		verdict := rules.Check(u)
		c.Rule, c.Line = verdict.Rule, verdict.Line
	}
	stopped := outcome == reason.Challenge || outcome == reason.Refused || outcome == reason.Throttled || outcome == reason.Redirected
	if c.Allowed = status != 0 && !outcome.Forbids() && !stopped; !c.Allowed {
		c.Body = nil
	}
	if u != c.URL {
		c.FinalURL = u
	}
}
