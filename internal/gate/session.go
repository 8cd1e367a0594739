package gate

import (
	"context"
	"net/http"
	"time"

	"github.com/galateo-crawler/galateo/internal/document"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Session is one asker's dealings with one host. It must be closed.
type Session struct {
	sender
	View
	// Requests counts those that have been finished, and Fetches those of them that were not for a rule file.
	Requests, Fetches int

	// readAt is when the store's clock showed View.Now.
	readAt  time.Time
	origins map[string]*origin
}

// View is what the asker knows of the host, and asks of the gate.
type View struct {
	Profile *profile.Profile
	// Host has the version AnyVersion if the asker does not hold its work.
	Host    politeness.Host
	OptOuts politeness.OptOuts
	Now     time.Time

	// Crawl names the requests in the log. Unless Check is set, it must be running.
	Crawl string
	Check bool
	// Since is the age that rule files may have at most.
	Since time.Time
	// GaveUp is why the host gets no further request in this crawl.
	GaveUp       reason.Reason
	AllowPrivate bool
	Exclude      weburl.Patterns
	Pace         func(weburl.URL) time.Duration
	// SiteOf returns the source that an interface's item belongs to.
	SiteOf func(frontier.Item) profile.Site
	// Sit is called before each request, rule files' too. It sits through the wait,
	// or returns false to have Do return it.
	Sit func(context.Context, Wait) bool
}

// Wait is what stands before a request.
type Wait struct {
	politeness.Wait
	// Robots says that it is for a robots.txt.
	Robots bool
}

// Result is what comes of Do. One of its fields is set.
type Result struct {
	Capture *Capture
	Refusal politeness.Refusal
	Wait    *Wait
	// Stale says that the View is out of date.
	Stale bool
}

func (r Result) isSet() bool { return r != Result{} }

// Session returns a session, which needs a View before its first request.
func (g *Gate) Session() *Session { return &Session{sender: sender{gate: g}} }

// Reset gives the session a new view. Its connection stays, unless the profile has changed.
func (s *Session) Reset(view View) {
	if s.profile != view.Profile {
		s.hangUp()
	}
	s.profile, s.View, s.readAt, s.origins = view.Profile, view, time.Now(), map[string]*origin{}
}

// Close drops the connection.
func (s *Session) Close() { s.hangUp() }

// now estimates the store's clock; it is never ahead.
func (s *Session) now() time.Time { return s.Now.Add(time.Since(s.readAt)) }

// Do requests an item, after every check, reading its origin's rule files where
// needed. header holds what negotiates or revalidates the content. Its errors are
// the store's or ErrCannotSend: nothing that a site sends causes one.
func (s *Session) Do(ctx context.Context, item frontier.Item, header http.Header) (Result, error) {
	if _, err := s.credentials(item); err != nil && s.barred(item.URL).Reason == "" {
		return Result{Refusal: politeness.Refusal{Reason: reason.NoKey, Detail: err.Error()}}, nil
	}
	if result, err := s.Permit(ctx, item.URL); result.isSet() || err != nil {
		return result, err
	}
	header.Set("Accept", document.Accept(item.Kind))
	result, err := s.send(ctx, item, header)
	if c := result.Capture; c != nil && c.Outcome == reason.OK && c.Status != http.StatusOK {
		c.Outcome, c.Detail = reason.HTTPError, "only 200 delivers a page"
	}
	return result, err
}

// Permit is Do without the request, for a URL whose answer is at hand. An empty result lets it pass.
func (s *Session) Permit(ctx context.Context, u weburl.URL) (Result, error) {
	if refusal := s.barred(u); refusal.Reason != "" {
		return Result{Refusal: refusal}, nil
	}
	for _, kind := range []frontier.Kind{frontier.Robots, frontier.TDMRep} {
		if result, err := s.obey(ctx, u, kind); result.isSet() || err != nil {
			return result, err
		}
	}
	return Result{}, nil
}

// Refusal says why Do would refuse a URL, as far as that is known without asking
// the site or the store.
func (s *Session) Refusal(u weburl.URL) politeness.Refusal {
	if refusal := s.barred(u); refusal.Reason != "" {
		return refusal
	}
	if o := s.origins[u.Origin()]; o != nil && s.now().Before(o.until) {
		return o.refusal(u)
	}
	return politeness.Refusal{}
}

func (s *Session) barred(u weburl.URL) politeness.Refusal {
	refusal := s.OptOuts.Refusal(u)
	if refusal.Reason == "" && s.GaveUp != "" && u.Host() == s.Host.Name {
		return politeness.Refusal{Reason: s.GaveUp, Detail: "after " + s.Host.CooldownWhy}
	}
	return refusal
}

// send waits for the host's next slot and sends a request.
func (s *Session) send(ctx context.Context, item frontier.Item, header http.Header) (Result, error) {
	request, verdict, err := s.prepare(ctx, item, header)
	for err == nil {
		switch paused := verdict.Refusal.Reason == reason.Paused && request.Version != politeness.AnyVersion; {
		case verdict.Stale || paused:
			return Result{Stale: true}, nil
		case verdict.Refusal.Reason != "":
			return Result{Refusal: verdict.Refusal}, nil
		}
		if wait := (Wait{verdict.Wait, item.Kind == frontier.Robots}); !s.Sit(ctx, wait) {
			return Result{Wait: &wait}, ctx.Err()
		}
		request.Outwaited = verdict.Lapsed
		var capture *Capture
		if capture, verdict, err = s.get(ctx, request); capture == nil {
			continue
		}
		if capture.Outcome != reason.NotSent && capture.Outcome != reason.Interrupted {
			return Result{Capture: capture}, nil
		}
		return Result{Stale: true}, s.finishUnanswered(ctx, capture)
	}
	return Result{}, err
}

// prepare returns the request, and what is known to stand in its way.
func (s *Session) prepare(ctx context.Context, item frontier.Item, header http.Header) (request outgoing, verdict politeness.Verdict, err error) {
	u := item.URL
	request = outgoing{politeness.Request{URL: u, Kind: item.Kind, Crawl: s.Crawl, Check: s.Check, Pace: s.Pace(u), Version: s.Host.Version}, item, header, s.AllowPrivate, credentials{}}
	request.credentials, _ = s.credentials(item) // Do has refused what lacks them
	if u.Host() != s.Host.Name {
		request.Version = politeness.AnyVersion
		if request.allowPrivate, err = s.gate.store.Frontier.AllowsPrivate(ctx, s.Crawl, u.Host()); err != nil {
			return request, verdict, err
		}
	}
	paced := request.Request
	if paced.Pace = s.pace(request); request.Version != politeness.AnyVersion {
		return request, s.Host.Judge(paced, s.OptOuts, true, s.now()), nil
	}
	verdict, err = s.gate.store.Hosts.Peek(ctx, paced)
	return request, verdict, err
}
