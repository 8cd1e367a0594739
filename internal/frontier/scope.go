package frontier

import (
	"cmp"
	"slices"

	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Scope is how far a crawl goes on one host.
type Scope struct {
	Site     string            `json:"site,omitempty"`
	Depth    int               `json:"depth"`
	MaxPages int               `json:"max_pages"`
	Pace     *profile.Duration `json:"pace,omitempty"`
	Include  []string          `json:"include,omitempty"`
	Exclude  []string          `json:"exclude,omitempty"`
	// AllowPrivate is set for the hosts of seeds only.
	AllowPrivate bool `json:"allow_private,omitempty"`
	// Render runs every page's scripts, whatever its site's entry says.
	Render bool `json:"render,omitempty"`
	// Guest marks a host that the crawl was merely sent to: no links are followed.
	Guest bool `json:"guest,omitempty"`
}

// ScopeFor lets the spec's settings go before the site's, and those before the
// profile's. Of two paces the longer counts.
func ScopeFor(p *profile.Profile, site profile.Site, spec Spec) Scope {
	scope := Scope{
		Site:         site.Name,
		Depth:        *cmp.Or(spec.Depth, site.Depth, &p.Collect.Depth),
		MaxPages:     *cmp.Or(spec.MaxPages, site.MaxPages, &p.Collect.MaxPages),
		Pace:         cmp.Or(spec.Pace, site.Pace),
		Include:      site.Include,
		Exclude:      slices.Concat(site.Exclude, spec.Exclude),
		AllowPrivate: spec.AllowPrivate,
		Render:       spec.Render,
	}
	if site.Pace != nil && *site.Pace > *scope.Pace {
		scope.Pace = site.Pace
	}
	if len(spec.Include) > 0 {
		scope.Include = spec.Include
	}
	return scope
}

// Name tells a host's scopes in one crawl apart.
func (s Scope) Name() string {
	if s.Guest {
		return "guest:" + s.Site
	}
	return "site:" + s.Site
}

// Filter is a scope's patterns, compiled.
type Filter struct {
	Include, Exclude weburl.Patterns
	dropParameters   []string
}

// Filter adds the profile's own excludes. All patterns were checked when the
// crawl began and the profile was applied.
func (s Scope) Filter(p *profile.Profile) (f Filter) {
	f.Include, _ = weburl.CompilePatterns(s.Include)
	f.Exclude, _ = weburl.CompilePatterns(slices.Concat(p.Collect.Exclude, s.Exclude))
	f.dropParameters = p.Collect.DropParameters
	return f
}

// Clean returns a discovered URL without its tracking and session parameters.
func (f Filter) Clean(u weburl.URL) weburl.URL { return u.WithoutTracking(f.dropParameters...) }

// Admits says whether a page is in scope, and if not, why.
func (f Filter) Admits(u weburl.URL) (why string, ok bool) {
	if pattern, excluded := f.Exclude.Match(u); excluded {
		return "matches " + pattern, false
	}
	if _, included := f.Include.Match(u); !included && !f.Include.Empty() {
		return "matches no include pattern", false
	}
	return "", true
}

// Handover is an item that lies on another host than the one that led to it.
type Handover struct {
	Item Item
	// Adopt gives that host the scope of this one. Otherwise it is a guest.
	Adopt bool
	// Site names the entry that the item falls to, which goes before this host's.
	Site string
}

// Scope returns the scope that the other host gets, and false if the one that it
// has already will do. Private addresses stay closed to all but the hosts of seeds.
func (h Handover) Scope(from Scope, existing HostCrawl) (Scope, bool) {
	from.AllowPrivate, from.Guest = existing.Scope.AllowPrivate, !h.Adopt
	if h.Item.Kind == HTMLPage {
		from.Site = cmp.Or(h.Site, from.Site)
	}
	return from, existing.ID == 0 || existing.Scope.Guest && h.Adopt
}
