package store

import (
	"context"
	"slices"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Holdings counts the data that is shown of some pages.
type Holdings struct {
	Pages   int `json:"pages"`
	Records int `json:"records"`
	Offers  int `json:"offers"`
}

// Holdings counts the data that goes with whole hosts, and with some pages and
// those that fall with them.
func (s Pages) Holdings(ctx context.Context, hosts, keys []string) (h Holdings, err error) {
	err = s.read(ctx, func(t *tx) {
		add := func(condition string, args ...any) {
			var more Holdings
			t.row(`SELECT count(*),
				CAST(coalesce(sum((SELECT count(*) FROM records WHERE page = p.key AND withdrawn_at = 0)), 0) AS BIGINT),
				CAST(coalesce(sum((SELECT count(*) FROM offers WHERE page = p.key AND withdrawn_at = 0)), 0) AS BIGINT)
				FROM pages p WHERE has_data AND NOT EXISTS (SELECT 1 FROM hidden WHERE key = p.key)
				AND NOT EXISTS (SELECT 1 FROM hidden WHERE key = p.host) AND `+condition, args...)(&more.Pages, &more.Records, &more.Offers)
			h = Holdings{h.Pages + more.Pages, h.Records + more.Records, h.Offers + more.Offers}
		}
		for _, host := range hosts {
			add(`host = ?`, host)
		}
		var all []string
		for level := range withDependants(t, keys) {
			all = append(all, level...)
		}
		slices.Sort(all)
		for chunk := range slices.Chunk(slices.Compact(all), 2*sweepRows) {
			add(`key IN (?) AND NOT host IN (?)`, chunk, append([]string{""}, hosts...))
		}
	})
	return h, err
}

// Copy is a page whose data another holds.
type Copy struct{ URL, Of weburl.URL }

// Copies returns those on some hosts.
func (s Pages) Copies(ctx context.Context, hosts []string) (copies []Copy, err error) {
	err = s.read(ctx, func(t *tx) {
		for scan := range t.rows(`SELECT c.url, o.url FROM pages c JOIN pages o ON o.key = c.copy_of
			WHERE c.copy_of <> '' AND c.host IN (?) ORDER BY c.key`, hosts) {
			var c Copy
			scan(&c.URL, &c.Of)
			copies = append(copies, c)
		}
	})
	return copies, err
}

// HasData reports whether any page of a host holds data.
func (s Pages) HasData(ctx context.Context, host string) (has bool, err error) {
	err = s.read(ctx, func(t *tx) { has = t.row(`SELECT 1 FROM pages WHERE host = ? AND has_data LIMIT 1`, host)(new(int)) })
	return has, err
}

// OpenOn returns the crawls that still have work on a host.
func (s Crawls) OpenOn(ctx context.Context, host string) (crawls []string, err error) {
	err = s.read(ctx, func(t *tx) {
		crawls = column[string](t, `SELECT crawl FROM host_crawls WHERE host = ? AND NOT done`, host)
	})
	return crawls, err
}
