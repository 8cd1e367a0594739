package profile

import (
	"slices"
	"strings"
	"sync"

	"github.com/galateo-crawler/galateo/internal/mapping"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Site is one source that the bot reads regularly. Unset fields fall back on
// the profile's.
type Site struct {
	Name    string   `toml:"name"`
	Seeds   []string `toml:"seeds,omitempty"`
	Include []string `toml:"include,omitempty"`
	Exclude []string `toml:"exclude,omitempty"`
	// PricePages are read for prices in their text, as the seeds are.
	PricePages     []string  `toml:"price_pages,omitempty"`
	Depth          *int      `toml:"depth,omitempty"`
	MaxPages       *int      `toml:"max_pages,omitempty"`
	Types          []string  `toml:"types,omitempty"`
	Pace           *Duration `toml:"pace,omitempty"`
	AcceptLanguage string    `toml:"accept_language,omitempty"`
	Provider       string    `toml:"provider,omitempty"`
	Every          Duration  `toml:"every,omitempty"`
	TimeZone       string    `toml:"time_zone,omitempty"`
	// Render runs the pages' scripts, which may load from RenderHosts besides the page's own.
	Render      bool     `toml:"render,omitempty"`
	RenderHosts []string `toml:"render_hosts,omitempty"`
	// Dismiss lists patterns of announced interfaces that the operator has
	// looked at and does not want.
	Dismiss    []string            `toml:"dismiss,omitempty"`
	Interfaces []mapping.Interface `toml:"interface,omitempty"`
	Rules      []mapping.Rule      `toml:"rule,omitempty"`

	// Interface is the one that a source reads, and an entry's first; see Sources.
	Interface *mapping.Interface `toml:"-"`
	// Row holds the values of for_each that a source's URL has.
	Row       map[string]string `toml:"-"`
	entry     string
	endpoints []endpoint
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

// URLs returns the seeds, and the interfaces' URLs with their dates still open.
func (s Site) URLs() []weburl.URL {
	urls := s.SeedURLs()
	for _, e := range s.endpoints {
		if !e.url.IsZero() {
			urls = append(urls, e.url)
		}
	}
	return urls
}

// OtherHosts returns the site's render_hosts as hosts, which validation has checked.
func (s Site) OtherHosts() []string {
	hosts := make([]string, len(s.RenderHosts))
	for i, name := range s.RenderHosts {
		hosts[i], _ = weburl.ParseHost(name)
	}
	return hosts
}

// Renders reports whether any site's scripts are run.
func (p Profile) Renders() bool {
	return slices.ContainsFunc(p.Sites, func(s Site) bool { return s.Render })
}

// Site returns the source or entry with that name, or an empty one.
func (p Profile) Site(name string) (Site, bool) {
	for _, site := range p.Sites {
		label, isPart := strings.CutPrefix(name, site.Name)
		for i := 0; isPart && label != "" && i < len(site.endpoints); i++ {
			if site.endpoints[i].label == label {
				return site.source(i), true
			}
		}
		if site.Name == name {
			return site, true
		}
	}
	return Site{}, false
}

// SiteIndex finds the site entry that governs a URL.
type SiteIndex map[string][]siteSeed

type siteSeed struct {
	url  weburl.URL
	site *Site
}

// IndexSites groups the entries by host.
func (p Profile) IndexSites() SiteIndex {
	if p.frozenIndex != nil {
		return p.frozenIndex()
	}
	index := SiteIndex{}
	for _, site := range p.Sites {
		for _, source := range site.Sources() {
			for _, u := range source.URLs() {
				index[u.Host()] = append(index[u.Host()], siteSeed{u, &source})
			}
		}
	}
	return index
}

// Freeze promises that the sites stay as they are, so that they are indexed only once.
func (p *Profile) Freeze() { p.frozenIndex = sync.OnceValue(p.IndexSites) }

// For returns the entry on u's host with the most similar seed, or an empty
// one. A URL given on the command line is thus read by its site's rules.
func (index SiteIndex) For(u weburl.URL) Site {
	if i := slices.IndexFunc(index[u.Host()], func(seed siteSeed) bool { return seed.url == u }); i >= 0 {
		return *index[u.Host()][i].site
	}
	best, bestScore := Site{}, -1
	for _, seed := range index[u.Host()] {
		path := seed.url.PathQuery()
		for !strings.HasPrefix(u.PathQuery(), path) {
			path = path[:len(path)-1]
		}
		score := 2 * len(path)
		if seed.url.Origin() == u.Origin() {
			score++
		}
		if score > bestScore {
			best, bestScore = *seed.site, score
		}
	}
	return best
}
