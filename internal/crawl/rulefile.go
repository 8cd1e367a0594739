package crawl

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/fetch"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/reservation"
	"github.com/galateo-crawler/galateo/internal/robots"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// ruleLife is how long a rule file serves within one crawl.
const ruleLife = 6 * time.Hour

var ruleFiles = map[store.Kind]struct {
	path        string
	redirects   int
	unreachable reason.Reason
}{
	store.Robots: {weburl.RobotsPath, 5, reason.RobotsUnreachable},
	store.TDMRep: {weburl.TDMRepPath, maxRedirects, reason.TDMUnreachable},
}

func (r *reader) fresh(at time.Time) bool {
	return !at.Before(r.Crawl.StartedAt) && r.now().Sub(at) < ruleLife
}

// loadRuleFile returns the body of a rule file of u's origin as it stands in
// this crawl, or closes the origin.
func (r *reader) loadRuleFile(ctx context.Context, o *origin, u weburl.URL, kind store.Kind) ([]byte, error) {
	for {
		file, err := r.store.RuleFile(ctx, u, kind)
		if err != nil {
			return nil, err
		}
		if r.fresh(file.CheckedAt) {
			if expiry := file.CheckedAt.Add(ruleLife); expiry.Before(o.until) {
				o.until = expiry
			}
			if file.Failure != "" {
				o.closed = store.Hold{Reason: ruleFiles[kind].unreachable, Detail: file.Failure}
			}
			return file.Body, nil
		}
		if o.closed, err = r.readRuleFile(ctx, file); err != nil || !o.closed.Free() {
			return nil, err
		}
	}
}

// readRuleFile takes the reading of a rule file one request further. It returns
// a refusal that concerns this crawl only; what concerns the file is stored.
func (r *reader) readRuleFile(ctx context.Context, file store.RuleFile) (store.Hold, error) {
	u := file.HopURL
	if u.IsZero() || !r.fresh(file.HopAt) {
		u, file.Hops = weburl.MustParse(file.Origin+ruleFiles[file.Kind].path), 0
	}
	if file.Kind == store.TDMRep {
		refusal, err := r.permitTDMRep(ctx, u, file.Hops)
		if err != nil {
			return store.Hold{}, err
		}
		if !refusal.Free() {
			return r.refuseRuleFile(ctx, file, u, refusal)
		}
	}
	response, refusal, err := r.send(ctx, store.Item{URL: u, Kind: file.Kind}, nil, func(*http.Response) int { return robots.MaxSize })
	if err != nil {
		return store.Hold{}, err
	}
	if response == nil {
		return r.refuseRuleFile(ctx, file, u, refusal)
	}
	return store.Hold{}, r.conclude(ctx, response, r.ruleFileAnswer(file, response), r.closeRuleFile(file, "the store did not take it"))
}

func (r *reader) permitTDMRep(ctx context.Context, u weburl.URL, hops int) (store.Hold, error) {
	if pattern, excluded := r.exclude.Match(u); excluded && hops > 0 {
		return store.Hold{Reason: reason.Excluded, Detail: pattern}, nil
	}
	_, refusal, err := r.checkRobots(ctx, u)
	if refusal.Reason == reason.UsageReserved {
		refusal = store.Hold{} // that is about using content, and this file is a rule
	}
	return refusal, err
}

// refuseRuleFile logs that a rule file is not requested. A tdmrep.json that may
// not be asked for is unknown; any other refusal closes the origin.
func (r *reader) refuseRuleFile(ctx context.Context, file store.RuleFile, u weburl.URL, refusal store.Hold) (store.Hold, error) {
	optedOut := refusal.Reason == reason.OptedOut // this URL is, but the origin's pages need not be
	unknown := refusal.Reason == reason.Disallowed || refusal.Reason == reason.Excluded || optedOut && file.Kind == store.TDMRep
	if !unknown && !optedOut && u.Host() == r.Host.Name {
		return refusal, nil // the log names it with each page
	}
	err := r.update(ctx, func(t *store.Tx) {
		t.Log(store.Decision{Host: u.Host(), Crawl: r.Crawl.ID, Kind: file.Kind, URL: u.String(), Reason: refusal.Reason, Detail: refusal.Detail})
		if unknown {
			r.keepRuleFile(file, file.Body)(t) // what it reserved when last seen stays reserved
		}
	})
	if unknown {
		return store.Hold{}, err
	}
	return store.Hold{Reason: ruleFiles[file.Kind].unreachable, Detail: fmt.Sprintf("it leads to %s: %s", u, refusal.Reason.Explain())}, err
}

