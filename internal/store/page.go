package store

import (
	"context"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Pages holds what is remembered of URLs between crawls.
type Pages struct{ *core }

const pageColumns = `key, url, kind, family, parent, crawl_key, depth, outcome, has_data, has_links, worth, etag, last_modified,
	extractor, site, keeps_personal, keeps_all, seeded, reread_at, signals, notes, problem, problem_detail,
	alternate, alternate_failed, alternate_shared, data_digest, subject, canonical, copy_of, disputed,
	moved_to, fetched_at, checked_at, withdrawn_at, context`

// askPages loads pages with the next flush.
func askPages(t *tx, each func(facts.Page), condition string, args ...any) {
	t.later(func(scan scanner) {
		var p facts.Page
		e := &p.Extractor
		scan(&p.Key, &p.URL, &p.Kind, &p.Family, &p.Parent, &p.CrawlKey, &p.Depth, &p.Outcome, &p.HasData, &p.HasLinks, &p.Worth, &p.ETag, &p.LastModified,
			&e.Fingerprint, &e.Site, &e.KeepsPersonal, &e.KeepsAll, &e.Seeded, &p.RereadAt, asJSON{&p.Signals}, asJSON{&p.Notes}, &p.Problem.Kind, &p.Problem.Detail,
			&p.Alternate, &p.AlternateFailed, &p.AlternateShared, &p.Digest, &p.Subject, &p.Canonical, &p.CopyOf, &p.Disputed,
			&p.MovedTo, &p.FetchedAt, &p.CheckedAt, &p.WithdrawnAt, &p.Context)
		if t.err == nil {
			each(p)
		}
	}, `SELECT `+pageColumns+` FROM pages p WHERE `+condition, args...)
}

var (
	pageTable = &table{name: "pages", columns: pageColumns + ", host", upsert: true}
	linkTable = &table{name: "page_links", columns: "page, links", upsert: true}
	// notePage leaves alone all that depends on a page's content.
	notePage = (&table{name: "pages", columns: pageTable.columns}).insertOne() + ` ON CONFLICT (key) DO UPDATE SET parent = excluded.parent,
		crawl_key = excluded.crawl_key, depth = excluded.depth, etag = excluded.etag, last_modified = excluded.last_modified, site = excluded.site,
		problem = excluded.problem, problem_detail = excluded.problem_detail, moved_to = excluded.moved_to, withdrawn_at = excluded.withdrawn_at`
)

func writePage(t *tx, p facts.PageWrite) {
	if p.As == facts.Confirmed {
		t.exec(`UPDATE pages SET checked_at = ?, worth = ?, crawl_key = ?, depth = ?, etag = ?, last_modified = ?, signals = ?, problem = ?, problem_detail = ?,
			moved_to = ? WHERE key = ?`, p.CheckedAt, p.Worth, p.CrawlKey, p.Depth, p.ETag, p.LastModified, asJSON{p.Signals}, p.Problem.Kind, p.Problem.Detail, p.MovedTo, p.Key)
		return
	}
	e := p.Extractor
	row := []any{p.Key, p.URL, p.Kind, p.Family, p.Parent, p.CrawlKey, p.Depth, p.Outcome, p.HasData, p.HasLinks, p.Worth, p.ETag, p.LastModified,
		e.Fingerprint, e.Site, e.KeepsPersonal, e.KeepsAll, e.Seeded, p.RereadAt, asJSON{p.Signals}, asJSON{p.Notes}, p.Problem.Kind, shorten(p.Problem.Detail),
		p.Alternate, p.AlternateFailed, p.AlternateShared, p.Digest, p.Subject, p.Canonical, p.CopyOf, p.Disputed,
		p.MovedTo, p.FetchedAt, p.CheckedAt, p.WithdrawnAt, p.Context, p.URL.Host()}
	if p.As == facts.Noted {
		t.exec(notePage, row...)
		return
	}
	if t.insert(pageTable, row...); p.HasLinks {
		t.insert(linkTable, p.Key, p.Links)
	}
}

// clearPages is how a page without facts stands. A list of keys follows.
const clearPages = `UPDATE pages SET has_data = FALSE, has_links = FALSE, worth = 0, etag = NULL, last_modified = NULL, problem = '', problem_detail = '',
	alternate = '', alternate_failed = FALSE, alternate_shared = FALSE, moved_to = '', context = ''`

// retire clears the pages whose facts have passed to another address. Such an
// address stays only if something names it, which a later withdrawal must find.
func retire(t *tx, keys []string) {
	t.conn.order()
	t.exec(`DELETE FROM page_links WHERE page IN (?)`, keys)
	t.exec(clearPages+` WHERE key IN (?)`, keys)
	t.exec(`DELETE FROM pages WHERE key IN (?) AND parent <> '' AND NOT EXISTS (SELECT 1 FROM offers WHERE page = pages.key)
		AND NOT EXISTS (SELECT 1 FROM pages child WHERE child.parent = pages.key AND child.parent <> '')
		AND NOT EXISTS (SELECT 1 FROM changes c WHERE c.host = pages.host AND c.page = pages.key)`, keys)
}

// flagAlternate sets a flag and, if that is news, puts its page back on the crawl's frontier.
func flagAlternate(t *tx, crawl string, flag facts.AlternateFlag) {
	name, value := "alternate_failed", flag.Failed
	if flag.Shared {
		name, value = "alternate_shared", true
	}
	var host string
	if !t.row(`UPDATE pages SET `+name+` = ?, etag = NULL, last_modified = NULL WHERE key = ? AND `+name+` <> ? RETURNING host`, value, flag.Page, value)(&host) {
		return
	}
	requeue(t, crawl, host, flag.Page, 0)
}

// Get returns the page at a URL, with an empty Key if none is stored.
func (s Pages) Get(ctx context.Context, u weburl.URL) (page facts.Page, err error) {
	err = s.read(ctx, func(t *tx) { askPages(t, func(p facts.Page) { page = p }, `key = ?`, frontier.Key(u)) })
	return page, err
}

// Links returns the links stored with a page.
func (s Pages) Links(ctx context.Context, key string) ([]frontier.Link, error) {
	var links string
	err := s.read(ctx, func(t *tx) { t.row(`SELECT links FROM page_links WHERE page = ?`, key)(&links) })
	return frontier.DecodeLinks(links), err
}

// OfOtherInterfaces returns the keys of the pages that an entry has had through
// interfaces, or rows of for_each, that it no longer has.
func (s Pages) OfOtherInterfaces(ctx context.Context, entry profile.Site) (keys []string, err error) {
	var current []string
	if entry.Interface != nil {
		current = entry.Marks()
	}
	err = s.read(ctx, func(t *tx) { // marks are hexadecimal
		keys = column[string](t, `SELECT key FROM pages WHERE kind = 'interface' AND site >= ? AND site < ? AND NOT site IN (?) AND withdrawn_at = 0`,
			entry.Mark(), entry.Mark()+"g", append(current, ""))
	})
	return keys, err
}
