package store

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/extract"
)

// Records holds the schema.org items.
type Records struct{ *core }

// Record is a stored record with its source.
type Record struct {
	ID     string          `json:"id"`
	Types  []string        `json:"type"`
	Data   json.RawMessage `json:"data"`
	Source Source          `json:"source"`
}

// Source is where and when a record was read.
type Source struct {
	URL       string         `json:"url"`
	Syntax    extract.Syntax `json:"syntax"`
	Credit    string         `json:"credit,omitempty"`
	FetchedAt time.Time      `json:"fetched_at,omitzero"`
	CheckedAt time.Time      `json:"checked_at,omitzero"`
}

// List streams the records in the order of their URLs. Since goes by when the page
// was last read in full. With distinct, a record that several pages of a host
// repeat comes once.
func (s Records) List(ctx context.Context, filter Filter, distinct bool, yield func(Record) error) error {
	return s.read(ctx, func(t *tx) {
		var w where
		w.add(filter.Host != "", `r.host = ?`, filter.Host)
		w.add(!filter.Since.IsZero(), `r.page IN (SELECT key FROM pages WHERE fetched_at >= ?)`, filter.Since)
		w.addSearch(`r.data`, `r.url`, filter)
		if len(filter.Types) > 0 {
			w.add(true, `r.types IN (?)`, slices.DeleteFunc(storedTypes(t, "records"), func(types string) bool { return !filter.admitsTypes(types) }))
		}
		if distinct {
			w.add(true, `r.id IN (SELECT min(r.id) FROM shown_records r`+w.String()+`GROUP BY r.host, r.digest)`, w.args...)
		}
		rest, args := filter.inPageOrder(t, w)
		streamRecords(t, `FROM shown_records r`+rest, args, filter.Window, yield)
	})
}

// storedTypes returns the distinct values of the types column, by hopping
// through its index.
func storedTypes(t *tx, table string) []string {
	return column[string](t, `WITH RECURSIVE hop (types) AS (SELECT min(types) FROM `+table+` UNION ALL
		SELECT (SELECT min(types) FROM `+table+` WHERE types > hop.types) FROM hop WHERE hop.types IS NOT NULL)
		SELECT types FROM hop WHERE types IS NOT NULL`)
}

// OfCrawl streams the records that a crawl has settled since the cursor, which
// starts at 0, and returns the next cursor.
func (s Records) OfCrawl(ctx context.Context, crawl string, cursor int64, yield func(Record) error) (next int64, err error) {
	err = s.read(ctx, func(t *tx) {
		t.row(`SELECT coalesce(max(id), 0) FROM results`)(&next)
		streamRecords(t, `FROM results x JOIN shown_records r ON r.page = x.page
			WHERE x.crawl = ? AND x.id > ? AND x.id <= ? AND NOT r.missing ORDER BY x.id, r.position`, []any{crawl, cursor, next}, nil, yield)
	})
	if err != nil {
		return cursor, err
	}
	return next, nil
}

func streamRecords(t *tx, from string, args []any, window *Window, yield func(Record) error) {
	for scan := range t.rows(`SELECT r.id, r.types, r.data, r.url, r.syntax, r.credit, r.fetched_at, r.confirmed_at, r.page, r.position `+from, args...) {
		var r Record
		var types string
		var place Place
		scan(&r.ID, &types, &r.Data, &r.Source.URL, &r.Source.Syntax, &r.Source.Credit, &r.Source.FetchedAt, &r.Source.CheckedAt, &place.Key, &place.Position)
		if place.ID, place.ReadAt = r.ID, r.Source.FetchedAt; !window.take(place) {
			break
		}
		r.Types = strings.Fields(types)
		if r.Source.FetchedAt.After(r.Source.CheckedAt) {
			r.Source.FetchedAt = r.Source.CheckedAt
		}
		if t.err == nil {
			t.fail(yield(r))
		}
	}
}
