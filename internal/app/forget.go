package app

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/galateo-crawler/galateo/internal/ledger"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Forgetting is what goes when a host is forgotten, and what would bring it back.
type Forgetting struct {
	store.Holdings
	// Sites and Schedules still crawl the host.
	Sites, Schedules []string
}

// PreviewForget works out what Forget would do, and changes nothing.
func PreviewForget(ctx context.Context, s *store.Store, host string) (f Forgetting, err error) {
	known, err := s.Hosts.List(ctx, store.HostFilter{Filter: store.Filter{Host: host}})
	if err == nil && len(known) == 0 {
		err = fmt.Errorf("host %s: %w", host, store.ErrNotFound)
	}
	if err != nil {
		return f, err
	}
	p, err := s.Settings.Profile(ctx)
	if err != nil {
		return f, err
	}
	onHost := func(u weburl.URL) bool { return u.Host() == host }
	for _, site := range p.Sites {
		if slices.ContainsFunc(site.URLs(), onHost) {
			f.Sites = append(f.Sites, site.Name)
		}
	}
	if f.Holdings, _, err = ledger.Reach(ctx, s, weburl.Target{Host: host}, host); err != nil {
		return f, err
	}
	schedules, err := s.Schedules.List(ctx)
	for _, schedule := range schedules {
		if slices.ContainsFunc(schedule.Seeds, onHost) {
			f.Schedules = append(f.Schedules, schedule.ID)
		}
	}
	return f, err
}

// Forget erases a host's data without opting it out. The data leaves every output
// at once, and a worker finishes the erasure if this is interrupted.
func Forget(ctx context.Context, s *store.Store, host, by, why string) error {
	if err := signed(by, why); err != nil {
		return fmt.Errorf("nothing is forgotten: %w", err)
	}
	return ledger.Forget(ctx, s, store.Decision{Host: host, Reason: reason.Forgotten, Detail: "by " + by + ": " + why})
}

// LeftBehind returns the hosts that hold data, and that a site entry named before
// and none names now.
func LeftBehind(ctx context.Context, s *store.Store, before, now *profile.Profile) (hosts []string, err error) {
	if before == nil {
		return nil, nil
	}
	named := now.IndexSites()
	for _, host := range slices.Sorted(maps.Keys(before.IndexSites())) {
		if len(named[host]) > 0 {
			continue
		}
		if has, err := s.Pages.HasData(ctx, host); err != nil {
			return nil, err
		} else if has {
			hosts = append(hosts, host)
		}
	}
	return hosts, nil
}
