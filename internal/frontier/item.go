// Package frontier decides which URLs a crawl reads on a host, and in what
// order: scope, URL identity, priority and budget. It does no I/O.
package frontier

import (
	"cmp"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Kind is what a URL is fetched as.
type Kind string

// The kinds.
const (
	HTMLPage  Kind = "page"
	Robots    Kind = "robots"
	TDMRep    Kind = "tdmrep"
	Sitemap   Kind = "sitemap"
	Interface Kind = "interface"
	Alternate Kind = "alternate" // the JSON-LD form of a page
	// What a rendered page loads is never on the frontier.
	Script Kind = "script"
	Style  Kind = "style"
	Data   Kind = "data"
)

// Priority orders a host's items; within one, shallow pages come first.
type Priority int64

// The priorities, most urgent first. Pages known to hold data come before new
// ones, so that a move is seen at the old address first and identities carry over.
const (
	FollowUp Priority = iota
	Seed
	SitemapFile
	ChangedPage // it holds data, and its lastmod is after its last visit
	FreshPage   // it holds none yet, and has a new lastmod
	KnownPage
	NewPage
	Rotation // it holds data, and gets what the others leave of a contested budget
	Sunk     // it is unlikely to pay
	Retry
)

// Place is an item's position in the order of work.
func Place(priority Priority, depth int, sequence int64) int64 {
	return int64(priority)<<56 | int64(min(depth, 1<<16-1))<<40 | sequence
}

// PriorityAt returns the priority that a place belongs to.
func PriorityAt(place int64) Priority { return Priority(place >> 56) }

// place returns the item's, if it is the crawl's nth. A list's next page comes after the pages on this one.
func (item Item) place(n int64) int64 {
	switch {
	case !item.LastRead.IsZero():
		return Place(item.Priority, 0, item.LastRead.Unix())
	case item.paging:
		return Place(item.Priority, item.Depth+1, n)
	}
	return Place(item.Priority, item.Depth, n)
}

// Key returns the URL, cut and completed by its digest where it is too long for
// an index. Keys thus sort like URLs.
func Key(u weburl.URL) string {
	text := u.String()
	if len(text) <= 400 {
		return text
	}
	return text[:380] + "#" + digest.Of(text)
}

// Item is a URL that a crawl means to read.
type Item struct {
	URL   weburl.URL
	Kind  Kind
	Depth int
	Trail
	Attempts int
	Priority Priority
	// Budgeted items count against the scope's MaxPages.
	Budgeted bool

	// The rest matters only when queueing. LastRead, if set, orders the item within its priority.
	LastRead time.Time
	// modified is its lastmod.
	modified time.Time
	// linked says that a page links to it, and paging that it is that one's next page.
	linked, paging bool
	// onlyLeads marks a past page that is worth a visit only for its links.
	onlyLeads bool
}

// Trail is how an item came about.
type Trail struct {
	Seed bool `json:"seed,omitempty"`
	// Via holds the digests of the URLs that redirected here.
	Via []string `json:"via,omitempty"`
	// Guess marks a sitemap that nothing names, so that its absence is no fault.
	Guess bool `json:"guess,omitempty"`
	// Cookie says that one of them set a cookie.
	Cookie bool `json:"cookie,omitempty"`
	// Family is inherited from a page that moved here, or an interface's start.
	Family string `json:"family,omitempty"`
	// Parent is the key of the page that this one's data stands and falls with.
	Parent string `json:"parent,omitempty"`
	// Owner is the host's crawl whose robots.txt named a sitemap, and which gets its URLs.
	Owner int64 `json:"owner,omitempty"`
	// Failed is how the last attempt ended, if the next was put off.
	Failed reason.Reason `json:"failed,omitempty"`
	// To is where it redirected, once it is settled so.
	To weburl.URL `json:"to,omitzero"`
}

// Key returns the key of the item's URL.
func (item Item) Key() string { return Key(item.URL) }

// StandsIn reports whether only another page's temporary redirect leads to the
// item. It then takes over that page's facts, and falls with it.
func (item Item) StandsIn() bool { return item.Kind == HTMLPage && item.Parent != "" }

func seeds(kind Kind, urls ...weburl.URL) []Item {
	items := make([]Item, len(urls))
	for i, u := range urls {
		items[i] = Item{URL: u, Kind: kind, Priority: Seed, Trail: Trail{Seed: true}}
	}
	return items
}

// MaxRedirects is the most hops that lead to a page.
const MaxRedirects = 10

// Redirect returns the item that a redirect leads to, and false for a loop.
// family is that of the stored page, if there is one.
func (item Item) Redirect(target weburl.URL, permanent bool, family string) (next Item, ok bool) {
	next = Item{URL: target, Kind: item.Kind, Depth: item.Depth, Trail: item.Trail, Priority: FollowUp}
	next.Via, next.Failed = append(slices.Clone(item.Via), digest.Of(item.URL.String())), ""
	if permanent {
		next.Family = cmp.Or(family, item.Family)
	}
	if !permanent && item.Kind == HTMLPage || item.Kind == Interface {
		// What lies behind ever new signed or session URLs is still one page or file.
		next.Parent = cmp.Or(item.Parent, item.Key())
	}
	return next, !slices.Contains(next.Via, digest.Of(target.String()))
}

// RedirectWithSession is Redirect for a permanent one whose target has tracking or
// session parameters, and is clean without them. A site that insists on them has
// not moved the page.
func (item Item) RedirectWithSession(target, clean weburl.URL, family string) (next Item, permanent bool) {
	if next, permanent = item.Redirect(clean, true, family); !permanent {
		next, _ = item.Redirect(target, false, family)
	}
	return next, permanent
}
