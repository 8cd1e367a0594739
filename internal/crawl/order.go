package crawl

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Lay lays an order out by host. A seed on the host of a site entry is read by
// that entry's rules, and its interface is read in place of its pages.
func Lay(p *profile.Profile, order store.Order) store.NewCrawl {
	type shareKey struct{ host, site string }
	shares, sites := map[shareKey]*store.NewShare{}, p.IndexSites()
	var list []*store.NewShare
	shareFor := func(u weburl.URL, site profile.Site) *store.NewShare {
		key := shareKey{u.Host(), site.Name}
		if shares[key] == nil {
			shares[key] = &store.NewShare{Host: key.host, Scope: scopeFor(p, site, order)}
			shares[key].Interface, _ = site.InterfaceURL()
			list = append(list, shares[key])
		}
		return shares[key]
	}
	for _, seed := range order.Seeds {
		site := sites.For(seed)
		start, hasInterface := site.InterfaceURL()
		if hasInterface {
			shareFor(start, site)
		}
		if share := shareFor(seed, site); seed != start {
			share.Seeds = append(share.Seeds, seed)
		}
	}

	crawl := store.NewCrawl{Title: title(order.Seeds)}
	var scopes []string
	for _, share := range list {
		crawl.Shares = append(crawl.Shares, *share)
		scope, _ := json.Marshal(share.Scope)
		scopes = append(scopes, share.Host+string(scope))
	}
	urls := make([]string, len(order.Seeds))
	for i, seed := range order.Seeds {
		urls[i] = seed.String()
	}
	slices.Sort(urls)
	slices.Sort(scopes)
	// In parts, so that a million seeds are never joined into one text.
	for part := range slices.Chunk(slices.Compact(urls), 1000) {
		scopes = append(scopes, store.Digest(part...))
	}
	crawl.Key = store.Digest(scopes...)
	return crawl
}

// scopeFor lets the order's settings go before the site's, and those before the
// profile's. Of two paces the longer counts.
func scopeFor(p *profile.Profile, site profile.Site, order store.Order) store.Scope {
	scope := store.Scope{
		Site:         site.Name,
		Depth:        *cmp.Or(order.Depth, site.Depth, &p.Collect.Depth),
		MaxPages:     *cmp.Or(order.MaxPages, site.MaxPages, &p.Collect.MaxPages),
		Pace:         cmp.Or(order.Pace, site.Pace),
		Include:      site.Include,
		Exclude:      slices.Concat(site.Exclude, order.Exclude),
		AllowPrivate: order.AllowPrivate,
	}
	if site.Pace != nil && *site.Pace > *scope.Pace {
		scope.Pace = site.Pace
	}
	if len(order.Include) > 0 {
		scope.Include = order.Include
	}
	return scope
}

func title(seeds []weburl.URL) string {
	switch len(seeds) {
	case 0:
		return ""
	case 1:
		return seeds[0].String()
	}
	return fmt.Sprintf("%s and %d more", seeds[0], len(seeds)-1)
}

// BeginScheduled begins a schedule's next crawl, or returns the one that is
// still running. The ID is empty if the schedule is cancelled.
func (c *Crawler) BeginScheduled(ctx context.Context, id string) (string, error) {
	schedule, err := c.store.Schedule(ctx, id)
	if err != nil || schedule.Cancelled {
		return "", err
	}
	p, err := c.store.Profile(ctx)
	if err != nil {
		return "", err
	}
	laid := Lay(p, schedule.Order)
	laid.Schedule, laid.Suspended = id, c.LeaveSchedules
	crawl, _, err := c.store.BeginCrawl(ctx, laid)
	return crawl.ID, err
}
