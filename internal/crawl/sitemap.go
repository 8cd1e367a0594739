package crawl

import (
	"context"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/sitemap"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

const (
	// maxSitemaps is how many sitemap files a host gets in one crawl, unless its
	// page budget is very large.
	maxSitemaps = 100
	// maxIndexDepth is how many indexes may stand above a sitemap.
	maxIndexDepth = 3
)

// queueSitemaps queues the sitemaps that the robots.txt of u's origin names.
func (r *reader) queueSitemaps(ctx context.Context, u weburl.URL, named []string) error {
	if !r.follows() {
		return nil
	}
	var items []store.Item
	for _, ref := range named {
		if target, err := u.Resolve(ref); err == nil {
			items = append(items, store.Item{URL: target, Kind: store.Sitemap, Priority: store.SitemapFile, Trail: store.Trail{Owner: r.Share.ID}})
		}
	}
	if len(items) == 0 {
		return nil
	}
	return r.update(ctx, func(t *store.Tx) { r.queueFiles(t, items) })
}

// sitemapLinks reads the response as a sitemap, the latest changes first. With
// an error it still returns what came before.
func (v *visit) sitemapLinks() (links []link, err error) {
	stream, err := v.response.Stream()
	if err != nil {
		return nil, err
	}
	err = sitemap.Read(stream, func(entry sitemap.Entry) {
		if u, err := weburl.Parse(entry.URL); err == nil {
			l := link{url: u, kind: store.HTMLPage, modified: entry.Modified}
			if entry.Index {
				l.kind = store.Sitemap
			}
			links = append(links, l)
		}
	})
	if err == nil && v.response.Cut() {
		err = sitemap.ErrTooLarge
	}
	slices.SortStableFunc(links, func(a, b link) int { return b.modified.Compare(a.modified) })
	return links, err
}

// discoverInSitemap applies the owner's scope to a sitemap's entries. One that
// robots.txt names may list the whole host, and its pages count as one link
// away. One given as a seed lists its own folder, and its pages count as seeds.
func (v *visit) discoverInSitemap(ctx context.Context, links []link, d *discovery) {
	keys := make([]string, len(links))
	for i, l := range links {
		keys[i] = store.PageKey(l.url)
	}
	lastChecked, _ := v.store.LastChecked(ctx, keys) // without them, only the order suffers
	include, exclude := v.patterns(v.owner.Scope)
	for i, l := range links {
		item := store.Item{URL: l.url, Kind: l.kind, Priority: store.NewPage, Budgeted: true}
		listed := sitemap.InScope(v.item.URL, l.url)
		if v.item.Owner != 0 {
			item.Depth, listed = 1, l.url.Host() == v.owner.Host
		}
		if checked, known := lastChecked[keys[i]]; known && changedSince(l.modified, checked) {
			item.Priority = store.ChangedPage
		}
		why, ok := inScope(l.url, include, exclude)
		switch {
		case l.kind == store.Sitemap && v.item.Depth >= maxIndexDepth:
			d.exclude(item, "sitemap indexes are followed 3 deep")
		case l.kind == store.Sitemap && l.url.Host() == v.item.URL.Host():
			d.sitemaps = append(d.sitemaps, store.Item{
				URL: l.url, Kind: store.Sitemap, Depth: v.item.Depth + 1, Priority: store.SitemapFile, Trail: store.Trail{Owner: v.item.Owner},
			})
		case l.kind == store.Sitemap || !listed:
			d.exclude(item, "outside what its sitemap may list")
		case !ok:
			d.exclude(item, why)
		case !l.url.LooksLikeAsset():
			d.items = append(d.items, item)
		}
	}
}

// changedSince lets a lastmod without a time of day stand for that whole day.
func changedSince(modified, checked time.Time) bool {
	if modified.Equal(modified.Truncate(24 * time.Hour)) {
		modified = modified.Add(24 * time.Hour)
	}
	return !modified.Before(checked.Truncate(time.Second))
}
