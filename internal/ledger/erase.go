package ledger

import (
	"context"
	"time"

	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// ApplyOptOuts takes all that recorded opt-outs cover out of the outputs and the
// schedules, and then erases it. Unless all is set, it leaves large hosts to Repair.
// It reports whether everything is erased. The gate needs none of this.
func ApplyOptOuts(ctx context.Context, s *store.Store, optOuts politeness.OptOuts, all bool) (erased bool, err error) {
	covered := make([][]string, len(optOuts))
	for i, optOut := range optOuts {
		if covered[i], err = hideCovered(ctx, s, optOut.Target); err != nil {
			return false, err
		}
	}
	if err := s.Schedules.DropOptedOut(ctx, optOuts); err != nil {
		return false, err
	}
	erased = true
	for i, optOut := range optOuts {
		done, err := eraseCovered(ctx, s, optOut.Target, covered[i], all)
		if erased = erased && done; err == nil && done {
			err = s.OptOuts.Applied(ctx, optOut.ID)
		}
		if err != nil {
			return false, err
		}
	}
	if all {
		return erased, s.Entities.Refresh(ctx)
	}
	// No output shows what entities still hold of it, and someone is waiting for the reply.
	briefly, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	defer cancel()
	_ = s.Entities.Refresh(briefly) // the next refresh does the rest
	return erased, nil
}

// hideCovered returns the hosts that have something to sweep or to drain.
func hideCovered(ctx context.Context, s *store.Store, target weburl.Target) (touched []string, err error) {
	hosts, err := s.Hosts.Under(ctx, target.Host)
	for i := 0; err == nil && i < len(hosts); i++ {
		var more []string
		more, err = hideTarget(ctx, s, target, store.Decision{Host: hosts[i], Reason: reason.OptedOut})
		touched = append(touched, more...)
	}
	return touched, err
}

func hideTarget(ctx context.Context, s *store.Store, target weburl.Target, d store.Decision) ([]string, error) {
	var err error
	if target.Path == "" {
		err = s.Withdrawals.HideHost(ctx, d)
	} else {
		err = s.Hosts.Outdate(ctx, d.Host) // a page that is in flight may be covered too
	}
	if err != nil {
		return nil, err
	}
	abroad, err := hide(ctx, s, d.Host, target.Path == "", coveredBy(target, d.Reason))
	return append(abroad, d.Host), err
}

func coveredBy(target weburl.Target, why reason.Reason) func(weburl.URL) reason.Reason {
	return func(u weburl.URL) reason.Reason {
		if target.Covers(u) {
			return why
		}
		return ""
	}
}

// Reach counts what withdrawing target from some hosts would take, and changes nothing.
// stored says whether any page is covered, with or without data.
func Reach(ctx context.Context, s *store.Store, target weburl.Target, hosts ...string) (held store.Holdings, stored bool, err error) {
	var whole, keys []string
	for _, host := range hosts {
		pages, err := s.Withdrawals.Addresses(ctx, host, target.Path == "")
		if err != nil {
			return held, false, err
		}
		if keys = append(keys, judged(pages, coveredBy(target, reason.OptedOut))[reason.OptedOut]...); target.Path == "" {
			whole = append(whole, host)
		}
	}
	held, err = s.Pages.Holdings(ctx, whole, keys)
	return held, len(whole)+len(keys) > 0, err
}

func eraseCovered(ctx context.Context, s *store.Store, target weburl.Target, hosts []string, all bool) (done bool, err error) {
	done = true
	for _, host := range hosts {
		now := all
		if !all {
			now, err = s.Withdrawals.IsSmall(ctx, host)
		}
		if err == nil && now && target.Path == "" && target.CoversHost(host) {
			err = s.Frontier.Drain(ctx, host, target)
		}
		if err == nil && now {
			err = s.Withdrawals.Sweep(ctx, host)
		}
		if done = done && now; err != nil {
			return false, err
		}
	}
	return done, nil
}

// Forget erases a host's data, and puts the decision on record.
func Forget(ctx context.Context, s *store.Store, d store.Decision) error {
	// What a worker would not find after an interruption goes first.
	target := weburl.Target{Host: d.Host}
	abroad, err := hide(ctx, s, d.Host, true, coveredBy(target, d.Reason))
	if err != nil {
		return err
	}
	hosts, err := hideTarget(ctx, s, target, d)
	if err == nil {
		err = Finish(ctx, s, append(hosts, abroad...)...)
	}
	if err != nil {
		return err
	}
	return s.Entities.Refresh(ctx)
}
