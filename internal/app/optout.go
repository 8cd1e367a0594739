package app

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"github.com/galateo-crawler/galateo/internal/ledger"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Recorded is what came of some opt-outs.
type Recorded struct {
	// Added leaves out those that the register had already.
	Added politeness.OptOuts
	// Erased is false if their data is only hidden so far, for a worker to erase.
	Erased bool
}

// NewOptOut checks what staff have typed. The target is returned even if the entry
// is only ErrUnsigned, for a preview.
func NewOptOut(typed, by, why, how string) (politeness.OptOut, error) {
	target, err := weburl.ParseTarget(typed)
	if err != nil {
		return politeness.OptOut{}, fmt.Errorf("%q cannot be opted out: %w", weburl.Redact(typed), err)
	}
	return politeness.OptOut{Target: target, By: by, Reason: why, How: how}, signed(by, why)
}

// OptOut records entries. When it returns, they are on disk, no request to what
// they cover can start, and their data is in no output.
func OptOut(ctx context.Context, s *store.Store, entries ...politeness.OptOut) (r Recorded, err error) {
	if r.Added, err = s.OptOuts.Add(ctx, entries...); err != nil {
		return r, fmt.Errorf("the opt-out may not be recorded, so send it again: %w", err)
	}
	leases, expire := context.WithTimeout(context.WithoutCancel(ctx), politeness.SendWindow)
	defer expire()
	r.Erased, err = ledger.ApplyOptOuts(ctx, s, r.Added, false)
	err = errors.Join(err, s.OptOuts.Checkpoint(leases))
	if <-leases.Done(); err != nil {
		err = fmt.Errorf("the opt-out is recorded and binds, but its data is withdrawn only when a worker next runs: %w", err)
	}
	return r, err
}

// Coverage says in words what an opt-out of target covers.
func Coverage(target weburl.Target) string {
	hosts := target.Host + " and its subdomains"
	if _, err := netip.ParseAddr(target.Host); err == nil {
		hosts = target.Host
	}
	if target.Path == "" {
		return "all of " + hosts
	}
	return "the paths starting with " + target.Path + " on " + hosts
}

// Confirmation returns words that staff can paste into their reply to the owner.
func Confirmation(o politeness.OptOut, bot string) string {
	return fmt.Sprintf("As of %s, %s no longer requests anything that this opt-out covers: %s. "+
		"The data it had collected there is withdrawn. The opt-out is permanent; its reference is %s.",
		o.At.UTC().Format("2 January 2006, 15:04 UTC"), bot, Coverage(o.Target), o.ID)
}

// Impact is what an opt-out stops, and what it leaves.
type Impact struct {
	Hosts []string `json:"hosts"`
	store.Holdings
	Crawls    []string `json:"crawls"`
	Schedules []string `json:"schedules"`
	// StillCrawled are the hosts of the same registered domain that stay open, in
	// whole or in part.
	StillCrawled []string `json:"still_crawled"`
}

// PreviewOptOut works out what opting target out would do, and changes nothing.
func PreviewOptOut(ctx context.Context, s *store.Store, target weburl.Target) (impact Impact, err error) {
	hosts, err := s.Hosts.Under(ctx, weburl.RegistrableDomain(target.Host))
	for i := 0; err == nil && i < len(hosts); i++ {
		err = impact.add(ctx, s, hosts[i], target)
	}
	if err != nil {
		return impact, err
	}
	slices.Sort(impact.Crawls)
	impact.Crawls = slices.Compact(impact.Crawls)
	impact.Schedules, err = schedulesWith(ctx, s, target.Covers)
	return impact, err
}

func (impact *Impact) add(ctx context.Context, s *store.Store, host string, target weburl.Target) error {
	optOuts, err := s.OptOuts.List(ctx, host)
	if _, stopped := optOuts.WholeSite(); stopped || err != nil {
		return err
	}
	if !target.CoversHost(host) || target.Path != "" {
		impact.StillCrawled = append(impact.StillCrawled, host)
	}
	if !target.CoversHost(host) {
		return nil
	}
	covers := target.Covers
	if target.Path == "" {
		covers = nil
	}
	held, err := s.Pages.Holdings(ctx, host, covers)
	if err != nil {
		return err
	}
	crawls, err := s.Crawls.OpenOn(ctx, host)
	impact.Hosts, impact.Crawls = append(impact.Hosts, host), append(impact.Crawls, crawls...)
	impact.Pages, impact.Records, impact.Offers = impact.Pages+held.Pages, impact.Records+held.Records, impact.Offers+held.Offers
	return err
}

func schedulesWith(ctx context.Context, s *store.Store, seed func(weburl.URL) bool) (ids []string, err error) {
	schedules, err := s.Schedules.List(ctx)
	for _, schedule := range schedules {
		if slices.ContainsFunc(schedule.Seeds, seed) {
			ids = append(ids, schedule.ID)
		}
	}
	return ids, err
}
