package frontier

import (
	"time"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/sitemap"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

const (
	// MaxRefused bounds the log entries that one page or sitemap causes for one cause.
	MaxRefused = 200
	// maxIndexDepth is how many indexes may stand above a sitemap.
	maxIndexDepth = 3
)

// discovery gathers candidates.
type discovery struct {
	Candidates
	excluded map[string]int
}

func (d *discovery) exclude(item Item, why string) {
	if d.excluded == nil {
		d.excluded = map[string]int{}
	}
	if d.excluded[why]++; d.excluded[why] <= MaxRefused {
		d.Refused = append(d.Refused, Refused{item, reason.Excluded, why})
	}
}

// Mentions holds the least depth at which each link was offered to the frontier,
// to spare the store the menus that every page repeats.
type Mentions map[weburl.URL]int

// OnPage applies the filter to a page's links, which lie at the given depth.
func (m Mentions) OnPage(links []Link, depth int, filter Filter) Candidates {
	var d discovery
	for _, l := range links {
		l.URL = filter.Clean(l.URL)
		if least, ok := m[l.URL]; ok && least <= depth {
			continue
		}
		m[l.URL] = depth
		item := Item{URL: l.URL, Kind: HTMLPage, Depth: depth, Priority: NewPage, Budgeted: true}
		if why, ok := filter.Admits(l.URL); ok {
			d.Items = append(d.Items, item)
		} else {
			d.exclude(item, why)
		}
	}
	return d.Candidates
}

// NamedSitemaps returns the items for the sitemaps that the robots.txt of u's origin names.
func (h HostCrawl) NamedSitemaps(u weburl.URL, named []weburl.URL) (items []Item) {
	for _, target := range named[:min(len(named), h.Scope.maxSitemaps()+1)] {
		items = append(items, Item{URL: target, Kind: Sitemap, Priority: SitemapFile, Trail: Trail{Owner: h.ID}})
	}
	return items
}

// InSitemap applies the scope of the host that it lists to a sitemap's entries,
// and returns its pages and its further sitemaps. One that robots.txt names may
// list the whole host, and its pages count as one link away. One given as a seed
// lists its own folder, and its pages count as seeds.
func InSitemap(file Item, links []Link, host string, filter Filter, lastChecked map[string]time.Time) (pages Candidates, sitemaps []Item) {
	var d discovery
	for _, l := range links {
		if l.Kind == HTMLPage {
			l.URL = filter.Clean(l.URL)
		}
		item := Item{URL: l.URL, Kind: l.Kind, Priority: NewPage, Budgeted: true}
		listed := sitemap.InScope(file.URL, l.URL)
		if file.Owner != 0 {
			item.Depth, listed = 1, l.URL.Host() == host
		}
		if checked, known := lastChecked[item.Key()]; known && changedSince(l.Modified, checked) {
			item.Priority = ChangedPage
		}
		why, ok := filter.Admits(l.URL)
		switch {
		case l.Kind == Sitemap && file.Depth >= maxIndexDepth:
			d.exclude(item, "sitemap indexes are followed 3 deep")
		case l.Kind == Sitemap && l.URL.Host() == file.URL.Host():
			sitemaps = append(sitemaps, Item{URL: l.URL, Kind: Sitemap, Depth: file.Depth + 1, Priority: SitemapFile, Trail: Trail{Owner: file.Owner}})
		case l.Kind == Sitemap || !listed:
			d.exclude(item, "outside what its sitemap may list")
		case !ok:
			d.exclude(item, why)
		case !l.URL.LooksLikeAsset():
			d.Items = append(d.Items, item)
		}
	}
	return d.Candidates, sitemaps
}

// changedSince lets a lastmod without a time of day stand for that whole day.
func changedSince(modified, checked time.Time) bool {
	if modified.Equal(modified.Truncate(24 * time.Hour)) {
		modified = modified.Add(24 * time.Hour)
	}
	return !modified.Before(checked.Truncate(time.Second))
}
