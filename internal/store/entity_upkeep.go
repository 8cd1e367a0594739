package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// upkeepLease is how long a process that has died keeps others from the upkeep.
	upkeepLease = 5 * time.Second
	upkeepRetry = 50 * time.Millisecond
	// upkeepChunk bounds the pages, mentions or statements of one write, since other writers wait for it.
	upkeepChunk = 250
)

var (
	errUpkeepLost = errors.New("another process has taken over the upkeep of entities")
	errImporting  = errors.New("an import is under way")
)

// upkeep brings entities in line with records, in two steps: a queued page's
// mentions are read anew, and the statements that this touches are merged anew.
// One process does so at a time, so it computes outside its transactions.
type upkeep struct {
	*core
	token string
	// yields makes it stop for an import, which needs the same writer.
	yields bool
}

// Refresh works off the pages that are queued so far. List, Hours and
// DistinctOffers call it first, and it costs one query if there is nothing to do.
func (s Entities) Refresh(ctx context.Context) error {
	return upkeep{core: s.core, token: newID()}.refresh(ctx)
}

// RefreshIfIdle is Refresh for when nobody waits. It leaves the rest for later once a large file is being stored.
func (s Entities) RefreshIfIdle(ctx context.Context) error {
	if err := (upkeep{core: s.core, token: newID(), yields: true}).refresh(ctx); !errors.Is(err, errImporting) {
		return err
	}
	return nil
}

func (u upkeep) refresh(ctx context.Context) error {
	for horizon := int64(-1); ; {
		var first, last int64
		var unmerged bool
		err := u.read(ctx, func(t *tx) {
			t.row(`SELECT coalesce((SELECT min(id) FROM entity_queue), 0), coalesce((SELECT max(id) FROM entity_queue), 0),
				EXISTS (SELECT 1 FROM statements WHERE state > 0)`)(&first, &last, &unmerged)
		})
		if horizon < 0 {
			horizon = last
		}
		if err != nil || !unmerged && (first == 0 || first > horizon) {
			return err
		}
		if err := u.run(ctx, horizon); !errors.Is(err, errUpkeepLost) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(upkeepRetry):
		}
	}
}

func (u upkeep) run(ctx context.Context, horizon int64) (err error) {
	if err := u.lease(ctx, true, func(*tx) {}); err != nil {
		return err
	}
	renewing, stop := context.WithCancel(ctx)
	var renewer sync.WaitGroup
	renewer.Go(func() { u.renew(renewing) })
	defer func() {
		if cause := recover(); cause != nil { // no record may bring a worker down
			err = fmt.Errorf("merging entities panicked: %v\n%s", cause, debug.Stack())
		}
		stop()
		renewer.Wait()
		_ = u.write(context.WithoutCancel(ctx), func(t *tx) { // if this fails, the lease runs out
			t.exec(`UPDATE settings SET value = '' WHERE name = 'entity_upkeep' AND value LIKE ?`, u.token+" %")
		})
	}()
	for {
		more, err := u.readQueued(ctx, horizon)
		for unmerged := !more; unmerged && err == nil; {
			unmerged, err = u.mergeSome(ctx)
		}
		if err != nil || !more {
			return err
		}
	}
}

// renew keeps the lease while a large file is being gone through.
func (u upkeep) renew(ctx context.Context) {
	for ticker := time.Tick(upkeepLease / 4); ; {
		select {
		case <-ticker:
			_ = u.commit(context.WithoutCancel(ctx), func(*tx) {}) // the next commit shows a lease that is lost
		case <-ctx.Done():
			return
		}
	}
}

// commit writes, unless another process has taken the lease meanwhile.
func (u upkeep) commit(ctx context.Context, fn func(*tx)) error { return u.lease(ctx, false, fn) }

func (u upkeep) lease(ctx context.Context, take bool, fn func(*tx)) error {
	var refusal error
	err := u.write(ctx, func(t *tx) {
		var held string
		var importing bool
		t.row(`SELECT value, (SELECT min(import) FROM import_steps) IS NOT NULL FROM settings WHERE name = 'entity_upkeep' FOR UPDATE`)(&held, &importing)
		holder, since, _ := strings.Cut(held, " ")
		renewed, _ := strconv.ParseInt(since, 10, 64)
		switch refusal = nil; {
		case u.yields && importing:
			refusal = errImporting
		case holder != u.token && (!take || t.now().Sub(time.UnixMilli(renewed)).Abs() < upkeepLease):
			refusal = errUpkeepLost
		default:
			t.exec(`UPDATE settings SET value = ? WHERE name = 'entity_upkeep'`, u.token+" "+strconv.FormatInt(t.now().UnixMilli(), 10))
			fn(t)
		}
	})
	return cmp.Or(err, refusal)
}
