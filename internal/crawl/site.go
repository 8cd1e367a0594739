package crawl

import (
	"cmp"
	"context"
	"slices"

	"github.com/galateo-crawler/galateo/internal/document"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

func (r *run) index() profile.SiteIndex {
	if r.sites == nil {
		r.sites = r.Profile.IndexSites()
	}
	return r.sites
}

// siteAt returns the entry that u falls to, whichever entry's crawl came there.
// The crawl's own counts only on a host without any.
func (r *run) siteAt(u weburl.URL) profile.Site {
	if site := r.index().For(u); site.Name != "" {
		return site
	}
	return r.site
}

// siteOf returns the entry by whose rules an item is read. A file goes by what it
// belongs to, wherever it lies.
func (r *run) siteOf(item frontier.Item) profile.Site {
	switch item.Kind {
	case frontier.HTMLPage:
		return r.siteAt(item.URL)
	case frontier.Sitemap:
		return r.site
	}
	key := cmp.Or(item.Parent, item.Key())
	start, _ := r.site.InterfaceURL()
	owner, err := weburl.Parse(key)
	if err != nil || key == frontier.Key(start) {
		return r.site
	}
	return r.siteAt(owner).On(r.Crawl.StartedAt)
}

// hasInterface reports whether an interface is read in place of the item.
func (r *run) hasInterface(item frontier.Item) bool {
	return item.Kind != frontier.Interface && r.siteOf(item).Interface != nil
}

func (r *run) extractorFor(site profile.Site) *document.Extractor {
	if r.extractors[site.Name] == nil {
		r.extractors[site.Name] = document.NewExtractor(r.Profile, site)
	}
	return r.extractors[site.Name]
}

// withoutOthers drops the pages that their own entry reads in this crawl, unless
// this one's patterns ask for them.
func (r *run) withoutOthers(ctx context.Context, items []frontier.Item) []frontier.Item {
	if len(r.index()[r.Host.Name]) < 2 || !r.filter.Include.Empty() {
		return items
	}
	keys, taken := map[string][]string{}, map[string]bool{}
	for _, item := range items {
		if site := r.siteOf(item).Name; site != r.site.Name {
			keys[site] = append(keys[site], item.Key())
		}
	}
	for site, keys := range keys {
		queued, _ := r.store.Frontier.QueuedBy(ctx, r.HostCrawl, site, keys) // at worst, a page is read twice
		for _, key := range queued {
			taken[key] = true
		}
	}
	return slices.DeleteFunc(items, func(item frontier.Item) bool { return taken[item.Key()] })
}
