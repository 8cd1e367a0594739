package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/evidence"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/politeness"
)

// Evidence holds the proofs of prices, and the pages that are kept.
type Evidence struct{ *core }

// shownKept holds of a kept page k unless its withdrawal is under way.
const shownKept = `NOT EXISTS (SELECT 1 FROM hidden WHERE key IN (k.page, k.host))`

// Versions returns what its site has said of an offer, oldest first.
func (s Evidence) Versions(ctx context.Context, id string) (versions []evidence.Version, err error) {
	err = s.read(ctx, func(t *tx) {
		if !t.row(`SELECT 1 FROM shown_offers WHERE id = ?`, id)(new(int)) {
			t.fail(fmt.Errorf("offer %s: %w", id, ErrNotFound))
		}
		for scan := range t.rows(`SELECT h.at, h.who, h.data, h.fetched_at, h.http_status, h.sha256, h.rendered,
			EXISTS (SELECT 1 FROM kept_pages k WHERE k.page = h.page AND k.fetched_at = h.fetched_at AND k.sha256 = h.sha256 AND `+shownKept+`)
			FROM prices h JOIN shown_offers o ON o.id = h.offer WHERE o.id = ? ORDER BY h.id`, id) {
			var price facts.Price
			var proof facts.Proof
			var kept bool
			scan(&price.At, &price.By, &price.Data, &proof.FetchedAt, &proof.Status, &proof.SHA256, &proof.Rendered, &kept)
			if v, ok := evidence.VersionOf(price.Step(), proof); ok {
				v.PageKept = kept
				versions = append(versions, v)
			}
		}
	})
	return versions, err
}

// Page returns the kept page behind a version of an offer.
func (s Evidence) Page(ctx context.Context, id string, v evidence.Version) (p evidence.Page, err error) {
	err = s.read(ctx, func(t *tx) {
		if !loadKept(t, &p, `k.fetched_at = ? AND k.sha256 = ? AND k.page IN (SELECT page FROM prices WHERE offer = ?)`, v.FetchedAt, v.SHA256, id) {
			t.fail(fmt.Errorf("the page %s: %w", v.URL, ErrNotFound))
		}
	})
	return p, err
}

func loadKept(t *tx, p *evidence.Page, condition string, args ...any) bool {
	return t.row(`SELECT k.url, k.fetched_at, k.http_status, k.sha256, k.rendered, k.header, b.zstd FROM kept_pages k
		JOIN kept_bodies b ON b.host = k.host AND b.sha256 = k.sha256 WHERE `+shownKept+` AND `+condition+` ORDER BY k.id DESC LIMIT 1`, args...)(
		&p.URL, &p.FetchedAt, &p.Status, &p.SHA256, &p.Rendered, asJSON{&p.Header}, &p.Zstd)
}

// Rereadable returns the HTML pages, of one host or of all, whose last reading is kept.
func (s Evidence) Rereadable(ctx context.Context, host string) (pages []facts.Address, err error) {
	err = s.read(ctx, func(t *tx) {
		for scan := range t.rows(`SELECT DISTINCT p.key, p.host, p.url FROM kept_pages k JOIN pages p ON p.key = k.page AND p.fetched_at = k.fetched_at
			WHERE p.kind = 'page' AND p.withdrawn_at = 0 AND ? IN ('', p.host) ORDER BY p.key`, host) {
			var a facts.Address
			scan(&a.Page, &a.Host, &a.URL)
			pages = append(pages, a)
		}
	})
	return pages, err
}

// Rereading is what reading a kept page again starts from.
type Rereading struct {
	Host    politeness.Host
	OptOuts politeness.OptOuts
	Now     time.Time
	Page    facts.Page
	Links   string
	// Kept has no Zstd if the page's last reading is no longer kept.
	Kept evidence.Page
}

// Rereading loads a page with its last reading.
func (s Evidence) Rereading(ctx context.Context, a facts.Address) (r Rereading, err error) {
	err = s.read(ctx, func(t *tx) {
		// The version is read first, so that whatever changes later makes it stale.
		askHost(t, a.Host, "", &r.Host)
		askOptOuts(t, a.Host, &r.OptOuts)
		askPages(t, func(p facts.Page) { r.Page = p }, `key = ? AND withdrawn_at = 0`, a.Page)
		t.row(`SELECT links FROM page_links WHERE page = ?`, a.Page)(&r.Links)
		loadKept(t, &r.Kept, `k.page = ? AND k.fetched_at = ?`, r.Page.Key, r.Page.FetchedAt)
		r.Now, r.Host.Name = t.now(), a.Host
	})
	return r, err
}

func keepPage(t *tx, p evidence.Page) {
	key, host := frontier.Key(p.URL), p.URL.Host()
	t.exec(`INSERT INTO kept_bodies (host, sha256, zstd) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, host, p.SHA256, p.Zstd)
	t.exec(`INSERT INTO kept_pages (page, fetched_at, host, url, http_status, sha256, rendered, header, proves) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (page, fetched_at, sha256) DO UPDATE SET proves = kept_pages.proves OR excluded.proves`,
		key, p.FetchedAt, host, p.URL, p.Status, p.SHA256, p.Rendered, asJSON{p.Header}, p.Proves)
	dropKept(t, `page = ? AND (fetched_at <> ? OR sha256 <> ?) AND NOT proves`, key, p.FetchedAt, p.SHA256)
}

// dropKept deletes kept pages, and the bodies that only they had. Their hosts must be locked.
func dropKept(t *tx, condition string, args ...any) {
	t.exec(`DELETE FROM kept_bodies WHERE (host, sha256) IN (SELECT host, sha256 FROM kept_pages WHERE `+condition+`)
		AND NOT EXISTS (SELECT 1 FROM kept_pages WHERE host = kept_bodies.host AND sha256 = kept_bodies.sha256 AND NOT (`+condition+`))`, slices.Concat(args, args)...)
	t.exec(`DELETE FROM kept_pages WHERE `+condition, args...)
}

// prune deletes the kept pages that have passed the retention, and those that
// neither prove a price nor are the last reading of a page any more.
func (s Evidence) prune(ctx context.Context) error {
	const pagesAtOnce = 50
	expired := map[string][]int64{}
	err := s.read(ctx, func(t *tx) {
		settings := profileInForce(t).Evidence
		for scan := range t.rows(`SELECT host, id FROM kept_pages k WHERE NOT ? OR fetched_at < ?
			OR NOT EXISTS (SELECT 1 FROM pages WHERE key = k.page AND fetched_at = k.fetched_at AND withdrawn_at = 0)
			AND NOT EXISTS (SELECT 1 FROM prices WHERE page = k.page AND fetched_at = k.fetched_at)
			AND NOT EXISTS (SELECT 1 FROM import_steps WHERE host = k.host)`, settings.Pages, t.now().Add(-settings.Retention.Std())) {
			var host string
			var id int64
			scan(&host, &id)
			expired[host] = append(expired[host], id)
		}
	})
	for host, all := range expired {
		for ids := range slices.Chunk(all, pagesAtOnce) {
			if err == nil {
				err = s.write(ctx, func(t *tx) {
					lockHost(t, host)
					dropKept(t, `id IN (?)`, ids)
				})
			}
		}
	}
	return err
}
