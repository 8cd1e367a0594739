package crawl

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/robots"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// checkPatience is the longest wait that Check sits through.
const checkPatience = 2 * time.Minute

// Probe is the answer to "may we fetch this, and why".
type Probe struct {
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
	// Body is the page, if it is allowed and was read.
	Body []byte `json:"-"`

	id    string
	rules map[weburl.URL]robots.Verdict
}

// The methods that the reader calls do nothing outside a check.

func (p *Probe) crawl() string {
	if p == nil {
		return ""
	}
	return p.id
}

func (p *Probe) noteRule(u weburl.URL, rules *robots.Rules) {
	if p != nil {
		p.rules[u] = rules.Check(u)
	}
}

func (p *Probe) keep(body []byte) {
	if p != nil {
		p.Body = bytes.Clone(body)
	}
}

func (p *Probe) note(u weburl.URL, status int, outcome reason.Reason, detail string) {
	if p == nil {
		return
	}
	p.Status, p.Reason, p.Detail, p.Rule, p.Line = status, outcome, detail, p.rules[u].Rule, p.rules[u].Line
	stopped := outcome == reason.Challenge || outcome == reason.Refused || outcome == reason.Throttled || outcome == reason.Redirected
	if p.Allowed = status != 0 && !outcome.Forbids() && !stopped; !p.Allowed {
		p.Body = nil
	}
	if u != p.URL {
		p.FinalURL = u
	}
}

// Check takes one URL through every check and, if they pass, requests it, since
// a page's own reservations show only then. It is paced and logged like any
// request, and stores no records. Crawls on the host stand back meanwhile.
func (c *Crawler) Check(ctx context.Context, u weburl.URL, allowPrivate bool) (*Probe, error) {
	p, err := c.store.Profile(ctx)
	if err != nil {
		return nil, err
	}
	site := p.IndexSites().For(u)
	scope := scopeFor(p, site, store.Order{Depth: new(0), AllowPrivate: allowPrivate})
	share := store.NewShare{Host: u.Host(), Scope: scope, Seeds: []weburl.URL{u}}
	if kindAt(site, u) == store.Interface {
		share.Seeds, share.Interface = nil, u
	}
	crawl, _, err := c.store.BeginCrawl(ctx, store.NewCrawl{
		Key: store.Digest("check", u.String(), time.Now().String()), Title: u.String(), Probe: true,
		Shares: []store.NewShare{share},
	})
	if err != nil {
		return nil, err
	}
	probe := &Probe{URL: u, id: crawl.ID, rules: map[weburl.URL]robots.Verdict{}}
	release := c.store.KeepHolding(ctx, crawl.ID)
	err = c.drive(ctx, crawl.ID, probe)
	release()
	if err == nil && (probe.Reason == "" || probe.Reason == reason.Redirected) {
		// The URL, or the last redirect's target, was refused as it was queued.
		var sum store.Summary
		sum, err = c.store.Summarise(ctx, crawl)
		for _, outcome := range sum.Outcomes {
			if outcome.Reason != reason.Redirected {
				probe.note(weburl.MustParse(outcome.Example), 0, outcome.Reason, outcome.Detail)
			}
		}
	}
	return probe, errors.Join(err, c.store.DropCrawl(context.WithoutCancel(ctx), crawl.ID))
}

// kindAt takes the address of a site's interface for that, whatever the query.
func kindAt(site profile.Site, u weburl.URL) store.Kind {
	file := func(u weburl.URL) string { return strings.SplitN(u.String(), "?", 2)[0] }
	if start, ok := site.InterfaceURL(); ok && file(start) == file(u) {
		return store.Interface
	}
	return store.HTMLPage
}

// Drive does a crawl's work in this goroutine, without Temporal, one host at a time.
func (c *Crawler) Drive(ctx context.Context, crawl string) error { return c.drive(ctx, crawl, nil) }

func (c *Crawler) drive(ctx context.Context, crawl string, probe *Probe) error {
	for {
		hosts, err := c.store.OpenHosts(ctx, crawl)
		if err != nil || len(hosts) == 0 {
			return err
		}
		if err := c.approach(ctx, crawl, hosts[0], probe); err != nil {
			return err
		}
		step := Step{Do: ReadRobots}
		for step.Do == ReadRobots || step.Do == ReadPages {
			if step.Wait > checkPatience {
				return fmt.Errorf("%s must be left alone for %s (%s)", hosts[0], step.Wait.Round(time.Second), step.Why)
			}
			select {
			case <-time.After(step.Wait):
			case <-ctx.Done():
			}
			if step, err = c.Run(ctx, Turn{Host: hosts[0], Do: step.Do, probe: probe}); err != nil {
				return err
			}
		}
		if step.State == store.Paused && step.Crawl != "" {
			if probe != nil {
				probe.note(probe.URL, 0, reason.Paused, step.Why)
			}
			return nil
		}
	}
}

// approach makes sure that the crawl has work on an open host. A probe renews a
// hold that has lapsed, and lets a crawl's request in flight end, whose answer
// it would otherwise make stale.
func (c *Crawler) approach(ctx context.Context, id, host string, probe *Probe) error {
	if probe == nil {
		crawl, err := c.store.Crawl(ctx, id)
		if err == nil && crawl.State == store.Suspended {
			err = errors.New("the crawl is suspended")
		}
		return err
	}
	if err := c.store.HoldCrawl(ctx, id); err != nil {
		return err
	}
	for {
		work, err := c.store.Work(ctx, host, id)
		if err != nil || !work.Host.Leased || !work.Now.Before(work.Host.LastEnd) {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
}
