package app

import (
	"context"
	"slices"

	"github.com/galateo-crawler/galateo/internal/ledger"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/schedule"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Impact is what an opt-out stops, and what it leaves.
type Impact struct {
	// Target lacks the parameters that the profile drops from links.
	Target weburl.Target
	// Already is an entry that covers all of the target, if there is one.
	Already *politeness.OptOut
	Hosts   []string
	store.Holdings
	// Crawls and Schedules go on without what is covered. EndedSchedules lose every seed.
	Crawls, Schedules, EndedSchedules []string
	// StillCrawled are the hosts of the same registered domain that stay open, in
	// whole or in part. Unseeded ones stay open too, but no schedule leads there any more.
	StillCrawled, Unseeded []string
	Warnings               []Warning
}

// PreviewOptOut works out what opting target out would do, and changes nothing.
func PreviewOptOut(ctx context.Context, s *store.Store, target weburl.Target) (Impact, error) {
	p, err := s.Settings.Profile(ctx)
	if err != nil {
		return Impact{}, err
	}
	target = target.Without(p.Collect.DropParameters)
	impact := Impact{Target: target}
	register, err := s.OptOuts.List(ctx, target.Host)
	if err != nil {
		return impact, err
	}
	if entry, found := register.Including(target); found {
		impact.Already = &entry
	}
	near, err := surroundingsOf(ctx, s, target)
	if err != nil {
		return impact, err
	}
	for _, host := range near.covered {
		crawls, err := s.Crawls.OpenOn(ctx, host)
		if err != nil {
			return impact, err
		}
		impact.Hosts, impact.Crawls = append(impact.Hosts, host), append(impact.Crawls, crawls...)
	}
	slices.Sort(impact.Crawls)
	impact.Crawls = slices.Compact(impact.Crawls)
	schedules, err := s.Schedules.List(ctx)
	if err != nil {
		return impact, err
	}
	impact.weighSchedules(schedules, near)
	var stored bool
	if impact.Holdings, stored, err = ledger.Reach(ctx, s, target, near.covered...); err != nil {
		return impact, err
	}
	moved, err := near.redirectWarnings(ctx, s)
	if err != nil {
		return impact, err
	}
	var more []Warning
	if stored && target.Path != "" {
		more, err = near.copyWarnings(ctx, s)
	} else if !stored && len(moved) == 0 && impact.Already == nil {
		more, err = near.missWarnings(ctx, s)
	}
	impact.Warnings = slices.Concat(moved, more)
	if len(impact.Unseeded) > 0 {
		impact.Warnings = append(impact.Warnings, unseededWarning(impact.Unseeded))
	}
	return impact, err
}

func (impact *Impact) weighSchedules(schedules []schedule.Schedule, near surroundings) {
	target := impact.Target
	// seeded says of each host with a seed whether one is left that leads to a page.
	seeded := map[string]bool{}
	for _, schedule := range schedules {
		covered := 0
		for _, seed := range schedule.Seeds {
			if target.Covers(seed) {
				covered++
			}
			seeded[seed.Host()] = seeded[seed.Host()] || !slices.ContainsFunc(near.way(seed), target.Covers)
		}
		if covered == len(schedule.Seeds) && covered > 0 {
			impact.EndedSchedules = append(impact.EndedSchedules, schedule.ID)
		} else if covered > 0 {
			impact.Schedules = append(impact.Schedules, schedule.ID)
		}
	}
	for _, host := range near.open {
		switch left, scheduled := seeded[host]; {
		case target.CoversHost(host) && target.Path == "":
		case scheduled && !left:
			impact.Unseeded = append(impact.Unseeded, host)
		default:
			impact.StillCrawled = append(impact.StillCrawled, host)
		}
	}
}

// surroundings are what the bot knows of a target's registered domain.
type surroundings struct {
	target weburl.Target
	// open are the crawled hosts that are not opted out whole, and covered those of them that the target names.
	open, covered []string
	redirects     map[weburl.URL]weburl.URL
}

func surroundingsOf(ctx context.Context, s *store.Store, target weburl.Target) (surroundings, error) {
	near := surroundings{target: target}
	hosts, err := s.Hosts.CrawledUnder(ctx, weburl.RegistrableDomain(target.Host))
	if err != nil {
		return near, err
	}
	for _, host := range hosts {
		register, err := s.OptOuts.List(ctx, host)
		if err != nil {
			return near, err
		}
		if _, stopped := register.WholeSite(); stopped {
			continue
		}
		if near.open = append(near.open, host); target.CoversHost(host) {
			near.covered = append(near.covered, host)
		}
	}
	near.redirects, err = s.Log.Redirects(ctx, hosts)
	return near, err
}

// way returns u and the URLs that it is known to redirect through.
func (near surroundings) way(u weburl.URL) []weburl.URL {
	way := []weburl.URL{u}
	for next := near.redirects[u]; !next.IsZero() && !slices.Contains(way, next); next = near.redirects[next] {
		way = append(way, next)
	}
	return way
}
