package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/reservation"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Page is what is remembered of a URL between crawls. Its body is not.
type Page struct {
	Key  string
	URL  weburl.URL
	Kind Kind
	// Family is the key of the page's first address, or its interface's start.
	Family string
	// Parent is the key of the page that this one's data stands and falls with.
	Parent string
	// CrawlKey and Depth say where the last crawl found the page.
	CrawlKey string
	Depth    int
	Outcome  reason.Reason
	HasData  bool

	ETag, LastModified []byte
	// Reader stands for the extractor and settings that the page was read
	// with, and ends in a SiteMark.
	Reader string
	// RereadAt is when the same bytes would give other offers.
	RereadAt time.Time
	Signals  reservation.Signals
	Notes    Notes
	// Problem is something that needs a person, such as a rule that broke.
	Problem         string
	Alternate       weburl.URL
	AlternateFailed bool
	// AlternateShared says that other pages announce it too, so it does not replace this one's markup.
	AlternateShared bool
	HasLinks        bool

	FetchedAt, CheckedAt time.Time
}

// PageKey returns the URL, cut and completed by its digest where it is too long
// for an index. Keys thus sort like URLs.
func PageKey(u weburl.URL) string {
	text := u.String()
	if len(text) <= 400 {
		return text
	}
	return text[:380] + "#" + Digest(text)
}

// Digest returns a short, collision-resistant name for some texts.
func Digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:10])
}

const pageColumns = `key, url, kind, family, parent, crawl_key, depth, outcome, has_data, etag, last_modified, reader, reread_at,
	signals, notes, problem, alternate, alternate_failed, alternate_shared, has_links, fetched_at, checked_at`

func (t *Tx) pages(condition string, args ...any) (pages []Page) {
	for scan := range t.rows(`SELECT `+pageColumns+` FROM pages `+condition, args...) {
		var p Page
		scan(&p.Key, &p.URL, &p.Kind, &p.Family, &p.Parent, &p.CrawlKey, &p.Depth, &p.Outcome, &p.HasData, &p.ETag, &p.LastModified,
			&p.Reader, &p.RereadAt, asJSON{&p.Signals}, asJSON{&p.Notes}, &p.Problem, &p.Alternate, &p.AlternateFailed, &p.AlternateShared, &p.HasLinks,
			&p.FetchedAt, &p.CheckedAt)
		pages = append(pages, p)
	}
	return pages
}

// SavePage stores a page that was read in full. links is stored only if the
// page HasLinks.
func (t *Tx) SavePage(p Page, links string) {
	t.exec(`INSERT INTO pages (`+pageColumns+`, host) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (key) DO UPDATE SET kind = excluded.kind, family = excluded.family, parent = excluded.parent, crawl_key = excluded.crawl_key,
		depth = excluded.depth, outcome = excluded.outcome, has_data = excluded.has_data, etag = excluded.etag,
		last_modified = excluded.last_modified, reader = excluded.reader, reread_at = excluded.reread_at, signals = excluded.signals,
		notes = excluded.notes, problem = excluded.problem, alternate = excluded.alternate, alternate_failed = excluded.alternate_failed,
		alternate_shared = excluded.alternate_shared, has_links = excluded.has_links, fetched_at = excluded.fetched_at, checked_at = excluded.checked_at`,
		p.Key, p.URL, p.Kind, p.Family, p.Parent, p.CrawlKey, p.Depth, p.Outcome, p.HasData, p.ETag, p.LastModified, p.Reader, p.RereadAt,
		asJSON{p.Signals}, asJSON{p.Notes}, shorten(p.Problem), p.Alternate, p.AlternateFailed, p.AlternateShared, p.HasLinks, t.Now(), t.Now(), p.URL.Host())
	if p.HasLinks {
		t.exec(`INSERT INTO page_links (page, links) VALUES (?, ?) ON CONFLICT (page) DO UPDATE SET links = excluded.links`, p.Key, links)
	}
}

