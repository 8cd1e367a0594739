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
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// How many frontier items are loaded at once: few while requests may change the
// order, many while everything is being skipped.
const smallBatch, largeBatch = 16, 512

// queueChunk keeps a host with many known pages from holding up other writers.
const queueChunk = 2000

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
	// requestsBefore were the session's when the run began.
	requestsBefore int
}

func newRun(c *Crawler, session *gate.Session, turn Turn, work store.Work, deadline time.Time) *run {
	p, scope := work.Profile, work.HostCrawl.Scope
	r := &run{
		Crawler: c, Work: work, session: session, turn: turn, deadline: deadline, filter: scope.Filter(p), requestsBefore: session.Requests,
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
	for _, stored := range visits {
		v := r.newVisit(stored)
		refusal := v.refusal()
		if refusal.Reason == "" {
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
	if len(skips.Settled) == 0 {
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
	return r.committed(ctx, receipt)
}

// committed sweeps what a commit has hidden, before the host's next page.
func (r *run) committed(ctx context.Context, receipt store.Receipt) error {
	r.HostCrawl.Over = r.HostCrawl.Over || receipt.Admission.Over
	r.over = r.over || receipt.Stale || len(receipt.Withdrawing) > 0
	slices.Sort(receipt.Withdrawing)
	return ledger.Finish(ctx, r.store, slices.Compact(receipt.Withdrawing)...)
}

// follows reports whether the crawl goes beyond the URLs that it was given.
func (r *run) follows() bool {
	return r.HostCrawl.Scope.Depth > 0 && !r.HostCrawl.Scope.Guest && r.site.Interface == nil
}

// queuePastPages queues the pages that hold data, so that they are revisited even
// when nothing links to them any more. Where an interface has taken over, they
// come up to be withdrawn.
func (r *run) queuePastPages(ctx context.Context, stage frontier.Stage) (err error) {
	var pages []frontier.PastPage
	var dropped []string
	if r.HostCrawl.Stage = stage; r.follows() || r.site.Interface != nil {
		pages, err = r.store.Pages.WithData(ctx, r.Host.Name)
	}
	if err == nil && stage == frontier.OwnPagesQueued && r.site.Name != "" && r.site.Leads() {
		entry, _ := r.Profile.Site(r.site.Entry())
		dropped, err = r.store.Pages.OfOtherInterfaces(ctx, entry)
	}
	var items []frontier.Item
	var aliases []facts.Copy
	for _, page := range pages {
		if clean := r.filter.Clean(page.URL); clean != page.URL && page.Depth > 0 && r.follows() { // a seed stands as it was given
			aliases, page.URL = append(aliases, facts.Copy{Key: frontier.Key(page.URL), Of: frontier.Key(clean)}), clean
		}
		item, due := r.HostCrawl.Revisit(page, r.Crawl.Key)
		if _, ok := r.filter.Admits(page.URL); ok && (due || r.site.Interface != nil) && r.siteAt(page.URL).Name == r.site.Name {
			items = append(items, item)
		}
	}
	for chunk := range slices.Chunk(aliases, queueChunk) {
		if err == nil && !r.over {
			err = r.commit(ctx, store.Commit{Facts: facts.Diff{Aliases: chunk}})
		}
	}
	for chunk := range slices.Chunk(r.spareBudget(items, len(items)), queueChunk) {
		if err == nil && !r.over {
			err = r.commit(ctx, store.Commit{Advance: store.Advance{Candidates: frontier.Candidates{Items: chunk}}})
		}
	}
	if err != nil || r.over {
		return err
	}
	return r.commit(ctx, store.Commit{Advance: store.Advance{NewStage: true}, Facts: facts.DropInterface(dropped)})
}

// judgeTime bounds what a site's rules and links can cost in spareBudget.
const judgeTime = time.Second

// spareBudget takes the pages that will be refused, by the rules at hand, off the
// budget. They are still queued, to be logged and withdrawn, up to most.
func (r *run) spareBudget(items []frontier.Item, most int) []frontier.Item {
	kept, until := items[:0], time.Now().Add(judgeTime)
	for _, item := range items {
		if item.Kind == frontier.HTMLPage && time.Now().Before(until) && r.willBeForbidden(item) {
			if most--; most < 0 {
				continue
			}
			item.Budgeted = false
		}
		kept = append(kept, item)
	}
	return kept
}

func (r *run) willBeForbidden(item frontier.Item) bool {
	why := r.session.Refusal(item.URL).Reason
	return why.Forbids() && why != reason.OptedOut || r.hasInterface(item)
}
