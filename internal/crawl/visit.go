package crawl

import (
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"strings"

	"github.com/galateo-crawler/galateo/internal/fetch"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/sitemap"
	"github.com/galateo-crawler/galateo/internal/store"
)

// Limits on a response, decoded.
const (
	MaxPageSize = 10 << 20
	MaxFeedSize = 50 << 20
)

const (
	jsonLDType = "application/ld+json"
	// maxAttempts bounds the requests for one item, whatever their causes.
	maxAttempts = 12
	// retryStreak is the row of failures at which retries that were put off are
	// dropped. They come back to back, and would make a sound host look down.
	retryStreak = 2
	// maxUnsent is how many permits in a row may run out before a turn fails.
	maxUnsent = 5
)

var accept = map[store.Kind]string{
	store.HTMLPage:  "text/html,application/xhtml+xml,*/*;q=0.5",
	store.Sitemap:   "application/xml,text/xml,*/*;q=0.5",
	store.Alternate: jsonLDType + ",application/json;q=0.9",
	store.Interface: "application/json," + jsonLDType + ",text/csv,*/*;q=0.5",
}

// visit is one request for an item, and what comes of it.
type visit struct {
	*reader
	item   store.Item
	site   profile.Site
	recipe Recipe
	// owner is the share that gets the links: another host's, for its sitemap.
	owner       store.Share
	conditional bool
	response    *fetch.Response
}

// visit requests an item that has passed permit. It returns the gate's refusal, if any.
func (r *reader) visit(ctx context.Context, item store.Item) (store.Hold, error) {
	if item.Failed != "" && r.Host.Failures >= retryStreak && item.Kind != store.Interface {
		return store.Hold{Reason: item.Failed, Detail: "not tried again, since the host's last requests failed too"}, nil
	}
	if item.StandsIn() && item.Page.Key != "" && item.Page.Parent != item.Parent {
		item.Parent = "" // it is known as a page in its own right, or from another source
	}
	v := &visit{reader: r, item: item, site: r.siteOf(item), owner: r.Share}
	v.recipe = r.recipeFor(v.site)
	if item.Owner != 0 {
		var err error
		if v.owner, err = r.store.Share(ctx, item.Owner); err != nil {
			return store.Hold{}, err
		}
		if v.owner.Over {
			return store.Hold{Reason: reason.OverBudget, Detail: "no room for a further sitemap's pages"}, nil
		}
	}
	if item.Kind == store.Interface && v.site.Interface == nil {
		return store.Hold{Reason: reason.Excluded, Detail: "the profile no longer has this interface"}, nil
	}
	var links []link
	if v.conditional = v.canRevalidate(); v.conditional && item.Page.HasLinks && (v.wantsLinks() || item.Page.Kind != store.HTMLPage) {
		stored, err := r.store.Links(ctx, item.Page.Key)
		if err != nil {
			return store.Hold{}, err
		}
		links = decodeLinks(stored)
	}
	response, refusal, err := r.send(ctx, item, v.header(), v.limit)
	if response == nil {
		return refusal, err
	}
	v.response = response
	// The answer is stored even if the turn was cancelled meanwhile, so it is read in full too.
	reading, done := context.WithTimeout(context.WithoutCancel(ctx), store.ResponseTime)
	defer done()
	keep := v.answer(reading, links)
	if err := r.conclude(ctx, response, keep, v.settleUnread); err != nil {
		return store.Hold{}, err
	}
	r.turn.probe.note(item.URL, response.Status, response.Outcome, response.Detail)
	return store.Hold{}, nil
}

// conclude is finish, but fails once the store is too slow for anything to be
// sent. The item stays queued, and the turn is tried again after a pause.
func (r *reader) conclude(ctx context.Context, response *fetch.Response, keep, planB func(*store.Tx)) error {
	err := r.finish(ctx, response, keep, planB)
	if response.Outcome != reason.NotSent {
		return err
	}
	// If the store fails here, so does the next request.
	if unsent, _ := r.store.Unsent(ctx, response.Lease.URL.Host(), maxUnsent); unsent == maxUnsent {
		return fmt.Errorf("the store is too slow: %d permits in a row took over %s, so nothing was sent", maxUnsent, store.SendWindow)
	}
	return err
}

// canRevalidate reports whether a 304 would leave nothing to be desired.
func (v *visit) canRevalidate() bool {
	page := v.item.Page
	return v.turn.probe == nil && len(page.ETag)+len(page.LastModified) > 0 && page.Reader == v.recipe.print &&
		page.Parent == v.item.Parent && (page.Kind == v.item.Kind || page.Kind == store.Sitemap && v.item.Seed) &&
		(page.HasLinks || !v.wantsLinks() || page.Outcome.Forbids() && page.Outcome != reason.NoIndex) &&
		(page.RereadAt.IsZero() || v.now().Before(page.RereadAt))
}

