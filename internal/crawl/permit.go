package crawl

import (
	"context"
	"fmt"
	"time"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/reservation"
	"github.com/galateo-crawler/galateo/internal/robots"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// origin holds an origin's rule files, once they are read for this crawl.
type origin struct {
	robots *robots.Rules
	tdm    *reservation.File
	// closed is why nothing may be fetched there.
	closed store.Hold
	// until is when the older of the files must be read again.
	until          time.Time
	sitemapsQueued bool
}

// permit makes every check that comes before a request, reading the origin's
// rule files where needed. It returns why the item may not be requested.
func (r *reader) permit(ctx context.Context, item store.Item) (store.Hold, error) {
	if optOut, covered := r.OptOuts.Covering(item.URL); covered {
		return store.Hold{Reason: reason.OptedOut, Detail: optOut.Target.String()}, nil
	}
	if r.hasInterface(item) {
		return store.Hold{Reason: reason.HasInterface}, nil
	}
	if r.Share.GaveUp != "" {
		return store.Hold{Reason: r.Share.GaveUp, Detail: "after " + r.Host.CooldownWhy}, nil
	}
	o, refusal, err := r.checkRobots(ctx, item.URL)
	if err != nil || !refusal.Free() {
		return refusal, err
	}
	if o.tdm == nil {
		body, err := r.loadRuleFile(ctx, o, item.URL, store.TDMRep)
		if err != nil || !o.closed.Free() {
			return o.closed, err
		}
		o.tdm = reservation.ParseFile(body)
	}
	if refusal := reserved(o.tdm.Judge(item.URL)); !refusal.Free() {
		return refusal, nil
	}
	return store.Hold{}, nil
}

// judgeTime bounds what a site's rules and links can cost in spareBudget.
const judgeTime = time.Second

// spareBudget takes the pages that permit will refuse, by the rules at hand, off
// the budget. They are still queued, to be logged and withdrawn, up to most.
func (r *reader) spareBudget(items []store.Item, most int) []store.Item {
	kept, until := items[:0], time.Now().Add(judgeTime)
	for _, item := range items {
		if item.Kind == store.HTMLPage && time.Now().Before(until) && r.knownForbidden(item) {
			if most--; most < 0 {
				continue
			}
			item.Budgeted = false
		}
		kept = append(kept, item)
	}
	return kept
}

func (r *reader) knownForbidden(item store.Item) bool {
	o := r.origins[item.URL.Origin()]
	return r.hasInterface(item) ||
		o != nil && (!r.judgeRobots(o.robots, item.URL).Free() || o.tdm != nil && o.tdm.Judge(item.URL).Reserved)
}

func (r *reader) checkRobots(ctx context.Context, u weburl.URL) (*origin, store.Hold, error) {
	o := r.origins[u.Origin()]
	if o == nil || r.now().After(o.until) {
		o = &origin{until: r.now().Add(ruleLife)}
		body, err := r.loadRuleFile(ctx, o, u, store.Robots)
		if err != nil {
			return nil, store.Hold{}, err
		}
		o.robots, r.origins[u.Origin()] = robots.Parse(body, r.bot.Token), o
	}
	if !o.closed.Free() {
		return o, o.closed, nil
	}
	if !o.sitemapsQueued && u.Host() == r.Host.Name {
		if err := r.queueSitemaps(ctx, u, o.robots.Sitemaps()); err != nil {
			return nil, store.Hold{}, err
		}
		o.sitemapsQueued = true
	}
	r.turn.probe.noteRule(u, o.robots)
	return o, r.judgeRobots(o.robots, u), nil
}

func (r *reader) judgeRobots(rules *robots.Rules, u weburl.URL) store.Hold {
	if verdict := rules.Check(u); !verdict.Allowed {
		return store.Hold{Reason: reason.Disallowed, Detail: fmt.Sprintf("line %d: %s", verdict.Line, verdict.Rule)}
	}
	return reserved(reservation.JudgeRobots(rules, u, r.bot))
}

func reserved(verdict reservation.Verdict) store.Hold {
	if !verdict.Reserved {
		return store.Hold{}
	}
	hold := store.Hold{Reason: reason.Reason(verdict.Kind), Detail: verdict.Detail}
	if verdict.Policy != "" {
		hold.Detail += "; policy " + verdict.Policy
	}
	return hold
}
