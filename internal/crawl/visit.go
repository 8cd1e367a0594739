package crawl

import (
	"context"
	"net/http"

	"github.com/galateo-crawler/galateo/internal/document"
	"github.com/galateo-crawler/galateo/internal/evidence"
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

// visit is one item's way through the gate, and what comes of it.
type visit struct {
	*run
	facts.Visit
	site      profile.Site
	extractor *document.Extractor
	// owner is the host's crawl that gets the links: another's, for its sitemap.
	owner       frontier.HostCrawl
	conditional bool
	storedLinks []frontier.Link
	// yields are the crawl's, with what this page has shown.
	yields frontier.Yields

	capture *gate.Capture
	// decided is the commit, but for the facts of reading.
	decided store.Commit
	reading *facts.Reading
	// evidence is taken while the capture still has its body.
	evidence evidence.Page
}

func (r *run) newVisit(stored facts.Visit) *visit {
	if item := &stored.Item; item.StandsIn() && stored.Page.Key != "" && stored.Page.WithdrawnAt.IsZero() && stored.Page.Parent != item.Parent {
		item.Parent = "" // it is known as a page in its own right, or from another source
	}
	v := &visit{run: r, Visit: stored, site: r.siteOf(stored.Item), owner: r.HostCrawl, yields: r.HostCrawl.Yields}
	v.extractor = r.extractorFor(v.site)
	v.Now, v.CrawlKey, v.CrawlStarted, v.Settings = r.session.Now, r.Crawl.Key, r.Crawl.StartedAt, v.extractor.Settings
	v.Extractor.Seeded = v.Item.Seed && v.Item.Kind == frontier.HTMLPage || v.Page.Extractor.Seeded
	return v
}

// refusal says why the item is not requested, as far as that is known at once.
func (v *visit) refusal() politeness.Refusal {
	switch refusal := v.session.Refusal(v.Item.URL); {
	case refusal.Reason != reason.OptedOut && v.hasInterface(v.Item):
		return politeness.Refusal{Reason: reason.HasInterface}
	case refusal.Reason != "":
		return refusal
	case v.Item.NotWorthRetrying(v.session.Host.Failures):
		return politeness.Refusal{Reason: v.Item.Failed, Detail: "not tried again, since the host's last requests failed too"}
	case v.Item.Kind == frontier.Interface && v.site.Interface == nil:
		return politeness.Refusal{Reason: reason.Excluded, Detail: "the profile no longer has this interface"}
	}
	return politeness.Refusal{}
}

// skip adds to a commit that the item is not requested.
func (v *visit) skip(commit *store.Commit, refusal politeness.Refusal) {
	commit.Settled = append(commit.Settled, store.Settled{Item: v.Item, Outcome: refusal.Reason})
	commit.Log = append(commit.Log, store.Decision{
		Host: v.Host.Name, Crawl: v.Crawl.ID, Kind: v.Item.Kind, URL: v.Item.URL.String(), Reason: refusal.Reason, Detail: refusal.Detail,
	})
	if refusal.Reason == reason.NoKey {
		commit.Facts.Add(v.Unread(refusal.Reason, refusal.Detail))
	} else {
		commit.Facts.Add(v.Skipped(refusal.Reason))
	}
	v.queueSitemaps(commit)
}

// request takes the item to the gate, and commits what comes of it. It returns the
// refusal, if there is one.
func (v *visit) request(ctx context.Context) (_ politeness.Refusal, err error) {
	if v.Item.Owner != 0 {
		if v.owner, err = v.store.Frontier.HostCrawl(ctx, v.Item.Owner); err != nil || v.owner.Over {
			return politeness.Refusal{Reason: reason.OverBudget, Detail: "no room for a further sitemap's pages"}, err
		}
	}
	if refusal, err := v.parentsRefusal(ctx); err != nil || refusal.Reason != "" {
		return refusal, err
	}
	if v.rendering = v.renders(); v.rendering {
		return v.render(ctx)
	}
	header := http.Header{}
	if v.site.AcceptLanguage != "" {
		header.Set("Accept-Language", v.site.AcceptLanguage)
	}
	if v.conditional = v.CanRevalidate(v.wantsLinks()); v.conditional {
		if v.Page.Conditional(header); v.Page.HasLinks && (v.wantsLinks() || v.Page.Kind != frontier.HTMLPage) {
			if v.storedLinks, err = v.store.Pages.Links(ctx, v.Page.Key); err != nil {
				return politeness.Refusal{}, err
			}
		}
	}
	result, err := v.session.Do(ctx, v.Item, header)
	switch {
	case err != nil:
	case result.Stale:
		v.over = true
	case result.Wait != nil:
		v.yield(*result.Wait)
	case result.Capture != nil:
		err = v.finish(ctx, result.Capture)
	}
	return result.Refusal, err
}

// parent returns the page that the item's data stands and falls with, if there is one.
func (v *visit) parent() (u weburl.URL) {
	if v.Item.Parent != "" {
		u, _ = weburl.Parse(v.Item.Parent) // a key is a URL
	}
	return u
}

// parentsRefusal refuses an item whose parent has been opted out since it was queued.
func (v *visit) parentsRefusal(ctx context.Context) (_ politeness.Refusal, err error) {
	parent, optOuts := v.parent(), v.OptOuts
	if parent.IsZero() {
		return politeness.Refusal{}, nil
	}
	if parent.Host() != v.Host.Name {
		optOuts, err = v.store.OptOuts.List(ctx, parent.Host())
	}
	return optOuts.Refusal(parent), err
}

func (v *visit) wantsLinks() bool {
	return v.Item.Kind == frontier.HTMLPage && v.follows()
}

func (v *visit) finish(ctx context.Context, capture *gate.Capture) error {
	return v.conclude(ctx, capture, v.answer)
}

// conclude has answer decide on a capture, and commits that.
func (v *visit) conclude(ctx context.Context, capture *gate.Capture, answer func(context.Context)) error {
	v.capture, v.Now = capture, capture.At
	// The answer is stored even if the turn was cancelled meanwhile, so it is read in full too.
	answering, done := context.WithTimeout(context.WithoutCancel(ctx), politeness.ResponseTime)
	defer done()
	answer(answering)
	v.queueSitemaps(&v.decided)
	var commit store.Commit
	receipt, err := v.session.Finish(ctx, capture, func(ctx context.Context) (_ store.Commit, err error) {
		if capture.Unstorable {
			v.decided, v.reading = store.Commit{}, nil
			v.unread()
		}
		commit = v.decided
		if parent := v.parent(); !parent.IsZero() && parent.Host() != v.Host.Name {
			commit.Parent = parent
		}
		if commit.HostCrawl = v.HostCrawl; v.reading != nil {
			var diff facts.Diff
			if diff, err = ledger.Decide(ctx, v.store, *v.reading); err == nil {
				if commit.Sources != nil {
					commit.Sources.Further = v.Page.HasData && diff.KeepsUnconfirmed()
				}
				v.noteCopy(&commit, diff.Original)
				commit.Kept = v.evidence.Back(diff, v.Item.Kind)
				err = commit.SetFacts(diff, *v.reading)
			}
		}
		v.spend(&commit)
		return commit, err
	})
	if err == nil && commit.Import != nil && !receipt.Stale {
		err = v.store.Imports.Finish(ctx, v.Host.Name)
	}
	if err == nil {
		err = v.admitted(ctx, receipt)
	}
	if err != nil {
		return err
	}
	return v.committed(ctx, commit, receipt)
}

// noteCopy puts on record that the page is a copy, if it has an original.
func (v *visit) noteCopy(commit *store.Commit, original weburl.URL) {
	if !original.IsZero() {
		v.capture.Outcome, v.capture.Detail = reason.Duplicate, "of "+original.String()
		commit.Settled = []store.Settled{{Item: v.Item, Outcome: reason.Duplicate}}
	}
}

// admitted deals with what came of the item's links.
func (v *visit) admitted(ctx context.Context, receipt store.Receipt) error {
	queued := receipt.Admission.Queued+len(receipt.Admission.Promoted) > 0
	// A new page's links queue behind the new pages that are loaded.
	v.reordered = v.reordered || queued && (v.Item.Kind != frontier.HTMLPage || v.Page.Key != "" || len(receipt.Admission.Promoted) > 0)
	if queued || receipt.Stale || v.reading == nil || !v.reading.Continues || len(v.decided.Candidates.Items) == 0 {
		return nil
	}
	v.Page = v.reading.Next
	return v.commit(ctx, store.Commit{Facts: v.Flag(facts.Problem{Kind: facts.Unfinished})})
}

// answer decides on the capture, and leaves the outcome for the log in it.
func (v *visit) answer(ctx context.Context) {
	switch c := v.capture; {
	case c.Outcome == reason.Redirected:
		v.redirect(ctx)
	case c.Outcome == reason.NotModified && v.conditional:
		v.notModified(ctx)
	case c.Outcome == reason.NotModified:
		v.fail(reason.HTTPError, "304 to a request that was not conditional")
	case c.Outcome == reason.OK:
		v.read(ctx)
	default:
		if again, ok := v.Item.Again(c.Outcome, c.Reused); ok && !c.GaveUp() && (!v.Item.Guess || again.Failed == "") {
			v.decided.Again, v.reordered = []frontier.Item{again}, true
		} else {
			v.unread()
		}
	}
}

func (v *visit) fail(outcome reason.Reason, detail string) {
	v.capture.Outcome, v.capture.Detail = outcome, detail
	v.unread()
}

// unread ends an item whose content was not seen.
func (v *visit) unread() {
	v.settle(facts.Notes{})
	v.decided.Facts = v.Unread(v.capture.Outcome, v.capture.Detail)
}

func (v *visit) settle(notes facts.Notes) {
	v.decided.Settled = []store.Settled{{Item: v.Item, Outcome: v.capture.Outcome, Notes: notes}}
}
