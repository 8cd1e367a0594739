package crawl

import (
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
)

// putOff adds to a commit that the item sinks, or that the budget is used up, and
// reports whether it is so.
func (v *visit) putOff(commit *store.Commit) bool {
	if !v.HostCrawl.Affords(v.Item) {
		commit.Cut, v.reordered = &v.Item, true
		return true
	}
	later, sinks := v.HostCrawl.Defer(v.Item, v.Page.Key != "")
	if sinks {
		commit.Deferred = append(commit.Deferred, store.Deferred{Key: v.Item.Key(), To: later})
	}
	return sinks
}

// appraise returns what a page that was read or confirmed is worth.
func (v *visit) appraise(page facts.Page, links []frontier.Link, priced bool) (worth frontier.Worth) {
	if page.Kind != frontier.HTMLPage {
		return frontier.OwnData
	}
	canonicalPath, _, _ := strings.Cut(page.Canonical, "?")
	worth, v.yields = v.yields.Appraise(page.URL, frontier.Sample{
		Digest: page.Digest, Priced: priced || !page.Alternate.IsZero(), View: canonicalPath == page.URL.Origin()+page.URL.Path(), Links: links,
	})
	return worth
}

// spend adds to a commit what its request has cost and paid.
func (v *visit) spend(commit *store.Commit) {
	commit.Spent = v.Item.OnBudget()
	if v.Item.Kind != frontier.HTMLPage || !v.follows() || len(commit.Settled) == 0 {
		return
	}
	worth := frontier.Nothing
	if outcome := commit.Settled[0].Outcome; outcome == reason.Redirected {
		worth = frontier.Leads
	} else if v.reading != nil && outcome != reason.Duplicate {
		worth = v.reading.Next.Worth
	}
	commit.Yields = new(v.yields.With(v.Item, worth))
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
