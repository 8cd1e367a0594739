package browse

import (
	"bytes"
	"context"
	"net/http"

	"github.com/galateo-crawler/galateo/internal/document"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/gate"
	"github.com/galateo-crawler/galateo/internal/ledger"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/reservation"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/subresource"
)

// get returns what comes of a request. A stored answer is judged like a new one,
// by its host's opt-outs and rule files and by its own reservations.
func (v *visit) get(ctx context.Context, request subresource.Request) (subresource.Response, error) {
	if response, ok := v.responses[request]; ok {
		return response, nil
	}
	response, _, err := v.Store.Responses.Get(ctx, request, v.page.Language)
	if err != nil {
		return response, err
	}
	session, err := v.sessionWith(ctx, request.URL.Host())
	if err != nil {
		return response, err
	}
	current := response.Current(session.Since, v.page.CheckedAt)
	result, err := session.Permit(ctx, request.URL)
	if err == nil && result == (gate.Result{}) && !current {
		response, result, err = v.fetch(ctx, session, response)
	}
	switch {
	case err != nil:
		return response, err
	case result.Stale:
		// A rule file may have changed, and only its host's own crawl would apply it.
		if err := ledger.Finish(ctx, v.Store, request.URL.Host()); err != nil {
			return response, err
		}
		return response, Interruption{}
	case result.Wait != nil:
		return response, Interruption{result.Wait}
	case result.Refusal.Reason != "":
		response = subresource.Response{Request: request, Outcome: result.Refusal.Reason}
		err = v.logRefusal(ctx, request, result.Refusal)
	default:
		response, _ = v.withoutReserved(response)
	}
	v.responses[request], v.bytes = response, v.bytes+len(response.Body)
	return response, err
}

// sessionWith returns the session for a host. One of render_hosts is asked as a
// check asks: in turn with its own crawls, and without holding its work.
func (l *Loader) sessionWith(ctx context.Context, host string) (*gate.Session, error) {
	if host == l.Session.Host.Name {
		return l.Session, nil
	}
	if l.abroad[host] == nil {
		work, err := l.Store.Frontier.Work(ctx, host)
		if err != nil {
			return nil, err
		}
		view := l.Session.View
		view.Host, view.OptOuts, view.Now, view.GaveUp = politeness.Host{Name: host, Version: politeness.AnyVersion}, work.OptOuts, work.Now, ""
		view.Sit = func(ctx context.Context, wait gate.Wait) bool { return l.Session.Sit(ctx, wait) }
		if l.abroad == nil {
			l.abroad = map[string]*gate.Session{}
		}
		l.abroad[host] = l.Gate.Session()
		l.abroad[host].Reset(view)
	}
	return l.abroad[host], nil
}

// fetch asks the site, and stores its answer. A failure is stored too, so that
// the pages of a crawl do not each ask again.
func (v *visit) fetch(ctx context.Context, session *gate.Session, stored subresource.Response) (subresource.Response, gate.Result, error) {
	for item := (frontier.Item{URL: stored.URL, Kind: frontier.Kind(stored.Kind)}); ; {
		result, err := session.Do(ctx, item, HeaderFor(stored))
		capture := result.Capture
		if capture == nil {
			return stored, result, err
		}
		response, refusal := v.withoutReserved(Take(v.Gate, capture, stored))
		if refusal.Reason != "" {
			capture.Outcome, capture.Detail = refusal.Reason, refusal.Detail
		}
		var again bool
		item, again = item.Again(capture.Outcome, capture.Reused)
		again = again && item.Failed == "" && !capture.GaveUp()
		receipt, err := session.Finish(ctx, capture, func(context.Context) (commit store.Commit, _ error) {
			if capture.Unstorable {
				response = subresource.Response{Request: stored.Request, Language: stored.Language, Outcome: capture.Outcome, CheckedAt: capture.At}
			}
			if !again && v.Owner != 0 {
				commit.Response = &store.SavedResponse{Response: response, Owner: v.Owner}
			}
			return commit, nil
		})
		if !again || receipt.Stale || err != nil {
			return response, gate.Result{Stale: receipt.Stale}, err
		}
	}
}

// HeaderFor returns the headers of the request that renews a stored response.
func HeaderFor(stored subresource.Response) http.Header {
	header := http.Header{}
	if stored.Language != "" {
		header.Set("Accept-Language", stored.Language)
	}
	if stored.Revalidates() {
		validatorsOf(stored).Conditional(header)
	}
	return header
}

func validatorsOf(stored subresource.Response) (page facts.Page) {
	page.ETag, page.LastModified = facts.Validators(stored.Header)
	return page
}

// Take returns the response that a capture makes of the stored one, and leaves
// the outcome for the log in the capture.
func Take(g *gate.Gate, c *gate.Capture, stored subresource.Response) subresource.Response {
	response := subresource.Response{Request: stored.Request, Language: stored.Language, Status: c.Status, CheckedAt: c.At}
	switch {
	case c.Outcome == reason.NotModified && stored.Revalidates():
		if _, same := (facts.Visit{Page: validatorsOf(stored)}).Revalidated(c.Header); same {
			return stored.Confirmed(c.Header, c.At)
		}
		c.Outcome, c.Detail = reason.HTTPError, "the 304 has another ETag"
	case c.Outcome == reason.NotModified:
		c.Outcome, c.Detail = reason.HTTPError, "304 to a request that was not conditional"
	case c.Status == http.StatusNoContent && c.Outcome == reason.HTTPError && stored.Kind != subresource.Page:
		c.Outcome, c.Detail = reason.OK, ""
	case c.Outcome == reason.OK:
		body, err := g.Decode(c, document.MaxPageSize)
		if err != nil {
			c.Outcome, c.Detail = document.Unreadable(err), err.Error()
		} else {
			response.Body = bytes.Clone(body)
		}
	}
	if response.Outcome = c.Outcome; response.Usable() {
		response.Header = subresource.KeptHeaders(c.Header)
	}
	return response
}

// withoutReserved drops the content of a response whose headers or tags reserve it.
// noindex does not: it is put on scripts and data as a matter of course.
func (v *visit) withoutReserved(r subresource.Response) (subresource.Response, politeness.Refusal) {
	bot := politeness.Bot(v.Session.Profile)
	var metas []reservation.Meta
	if r.Kind == subresource.Data && len(r.Body) > 0 && document.IsHTML(r.Header) {
		metas = v.Gate.Extract(document.NewExtractor(v.Session.Profile, profile.Site{}), Served(r, frontier.Item{})).Metas
	}
	refusal := politeness.Reserved(reservation.Collect(r.Header, metas, bot.Token).Judge(bot, v.page.CheckedAt))
	if refusal.Reason != "" {
		r.Outcome, r.Header, r.Body = refusal.Reason, nil, nil
	}
	return r, refusal
}

// logRefusal puts on record, once in a turn, that the gate has refused a request.
func (v *visit) logRefusal(ctx context.Context, request subresource.Request, refusal politeness.Refusal) error {
	if v.logged[request] {
		return nil
	}
	if v.logged == nil {
		v.logged = map[subresource.Request]bool{}
	}
	v.logged[request] = true
	v.Gate.Count(false, refusal.Reason)
	return v.Store.Log.Add(ctx, store.Decision{
		Host: request.URL.Host(), Crawl: v.Session.Crawl, Kind: frontier.Kind(request.Kind), URL: request.URL.String(), Reason: refusal.Reason, Detail: refusal.Detail,
	})
}
