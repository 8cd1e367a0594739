package frontier

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/sitemap"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// maxIndexDepth is how many indexes may stand above a sitemap.
const maxIndexDepth = 3

// NamedSitemaps returns the items for the sitemaps that the robots.txt of u's origin
// names or, if that names none, for the usual address.
func (h HostCrawl) NamedSitemaps(u weburl.URL, named []weburl.URL, filter Filter) (items []Item) {
	trail := Trail{Owner: h.ID, Guess: len(named) == 0}
	if usual, _ := u.Resolve("/sitemap.xml"); trail.Guess {
		if _, excluded := filter.Exclude.Match(usual); !excluded {
			named = []weburl.URL{usual}
		}
	}
	for _, target := range named[:min(len(named), h.Scope.maxSitemaps()+1)] {
		items = append(items, Item{URL: target, Kind: Sitemap, Priority: SitemapFile, Trail: trail})
	}
	return items
}

// GuessedWrong reports whether a sitemap that nothing names redirects to what is
// none, as sites do with any unknown path.
func (item Item) GuessedWrong(target weburl.URL) bool {
	return item.Guess && !strings.Contains(strings.ToLower(target.PathQuery()), "sitemap") && !strings.Contains(target.Path(), ".xml")
}

// Listing is a sitemap as it was read.
type Listing struct {
	File  Item
	Links []Link
	// Stored holds what is known of its pages, by key.
	Stored map[string]PastPage
	// CrawlKey is the reading crawl's, and ReadBefore when the file was last read, if ever.
	CrawlKey   string
	ReadBefore time.Time
}

// InSitemap applies the scope of the host that it lists to a sitemap's entries,
// and returns its pages and its further sitemaps. One that robots.txt names may
// list the whole host, and its pages count as one link away. One given as a seed
// lists its own folder, and its pages count as seeds.
func (h HostCrawl) InSitemap(s Listing, filter Filter) (pages Candidates, sitemaps []Item) {
	var d discovery
	file := s.File
	for _, l := range s.Links {
		item := Item{URL: l.URL, Kind: l.Kind, Priority: NewPage, Budgeted: true, modified: l.Modified}
		listed := sitemap.InScope(file.URL, l.URL)
		if file.Owner != 0 {
			item.Depth, listed = 1, l.URL.Host() == h.Host
		}
		if past, known := s.Stored[item.Key()]; known && changedSince(l.Modified, past.CheckedAt) {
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

// fits reports whether the budget has room for all of a sitemap's pages.
func (h HostCrawl) fits(s Listing, items []Item) bool {
	found := h.Discovered
	for _, item := range items {
		if past := s.Stored[item.Key()]; item.Budgeted && (past.Worth != OwnData || past.CrawlKey != s.CrawlKey) {
			found++
		}
	}
	return max(found, int64(len(items))) <= int64(h.Scope.MaxPages)
}

// Choose returns those of a sitemap's pages that may get their turn, and counts the
// others that have never been read.
func (h HostCrawl) Choose(s Listing, items []Item) (chosen []Item, left int) {
	if h.fits(s, items) {
		return items, 0
	}
	by := map[Priority][]Item{}
	for _, item := range items {
		past, known := s.Stored[item.Key()]
		switch changed := item.Priority == ChangedPage; {
		case !item.Budgeted:
			chosen = append(chosen, item)
			continue
		case changed && past.Worth == OwnData:
		case changed, !known && !s.ReadBefore.IsZero() && changedSince(item.modified, s.ReadBefore):
			item.Priority = FreshPage
		case !known:
		case past.Worth != OwnData:
			item.Priority = Sunk
		case item.modified.IsZero() && past.CrawlKey == s.CrawlKey && h.Scope.Depth > 0:
			continue // it has its turn among the past pages
		default:
			item.Priority = Rotation
		}
		item.LastRead = past.CheckedAt
		by[item.Priority] = append(by[item.Priority], item)
	}
	// One more than the budget shows that it is contested.
	room := h.Scope.MaxPages + 1
	by[NewPage] = h.promising(by[NewPage], s.ReadBefore)
	for _, priority := range []Priority{ChangedPage, FreshPage, NewPage, Rotation, Sunk} {
		group := by[priority]
		slices.SortStableFunc(group, func(a, b Item) int { return a.LastRead.Compare(b.LastRead) })
		chosen = append(chosen, group[:min(len(group), room)]...)
		for _, item := range group[min(len(group), room):] {
			if item.LastRead.IsZero() {
				left++
			}
		}
	}
	return chosen, left
}

// promising orders new pages: those like the ones with data first, and the other
// families in turn. After the latest few, each reading of the sitemap starts elsewhere,
// or its dead entries would gather at the top.
func (h HostCrawl) promising(items []Item, readBefore time.Time) []Item {
	if latest := h.Scope.MaxPages / 4; len(items) > h.Scope.MaxPages && !readBefore.IsZero() {
		start := latest + int(crc32.ChecksumIEEE([]byte(readBefore.String()))%uint32(len(items)-latest))
		items = slices.Concat(items[:latest], items[start:], items[latest:start])
	}
	rank, met := make(map[weburl.URL]int, len(items)), map[string]int{}
	for _, item := range items {
		if family, _ := familyOf(item.URL); !h.Yields.Families[family].pays() {
			rank[item.URL] = met[family]
			met[family]++
		}
	}
	slices.SortStableFunc(items, func(a, b Item) int { return cmp.Compare(rank[a.URL], rank[b.URL]) })
	return items
}

// changedSince lets a lastmod without a time of day stand for that whole day.
func changedSince(modified, checked time.Time) bool {
	if modified.Equal(modified.Truncate(24 * time.Hour)) {
		modified = modified.Add(24 * time.Hour)
	}
	return !modified.Before(checked.Truncate(time.Second))
}
