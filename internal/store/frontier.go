package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Kind is what a URL is fetched as.
type Kind string

// The kinds.
const (
	HTMLPage  Kind = "page"
	Robots    Kind = "robots"
	TDMRep    Kind = "tdmrep"
	Sitemap   Kind = "sitemap"
	Interface Kind = "interface"
	Alternate Kind = "alternate" // the JSON-LD form of a page
)

// Priority orders a share's items; within one, shallow pages come first.
type Priority int64

// The priorities, most urgent first. Pages known to hold data come before new
// ones, so that a move is seen at the old address first and identities carry over.
const (
	FollowUp Priority = iota
	Seed
	SitemapFile
	ChangedPage
	KnownPage
	NewPage
	Retry
)

// Item is a URL in a share's frontier.
type Item struct {
	URL   weburl.URL
	Kind  Kind
	Depth int
	Trail
	Attempts int
	// Page is what earlier crawls stored, with an empty Key if nothing.
	Page Page

	// The rest matters only when queueing.
	Priority Priority
	// Budgeted items count against the scope's MaxPages.
	Budgeted bool
}

// Trail is how an item came about.
type Trail struct {
	Seed bool `json:"seed,omitempty"`
	// Via holds the digests of the URLs that redirected here.
	Via []string `json:"via,omitempty"`
	// Family is inherited from a page that moved here, or an interface's start.
	Family string `json:"family,omitempty"`
	// Parent is the key of the page that this one's data stands and falls with.
	Parent string `json:"parent,omitempty"`
	// Owner is the share whose robots.txt named a sitemap, and which gets its URLs.
	Owner int64 `json:"owner,omitempty"`
	// Failed is how the last attempt ended, if the next was put off.
	Failed reason.Reason `json:"failed,omitempty"`
}

// Notes are what the summary says about a page.
type Notes struct {
	Dropped  map[string]int `json:"dropped,omitempty"`
	Problems []string       `json:"problems,omitempty"`
}

// place is an item's position in the order of work.
func place(priority Priority, depth int, sequence int64) int64 {
	return int64(priority)<<56 | int64(min(depth, 1<<16-1))<<40 | sequence
}

// Next returns up to n waiting items of a share, in order.
func (s *Store) Next(ctx context.Context, share Share, n int) (items []Item, err error) {
	err = s.read(ctx, func(t *Tx) {
		var keys []string
		for scan := range t.rows(`SELECT key, url, kind, depth, trail, attempts FROM frontier WHERE share = ? AND outcome = '' ORDER BY place`+limit(n), share.ID) {
			var key string
			var item Item
			scan(&key, &item.URL, &item.Kind, &item.Depth, asJSON{&item.Trail}, &item.Attempts)
			keys, items = append(keys, key), append(items, item)
		}
		for _, page := range t.pages(`WHERE key IN (?)`, keys) {
			items[slices.Index(keys, page.Key)].Page = page
		}
	})
	return items, err
}

type queued struct {
	depth   int
	waiting bool
	kind    Kind
	trail   Trail
}

func (t *Tx) queuedAmong(share Share, keys []string) map[string]queued {
	known := make(map[string]queued, len(keys))
	for scan := range t.rows(`SELECT key, depth, outcome = '', kind, trail FROM frontier WHERE share = ? AND key IN (?)`, share.ID, keys) {
		var key string
		var q queued
		scan(&key, &q.depth, &q.waiting, &q.kind, asJSON{&q.trail})
		known[key] = q
	}
	return known
}

const insertItem = `INSERT INTO frontier (share, key, url, kind, depth, place, trail, outcome) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`

