package store

import (
	"context"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Holdings counts the data that is shown of some pages.
type Holdings struct {
	Pages   int `json:"pages"`
	Records int `json:"records"`
	Offers  int `json:"offers"`
}

// Holdings counts a host's data: all of it or, given covers, that of some pages.
func (s Pages) Holdings(ctx context.Context, host string, covers func(weburl.URL) bool) (h Holdings, err error) {
	const from = ` FROM pages p WHERE host = ? AND has_data AND NOT EXISTS (SELECT 1 FROM hidden WHERE key IN (p.key, p.host))`
	const records = `(SELECT count(*) FROM records WHERE page = p.key AND withdrawn_at = 0)`
	const offers = `(SELECT count(*) FROM offers WHERE page = p.key AND withdrawn_at = 0)`
	err = s.read(ctx, func(t *tx) {
		if covers == nil {
			t.row(`SELECT count(*), CAST(coalesce(sum(`+records+`), 0) AS BIGINT), CAST(coalesce(sum(`+offers+`), 0) AS BIGINT)`+from, host)(&h.Pages, &h.Records, &h.Offers)
			return
		}
		for scan := range t.rows(`SELECT url, parent, `+records+`, `+offers+from, host) {
			var u, parent weburl.URL
			var page Holdings
			if scan(&u, &parent, &page.Records, &page.Offers); covers(u) || !parent.IsZero() && covers(parent) {
				h = Holdings{h.Pages + 1, h.Records + page.Records, h.Offers + page.Offers}
			}
		}
	})
	return h, err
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
