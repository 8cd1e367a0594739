// Package ledger carries out on the store what package facts decides: it loads what
// a reading is compared with, and finishes the withdrawals and imports that are too
// large for one commit. All of it may be done twice, and survives a crash.
package ledger

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Decide returns what follows from a reading, given the facts as they stand.
func Decide(ctx context.Context, s *store.Store, reading facts.Reading) (facts.Diff, error) {
	alone, twins, err := decideAlone(ctx, s, reading)
	if twins = reading.Twins(twins); err != nil || len(twins) == 0 {
		return alone, err
	}
	keys := []string{reading.Next.Key}
	for _, twin := range twins {
		keys = append(keys, twin.Key)
	}
	offers, err := s.Facts.OffersOn(ctx, keys)
	if err != nil {
		return facts.Diff{}, err
	}
	fold := reading.Fold(alone, twins, offers)
	if !fold.Diff.Original.IsZero() {
		return fold.Diff, nil
	}
	diff, _, err := decideAlone(ctx, s, fold.Reading)
	diff.Add(fold.Diff)
	return diff, err
}

// decideAlone leaves other pages with the same data aside, and returns them. They
// are asked for along with something else, which spares most pages a round trip.
func decideAlone(ctx context.Context, s *store.Store, reading facts.Reading) (facts.Diff, []facts.Page, error) {
	stored, err := s.Facts.Load(ctx, reading)
	if err != nil {
		return facts.Diff{}, nil, err
	}
	comparison := facts.Compare(reading, stored)
	records, offers := comparison.WantedIDs()
	var twins facts.TwinQuery
	if !reading.Needs().Own {
		twins = reading.TwinQuery()
	}
	holders, err := s.Facts.Holders(ctx, records, offers, twins)
	if err != nil {
		return facts.Diff{}, nil, err
	}
	return comparison.Decide(holders), append(stored.Twins, holders.Twins...), nil
}

// Finish does all that is left of the hosts' withdrawals and imports. One that
// fails does not hold up the others.
func Finish(ctx context.Context, s *store.Store, hosts ...string) (first error) {
	for _, host := range hosts {
		abroad, err := applyRuleFiles(ctx, s, host)
		for _, host := range append(abroad, host) {
			if err == nil {
				err = s.Withdrawals.Sweep(ctx, host)
			}
		}
		if err == nil {
			err = s.Imports.Finish(ctx, host)
		}
		if first = cmp.Or(first, err); err != nil && ctx.Err() != nil {
			break
		}
	}
	return first
}

// Repair finishes whatever any process has left: opt-outs, withdrawals and imports.
func Repair(ctx context.Context, s *store.Store) error {
	optOuts, err := s.OptOuts.Unapplied(ctx)
	if err == nil && len(optOuts) > 0 {
		_, err = ApplyOptOuts(ctx, s, optOuts, true)
	}
	hosts, listErr := s.Withdrawals.Backlog(ctx)
	return errors.Join(err, listErr, Finish(ctx, s, hosts...))
}

// applyRuleFiles hides the pages that a host's changed rule files forbid, and
// returns the hosts that they lie on.
func applyRuleFiles(ctx context.Context, s *store.Store, host string) (hosts []string, err error) {
	files, err := s.RuleFiles.Unapplied(ctx, host)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	p, err := s.Settings.Profile(ctx)
	for i := 0; err == nil && i < len(files); i++ {
		rules := politeness.Rules{Bot: politeness.Bot(p)}
		rules.Add(files[i])
		var touched []string
		touched, err = hide(ctx, s, host, false, func(u weburl.URL) reason.Reason {
			if u.Origin() != files[i].Origin {
				return ""
			}
			return rules.Refusal(u).Reason
		})
		if hosts = append(hosts, touched...); err == nil {
			err = s.RuleFiles.Applied(ctx, files[i])
		}
	}
	return hosts, err
}

// hide hides each page for which judge gives a reason, and erases what is cached of such URLs.
func hide(ctx context.Context, s *store.Store, host string, onlyAbroad bool, judge func(weburl.URL) reason.Reason) (hosts []string, err error) {
	cached, err := s.Responses.URLs(ctx, host)
	if err == nil {
		err = s.Responses.Erase(ctx, slices.DeleteFunc(cached, func(u weburl.URL) bool { return judge(u) == "" })...)
	}
	if err != nil {
		return nil, err
	}
	pages, err := s.Withdrawals.Addresses(ctx, host, onlyAbroad)
	for why, keys := range judged(pages, judge) {
		if err == nil {
			var touched []string
			touched, err = s.Withdrawals.Hide(ctx, keys, why)
			hosts = append(hosts, touched...)
		}
	}
	return hosts, err
}

// judged returns the keys of the pages for which judge gives a reason, or for whose
// parent it does: an interface's start that only redirects is no page. The same goes for
// the data that a rendered page was built from.
func judged(pages []store.Address, judge func(weburl.URL) reason.Reason) map[reason.Reason][]string {
	keys := map[reason.Reason][]string{}
	for _, page := range pages {
		why := judge(page.URL)
		if why == "" && !page.Parent.IsZero() {
			why = judge(page.Parent)
		}
		if why != "" {
			keys[why] = append(keys[why], page.Key)
		}
	}
	return keys
}