// ruleFileAnswer returns what to store of a response, or nil to ask again.
func (r *reader) ruleFileAnswer(file store.RuleFile, response *fetch.Response) func(*store.Tx) {
	switch outcome := response.Outcome; {
	case response.GaveUp():
	case outcome == reason.NotSent, outcome == reason.Interrupted, outcome == reason.NetworkError && response.Reused,
		outcome == reason.Throttled && file.Kind == store.Robots:
		return nil
	case outcome == reason.Gone, outcome == reason.Refused, outcome == reason.HTTPError:
		return r.keepRuleFile(file, nil)
	case outcome == reason.Redirected:
		target, err := redirectTarget(response, file.Hops, ruleFiles[file.Kind].redirects)
		if err == nil {
			return func(t *store.Tx) {
				hop := file
				hop.HopURL, hop.Hops, hop.HopAt = target, file.Hops+1, t.Now()
				t.SaveRuleFile(hop)
			}
		}
		response.Outcome, response.Detail = reason.BadRedirect, err.Error()
	case outcome == reason.OK:
		body, err := r.ruleFileBody(file.Kind, response)
		if err == nil {
			return r.keepRuleFile(file, body)
		}
		response.Outcome, response.Detail = unreadable(err), err.Error()
	}
	failure := response.Detail
	if response.Status != 0 {
		failure = strings.TrimSpace(fmt.Sprintf("status %d %s", response.Status, failure))
	}
	return r.closeRuleFile(file, failure)
}

func (r *reader) ruleFileBody(kind store.Kind, response *fetch.Response) (body []byte, err error) {
	err = r.parse(func() error {
		body, err = response.Body(robots.MaxSize)
		return err
	})
	tooLarge := errors.Is(err, fetch.ErrTooLarge)
	switch {
	case kind == store.Robots && tooLarge && len(body) > robots.MaxSize:
		response.Detail, err = "only the first 512 KiB count", nil
	case kind == store.TDMRep && (err == nil || tooLarge) && bytes.HasPrefix(bytes.TrimLeft(body, "\xef\xbb\xbf \t\r\n"), []byte("<")):
		return nil, nil // a site that answers every path with a page
	}
	if kind == store.Robots && err == nil {
		if licenses := robots.Parse(body, r.bot.Token).Licenses(); len(licenses) > 0 {
			response.Detail = strings.TrimSpace(response.Detail + " RSL licence, not evaluated: " + strings.Join(licenses, " "))
		}
	}
	return bytes.Clone(body), err
}

func (r *reader) closeRuleFile(file store.RuleFile, failure string) func(*store.Tx) {
	return func(t *store.Tx) {
		file.Failure, file.CheckedAt, file.HopURL = failure, t.Now(), weburl.URL{}
		t.SaveRuleFile(file)
	}
}

// keepRuleFile stores a file that was read, and withdraws at once the pages
// that it newly forbids.
func (r *reader) keepRuleFile(file store.RuleFile, body []byte) func(*store.Tx) {
	changed := !bytes.Equal(file.Body, body)
	file.Body, file.Failure, file.HopURL = body, "", weburl.URL{}
	var judge func(weburl.URL) store.Hold
	if file.Kind == store.Robots {
		rules := robots.Parse(body, r.bot.Token)
		file.Delay = rules.CrawlDelay()
		judge = func(u weburl.URL) store.Hold { return r.judgeRobots(rules, u) }
	} else {
		reservations := reservation.ParseFile(body)
		judge = func(u weburl.URL) store.Hold { return reserved(reservations.Judge(u)) }
	}
	return func(t *store.Tx) {
		file.CheckedAt = t.Now()
		t.SaveRuleFile(file)
		if !changed {
			return
		}
		t.WithdrawWhere(file.Host, func(u weburl.URL) reason.Reason {
			if u.Origin() != file.Origin {
				return ""
			}
			return judge(u).Reason
		})
	}
}