// ConfirmPage records a 304: the page's data stands as of now.
func (t *Tx) ConfirmPage(p Page) {
	t.exec(`UPDATE pages SET checked_at = ?, crawl_key = ?, depth = ?, etag = ?, last_modified = ?, signals = ? WHERE key = ?`,
		t.Now(), p.CrawlKey, p.Depth, p.ETag, p.LastModified, asJSON{p.Signals}, p.Key)
}

// ForgetValidators makes the next request for a page unconditional.
func (t *Tx) ForgetValidators(key string) {
	t.exec(`UPDATE pages SET etag = NULL, last_modified = NULL WHERE key = ?`, key)
}

// FlagPage notes that a page could not be used. Its data stays, unconfirmed.
func (t *Tx) FlagPage(item Item, reader, problem string) {
	if item.Page.Key == "" {
		t.SavePage(Page{Key: PageKey(item.URL), URL: item.URL, Kind: item.Kind, Parent: item.Parent, Reader: reader, Outcome: reason.Unreadable, Problem: problem}, "")
		return
	}
	// The data stays as its reader left it, but the problem is the present site's.
	t.exec(`UPDATE pages SET problem = ?, reader = ?, etag = NULL, last_modified = NULL WHERE key = ?`,
		shorten(problem), withSiteOf(item.Page.Reader, reader), item.Page.Key)
}

// Links returns the links stored with a page.
func (s *Store) Links(ctx context.Context, key string) (links string, err error) {
	err = s.read(ctx, func(t *Tx) { t.row(`SELECT links FROM page_links WHERE page = ?`, key)(&links) })
	return links, err
}

// PastPage is a page that earlier crawls have read.
type PastPage struct {
	URL      weburl.URL
	CrawlKey string
	Depth    int
	HasData  bool
}

// PastPages returns the HTML pages of a host, shallow ones first. A stand-in's
// data counts as its source's.
func (s *Store) PastPages(ctx context.Context, host string) (pages []PastPage, err error) {
	err = s.read(ctx, func(t *Tx) {
		for scan := range t.rows(`SELECT url, crawl_key, depth, parent = '' AND (has_data OR alternate <> '' OR EXISTS
			(SELECT 1 FROM pages c WHERE c.parent = pages.key AND c.parent <> '' AND (c.has_data OR c.alternate <> '')))
			FROM pages WHERE host = ? AND kind = 'page' ORDER BY depth, key`, host) {
			var p PastPage
			scan(&p.URL, &p.CrawlKey, &p.Depth, &p.HasData)
			pages = append(pages, p)
		}
	})
	return pages, err
}

// LastChecked returns when each of the HTML pages with these keys was last read or confirmed.
func (s *Store) LastChecked(ctx context.Context, keys []string) (map[string]time.Time, error) {
	times := map[string]time.Time{}
	return times, s.read(ctx, func(t *Tx) {
		for scan := range t.rows(`SELECT key, checked_at FROM pages WHERE key IN (?) AND kind = 'page'`, keys) {
			var key string
			var at time.Time
			scan(&key, &at)
			times[key] = at
		}
	})
}

// Announce records a page as a result of the crawl, for its starter to print.
func (t *Tx) Announce(crawl, page string) {
	t.execLast(`INSERT INTO results (crawl, page) VALUES (?, ?)`, crawl, page)
}

// maxInterfaces bounds the list for a site that announces a feed on every page.
const maxInterfaces = 10

// AnnouncedInterface is a feed or API catalogue that a site points to.
type AnnouncedInterface struct {
	Host string     `json:"host"`
	URL  weburl.URL `json:"url"`
	Kind string     `json:"kind"`
}

// NoteInterface flags an interface until the operator maps or dismisses it.
func (t *Tx) NoteInterface(found AnnouncedInterface) {
	if dealtWith(t.profile(), found) {
		return
	}
	key := PageKey(found.URL)
	t.exec(`INSERT INTO interfaces (host, key, url, kind, seen_at) SELECT ?, ?, ?, ?, ?
		WHERE (SELECT count(*) FROM interfaces WHERE host = ? AND key <> ?) < ?
		ON CONFLICT (host, key) DO UPDATE SET seen_at = excluded.seen_at`,
		found.Host, key, found.URL, found.Kind, t.Now(), found.Host, key, maxInterfaces)
}
