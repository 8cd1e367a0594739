package crawl

import (
	"cmp"
	"context"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/reservation"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// discover adds to the commit what a page, sitemap or interface leads to.
func (v *visit) discover(ctx context.Context, links []frontier.Link, page facts.Page, verdict reservation.Verdict) {
	var found frontier.Candidates
	var files []frontier.Item
	continues := page.Kind == frontier.Interface && len(links) > 0
	if v.reading != nil {
		v.reading.Continues = continues
	}
	switch {
	case verdict.Reserved:
	case page.Kind == frontier.Sitemap:
		listing := frontier.Listing{File: v.Item, Links: v.filter.CleanLinks(links), CrawlKey: v.CrawlKey, ReadBefore: v.Page.CheckedAt}
		listing.Stored, _ = v.store.Pages.Listed(ctx, listing.Links) // without them, only the order suffers
		found, files = v.owner.InSitemap(listing, v.owner.Scope.Filter(v.Profile))
		found.Items, found.Left = v.owner.Choose(listing, v.spareBudget(found.Items, frontier.MaxRefused))
	case verdict.NoFollow:
	case continues:
		trail := frontier.Trail{Family: page.Family, Parent: cmp.Or(page.Parent, page.Key)}
		found.Items = []frontier.Item{{URL: links[0].URL, Kind: frontier.Interface, Trail: trail, Priority: frontier.FollowUp, Budgeted: true}}
	case v.wantsLinks() && !v.HostCrawl.Over:
		found = v.HostCrawl.OnPage(links, v.Item.Depth, v.filter, v.mentions)
		found.Items, found.Beyond = v.spareBudget(found.Items, frontier.MaxRefused), v.spareBudget(found.Beyond, 0)
	}
	if v.owner.ID == v.HostCrawl.ID {
		found.Items = v.withoutOthers(ctx, found.Items)
		v.decided.Candidates.Add(found)
	} else {
		v.decided.Owner, v.decided.ForOwner = v.owner, found
	}
	if !page.Alternate.IsZero() {
		files = append(files, frontier.Item{URL: page.Alternate, Kind: frontier.Alternate, Priority: frontier.FollowUp, Trail: frontier.Trail{Parent: page.Key}})
	}
	v.queue(&v.decided, false, files...)
}

// queue adds items that go before the loaded ones, and may lie on other hosts.
func (v *visit) queue(commit *store.Commit, adopt bool, items ...frontier.Item) {
	for _, item := range items {
		if item.URL.Host() == v.Host.Name {
			commit.Candidates.Items, v.reordered = append(commit.Candidates.Items, item), true
		} else {
			commit.Handovers = append(commit.Handovers, frontier.Handover{Item: item, Adopt: adopt, Site: v.index().For(item.URL).Name})
		}
	}
}

// queueSitemaps adds the sitemaps that the robots.txt of the item's origin names.
func (v *visit) queueSitemaps(commit *store.Commit) {
	u := v.Item.URL
	rules := v.session.Robots(u)
	if rules == nil || !v.follows() || v.sitemapsQueued[u.Origin()] {
		return
	}
	// A guess is worth a request only where a page could be read.
	if named := rules.Sitemaps(u); len(named) > 0 || v.reading != nil && v.Item.Kind == frontier.HTMLPage {
		v.sitemapsQueued[u.Origin()] = true
		v.queue(commit, false, v.HostCrawl.NamedSitemaps(u, named, v.filter)...)
	}
}

// redirect queues the target as a new item, which then passes every check for its
// own host.
func (v *visit) redirect(ctx context.Context) {
	next, err := v.capture.Redirect(v.Item, v.Page.Family)
	if err != nil {
		v.fail(reason.BadRedirect, err.Error())
		return
	}
	if v.Item.GuessedWrong(next.URL) {
		v.settle(facts.Notes{})
		return
	}
	permanent := v.capture.Permanent()
	if clean := v.filter.Clean(next.URL); permanent && clean != next.URL && next.Kind == frontier.HTMLPage {
		next, permanent = v.Item.RedirectWithSession(next.URL, clean, v.Page.Family)
	}
	target := next.URL
	to := facts.Redirect{Permanent: permanent, End: next.Key()}
	if pattern, excluded := v.filter.Exclude.Match(target); excluded {
		v.decided.Candidates.Refused, to.Outcome = []frontier.Refused{{Item: next, Reason: reason.Excluded, Detail: pattern}}, reason.Excluded
	} else if v.queue(&v.decided, v.Item.Seed || v.Item.Kind == frontier.Interface, next); len(v.Movers) > 0 || permanent && v.Page.Key != "" {
		to.End, to.Outcome = v.follow(ctx, target)
	}
	v.Item.To, v.reordered = target, true
	v.settle(facts.Notes{})
	v.decided.Facts = v.Redirected(to)
}

// follow returns the last URL that this crawl knows on the way from u, and what
// came of it if it is settled. Without the store's answer a move has not arrived.
func (v *visit) follow(ctx context.Context, u weburl.URL) (end string, outcome reason.Reason) {
	for hops := 0; hops < frontier.MaxRedirects && u != v.Item.URL && !u.IsZero(); hops++ {
		if _, covered := v.OptOuts.Covering(u); covered {
			return frontier.Key(u), reason.OptedOut
		}
		entry, _, _ := v.store.Frontier.Entry(ctx, v.Crawl.ID, u)
		if entry.Outcome != reason.Redirected {
			return frontier.Key(u), entry.Outcome
		}
		u = entry.To
	}
	return "", reason.BadRedirect
}
