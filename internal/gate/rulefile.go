package gate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/document"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/header"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/robots"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

var ruleFiles = map[frontier.Kind]struct {
	path        string
	redirects   int
	unreachable reason.Reason
}{
	frontier.Robots: {weburl.RobotsPath, 5, reason.RobotsUnreachable},
	frontier.TDMRep: {weburl.TDMRepPath, frontier.MaxRedirects, reason.TDMUnreachable},
}

// origin holds an origin's rule files, once they are read for this view.
type origin struct {
	politeness.Rules
	// closed is why nothing may be fetched there.
	closed politeness.Refusal
	// until is when the older of the files must be read again.
	until time.Time
}

func (o *origin) refusal(u weburl.URL) politeness.Refusal {
	if refusal := o.Refusal(u); refusal.Reason != "" {
		return refusal
	}
	return o.closed
}

// Robots returns the robots.txt of u's origin, or nil if that is not read.
func (s *Session) Robots(u weburl.URL) *robots.Rules {
	if o := s.origins[u.Origin()]; o != nil {
		return o.Robots
	}
	return nil
}

func (s *Session) fresh(at time.Time) bool {
	return !at.Before(s.Since) && s.now().Sub(at) < politeness.RuleLife
}

// obey reads one rule file of u's origin if need be, and judges u by all that are
// read. An empty result lets it pass.
func (s *Session) obey(ctx context.Context, u weburl.URL, kind frontier.Kind) (Result, error) {
	o := s.origins[u.Origin()]
	if o == nil || kind == frontier.Robots && !s.now().Before(o.until) {
		o = &origin{Rules: politeness.Rules{Bot: politeness.Bot(s.Profile)}, until: s.now().Add(politeness.RuleLife)}
		s.origins[u.Origin()] = o
	}
	for o.closed.Reason == "" && (kind == frontier.Robots && o.Robots == nil || kind == frontier.TDMRep && o.TDM == nil) {
		file, err := s.gate.store.RuleFiles.Get(ctx, u, kind)
		var result Result
		switch {
		case err != nil:
		case !s.fresh(file.CheckedAt):
			result, err = s.readRuleFile(ctx, file)
		case file.Failure != "":
			result.Refusal = politeness.Refusal{Reason: ruleFiles[kind].unreachable, Detail: file.Failure}
		default:
			o.Add(file)
		}
		if expiry := file.CheckedAt.Add(politeness.RuleLife); s.fresh(file.CheckedAt) && expiry.Before(o.until) {
			o.until = expiry
		}
		if o.closed = result.Refusal; err != nil || result.Stale || result.Wait != nil {
			return result, err
		}
	}
	return Result{Refusal: o.refusal(u)}, nil
}

// readRuleFile takes the reading of a rule file one request further. It returns a
// refusal that concerns this view only; what concerns the file is stored.
func (s *Session) readRuleFile(ctx context.Context, file politeness.RuleFile) (result Result, err error) {
	u := file.HopURL
	if u.IsZero() || !s.fresh(file.HopAt) {
		u, file.Hops = weburl.MustParse(file.Origin+ruleFiles[file.Kind].path), 0
	}
	if file.Kind == frontier.TDMRep {
		result, err = s.permitTDMRep(ctx, u, file.Hops)
	}
	if err == nil && !result.isSet() {
		result, err = s.send(ctx, frontier.Item{URL: u, Kind: file.Kind}, http.Header{"Accept": {document.Accept(file.Kind)}})
	}
	switch {
	case err == nil && result.Refusal.Reason != "":
		return s.refuseRuleFile(ctx, file, u, result.Refusal)
	case result.Capture == nil:
		return result, err
	}
	capture := result.Capture
	next := s.ruleFileAfter(file, capture)
	receipt, err := s.Finish(ctx, capture, func(context.Context) (store.Commit, error) {
		if capture.Unstorable {
			next = unreachable(file, capture)
		}
		return store.Commit{RuleFile: next}, nil
	})
	return Result{Stale: receipt.Stale || next != nil && next.Unapplied}, err
}

func (s *Session) permitTDMRep(ctx context.Context, u weburl.URL, hops int) (Result, error) {
	if pattern, excluded := s.Exclude.Match(u); excluded && hops > 0 {
		return Result{Refusal: politeness.Refusal{Reason: reason.Excluded, Detail: pattern}}, nil
	}
	result, err := s.obey(ctx, u, frontier.Robots)
	if why := result.Refusal.Reason; why == reason.UsageReserved || why == reason.TDMReserved {
		return Result{}, err // that is about using content, and this file is a rule
	}
	return result, err
}

