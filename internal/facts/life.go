// Package facts decides what happens to records and offers: their identity,
// verification, staleness and withdrawal. Stored facts and an extraction go in,
// and a Diff comes out. It does no I/O and reads no clock.
package facts

import (
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/subresource"
)

// This file is the table "The life of a fact" in docs/results.md.

// HiddenFor is how long withdrawn facts are kept out of sight before they are
// erased, so that a page that comes back goes on with its IDs and price checks.
const HiddenFor = 30 * 24 * time.Hour

// Fate is what becomes of a fact that its page has not confirmed.
type Fate int

// The fates.
const (
	Keep  Fate = iota // it stays, with its old date
	Hide              // it leaves every output, and is erased after HiddenFor
	Erase             // it leaves every output, and is erased at once
)

// FateOf returns the fate of a page's facts when this is what came of its URL.
// Only the site's own word, or the operator's, removes anything. Redirected
// stands for a permanent move that has arrived.
func FateOf(why reason.Reason) Fate {
	switch {
	case why == reason.OptedOut || why == reason.Forgotten:
		return Erase
	case why.Forbids() || why == reason.Gone || why == reason.Redirected || why == reason.HasInterface || why == reason.Duplicate:
		return Hide
	}
	return Keep
}

// NeedsGlance reports whether a person is told of verified offers that were
// withdrawn for this reason. What a person did is no news to them, and
// a copy's offers are still there.
func NeedsGlance(why reason.Reason) bool {
	return FateOf(why) == Hide && why != reason.HasInterface && why != reason.Duplicate
}

// arrives reports whether a permanent move that ends so has arrived somewhere.
func arrives(outcome reason.Reason) bool {
	return outcome.Read() || outcome.Forbids() || outcome == reason.Gone || outcome == reason.NotHTML
}

// lacking returns the fate of a fact that an extraction of its page lacks, and
// the problem to report if it is kept. name is an offer's.
func (r Reading) lacking(f Fact, name string) (Fate, ProblemKind) {
	overdue := f.Missing && r.Now.Sub(f.ConfirmedAt) > r.MaxAge
	switch {
	case r.ruleRemoved(f) || r.elsewhere[f.Name]:
		return Hide, ""
	case f.Rule != "" && slices.Contains(r.Unmatched, f.Rule):
		return Keep, RuleUnmatched
	case f.Rule != "" && r.Priceless[name]:
		return Keep, PriceMissing
	case (r.doubtful() || r.renderedWithout(f)) && !overdue:
		return Keep, Doubtful
	case r.Continues:
		return Keep, "" // it may have shifted to a later page of its interface
	}
	return Hide, ""
}

func (r Reading) ruleRemoved(f Fact) bool { return f.Rule != "" && r.Rules[f.Rule] == "" }

// doubtful reports whether facts that the extraction lacks may still stand. A page
// without any data may be an unmarked block, and a part that has newly broken may
// hold them. One that was broken when they were read does not.
func (r Reading) doubtful() bool {
	problems, before := len(r.Notes.Problems), r.Page
	return r.Cut || r.Markup && (r.Found == 0 || problems > len(before.Notes.Problems) || problems > 0 && before.Problem.Kind == Doubtful)
}

// renderedWithout reports whether a rendered page lacked something that it may have
// had when the fact was last confirmed.
func (r Reading) renderedWithout(f Fact) bool {
	if f.Frozen {
		return subresource.LacksMore(r.Notes.Refused, nil)
	}
	return subresource.LacksMore(r.Notes.Refused, r.Page.Notes.Refused)
}

// mostAreLost reports whether so many of a page's verified offers went at once
// that a person should look.
func mostAreLost(lost, before int) bool { return 2*lost > before }
