package crawl

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/galateo-crawler/galateo/internal/fetch"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

const maxRedirects = 10

// redirectTarget returns where a response leads, after so many earlier hops.
func redirectTarget(response *fetch.Response, hops, most int) (weburl.URL, error) {
	location := response.Header.Get("Location")
	if location == "" {
		return weburl.URL{}, errors.New("no Location header")
	}
	if hops >= most {
		return weburl.URL{}, fmt.Errorf("more than %d redirects", most)
	}
	target, err := response.Lease.URL.Resolve(location)
	if err == nil {
		response.Detail = "to " + target.String()
	}
	return target, err
}

// redirect queues the target as a new item, which then passes every check for
// its own host.
func (v *visit) redirect() func(*store.Tx) {
	item := v.item
	target, err := redirectTarget(v.response, len(item.Via), maxRedirects)
	if err != nil {
		return v.fail(reason.BadRedirect, err.Error())
	}
	next := store.Item{URL: target, Kind: item.Kind, Depth: item.Depth, Trail: item.Trail, Priority: store.FollowUp}
	next.Via, next.Failed = append(slices.Clone(item.Via), store.Digest(item.URL.String())), ""
	if slices.Contains(next.Via, store.Digest(target.String())) {
		return v.fail(reason.BadRedirect, "a loop back to "+target.String())
	}
	moved := v.response.Status == http.StatusMovedPermanently || v.response.Status == http.StatusPermanentRedirect
	if moved {
		next.Family = cmp.Or(item.Page.Family, item.Family)
	}
	isSource := !moved && item.Kind == store.HTMLPage && !item.StandsIn()
	if isSource || item.Kind == store.Interface {
		// What lies behind ever new signed or session URLs is still one page or file.
		next.Parent = cmp.Or(item.Parent, store.PageKey(item.URL))
	}
	v.reordered = true
	return func(t *store.Tx) {
		t.Settle(v.Share, item, reason.Redirected, store.Notes{})
		switch {
		case v.turn.probe != nil: // it stores nothing of the target, so the source stays as it is
		case moved:
			t.Withdraw(item.Page, reason.Redirected)
		case isSource:
			t.SaveSource(item, v.Crawl.Key)
		}
		switch pattern, excluded := v.exclude.Match(target); {
		case excluded:
			t.Refuse(v.Share, []store.Item{next}, reason.Excluded, pattern)
		case target.Host() == v.Host.Name:
			t.Enqueue(v.Share, []store.Item{next})
		default:
			t.HandOver(v.Share, next, item.Seed || item.Kind == store.Interface)
		}
	}
}
