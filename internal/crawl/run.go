package crawl

import (
	"context"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/browse"
	"github.com/galateo-crawler/galateo/internal/document"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/gate"
	"github.com/galateo-crawler/galateo/internal/ledger"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// How many frontier items are loaded at once: few while requests may change the
// order, many while everything is being skipped.
const smallBatch, largeBatch = 16, 512

// run works on one host's crawl for as long as its view of the host is current.
type run struct {
	*Crawler
	store.Work
	session  *gate.Session
	turn     Turn
	deadline time.Time

	site       profile.Site // the crawl's; siteOf gives an item's
	sites      profile.SiteIndex
	extractors map[string]*document.Extractor
	filter     frontier.Filter
	mentions   frontier.Mentions
	// What this run has told the store already.
	sitemapsQueued, rulesRun map[string]bool
	announced                map[weburl.URL]bool

	// rendering says that the item at hand is a page whose scripts are run.
	rendering bool
	loader    *browse.Loader

	// reordered says that the loaded batch may no longer be what comes next.
	reordered bool
	// over ends the run: with the workflow's next step or else to start again from the store.
	over bool
	next *Step
	// fetchesBefore were the session's when the run began.
	fetchesBefore int
}

func newRun(c *Crawler, session *gate.Session, turn Turn, work store.Work, deadline time.Time) *run {
	p, scope := work.Profile, work.HostCrawl.Scope
	r := &run{
		Crawler: c, Work: work, session: session, turn: turn, deadline: deadline, filter: scope.Filter(p), fetchesBefore: session.Fetches,
		extractors: map[string]*document.Extractor{}, mentions: frontier.Mentions{},
		sitemapsQueued: map[string]bool{}, rulesRun: map[string]bool{}, announced: map[weburl.URL]bool{},
	}
	r.site, _ = p.Site(scope.Site)
	r.site = r.site.On(work.Crawl.StartedAt)
	session.Reset(gate.View{
		Profile: p, Host: work.Host, OptOuts: work.OptOuts, Now: work.Now, Crawl: work.Crawl.ID, Since: work.Crawl.StartedAt,
		GaveUp: work.HostCrawl.GaveUp, AllowPrivate: scope.AllowPrivate, Exclude: r.filter.Exclude, Sit: r.sit, SiteOf: r.siteOf,
		Pace: func(u weburl.URL) time.Duration { return politeness.Pace(p, scope.Pace, r.site, r.index().For(u)) },
	})
	return r
}

// crawl works until the run is over.
func (r *run) crawl(ctx context.Context) (err error) {
	defer func() { r.loader.Close() }()
	for size := smallBatch; err == nil && !r.over; {
		if r.HostCrawl.Stage == frontier.Fresh {
			err = r.queuePastPages(ctx, frontier.OwnPagesQueued)
			continue
		}
		var visits []facts.Visit
		before := r.session.Requests
		switch visits, err = r.store.Frontier.Next(ctx, r.HostCrawl, size); {
		case err != nil:
		case len(visits) > 0:
			err = r.work(ctx, visits)
		case r.HostCrawl.Stage == frontier.OwnPagesQueued && r.follows():
			err = r.queuePastPages(ctx, frontier.AllPagesQueued)
		default:
			err, r.over = r.commit(ctx, store.Commit{Advance: store.Advance{Close: true}}), true
		}
		if size = min(4*size, largeBatch); r.session.Requests > before {
			size = smallBatch
		}
		if !r.over && time.Now().After(r.deadline) {
			r.yield(gate.Wait{})
		}
	}
	return err
}

// work deals with a batch. Items that are not requested are settled together.
func (r *run) work(ctx context.Context, visits []facts.Visit) error {
	var skips store.Commit
	r.reordered = false
	discovered := r.HostCrawl.Discovered
	for _, stored := range visits {
		if stored.Item.Priority > frontier.NewPage && r.HostCrawl.Discovered > discovered {
			break // the links that were found meanwhile go first
		}
		v := r.newVisit(stored)
		refusal := v.refusal()
		if refusal.Reason == "" && !v.putOff(&skips) {
			err := r.commitSkips(ctx, &skips)
			if err == nil && !r.over {
				refusal, err = v.request(ctx)
			}
			if err != nil {
				return err
			}
		}
		if refusal.Reason != "" {
			v.skip(&skips, refusal)
		}
		if r.over || r.reordered {
			break
		}
	}
	return r.commitSkips(ctx, &skips)
}

func (r *run) commitSkips(ctx context.Context, skips *store.Commit) error {
	if len(skips.Settled)+len(skips.Deferred) == 0 && skips.Cut == nil {
		return nil
	}
	commit := *skips
	*skips = store.Commit{}
	err := r.commit(ctx, commit)
	for i := 0; err == nil && i < len(commit.Settled); i++ {
		r.gate.Count(false, commit.Settled[i].Outcome)
	}
	return err
}

// commit stores what was decided without a request.
func (r *run) commit(ctx context.Context, commit store.Commit) error {
	commit.HostCrawl = r.HostCrawl
	receipt, err := r.session.Commit(ctx, commit)
	if err != nil {
		return err
	}
	return r.committed(ctx, commit, receipt)
}

// committed sweeps what a commit has hidden, before the host's next page.
func (r *run) committed(ctx context.Context, commit store.Commit, receipt store.Receipt) error {
	if !receipt.Stale {
		r.HostCrawl = commit.Advanced(receipt.Admission)
	}
	r.over = r.over || receipt.Stale || len(receipt.Withdrawing) > 0
	slices.Sort(receipt.Withdrawing)
	return ledger.Finish(ctx, r.store, slices.Compact(receipt.Withdrawing)...)
}

// follows reports whether the crawl goes beyond the URLs that it was given.
func (r *run) follows() bool {
	return r.HostCrawl.Scope.Depth > 0 && !r.HostCrawl.Scope.Guest && r.site.Interface == nil
}
