package app

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/store"
)

// Rotation says how far a host is covered that is larger than its budget.
type Rotation struct {
	Host, Detail string
	// GoesStale says that prices pass max_age before their page's next turn.
	GoesStale bool
}

// rotations puts the hosts first whose prices go stale.
func rotations(p *profile.Profile, coverage []store.HostCoverage) []Rotation {
	var stale, others []Rotation
	for _, c := range coverage {
		site, inProfile := p.Site(c.Site)
		if c.Site != "" && !inProfile || c.Pages+c.Unread <= c.Checked {
			continue
		}
		c.Interval = cmp.Or(site.Every.Std(), c.Interval.Round(time.Minute))
		r := Rotation{c.Host, fmt.Sprintf("%s is larger than its budget of %d pages: the last crawl read %d of %d known pages with data, and %d more have never been read.",
			c.Host, c.Budget, c.Checked, c.Pages, c.Unread), c.GoesStale(p.Offers.MaxAge.Std())}
		if c.Round() > 0 {
			r.Detail += fmt.Sprintf(" A round takes %d crawls.", c.Round())
		}
		if !r.GoesStale {
			others = append(others, r)
			continue
		}
		r.Detail += fmt.Sprintf(" At one every %s, prices go stale after %s, before their turn: raise max_pages or max_age, or crawl more often.",
			profile.Duration(c.Interval), p.Offers.MaxAge)
		stale = append(stale, r)
	}
	return slices.Concat(stale, others)
}
