// Package schedule holds the rules for crawls that repeat: what they are called,
// when they run, and how they follow the profile. It does no I/O and reads no clock.
package schedule

import (
	"encoding/json"
	"hash/fnv"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Schedule repeats a crawl.
type Schedule struct {
	ID string
	// Site names the entry whose seeds it crawls, if any.
	Site  string
	Every time.Duration
	frontier.Spec
	CreatedAt, LastRun time.Time
	// Due is when the next run starts.
	Due time.Time
}

// Of returns the schedule that repeats a spec. Its ID depends on the spec alone, so
// the same command always means the same schedule.
func Of(spec frontier.Spec, every time.Duration) Schedule {
	var parts []string
	for _, seed := range spec.Seeds {
		parts = append(parts, seed.String())
	}
	slices.Sort(parts)
	flags := spec
	flags.Seeds = nil
	scope, _ := json.Marshal(flags)
	return Schedule{ID: "s-" + digest.Of(append(slices.Compact(parts), string(scope))...)[:12], Every: every, Spec: spec}
}

// OfSite returns a site's one schedule, with the spec's settings.
func OfSite(site profile.Site, spec frontier.Spec, every time.Duration) Schedule {
	spec.Seeds = site.URLs()
	return Schedule{ID: "s-" + digest.Of(site.Name)[:12], Site: site.Name, Every: every, Spec: spec}
}

// Ran returns the schedule after a run that began at the given time. Runs are
// between half an interval and a whole one apart, and so reach their slot by the third.
func (s Schedule) Ran(at time.Time) Schedule {
	gap := s.untilSlot(at)
	if gap < s.Every/2 {
		gap = (s.Every + gap) / 2
	}
	s.LastRun, s.Due = at, at.Add(gap)
	return s
}

// Skipped returns the schedule after a run that would have overlapped the last.
func (s Schedule) Skipped(at time.Time) Schedule {
	s.Due = at.Add(s.untilSlot(at))
	return s
}

// untilSlot returns the time to the next slot. A command's schedule keeps the time
// at which it was given. The sites', which one profile makes together, are spread
// over their interval.
func (s Schedule) untilSlot(at time.Time) time.Duration {
	every, phase := s.Every.Milliseconds(), s.CreatedAt.UnixMilli()
	if s.Site != "" {
		hash := fnv.New64a()
		hash.Write([]byte(s.ID))
		phase = int64(hash.Sum64() % uint64(every))
	}
	return time.Duration(every-((at.UnixMilli()-phase)%every+every)%every) * time.Millisecond
}

// Missed reports whether a run is overdue by more than start-up can explain.
func (s Schedule) Missed(now time.Time) bool {
	return now.Sub(s.Due) > max(s.Every/10, 10*time.Second)
}

// Without returns the schedule less the seeds that are opted out. One without seeds has ended.
func (s Schedule) Without(optedOut func(weburl.URL) bool) Schedule {
	s.Seeds = slices.DeleteFunc(slices.Clone(s.Seeds), optedOut)
	return s
}

// Ended reports whether nothing is left to repeat.
func (s Schedule) Ended() bool { return len(s.Seeds) == 0 }
