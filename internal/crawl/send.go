package crawl

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/galateo-crawler/galateo/internal/fetch"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

const (
	// longPace is the longest ordinary pause that is slept through in a turn.
	longPace = 10 * time.Second
	// shortWait is what is left of a Crawl-delay or the like when a durable
	// timer is no longer worth it.
	shortWait = 500 * time.Millisecond
	// finishTime is how long an answer waits for a store that is restarting.
	finishTime = 10 * time.Second
)

// pace returns the pause that the crawl, its site and its interface ask for. An
// entry's pace for u's host holds however the crawl came there.
func (r *reader) pace(u weburl.URL) time.Duration {
	pace := r.Profile.Conduct.Pace
	if r.Share.Scope.Pace != nil {
		pace = *r.Share.Scope.Pace
	}
	if r.sites == nil {
		r.sites = r.Profile.IndexSites()
	}
	if site := r.sites.For(u); site.Pace != nil {
		pace = max(pace, *site.Pace)
	}
	own, _ := r.site.InterfacePace()
	return max(pace, own).Std()
}

// send waits for the host's next slot and sends a request. Without a response
// it returns the refusal, or a *handBack if the wait is the workflow's.
func (r *reader) send(ctx context.Context, item store.Item, h http.Header, limit func(*http.Response) int) (*fetch.Response, store.Hold, error) {
	u, kind := item.URL, item.Kind
	request := fetch.Request{
		Request:      store.Request{URL: u, Kind: kind, Crawl: r.Crawl.ID, Pace: r.pace(u), Version: r.Host.Version},
		AllowPrivate: r.Share.Scope.AllowPrivate, Attempts: item.Attempts, Header: h, Limit: limit,
	}
	var hold store.Hold
	var err error
	own := u.Host() == r.Host.Name
	if own {
		hold = r.Host.Hold(r.now(), r.session.Pace(request), kind == store.Robots)
	} else {
		request.Version = store.AnyVersion
		request.AllowPrivate, err = r.store.AllowsPrivate(ctx, r.Crawl.ID, u.Host())
		if err == nil {
			hold, err = r.store.Foresee(ctx, request.Request)
		}
	}
	for err == nil {
		switch {
		case hold.Stale || own && hold.Reason == reason.Paused:
			return nil, store.Hold{}, errStale
		case hold.Reason != "":
			return nil, hold, nil
		}
		if err := r.wait(ctx, kind, hold); err != nil {
			return nil, store.Hold{}, err
		}
		var response *fetch.Response
		if response, hold, err = r.session.Get(ctx, request); response != nil {
			return response, store.Hold{}, nil
		}
	}
	return nil, store.Hold{}, err
}

// wait sleeps through an ordinary pause, and hands back whatever is longer or
// is not this turn's kind of request.
func (r *reader) wait(ctx context.Context, kind store.Kind, hold store.Hold) error {
	do := ReadPages
	if kind == store.Robots {
		do = ReadRobots
	}
	if hold.Why == "" && hold.Wait > longPace {
		hold.Why = "Pace " + profile.Duration(hold.Wait.Round(time.Second)).String()
	}
	if hold.Why != "" && hold.Wait > shortWait {
		return r.handBack(do, hold)
	}
	if do != r.turn.Do || time.Now().Add(hold.Wait).After(r.deadline) {
		return r.handBack(do, store.Hold{})
	}
	if hold.Wait > 0 {
		select {
		case <-time.After(hold.Wait):
		case <-r.turn.Quit:
		case <-ctx.Done():
		}
	}
	select {
	case <-r.turn.Quit:
		return r.handBack(do, store.Hold{})
	default:
	}
	if r.turn.Uneasy != nil && r.turn.Uneasy() {
		return r.handBack(do, store.Hold{})
	}
	return ctx.Err()
}

// finish puts a response on record, runs keep and frees the host. If the store
// will not take what keep writes, planB runs in its place.
func (r *reader) finish(ctx context.Context, response *fetch.Response, keep, planB func(*store.Tx)) error {
	response.Release()
	// An answer is recorded even when the turn has been cancelled.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), store.ResponseTime)
	defer cancel()
	host, now, err := r.store.Finish(ctx, response.Lease, response.Answer, keep)
	for giveUp := time.Now().Add(finishTime); err != nil && time.Now().Before(giveUp); {
		if store.IsAboutData(err) {
			response.Outcome, response.Detail, keep = reason.Unreadable, "the store did not take it", planB
		}
		time.Sleep(finishTime / 20)
		host, now, err = r.store.Finish(ctx, response.Lease, response.Answer, keep)
	}
	if err != nil {
		return err
	}
	r.Count(!response.Unsent, response.Outcome)
	r.requests++
	if host.Version == store.AnyVersion {
		return errStale
	}
	if host.Name != r.Host.Name {
		return errStale // a rule file's hop abroad may have changed this host's Crawl-delay
	}
	r.Host, r.Now, r.readAt = host, now, time.Now()
	if response.GaveUp() {
		r.Share.GaveUp = host.Hold(now, 0, false).Reason
	}
	return nil
}

// parse runs fn when a processor is free, and turns a panic into an error: no
// page may bring the worker down, or fail its activity for ever.
func (r *reader) parse(fn func() error) (err error) {
	r.parsing <- struct{}{}
	defer func() {
		<-r.parsing
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the parser failed (%T)", cause)
		}
	}()
	return fn()
}
