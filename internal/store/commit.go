package store

import (
	"context"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/evidence"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Commit is all that one step of a crawl has decided. It is stored whole, or, if
// the host's work has changed meanwhile, only its answer is.
type Commit struct {
	// Host is as the decider knew it.
	Host politeness.Host
	// Lease, if set, is returned with Answer.
	Lease  *politeness.Lease
	Answer politeness.Answer

	RuleFile *politeness.RuleFile
	Log      []Decision
	Advance
	Facts facts.Diff
	// Import holds the part of the facts that is too large for this commit.
	Import    *Import
	Announced []facts.Announced
	// Kept is the page that the facts were read from, if it is kept.
	Kept *evidence.Page
	// RulesRun says, by fingerprint, which of a site's rules have matched.
	RulesRun map[string]bool
	// Response goes into the cache of rendered pages, and Sources are those of such a page's facts.
	Response *SavedResponse
	Sources  *PageSources
	// Parent is set if the facts stand and fall with a page on another host.
	Parent weburl.URL
}

// Receipt is what came of a Commit.
type Receipt struct {
	// Host is as it now stands, at Now.
	Host politeness.Host
	Now  time.Time
	// Stale says that the decisions were dropped.
	Stale bool
	// Outdated says that nothing at all was stored, since the facts have changed
	// or another host has taken a new ID. The same answer may be decided on again.
	Outdated bool
	// Admission is what came of the host's own candidates.
	Admission frontier.Admission
	// Withdrawing are the hosts that now have hidden pages to sweep.
	Withdrawing []string
}

// Commit stores one step of a crawl.
func (s *Store) Commit(ctx context.Context, c Commit) (Receipt, error) {
	w := &committing{Commit: c}
	err := s.run(ctx, &write{lane: commits, hosts: c.hosts(), load: w.load, apply: w.apply})
	if len(c.Facts.Edits) > 0 && (postgresCode(err) == uniqueViolation || sqliteKeyTaken(err)) {
		return Receipt{Host: c.Host, Outdated: true}, nil
	}
	return w.receipt, err
}

func (c Commit) hosts() []string {
	hosts := []string{c.Host.Name}
	if c.RuleFile != nil {
		hosts = append(hosts, c.RuleFile.Host)
	}
	for _, handover := range c.Handovers {
		hosts = append(hosts, handover.Item.URL.Host())
	}
	if c.Owner.ID != 0 {
		hosts = append(hosts, c.Owner.Host)
	}
	return append(hosts, hostsOf(c.dependsOn())...)
}

// dependsOn returns the URLs, besides the page's own, whose opt-out takes its facts.
func (c Commit) dependsOn() (urls []weburl.URL) {
	if !c.Parent.IsZero() {
		urls = append(urls, c.Parent)
	}
	if c.Sources != nil {
		urls = append(urls, c.Sources.URLs...)
	}
	return urls
}

// optedOut reports whether an opt-out has come for one of the URLs. It locks
// their hosts, so that a later one finds the page.
func optedOut(t *tx, urls []weburl.URL) bool {
	for _, host := range hostsOf(urls) {
		lockHost(t, host)
		optOuts := optOutsOf(t, host)
		if slices.ContainsFunc(urls, func(u weburl.URL) bool { return u.Host() == host && optOuts.Refusal(u).Reason != "" }) {
			return true
		}
	}
	return false
}

func hostsOf(urls []weburl.URL) (hosts []string) {
	for _, u := range urls {
		hosts = append(hosts, u.Host())
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

type committing struct {
	Commit
	sinceAnswer time.Duration
	own         queue
	receipt     Receipt
}

func (w *committing) load(t *tx) {
	// Before the store's clock is read, so that the answer's end is never put too early.
	w.sinceAnswer, w.receipt = time.Since(w.Answer.Ended), Receipt{}
	askHost(t, w.Host.Name, " FOR UPDATE", &w.receipt.Host)
	if w.own = (queue{candidates: w.Candidates}); w.Close || !w.own.isEmpty() {
		w.own.ask(t, w.HostCrawl)
	}
}

func (w *committing) apply(t *tx) {
	r := &w.receipt
	if r.Host.Name == "" {
		r.Host = lockHost(t, w.Host.Name)
	}
	if r.Now, r.Stale = t.now(), r.Host.Version != w.Host.Version && w.Host.Version != politeness.AnyVersion; w.Lease != nil {
		r.Stale = !w.Lease.Current(r.Host)
	}
	r.Stale = r.Stale || optedOut(t, w.dependsOn())
	if r.Outdated = !r.Stale && r.Host.FactsVersion != w.Host.FactsVersion && (len(w.Facts.Edits) > 0 || w.Import != nil); r.Outdated {
		return
	}
	if w.Lease != nil {
		r.Host = returnLease(t, r.Host, *w.Lease, w.Answer, r.Now.Add(-w.sinceAnswer.Truncate(time.Millisecond)))
	} else if !r.Stale {
		r.Host.Version++
		t.exec(`UPDATE hosts SET version = ? WHERE host = ?`, r.Host.Version, r.Host.Name)
	}
	if !r.Stale {
		w.store(t)
	}
}

func (w *committing) store(t *tx) {
	r := &w.receipt
	if file := w.RuleFile; file != nil {
		if file.Host != r.Host.Name {
			lockHost(t, file.Host)
		}
		saveRuleFile(t, *file)
		askHost(t, r.Host.Name, "", &r.Host) // for its new Crawl-delay
	}
	for _, decision := range w.Log {
		logDecision(t, decision)
	}
	r.Admission = w.Advance.apply(t, &w.own)
	r.Withdrawing = applyDiff(t, w.Facts, w.HostCrawl.Crawl, "")
	if w.Import != nil {
		w.Import.save(t)
	}
	if w.Kept != nil {
		keepPage(t, *w.Kept)
	}
	if w.Response != nil {
		w.Response.save(t)
	}
	if w.Sources != nil {
		w.Sources.save(t)
	}
	for _, found := range w.Announced {
		noteInterface(t, found)
	}
	for fingerprint, matched := range w.RulesRun {
		t.exec(`INSERT INTO rule_runs (fingerprint, host, matched) VALUES (?, ?, ?) ON CONFLICT (fingerprint)
			DO UPDATE SET matched = TRUE WHERE excluded.matched AND NOT rule_runs.matched`, fingerprint, r.Host.Name, matched)
	}
}
