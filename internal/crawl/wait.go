package crawl

import (
	"context"
	"time"

	"github.com/galateo-crawler/galateo/internal/gate"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/store"
)

const (
	// longPace is the longest ordinary pause that is slept through in a turn.
	longPace = 10 * time.Second
	// shortWait is what is left of a Crawl-delay or the like when a durable timer
	// is no longer worth it.
	shortWait = 500 * time.Millisecond
)

// stepFor returns the step that a wait makes. Only one that deserves a durable
// timer has a Wait.
func (r *run) stepFor(wait gate.Wait) Step {
	step := Step{Do: ReadPages, State: politeness.Crawling}
	if r.rendering {
		step.Do = Render // it reads the rule files of every host that the page loads from
	} else if wait.Robots {
		step.Do = ReadRobots
	}
	if wait.Why == "" && wait.For > longPace {
		wait.Why = "Pace " + profile.Duration(wait.For.Round(time.Second)).String()
	}
	if wait.Why != "" && wait.For > shortWait {
		step.State, step.Wait, step.Why = politeness.Waiting, wait.For, wait.Why
	}
	return step
}

// sit sleeps through an ordinary pause. Whatever is longer, or is not this turn's
// kind of request, is left to the workflow.
func (r *run) sit(ctx context.Context, wait gate.Wait) bool {
	if step := r.stepFor(wait); step.Wait > 0 || step.Do != r.turn.Do || time.Now().Add(wait.For).After(r.deadline) {
		return false
	}
	if wait.For > 0 {
		select {
		case <-time.After(wait.For):
		case <-r.turn.Quit:
		case <-ctx.Done():
		}
	}
	select {
	case <-r.turn.Quit:
		return false
	default:
		return ctx.Err() == nil && (r.turn.ShouldYield == nil || !r.turn.ShouldYield())
	}
}

// yield ends the turn, with what the workflow waits for.
func (r *run) yield(wait gate.Wait) {
	r.over, r.next = true, new(r.stepFor(wait))
	r.next.Crawl = r.Crawl.ID
}

// endTurn lets another crawl on this host go next. A turn that only found out that
// it is of the wrong kind keeps its place, as does one that only read the rule files
// which all of them need.
func (r *run) endTurn(ctx context.Context) error {
	if r.Rivals == 0 || r.session.Fetches == r.fetchesBefore && time.Now().Before(r.deadline) {
		return nil
	}
	return r.commit(ctx, store.Commit{Advance: store.Advance{EndTurn: true}})
}
