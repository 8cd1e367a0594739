package crawl

import (
	"context"
	"time"

	"github.com/galateo-crawler/galateo/internal/fetch"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/reservation"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// How many frontier items are loaded at once: few while requests may change
// the order, many while everything is being skipped.
const smallBatch, largeBatch = 16, 512

// reader works on one share for as long as its view of the host is current.
type reader struct {
	*Crawler
	store.Work
	turn     Turn
	deadline time.Time
	session  *fetch.Session
	site     profile.Site // the share's; siteOf gives an item's
	sites    profile.SiteIndex
	recipes  map[string]Recipe
	bot      reservation.Bot
	// readAt is when the store's clock showed Now.
	readAt time.Time

	include, exclude weburl.Patterns
	origins          map[string]*origin
	// mentioned holds the least depth at which each link was offered to the
	// frontier, to spare the store the menus that every page repeats.
	mentioned map[weburl.URL]int
	noted     map[weburl.URL]bool
	// reordered says that the loaded batch may no longer be what comes next.
	reordered bool
	requests  int
}

func newReader(c *Crawler, turn Turn, work store.Work, deadline time.Time) *reader {
	p := work.Profile
	r := &reader{
		Crawler: c, Work: work, turn: turn, deadline: deadline, session: c.gate.Session(p), readAt: time.Now(),
		bot:     reservation.Bot{Token: p.Bot.Token, Purposes: p.Bot.Purposes},
		recipes: map[string]Recipe{},
		origins: map[string]*origin{}, mentioned: map[weburl.URL]int{}, noted: map[weburl.URL]bool{},
	}
	r.site, _ = p.Site(work.Share.Scope.Site)
	r.include, r.exclude = r.patterns(work.Share.Scope)
	return r
}

// now estimates the store's clock; it is never ahead.
func (r *reader) now() time.Time { return r.Now.Add(time.Since(r.readAt)) }

// run works until the share is done, or returns errStale or a *handBack.
func (r *reader) run(ctx context.Context) error {
	size := smallBatch
	for {
		if r.Share.Stage == store.Fresh {
			if err := r.queuePastPages(ctx, store.OwnPagesQueued); err != nil {
				return err
			}
		}
		items, err := r.store.Next(ctx, r.Share, size)
		if err != nil {
			return err
		}
		before := r.requests
		switch {
		case len(items) > 0:
			err = r.work(ctx, items)
		case r.Share.Stage == store.OwnPagesQueued && r.follows():
			err = r.queuePastPages(ctx, store.AllPagesQueued)
		default:
			return r.update(ctx, func(t *store.Tx) { t.CloseShare(r.Share) })
		}
		if err != nil {
			return err
		}
		if size = min(4*size, largeBatch); r.requests > before {
			size = smallBatch
		}
		if time.Now().After(r.deadline) {
			return r.handBack(ReadPages, store.Hold{})
		}
	}
}

type skip struct {
	item store.Item
	store.Hold
}

func (r *reader) work(ctx context.Context, items []store.Item) error {
	var skips []skip
	r.reordered = false
	for _, item := range items {
		refusal, err := r.permit(ctx, item)
		if err == nil && refusal.Free() {
			if err, skips = r.skip(ctx, skips), nil; err == nil {
				refusal, err = r.visit(ctx, item)
			}
		}
		if err != nil {
			return err
		}
		if !refusal.Free() {
			skips = append(skips, skip{item, refusal})
		}
		if r.reordered {
			break
		}
	}
	return r.skip(ctx, skips)
}

// skip settles items that are not requested, in one write.
func (r *reader) skip(ctx context.Context, skips []skip) error {
	if len(skips) == 0 {
		return nil
	}
	err := r.update(ctx, func(t *store.Tx) {
		for _, s := range skips {
			t.Skip(r.Share, s.item, s.Reason, s.Detail)
			r.leave(t, s.item, s.Reason)
		}
	})
	if err == nil {
		for _, s := range skips {
			r.Count(false, s.Reason)
			r.turn.probe.note(s.item.URL, 0, s.Reason, s.Detail)
		}
	}
	return err
}

// leave deals with the stored data of an item that was not read: it goes if the
// site has withdrawn it, and otherwise stays current.
func (r *reader) leave(t *store.Tx, item store.Item, why reason.Reason) {
	if why.Forbids() || why == reason.Gone || why == reason.HasInterface {
		t.Withdraw(item.Page, why)
		switch item.Kind { // a file that only redirects has no row
		case store.Interface:
			t.WithdrawChildren(store.PageKey(item.URL), why)
		case store.Alternate:
			t.WithdrawAlternates(item.Parent, "", why)
		}
	} else if item.Page.HasData {
		t.Announce(r.Crawl.ID, item.Page.Key)
		return
	}
	// A reservation on the alternate is not got round by way of the page.
	if item.Kind == store.Alternate && (!why.Forbids() || why == reason.Disallowed) {
		t.SetAlternateFailed(r.Crawl.ID, item.Parent, true)
	}
}

// update writes to the store, unless the host's work has changed meanwhile.
func (r *reader) update(ctx context.Context, fn func(*store.Tx)) (err error) {
	r.Host.Version, err = r.store.Update(ctx, r.Host.Name, r.Host.Version, fn)
	if err == nil && r.Host.Version == store.AnyVersion {
		return errStale
	}
	return err
}

// endTurn lets another crawl on this host go next. A turn that only found out
// that it is of the wrong kind keeps its place.
func (r *reader) endTurn(ctx context.Context) error {
	if r.Rivals == 0 || r.requests == 0 && time.Now().Before(r.deadline) {
		return nil
	}
	_, err := r.store.Update(ctx, r.Host.Name, r.Host.Version, func(t *store.Tx) { t.EndTurn(r.Share) })
	return err
}

func (r *reader) handBack(do Action, hold store.Hold) error {
	step := Step{Do: do, State: store.Crawling, Crawl: r.Crawl.ID, Wait: hold.Wait, Why: hold.Why}
	if hold.Wait > 0 {
		step.State = store.Waiting
	}
	return &handBack{step}
}
