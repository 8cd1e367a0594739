package schedule

import (
	"bytes"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Request is what a command asks of the schedules.
type Request struct {
	// Schedules replace those with their IDs.
	Schedules []Schedule
	// KeepSpecs makes Schedules only fill in: one that exists gains nothing
	// but access to private addresses, and the pace for them.
	KeepSpecs bool
	// Reading are the seeds of a crawl that is about to begin. For a site whose
	// seeds are all among them, it stands in for a run that is due.
	Reading []weburl.URL
}

// Change is a request, and all that bears on it.
type Change struct {
	Request
	// Stored holds the sites' schedules, and those that the request names.
	Stored []Schedule
	// Before and After are set if one profile replaces another.
	Before, After *profile.Profile
	OptedOut      func(weburl.URL) bool
	Now           time.Time
}

// News is what a change has done, for the person who made it.
type News struct {
	// Saved and OptedOut are the request's own.
	Saved, OptedOut []Schedule
	// Added and Ended are the others, which followed the profile.
	Added, Ended []Schedule
}

// Apply returns the schedules that differ from the stored ones, the ended too.
func (c Change) Apply() (changed []Schedule, news News) {
	stored := map[string]Schedule{}
	for _, s := range c.Stored {
		stored[s.ID] = s
	}
	next := &set{c, maps.Clone(stored)}
	if c.After != nil {
		news = next.followSites()
	}
	own := map[string]bool{}
	for _, asked := range c.Schedules {
		own[asked.ID] = true
		if saved := next.save(next.fillIn(asked)); saved.Ended() {
			news.OptedOut = append(news.OptedOut, asked)
		} else {
			news.Saved = append(news.Saved, saved)
		}
	}
	isOwn := func(s Schedule) bool { return own[s.ID] }
	news.Added, news.Ended = slices.DeleteFunc(news.Added, isOwn), slices.DeleteFunc(news.Ended, isOwn)
	next.countAsRun()
	for _, id := range slices.Sorted(maps.Keys(next.byID)) {
		if !reflect.DeepEqual(next.byID[id], stored[id]) {
			changed = append(changed, next.byID[id])
		}
	}
	return changed, news
}

// set is the schedules in the course of a change.
type set struct {
	Change
	byID map[string]Schedule
}

// save keeps the times of the schedule that it replaces. A new one is due at once.
func (set *set) save(s Schedule) Schedule {
	s = s.Without(set.OptedOut)
	old := set.byID[s.ID]
	s.CreatedAt, s.LastRun, s.Due = old.CreatedAt, old.LastRun, old.Due
	switch {
	case old.Ended():
		s.CreatedAt, s.LastRun, s.Due = set.Now, time.Time{}, set.Now
	case s.Every != old.Every && !s.LastRun.IsZero():
		if s = s.Ran(s.LastRun); s.Due.Before(set.Now) {
			s.Due = set.Now
		}
	}
	set.byID[s.ID] = s
	return s
}

func (set *set) fillIn(asked Schedule) Schedule {
	old := set.byID[asked.ID]
	if !set.KeepSpecs || old.Ended() {
		return asked
	}
	if asked.AllowPrivate && !old.AllowPrivate {
		old.AllowPrivate, old.Pace = true, asked.Pace
	}
	return old
}

// followSites brings the sites' schedules from one profile to the next.
func (set *set) followSites() (news News) {
	before, after, scheduled := sitesByName(set.Before), sitesByName(set.After), map[string]bool{}
	for _, s := range set.Stored {
		if s.Site == "" {
			continue
		}
		scheduled[s.Site] = true
		site, kept := after[s.Site], s
		kept.Seeds = site.URLs()
		if site.Every > 0 {
			kept.Every = site.Every.Std()
		} else if before[s.Site].Every > 0 {
			kept.Seeds = nil
		}
		if set.save(kept).Ended() {
			news.Ended = append(news.Ended, s)
		}
	}
	for _, site := range set.After.Routines() {
		// An unchanged entry lacks its schedule only because someone cancelled it.
		if site.Every == 0 || scheduled[site.Name] || sameEntry(site, before[site.Name]) {
			continue
		}
		if added := set.save(OfSite(site, frontier.Spec{}, site.Every.Std())); !added.Ended() {
			news.Added = append(news.Added, added)
		}
	}
	return news
}

func sitesByName(p *profile.Profile) map[string]profile.Site {
	sites := make(map[string]profile.Site, len(p.Sites))
	for _, site := range p.Routines() {
		sites[site.Name] = site
	}
	return sites
}

func sameEntry(a, b profile.Site) bool {
	text := func(site profile.Site) []byte {
		written, _ := (&profile.Profile{Sites: []profile.Site{site}}).TOML() // its whole profile has been written before
		return written
	}
	return a.Name == b.Name && bytes.Equal(text(a), text(b))
}

func (set *set) countAsRun() {
	if len(set.byID) == 0 {
		return // and a long seed list is not copied
	}
	reading := make(map[weburl.URL]bool, len(set.Reading))
	for _, seed := range set.Reading {
		reading[seed] = true
	}
	for id, s := range set.byID {
		if s.Site != "" && !s.Ended() && !s.Due.After(set.Now) && !slices.ContainsFunc(s.Seeds, func(seed weburl.URL) bool { return !reading[seed] }) {
			set.byID[id] = s.Ran(set.Now)
		}
	}
}
