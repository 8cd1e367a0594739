package store

import (
	"context"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/reason"
)

// Advance is how a Commit moves a host's crawl on.
type Advance struct {
	// HostCrawl's Stage is stored if NewStage is set.
	HostCrawl frontier.HostCrawl
	NewStage  bool
	Settled   []Settled
	// Again stay on the frontier for another attempt: at once or, with Failed set, last.
	Again      []frontier.Item
	Candidates frontier.Candidates
	Handovers  []frontier.Handover
	// Spent says that a page of the budget was requested, and Yields, if set, replace the crawl's.
	Spent    bool
	Yields   *frontier.Yields
	Deferred []Deferred
	// Cut is the item at whose turn the budget was found used up.
	Cut *frontier.Item
	// ForOwner are the pages in a sitemap that another host's crawl, Owner, has named.
	Owner    frontier.HostCrawl
	ForOwner frontier.Candidates
	// EndTurn lets another crawl of the host go next. Close ends this one, unless
	// something was queued meanwhile.
	EndTurn, Close bool
}

// Settled is an item that leaves the frontier.
type Settled struct {
	frontier.Item
	Outcome reason.Reason
	Notes   facts.Notes
}

// Advanced returns the host's crawl as it stands once this is stored.
func (a Advance) Advanced(admission frontier.Admission) frontier.HostCrawl {
	h := a.HostCrawl
	if h.Spent += a.spent(); admission.Counted {
		h.Counts = admission.Counts
	}
	if h.Over = h.Over || a.Cut != nil; a.Yields != nil {
		h.Yields = *a.Yields
	}
	return h
}

func (a Advance) spent() int64 {
	if a.Spent {
		return 1
	}
	return 0
}

func (a Advance) apply(t *tx, own *queue) frontier.Admission {
	id, read := a.HostCrawl.ID, 0
	for _, s := range a.Settled {
		if s.Outcome.Read() && s.Kind != frontier.Sitemap {
			read++
		}
		t.exec(`UPDATE frontier SET outcome = ?, kind = ?, notes = ? WHERE host_crawl = ? AND key = ?`, s.Outcome, s.Kind, asJSON{s.Notes}, id, s.Key())
		if !s.To.IsZero() {
			t.exec(`UPDATE frontier SET trail = ? WHERE host_crawl = ? AND key = ?`, asJSON{s.Trail}, id, s.Key())
		}
	}
	if own.Spent += a.spent(); len(a.Settled) > 0 || a.Spent || a.Yields != nil {
		t.exec(`UPDATE host_crawls SET settled = settled + ?, was_read = was_read + ?, spent = spent + ?, yields = coalesce(nullif(?, ''), yields) WHERE id = ?`,
			len(a.Settled), read, a.spent(), asJSON{a.Yields}, id)
	}
	deferItems(t, id, a.Deferred)
	for _, item := range a.Again {
		t.exec(`UPDATE frontier SET attempts = ?, trail = ?, place = CASE WHEN ? THEN ? ELSE place END WHERE host_crawl = ? AND key = ?`,
			item.Attempts, asJSON{item.Trail}, item.Failed != "", frontier.Place(frontier.Retry, item.Depth, 0), id, item.Key())
	}
	admission := own.admit(t)
	if a.Cut != nil {
		cut(t, a.HostCrawl, *a.Cut)
	}
	if a.Owner.ID != 0 {
		enqueueAndWake(t, a.Owner, a.ForOwner)
	}
	for _, handover := range a.Handovers {
		host := handover.Item.URL.Host()
		theirs := loadHostCrawl(t, `crawl = ? AND host = ?`, a.HostCrawl.Crawl, host)
		if scope, needed := handover.Scope(a.HostCrawl.Scope, theirs); needed {
			theirs = openHostCrawl(t, a.HostCrawl.Crawl, host, scope)
		}
		enqueueAndWake(t, theirs, frontier.Candidates{Items: []frontier.Item{handover.Item}})
	}
	if a.NewStage {
		t.exec(`UPDATE host_crawls SET stage = ? WHERE id = ?`, a.HostCrawl.Stage, id)
	}
	if a.EndTurn {
		t.exec(`UPDATE host_crawls SET turn_at = ? WHERE id = ?`, t.now(), id)
	}
	if a.Close {
		closeHostCrawl(t, own.HostCrawl)
	}
	return admission
}

