package frontier

import (
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Spec is a crawl as an operator asks for it. What is unset comes from the
// site's entry or the profile when the crawl begins.
type Spec struct {
	Seeds        []weburl.URL      `json:"seeds,omitempty"`
	Depth        *int              `json:"depth,omitempty"`
	MaxPages     *int              `json:"max_pages,omitempty"`
	Pace         *profile.Duration `json:"pace,omitempty"`
	Include      []string          `json:"include,omitempty"`
	Exclude      []string          `json:"exclude,omitempty"`
	AllowPrivate bool              `json:"allow_private,omitempty"`
	Render       bool              `json:"render,omitempty"`
}

// Renders reports whether the crawl may come to a page whose scripts are run.
func (spec Spec) Renders(p *profile.Profile) bool {
	if spec.Render || !p.Renders() {
		return spec.Render
	}
	hosts := map[string]bool{}
	for _, site := range p.Sites {
		for _, u := range site.SeedURLs() {
			hosts[u.Host()] = hosts[u.Host()] || site.Render
		}
	}
	return slices.ContainsFunc(spec.Seeds, func(u weburl.URL) bool { return hosts[u.Host()] })
}

// Plan is a spec laid out by host.
type Plan struct {
	// Key stands for the seeds and scopes; one unfinished crawl has it at most.
	Key, Title string
	Hosts      []HostPlan
}

// HostPlan is the seeds of one site entry on one host.
type HostPlan struct {
	Host  string
	Scope Scope
	Seeds []weburl.URL
	// Interface, if set, is read in place of the seeds, which are only logged.
	Interface weburl.URL
	// dated is the source, if its interface changes with the day.
	dated *profile.Site
}

// Plan lays the spec out. A seed on the host of a site entry is read by that
// entry's rules, and its interface is read in place of its pages.
func (spec Spec) Plan(p *profile.Profile) Plan {
	type hostAndSite struct{ host, site string }
	plan, sites, places := Plan{Title: title(spec.Seeds)}, p.IndexSites(), map[hostAndSite]int{}
	planFor := func(u weburl.URL, site profile.Site) *HostPlan {
		key := hostAndSite{u.Host(), site.Name}
		if _, known := places[key]; !known {
			start, _ := site.InterfaceURL()
			places[key] = len(plan.Hosts)
			plan.Hosts = append(plan.Hosts, HostPlan{Host: key.host, Scope: ScopeFor(p, site, spec), Interface: start})
			if site.Interface != nil && site.Interface.Dated() {
				plan.Hosts[places[key]].dated = new(site)
			}
		}
		return &plan.Hosts[places[key]]
	}
	for _, seed := range spec.Seeds {
		site := sites.For(seed)
		start, hasInterface := site.InterfaceURL()
		if hasInterface {
			planFor(start, site)
		}
		if hasInterface && slices.Contains(site.SeedURLs(), seed) { // an entry's seed stands for all of its interfaces
			entry, _ := p.Site(site.Entry())
			for _, source := range entry.Sources() {
				own, _ := source.InterfaceURL()
				planFor(own, source)
			}
		}
		if host := planFor(seed, site); seed != start {
			host.Seeds = append(host.Seeds, seed)
		}
	}
	plan.Key = planKey(plan.Hosts, spec.Seeds)
	return plan
}

func planKey(hosts []HostPlan, seeds []weburl.URL) string {
	var parts []string
	for _, host := range hosts {
		scope, _ := json.Marshal(host.Scope)
		parts = append(parts, host.Host+string(scope))
	}
	urls := make([]string, len(seeds))
	for i, seed := range seeds {
		urls[i] = seed.String()
	}
	slices.Sort(urls)
	slices.Sort(parts)
	// In chunks, so that a million seeds are never joined into one text.
	for chunk := range slices.Chunk(slices.Compact(urls), 1000) {
		parts = append(parts, digest.Of(chunk...))
	}
	return digest.Of(parts...)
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

// Candidates yields what the host's crawl begins with, up to so many at a time.
func (h HostPlan) Candidates(atOnce int, started time.Time) iter.Seq[Candidates] {
	if h.dated != nil {
		h.Interface, _ = h.dated.On(started).InterfaceURL()
	}
	return func(yield func(Candidates) bool) {
		if !h.Interface.IsZero() && h.Interface.Host() == h.Host && !yield(Candidates{Items: seeds(Interface, h.Interface)}) {
			return
		}
		for urls := range slices.Chunk(h.Seeds, atOnce) {
			c := Candidates{Items: seeds(HTMLPage, urls...)}
			if !h.Interface.IsZero() {
				for _, item := range c.Items {
					c.Refused = append(c.Refused, Refused{Item: item, Reason: reason.HasInterface})
				}
				c.Items = nil
			}
			if !yield(c) {
				return
			}
		}
	}
}
