// Package frontier decides which URLs a crawl reads on a host, and in what
// order: scope, URL identity, priority and budget. It does no I/O.
package frontier

import (
	"cmp"
	"slices"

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
	ChangedPage
	KnownPage
	NewPage
	Retry
)

// Place is an item's position in the order of work.
func Place(priority Priority, depth int, sequence int64) int64 {
	return int64(priority)<<56 | int64(min(depth, 1<<16-1))<<40 | sequence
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

	// The rest matters only when queueing.
	Priority Priority
	// Budgeted items count against the scope's MaxPages.
	Budgeted bool
}

// Trail is how an item came about.
type Trail struct {
	Seed bool `json:"seed,omitempty"`
	// Via holds the digests of the URLs that redirected here.
	Via []string `json:"via,omitempty"`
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
