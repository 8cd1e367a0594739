package app

import (
	"context"
	"errors"
	"fmt"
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
	// Earlier are the entries that made a new one needless.
	Earlier politeness.OptOuts
	// Erased is false if their data is only hidden so far, for a worker to erase.
	Erased bool
}

// NewOptOut checks what staff have typed. The target is returned even if the entry
// is only ErrUnsigned, for a preview.
func NewOptOut(typed, by, why, how string) (politeness.OptOut, error) {
	target, err := weburl.PastedTarget(typed)
	if err != nil {
		return politeness.OptOut{}, fmt.Errorf("%q cannot be opted out: %w", weburl.Redact(typed), err)
	}
	return politeness.OptOut{Target: target, By: by, Reason: why, How: how}, signed(by, why)
}

// OptOut records entries. When it returns, they are on disk, no request to what
// they cover can start, and their data is in no output. A new decision, which has
// no time yet, adds nothing if the register covers all of it already.
func OptOut(ctx context.Context, s *store.Store, entries ...politeness.OptOut) (r Recorded, err error) {
	var fresh politeness.OptOuts
	for _, entry := range entries {
		register, err := s.OptOuts.List(ctx, entry.Target.Host)
		if err != nil {
			return r, fmt.Errorf("the opt-out is not recorded, so send it again: %w", err)
		}
		if earlier, found := register.Including(entry.Target); found && entry.At.IsZero() {
			r.Earlier = append(r.Earlier, earlier)
		} else {
			fresh = append(fresh, entry)
		}
	}
	if r.Added, err = s.OptOuts.Add(ctx, fresh...); err != nil {
		return r, fmt.Errorf("the opt-out may not be recorded, so send it again: %w", err)
	}
	leases, expire := context.WithTimeout(context.WithoutCancel(ctx), politeness.SendWindow)
	defer expire()
	err = s.OptOuts.Checkpoint(leases) // first, since the withdrawal may outlast leases
	// An earlier entry's withdrawal may have been broken off.
	erased, applyErr := ledger.ApplyOptOuts(ctx, s, slices.Concat(r.Added, r.Earlier), false)
	r.Erased, err = erased, errors.Join(applyErr, err)
	if <-leases.Done(); err != nil {
		err = fmt.Errorf("the opt-out is recorded and binds, but its data is withdrawn only when a worker next runs: %w", err)
	}
	return r, err
}

// Decided is what came of staff's decision to opt a target out.
type Decided struct {
	// Entry is the new one or, if Impact.Already is set, the one that covers the target.
	Entry  politeness.OptOut
	Impact Impact
	Erased bool
}

// DecideOptOut is OptOut for one entry, with an account of what it has stopped.
func DecideOptOut(ctx context.Context, s *store.Store, entry politeness.OptOut) (d Decided, err error) {
	if d.Impact, err = PreviewOptOut(ctx, s, entry.Target); err != nil {
		return d, fmt.Errorf("the opt-out is not recorded, so send it again: %w", err)
	}
	entry.Target = d.Impact.Target
	recorded, err := OptOut(ctx, s, entry)
	if err != nil {
		return d, err
	}
	d.Erased = recorded.Erased
	if len(recorded.Added) > 0 {
		d.Entry = recorded.Added[0]
		return d, s.OptOuts.NoteWithdrawn(ctx, d.Entry.ID, d.Impact.Pages)
	}
	register, err := s.OptOuts.List(ctx, entry.Target.Host)
	d.Entry, _ = register.Including(entry.Target)
	return d, err
}
