package store

import (
	"context"
	"maps"
	"slices"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/entity"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// SaveSeedColumns keeps a seed file's further columns for the entities from those seeds.
func (s Entities) SaveSeedColumns(ctx context.Context, columns map[weburl.URL]map[string]string) error {
	for seeds := range slices.Chunk(slices.Collect(maps.Keys(columns)), pruneChunk) {
		err := s.write(ctx, func(t *tx) {
			var hosts []string
			for _, seed := range seeds {
				hosts = append(hosts, column[string](t, `INSERT INTO seeds (host, key, digest, columns) VALUES (?, ?, ?, ?) ON CONFLICT (host, key)
					DO UPDATE SET digest = excluded.digest, columns = excluded.columns WHERE seeds.columns <> excluded.columns RETURNING host`,
					seed.Host(), entity.SeedKey(seed), digest.Of(seed.String()), asJSON{columns[seed]})...)
			}
			t.exec(`INSERT INTO entity_queue (page) SELECT key FROM pages WHERE host IN (?) AND has_data`, hosts)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// seedOf returns the columns of the seed that is a page or redirects to it; else of
// its host's only seed; else of the nearest above it.
func seedOf(t *tx, address, via string) (columns map[string]string, isSeed bool) {
	page, err := weburl.Parse(address)
	if err != nil {
		return nil, false
	}
	if t.row(`SELECT columns FROM seeds WHERE host = ? AND key = ?`, page.Host(), entity.SeedKey(page))(asJSON{&columns}) ||
		via != "" && t.row(`SELECT columns FROM seeds WHERE digest = ?`, via)(asJSON{&columns}) {
		return columns, true
	}
	candidates := column[string](t, `SELECT key FROM seeds WHERE host = ?`+limit(2), page.Host())
	if len(candidates) > 1 {
		candidates = entity.SeedKeysAbove(page)
	}
	for _, key := range candidates {
		if t.row(`SELECT columns FROM seeds WHERE host = ? AND key = ?`, page.Host(), key)(asJSON{&columns}) {
			break
		}
	}
	return columns, false
}
