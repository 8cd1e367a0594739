package store

import (
	"context"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/reason"
)

// Deferred is an item that sinks to a later priority.
type Deferred struct {
	Key string
	To  frontier.Priority
}

func deferItems(t *tx, id int64, items []Deferred) {
	for _, priority := range []frontier.Priority{frontier.Rotation, frontier.Sunk} {
		var keys []string
		for _, item := range items {
			if item.To == priority {
				keys = append(keys, item.Key)
			}
		}
		if len(keys) > 0 {
			t.exec(`UPDATE frontier SET place = place % ? + ? WHERE host_crawl = ? AND key IN (?)`, frontier.Place(1, 0, 0), frontier.Place(priority, 0, 0), id, keys)
		}
	}
}

// cut drops all that waits on a budget that is used up. first is the item whose turn it was.
func cut(t *tx, h frontier.HostCrawl, first frontier.Item) {
	const waiting = ` FROM frontier WHERE host_crawl = ? AND outcome = '' AND budgeted AND attempts = 0`
	var dropped, unread int64
	t.row(`SELECT count(*), count(*) FILTER (WHERE place < ? AND NOT EXISTS (SELECT 1 FROM pages WHERE key = frontier.key))`+waiting,
		frontier.Place(frontier.Sunk, 0, 0), h.ID)(&dropped, &unread)
	t.exec(`DELETE`+waiting, h.ID)
	t.exec(`UPDATE host_crawls SET queued = queued - ?, unread = unread + ?, over_budget = TRUE WHERE id = ?`, dropped, unread, h.ID)
	if !h.Over {
		logRefused(t, h, h.OverBudget(first))
	}
}

func logRefused(t *tx, h frontier.HostCrawl, r frontier.Refused) {
	logDecision(t, Decision{Host: h.Host, Crawl: h.Crawl, Kind: r.Kind, URL: r.URL.String(), Reason: r.Reason, Detail: r.Detail})
}

// nameDepthCut logs once that links lay past the depth, unless a shorter way has led to each.
func nameDepthCut(t *tx, h frontier.HostCrawl) {
	const beyond = ` FROM frontier WHERE host_crawl = ? AND key > '+' AND key < ','`
	t.exec(`DELETE`+beyond+` AND EXISTS (SELECT 1 FROM frontier met WHERE met.host_crawl = frontier.host_crawl AND met.key = substr(frontier.key, 2))`, h.ID)
	var first frontier.Item
	if t.row(`SELECT url`+beyond+` ORDER BY key LIMIT 1`, h.ID)(&first.URL) {
		logRefused(t, h, h.PastDepth(first.URL))
	}
}

// coverageOf returns how far a host's crawl has come, or nil if it kept within its budget.
func coverageOf(t *tx, h frontier.HostCrawl) *frontier.Coverage {
	if !h.Over {
		return nil
	}
	var before frontier.Coverage
	c := &frontier.Coverage{Site: h.Scope.Site, Budget: h.Scope.MaxPages, Unread: int(h.Unread)}
	t.row(`SELECT c.key, c.started_at, h.coverage FROM crawls c, hosts h WHERE c.id = ? AND h.host = ?`, h.Crawl, h.Host)(&c.CrawlKey, &c.Started, asJSON{&before})
	t.row(`SELECT count(*), count(*) FILTER (WHERE checked_at >= ?), count(*) FILTER (WHERE EXISTS (SELECT 1 FROM offers WHERE page = pages.key)) > 0
		FROM pages WHERE host = ? AND has_data AND worth = ?`, c.Started, h.Host, frontier.OwnData)(&c.Pages, &c.Checked, &c.Priced)
	if before.CrawlKey == c.CrawlKey {
		if c.Interval = c.Started.Sub(before.Started); c.Interval == 0 { // the same crawl closes once more
			c.Interval = before.Interval
		}
	}
	return c
}

// HostCoverage is how far the last crawl came on a host that is larger than its budget.
type HostCoverage struct {
	Host string
	frontier.Coverage
}

func coverages(t *tx, onHosts string, args ...any) (list []HostCoverage) {
	for scan := range t.rows(`SELECT host, coverage FROM hosts WHERE coverage <> '' AND NOT opted_out AND `+onHosts+` ORDER BY host`, args...) {
		var c HostCoverage
		scan(&c.Host, asJSON{&c.Coverage})
		list = append(list, c)
	}
	return list
}

// Past returns a host's HTML pages that hold data or lead to some, shallow ones first. A
// stand-in's or alternate's data counts as its page's, and so does a copy's whose original has gone.
func (s Pages) Past(ctx context.Context, host string) (pages []frontier.PastPage, err error) {
	err = s.read(ctx, func(t *tx) {
		for scan := range t.rows(`SELECT url, crawl_key, depth, checked_at, worth, has_data, holds FROM (SELECT key, url, crawl_key, depth, checked_at, worth, has_data,
			has_data AND problem <> '' OR alternate <> ''
			OR EXISTS (SELECT 1 FROM pages c WHERE c.parent = pages.key AND c.parent <> '' AND (c.has_data OR c.alternate <> ''))
			OR copy_of <> '' AND NOT EXISTS (SELECT 1 FROM pages o WHERE o.key = pages.copy_of AND o.has_data) AS holds
			FROM pages WHERE host = ? AND kind = 'page' AND parent = '') p WHERE has_data OR holds OR worth = ? ORDER BY depth, key`, host, frontier.Leads) {
			var p frontier.PastPage
			var holds bool
			if scan(&p.URL, &p.CrawlKey, &p.Depth, &p.CheckedAt, &p.Worth, &p.HasData, &holds); holds {
				p.Worth = frontier.OwnData
			}
			pages = append(pages, p)
		}
	})
	return pages, err
}

// Listed returns what is stored of the linked HTML pages, by key.
func (s Pages) Listed(ctx context.Context, links []frontier.Link) (map[string]frontier.PastPage, error) {
	pages, keys := map[string]frontier.PastPage{}, make([]string, len(links))
	for i, l := range links {
		keys[i] = frontier.Key(l.URL)
	}
	return pages, s.read(ctx, func(t *tx) {
		for scan := range t.rows(`SELECT key, crawl_key, checked_at, worth FROM pages WHERE key IN (?) AND kind = 'page'
			AND (withdrawn_at = 0 OR outcome IN (?))`, keys, []string{string(reason.NoIndex), string(reason.Duplicate)}) {
			var key string
			var p frontier.PastPage
			scan(&key, &p.CrawlKey, &p.CheckedAt, &p.Worth)
			pages[key] = p
		}
	})
}