func (v *visit) wantsLinks() bool {
	return v.item.Kind == store.HTMLPage && v.follows() && v.item.Depth < v.Share.Scope.Depth
}

func (v *visit) header() http.Header {
	h := http.Header{"Accept": {accept[v.item.Kind]}}
	if v.site.AcceptLanguage != "" {
		h.Set("Accept-Language", v.site.AcceptLanguage)
	}
	if page := v.item.Page; v.conditional {
		if len(page.ETag) > 0 {
			h.Set("If-None-Match", string(page.ETag))
		}
		if len(page.LastModified) > 0 {
			h.Set("If-Modified-Since", string(page.LastModified))
		}
	}
	return h
}

func mediaType(h http.Header) string {
	typ, _, _ := mime.ParseMediaType(strings.SplitN(h.Get("Content-Type"), ";", 2)[0])
	return typ
}

func isHTML(typ string) bool {
	return typ == "" || typ == "text/html" || typ == "application/xhtml+xml"
}

// limit spares the site the transfer of what would not be read.
func (v *visit) limit(resp *http.Response) int {
	typ, most := mediaType(resp.Header), MaxPageSize
	switch {
	case resp.StatusCode != http.StatusOK:
		return 0
	case v.item.Kind == store.Sitemap || v.item.Kind == store.Interface:
		most = MaxFeedSize
	case v.item.Kind == store.Alternate || isHTML(typ) || typ == jsonLDType:
	case v.item.Seed && !strings.HasPrefix(typ, "image/") && !strings.HasPrefix(typ, "video/") && typ != "application/pdf":
		most = MaxFeedSize // it may be a sitemap
	default:
		return 0
	}
	if resp.ContentLength > int64(most) {
		return fetch.Oversize
	}
	return most
}

// answer returns what to store of the response, or nil to ask again. It leaves
// the outcome for the log in the response.
func (v *visit) answer(ctx context.Context, storedLinks []link) func(*store.Tx) {
	switch response := v.response; response.Outcome {
	case reason.NotSent, reason.Interrupted:
		v.reordered = true
		return nil
	case reason.Throttled:
		return v.retry(maxAttempts, false)
	case reason.ServerError, reason.Timeout, reason.NetworkError:
		if response.Outcome == reason.NetworkError && response.Reused {
			return v.retry(3, false)
		}
		return v.retry(2, true)
	case reason.Redirected:
		return v.redirect()
	case reason.NotModified:
		if v.conditional {
			return v.notModified(ctx, storedLinks)
		}
		return v.fail(reason.HTTPError, "304 to a request that was not conditional")
	case reason.OK:
		if response.Status == http.StatusOK {
			return v.read(ctx)
		}
		return v.fail(reason.HTTPError, "only 200 delivers a page")
	}
	return v.settleUnread
}

// retry leaves the item for another attempt, at once or last of all, unless it
// has had them all.
func (v *visit) retry(attempts int, last bool) func(*store.Tx) {
	if v.item.Attempts+1 >= attempts || v.response.GaveUp() || v.turn.probe != nil {
		return v.settleUnread
	}
	var failed reason.Reason
	if last {
		failed = v.response.Outcome
	}
	return func(t *store.Tx) {
		v.reordered = true
		t.Again(v.Share, v.item, failed)
	}
}

func (v *visit) fail(outcome reason.Reason, detail string) func(*store.Tx) {
	v.response.Outcome, v.response.Detail = outcome, detail
	return v.settleUnread
}

// settleUnread ends an item whose content was not seen.
func (v *visit) settleUnread(t *store.Tx) {
	outcome := v.response.Outcome
	t.Settle(v.Share, v.item, outcome, store.Notes{})
	v.leave(t, v.item, outcome)
	if v.item.Kind == store.Interface && !outcome.Forbids() && v.turn.probe == nil {
		item := v.item // the write may run again
		if outcome == reason.Gone {
			item.Page = store.Page{}
		}
		t.FlagPage(item, v.recipe.print, strings.TrimSuffix("the interface gave nothing: "+outcome.Explain()+": "+v.response.Detail, ": "))
	}
}

func unreadable(err error) reason.Reason {
	if errors.Is(err, fetch.ErrTooLarge) || errors.Is(err, sitemap.ErrTooLarge) || errors.Is(err, sitemap.ErrTooMany) {
		return reason.TooLarge
	}
	return reason.Unreadable
}