// refuseRuleFile logs that a rule file is not requested. A tdmrep.json that may
// not be asked for is unknown; any other refusal closes the origin.
func (s *Session) refuseRuleFile(ctx context.Context, file politeness.RuleFile, u weburl.URL, refusal politeness.Refusal) (Result, error) {
	optedOut := refusal.Reason == reason.OptedOut // this URL is, but the origin's pages need not be
	unknown := refusal.Reason == reason.Disallowed || refusal.Reason == reason.Excluded || optedOut && file.Kind == frontier.TDMRep
	if !unknown && !optedOut && u.Host() == s.Host.Name {
		return Result{Refusal: refusal}, nil // the log names it with each page
	}
	commit := store.Commit{Log: []store.Decision{{Host: u.Host(), Crawl: s.Crawl, Kind: file.Kind, URL: u.String(), Reason: refusal.Reason, Detail: refusal.Detail}}}
	if unknown {
		commit.RuleFile = s.withBody(file, file.Body, s.now()) // what it reserved when last seen stays reserved
	}
	receipt, err := s.Commit(ctx, commit)
	if unknown || receipt.Stale {
		return Result{Stale: receipt.Stale}, err
	}
	return Result{Refusal: politeness.Refusal{Reason: ruleFiles[file.Kind].unreachable, Detail: fmt.Sprintf("it leads to %s: %s", u, refusal.Reason.Explain())}}, err
}

// ruleFileAfter returns the file as it stands after an answer, or nil to ask again.
func (s *Session) ruleFileAfter(file politeness.RuleFile, capture *Capture) *politeness.RuleFile {
	switch outcome := capture.Outcome; {
	case capture.GaveUp():
	case outcome == reason.NetworkError && capture.Reused, outcome == reason.Throttled && file.Kind == frontier.Robots:
		return nil
	case outcome == reason.Refused && document.MediaType(capture.Header) == "text/html":
		return s.withEarlierBody(file, capture)
	case outcome == reason.Gone, outcome == reason.Refused, outcome == reason.HTTPError:
		return s.withBody(file, nil, capture.At)
	case outcome == reason.Redirected:
		target, err := capture.location(file.Hops, ruleFiles[file.Kind].redirects)
		if err == nil {
			file.HopURL, file.Hops, file.HopAt = target, file.Hops+1, capture.At
			return &file
		}
		capture.Outcome, capture.Detail = reason.BadRedirect, explainCookie(err, file.Hops > 0 && capture.setsCookie()).Error()
	case outcome == reason.OK:
		body, err := s.ruleFileBody(file.Kind, capture)
		if isPage(file, body) && (err == nil || file.Kind == frontier.TDMRep && errors.Is(err, document.ErrTooLarge)) {
			return s.withEarlierBody(file, capture)
		}
		if err == nil {
			return s.withBody(file, body, capture.At)
		}
		capture.Outcome, capture.Detail = document.Unreadable(err), err.Error()
	}
	return unreachable(file, capture)
}

func (s *Session) ruleFileBody(kind frontier.Kind, capture *Capture) (body []byte, err error) {
	body, err = s.gate.Decode(capture, robots.MaxSize)
	if kind == frontier.Robots && errors.Is(err, document.ErrTooLarge) && len(body) > robots.MaxSize {
		capture.Detail, err = "only the first 512 KiB count", nil
	}
	if kind == frontier.Robots && err == nil {
		if licenses := robots.Parse(body, s.Profile.Bot.Token).Licenses(); len(licenses) > 0 {
			capture.Detail = strings.TrimSpace(capture.Detail + " RSL licence, not evaluated: " + strings.Join(licenses, " "))
		}
	}
	return bytes.Clone(body), err
}

// isPage reports whether a body is a page in the place of the file, as from a
// firewall or a site that answers every path. A robots.txt with markup around it
// counts if it is the first, or restricts anything anew.
func isPage(earlier politeness.RuleFile, body []byte) bool {
	return header.IsMarkup(body) && (earlier.Kind == frontier.TDMRep || len(earlier.Body) > 0 && !robots.AddsRestriction(earlier.Body, body))
}

// withEarlierBody lets the rules that were read before stand, since an HTML page is not the site's word on them.
func (s *Session) withEarlierBody(file politeness.RuleFile, capture *Capture) *politeness.RuleFile {
	if len(file.Body) > 0 && !header.IsMarkup(file.Body) {
		capture.Detail = "an HTML page, so the earlier rules stand"
	}
	return s.withBody(file, file.Body, capture.At)
}

func unreachable(file politeness.RuleFile, capture *Capture) *politeness.RuleFile {
	file.Failure, file.CheckedAt, file.HopURL = capture.Detail, capture.At, weburl.URL{}
	if capture.Status != 0 {
		file.Failure = strings.TrimSpace(fmt.Sprintf("status %d %s", capture.Status, capture.Detail))
	}
	return &file
}

// withBody returns the file as read at a time. No page is older than its origin's
// first rule files, so those have nothing to withdraw.
func (s *Session) withBody(file politeness.RuleFile, body []byte, at time.Time) *politeness.RuleFile {
	file.Unapplied = !file.CheckedAt.IsZero() && !bytes.Equal(file.Body, body)
	file.Body, file.Failure, file.HopURL, file.CheckedAt = body, "", weburl.URL{}, at
	if file.Kind == frontier.Robots {
		file.Delay = robots.Parse(body, s.Profile.Bot.Token).CrawlDelay()
	}
	return &file
}