// queue is a host's crawl that is offered some candidates.
type queue struct {
	frontier.Queue
	candidates frontier.Candidates
	optOuts    politeness.OptOuts
}

func (q *queue) isEmpty() bool { return q.candidates.Empty() }

// ask loads what frontier.Admit must know, with the next flush.
func (q *queue) ask(t *tx, h frontier.HostCrawl) {
	q.HostCrawl, q.Known = h, map[string]frontier.Entry{}
	t.later(func(scan scanner) {
		scan(&q.Queued, &q.Settled, &q.Read, &q.Discovered, &q.Linked, &q.Spent, &q.Unread, &q.TooDeep, &q.Over, &q.GaveUp)
	},
		`SELECT queued, settled, was_read, discovered, linked, spent, unread, too_deep, over_budget, gave_up FROM host_crawls WHERE id = ? FOR UPDATE`, h.ID)
	if q.isEmpty() {
		return
	}
	t.later(func(scan scanner) {
		var e frontier.Entry
		scan(&e.Key, &e.Kind, &e.Depth, &e.Place, asJSON{&e.Trail}, &e.Attempts, &e.Budgeted, &e.Outcome)
		q.Known[e.Key] = e
	}, `SELECT key, kind, depth, place, trail, attempts, budgeted, outcome FROM frontier WHERE host_crawl = ? AND key IN (?)`, h.ID, q.candidates.Keys())
	if q.Rotating = map[string]bool{}; h.Contested() {
		t.later(func(scan scanner) {
			var key string
			scan(&key)
			q.Rotating[key] = true
		}, `SELECT key FROM pages WHERE key IN (?) AND has_data AND worth = ? AND parent = '' AND crawl_key = (SELECT key FROM crawls WHERE id = ?)`,
			q.candidates.Keys(), frontier.OwnData, h.Crawl)
	}
	askOptOuts(t, h.Host, &q.optOuts)
	if slices.ContainsFunc(q.candidates.Items, func(item frontier.Item) bool { return item.Priority == frontier.SitemapFile }) {
		t.later(func(scan scanner) { scan(&q.Sitemaps) }, `SELECT count(*) FROM frontier WHERE host_crawl = ? AND kind = 'sitemap'`, h.ID)
	}
}

var frontierTable = &table{name: "frontier", columns: "host_crawl, key, url, kind, depth, place, trail, budgeted, outcome"}

func (q *queue) admit(t *tx) frontier.Admission {
	if q.isEmpty() {
		return frontier.Admission{}
	}
	q.OptedOut = q.optOuts.Covering
	a := frontier.Admit(q.Queue, q.candidates)
	for _, e := range a.Added {
		t.insert(frontierTable, q.ID, e.Key, e.URL, e.Kind, e.Depth, e.Place, asJSON{e.Trail}, e.Budgeted, e.Outcome)
	}
	for _, e := range a.Promoted {
		t.exec(`UPDATE frontier SET depth = ?, place = ?, trail = ?, budgeted = ? WHERE host_crawl = ? AND key = ?`, e.Depth, e.Place, asJSON{e.Trail}, e.Budgeted, q.ID, e.Key)
		if e.Depth != q.Known[e.Key].Depth {
			t.exec(`UPDATE pages SET depth = ? WHERE key = ?`, e.Depth, e.Key)
		}
		if e.Parent != q.Known[e.Key].Parent {
			t.exec(`UPDATE pages SET parent = ? WHERE key = ?`, e.Parent, e.Key)
		}
	}
	for _, r := range a.Log {
		logRefused(t, q.HostCrawl, r)
	}
	if a.Counts != q.Counts {
		t.exec(`UPDATE host_crawls SET queued = ?, discovered = ?, linked = ?, unread = ?, too_deep = ?, over_budget = ?, done = done AND ? WHERE id = ?`,
			a.Counts.Queued, a.Discovered, a.Linked, a.Unread, a.TooDeep, a.Over, a.Queued == 0, q.ID)
	}
	return a
}

