package profile

import (
	"strings"

	"github.com/galateo-crawler/galateo/internal/mapping"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Site is one source that the bot reads regularly. Unset fields fall back on
// the profile's.
type Site struct {
	Name           string    `toml:"name"`
	Seeds          []string  `toml:"seeds,omitempty"`
	Include        []string  `toml:"include,omitempty"`
	Exclude        []string  `toml:"exclude,omitempty"`
	Depth          *int      `toml:"depth,omitempty"`
	MaxPages       *int      `toml:"max_pages,omitempty"`
	Types          []string  `toml:"types,omitempty"`
	Pace           *Duration `toml:"pace,omitempty"`
	AcceptLanguage string    `toml:"accept_language,omitempty"`
	Provider       string    `toml:"provider,omitempty"`
	Every          Duration  `toml:"every,omitempty"`
	// Dismiss lists patterns of announced interfaces that the operator has
	// looked at and does not want.
	Dismiss   []string           `toml:"dismiss,omitempty"`
	Interface *mapping.Interface `toml:"interface,omitempty"`
	Rules     []mapping.Rule     `toml:"rule,omitempty"`
}

// SeedURLs returns the site's seeds, which validation has checked.
func (s Site) SeedURLs() []weburl.URL {
	var urls []weburl.URL
	for _, seed := range s.Seeds {
		if u, err := weburl.ParseTyped(seed); err == nil {
			urls = append(urls, u)
		}
	}
	return urls
}

// InterfaceURL returns where the site's interface starts, if it has one.
func (s Site) InterfaceURL() (weburl.URL, bool) {
	if s.Interface == nil {
		return weburl.URL{}, false
	}
	u, err := weburl.ParseTyped(s.Interface.URL)
	return u, err == nil
}

// InterfacePace returns the pause that the site's interface asks for, or zero.
func (s Site) InterfacePace() (Duration, error) {
	var pace Duration
	if s.Interface == nil || s.Interface.Pace == "" {
		return 0, nil
	}
	err := pace.UnmarshalText([]byte(s.Interface.Pace))
	return pace, err
}

// URLs returns the seeds and the interface's URL.
func (s Site) URLs() []weburl.URL {
	if u, ok := s.InterfaceURL(); ok {
		return append(s.SeedURLs(), u)
	}
	return s.SeedURLs()
}

// Site returns the entry with that name, or an empty one.
func (p Profile) Site(name string) (Site, bool) {
	for _, site := range p.Sites {
		if site.Name == name {
			return site, true
		}
	}
	return Site{}, false
}

// SiteIndex finds the site entry that governs a URL.
type SiteIndex map[string][]sitePath

type sitePath struct {
	path string
	site *Site
}

// IndexSites groups the entries by host.
func (p Profile) IndexSites() SiteIndex {
	index := SiteIndex{}
	for i, site := range p.Sites {
		for _, u := range site.URLs() {
			index[u.Host()] = append(index[u.Host()], sitePath{u.PathQuery(), &p.Sites[i]})
		}
	}
	return index
}

// For returns the entry on u's host whose seed shares most of its path, or an
// empty one. A URL given on the command line is thus read by its site's rules.
func (index SiteIndex) For(u weburl.URL) Site {
	best, longest := Site{}, -1
	for _, candidate := range index[u.Host()] {
		if candidate.path == u.PathQuery() {
			return *candidate.site
		}
		shared := len(candidate.path)
		for !strings.HasPrefix(u.PathQuery(), candidate.path[:shared]) {
			shared--
		}
		if shared > longest {
			best, longest = *candidate.site, shared
		}
	}
	return best
}