// Enqueue adds the items that the share does not have yet, as far as its
// budget goes, and returns how many it added or moved up.
func (t *Tx) Enqueue(share Share, items []Item) (changed int) {
	if len(items) == 0 {
		return 0
	}
	var sequence, discovered int64
	var over bool
	t.row(`SELECT queued, discovered, over_budget FROM shares WHERE id = ? FOR UPDATE`, share.ID)(&sequence, &discovered, &over)
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = PageKey(item.URL)
	}
	known, optOuts, wasOver, added := t.queuedAmong(share, keys), t.optOuts(share.Host), over, 0
	for i, item := range items {
		if q, ok := known[keys[i]]; ok {
			changed += t.promote(share, keys[i], q, item)
			continue
		}
		known[keys[i]] = queued{}
		if optOut, covered := optOuts.Covering(item.URL); covered {
			t.Refuse(share, items[i:i+1], reason.OptedOut, optOut.Target.String())
			continue
		}
		if item.Budgeted && discovered >= int64(share.Scope.MaxPages) {
			if !over {
				t.Log(share.decision(item, reason.OverBudget, fmt.Sprintf("this and all further links: the budget is %d pages", share.Scope.MaxPages)))
			}
			over = true
			continue
		}
		if item.Budgeted {
			discovered++
		}
		sequence, added = sequence+1, added+1
		t.exec(insertItem, share.ID, keys[i], item.URL, item.Kind, item.Depth, place(item.Priority, item.Depth, sequence), asJSON{item.Trail}, "")
	}
	if added > 0 || over != wasOver {
		t.exec(`UPDATE shares SET queued = ?, discovered = ?, over_budget = ?, done = done AND ? WHERE id = ?`, sequence, discovered, over, added == 0, share.ID)
	}
	return changed + added
}

// promote gives a queued page the better depth or turn that a new mention earns it.
func (t *Tx) promote(share Share, key string, q queued, item Item) (changed int) {
	if item.Depth < q.depth {
		t.exec(`UPDATE frontier SET depth = ? WHERE share = ? AND key = ?`, item.Depth, share.ID, key)
		t.exec(`UPDATE pages SET depth = ? WHERE key = ?`, item.Depth, key)
		changed = 1
	}
	if q.waiting && item.Priority < KnownPage && item.Priority != Seed {
		turn := place(item.Priority, item.Depth, 0)
		t.exec(`UPDATE frontier SET place = ? WHERE share = ? AND key = ? AND place > ? AND attempts = 0`, turn, share.ID, key, turn)
		changed = 1
	}
	if q.kind == HTMLPage && q.trail.Parent != "" && q.trail.Parent != item.Parent {
		t.standAlone(share, key, q.trail)
	}
	if item.StandsIn() {
		item.Parent = "" // something else led here first
	}
	if q.waiting && item.Family != "" {
		t.exec(`UPDATE frontier SET trail = ? WHERE share = ? AND key = ? AND trail = ''`, asJSON{item.Trail}, share.ID, key)
	}
	return changed
}

// Refuse logs, once for each share, that URLs are not queued. The same URL may
// still be queued for another cause, such as a redirect.
func (t *Tx) Refuse(share Share, items []Item, why reason.Reason, detail string) {
	if len(items) == 0 {
		return
	}
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = "-" + PageKey(item.URL)
	}
	known := t.queuedAmong(share, keys)
	for i, item := range items {
		if _, ok := known[keys[i]]; !ok {
			known[keys[i]] = queued{}
			t.exec(insertItem, share.ID, keys[i], item.URL, item.Kind, 0, 0, "", why)
			t.Log(share.decision(item, why, detail))
		}
	}
}

// Settle records an item's outcome, which takes it off the frontier.
func (t *Tx) Settle(share Share, item Item, outcome reason.Reason, notes Notes) {
	wasRead := 0
	if outcome.Read() && item.Kind != Sitemap {
		wasRead = 1
	}
	t.exec(`UPDATE frontier SET outcome = ?, kind = ?, notes = ? WHERE share = ? AND key = ?`, outcome, item.Kind, asJSON{notes}, share.ID, PageKey(item.URL))
	t.exec(`UPDATE shares SET settled = settled + 1, was_read = was_read + ? WHERE id = ?`, wasRead, share.ID)
}

// Skip settles an item without a request, and logs why.
func (t *Tx) Skip(share Share, item Item, why reason.Reason, detail string) {
	t.Settle(share, item, why, Notes{})
	t.Log(share.decision(item, why, detail))
}

// Again leaves an item on the frontier for another attempt: at once or, given
// how it failed, last.
func (t *Tx) Again(share Share, item Item, failed reason.Reason) {
	item.Failed = failed
	t.exec(`UPDATE frontier SET attempts = attempts + 1, trail = ?, place = CASE WHEN ? THEN ? ELSE place END WHERE share = ? AND key = ?`,
		asJSON{item.Trail}, failed != "", place(Retry, item.Depth, 0), share.ID, PageKey(item.URL))
}

func (s Share) decision(item Item, why reason.Reason, detail string) Decision {
	return Decision{Host: s.Host, Crawl: s.Crawl, Kind: item.Kind, URL: item.URL.String(), Reason: why, Detail: detail}
}