func enqueue(t *tx, h frontier.HostCrawl, candidates frontier.Candidates) frontier.Admission {
	q := &queue{candidates: candidates}
	q.ask(t, h)
	t.flush()
	return q.admit(t)
}

func enqueueAndWake(t *tx, h frontier.HostCrawl, candidates frontier.Candidates) {
	if a := enqueue(t, h, candidates); a.Queued+len(a.Promoted) > 0 {
		wake(t, h.Host)
	}
}

// openHostCrawl returns the host's crawl for a scope, new if need be. A new one
// counts as done until something is queued, and has its turn after those that wait.
func openHostCrawl(t *tx, crawl, host string, scope frontier.Scope) frontier.HostCrawl {
	t.exec(`INSERT INTO hosts (host) VALUES (?) ON CONFLICT DO NOTHING`, host)
	t.exec(`INSERT INTO host_crawls (crawl, host, name, scope, done, turn_at) VALUES (?, ?, ?, ?, TRUE, ?) ON CONFLICT DO NOTHING`,
		crawl, host, scope.Name(), asJSON{scope}, t.now())
	return loadHostCrawl(t, `crawl = ? AND host = ? AND name = ?`, crawl, host, scope.Name())
}

// closeHostCrawl keeps with the host how it went, since a host's crawls are pruned.
// A guest's visit says too little about that.
func closeHostCrawl(t *tx, h frontier.HostCrawl) {
	if h.Settled < h.Queued {
		return
	}
	t.exec(`UPDATE host_crawls SET done = TRUE, unreported = TRUE WHERE id = ?`, h.ID)
	t.exec(`DELETE FROM responses WHERE owner = ?`, h.ID)
	if h.TooDeep > 0 {
		nameDepthCut(t, h)
	}
	if h.GaveUp == "" && h.Read > 0 {
		t.exec(`UPDATE hosts SET cooldowns = 0 WHERE host = ? AND cooldowns > 0`, h.Host)
	}
	if h.Scope.Guest {
		t.exec(`UPDATE hosts SET last_error = '' WHERE host = ? AND last_error = ?`, h.Host, reason.CannotSend)
		return
	}
	var outcomes []reason.Reason
	if h.Read == 0 {
		outcomes = column[reason.Reason](t, `SELECT outcome FROM frontier WHERE host_crawl = ? AND (kind <> 'sitemap' OR trail LIKE ?)
			GROUP BY outcome ORDER BY count(*) DESC, outcome DESC`, h.ID, `%"seed":true%`)
	}
	last, coverage := h.LastError(outcomes), asJSON{coverageOf(t, h)}
	t.exec(`UPDATE hosts SET last_error = ?, coverage = ? WHERE host = ? AND (last_error <> ? OR coverage <> ?)`, last, coverage, h.Host, last, coverage)
}

// seedChunk keeps a huge seed list from holding up other writers.
const seedChunk = 2000

func (s Crawls) seed(ctx context.Context, crawl string, started time.Time, hosts []frontier.HostPlan) error {
	steps := steps{run: func(fn func(*tx)) error { return s.write(ctx, fn) }, size: seedChunk}
	for _, host := range hosts {
		for candidates := range host.Candidates(seedChunk, started) {
			steps.add(len(candidates.Items)+len(candidates.Refused)+10, func(t *tx) {
				enqueue(t, openHostCrawl(t, crawl, host.Host, host.Scope), candidates)
			})
		}
	}
	return steps.finish()
}
