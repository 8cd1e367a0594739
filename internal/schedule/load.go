package schedule

import (
	"maps"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/profile"
)

// Overload is a host whose schedules fall due faster than its pace lets them be read.
type Overload struct {
	Host string
	// Times is how many times as long as they have the runs take, at the least.
	Times float64
}

// Overloads counts the seeds alone, since what they link to is not known before a crawl.
func Overloads(schedules []Schedule, p *profile.Profile) (hosts []Overload) {
	sites, load := p.IndexSites(), map[string]float64{}
	for _, s := range schedules {
		for _, seed := range s.Seeds {
			site := sites.For(seed)
			load[seed.Host()] += float64(politeness.Pace(p, s.Pace, site, site)) / float64(max(s.Every, time.Second))
		}
	}
	for _, host := range slices.Sorted(maps.Keys(load)) {
		if load[host] > 1 {
			hosts = append(hosts, Overload{host, load[host]})
		}
	}
	return hosts
}
