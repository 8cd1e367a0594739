package store

import (
	"context"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Sources holds which data each rendered page was built from.
type Sources struct{ *core }

// DataSource is the URL of some data, and the key of a page that has used it.
type DataSource struct {
	Page string
	URL  weburl.URL
}

// PageSources is the data that a page has just been built from.
type PageSources struct {
	Page string
	URLs []weburl.URL
	// Further keeps the earlier ones, since the page keeps facts from them.
	Further bool
}

// Of returns each use of u, and all sources of one page. Withdrawn pages are left out.
func (s Sources) Of(ctx context.Context, u weburl.URL, page string) (sources []DataSource, err error) {
	err = s.read(ctx, func(t *tx) {
		sources = append(loadSources(t, `s.host = ? AND s.key = ? AND p.withdrawn_at = 0`, u.Host(), frontier.Key(u)),
			loadSources(t, `s.page = ? AND p.withdrawn_at = 0`, page)...)
	})
	return sources, err
}

func loadSources(t *tx, condition string, args ...any) (sources []DataSource) {
	for scan := range t.rows(`SELECT s.page, s.url FROM page_sources s JOIN pages p ON p.key = s.page WHERE `+condition, args...) {
		var source DataSource
		scan(&source.Page, &source.URL)
		sources = append(sources, source)
	}
	return sources
}

func (p *PageSources) save(t *tx) {
	if !p.Further {
		keys := make([]string, len(p.URLs))
		for i, u := range p.URLs {
			keys[i] = frontier.Key(u)
		}
		// Or a page that busts caches would leave a copy of its data with each visit.
		t.exec(`DELETE FROM responses WHERE owner = 0 AND key IN (SELECT key FROM page_sources WHERE page = ? AND NOT key IN (?))`, p.Page, keys)
		t.exec(`DELETE FROM page_sources WHERE page = ?`, p.Page)
	}
	for _, u := range p.URLs {
		t.exec(`INSERT INTO page_sources (page, key, host, url) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING`, p.Page, frontier.Key(u), u.Host(), u)
	}
}
