package store

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/entity"
)

// merging is some unmerged statements with all that hang together with them.
type merging struct {
	// mentions has each statement as its source mentions it; gone has those without any.
	mentions, gone []*entity.Mention
	states         map[string]int
	// before holds the entities that they have belonged to.
	before map[string]storedEntity
	built  []entity.Built
}

type storedEntity struct {
	since           int64
	summary, digest string
}

// mergeSome merges some unmerged statements, and says if there were any.
func (u upkeep) mergeSome(ctx context.Context) (found bool, err error) {
	var m merging
	err = u.read(ctx, func(t *tx) {
		if m = loadMerging(t, column[string](t, `SELECT id FROM statements WHERE state > 0 ORDER BY host`+limit(upkeepChunk))); len(m.states) == 0 {
			return
		}
		m.built = entity.Rebuild(m.mentions, m.gone, func(ids []string) map[string]bool {
			taken := map[string]bool{}
			for _, id := range column[string](t, `SELECT id FROM entities WHERE id IN (?)`, ids) {
				taken[id] = true
			}
			return taken
		}, referredTo(t, m), t.now().Year())
	})
	if err != nil || len(m.states) == 0 {
		return false, err
	}
	return true, u.commit(ctx, func(t *tx) { saveMerging(t, m) })
}

// loadMerging follows shared keys and entities from some statements until it meets no new one.
func loadMerging(t *tx, next []string) merging {
	m := merging{states: map[string]int{}, before: map[string]storedEntity{}}
	followed := map[string]bool{"": true}
	unfollowed := func(list []string, more ...string) []string {
		for _, name := range more {
			if !followed[name] {
				list, followed[name] = append(list, name), true
			}
		}
		return list
	}
	for next = unfollowed(nil, next...); len(next) > 0; {
		var hashes, entities []string
		for scan := range t.rows(`SELECT s.id, s.entity, s.state, s.data,
			coalesce((SELECT record || ' ' || page FROM mentions WHERE statement = s.id ORDER BY rank, page, id LIMIT 1), ''),
			coalesce(e.since, 0), coalesce(e.summary, ''), coalesce(e.digest, '')
			FROM statements s LEFT JOIN entities e ON e.id = s.entity WHERE s.id IN (?)`, next) {
			var mention entity.Mention
			var before storedEntity
			var state int
			var data, source string
			scan(&mention.ID, &mention.Entity, &state, &data, &source, &before.since, &before.summary, &before.digest)
			t.fail(entity.Decode(data, &mention))
			if mention.Since, m.states[mention.ID] = before.since, state; mention.Entity != "" {
				m.before[mention.Entity] = before
			}
			if mention.Record, mention.URL, _ = strings.Cut(source, " "); source == "" {
				m.gone = append(m.gone, &mention)
			} else {
				m.mentions = append(m.mentions, &mention)
			}
			hashes, entities = unfollowed(hashes, mention.Hashes()...), unfollowed(entities, mention.Entity)
		}
		next = unfollowed(nil, column[string](t, `SELECT statement FROM statement_keys WHERE hash IN (?)`, hashes)...)
		next = unfollowed(next, column[string](t, `SELECT id FROM statements WHERE entity IN (?)`, entities)...)
	}
	return m
}

// referredTo returns the entities outside m that its references may lead to, by key.
func referredTo(t *tx, m merging) map[string][]entity.Summary {
	hashes, found := map[string]bool{}, map[string][]entity.Summary{}
	for _, mention := range m.mentions {
		for _, hash := range mention.Wanted() {
			hashes[hash] = true
		}
	}
	for scan := range t.rows(`SELECT DISTINCT k.hash, e.id, e.summary FROM statement_keys k JOIN statements s ON s.id = k.statement
		JOIN entities e ON e.id = s.entity WHERE k.hash IN (?)`, slices.Collect(maps.Keys(hashes))) {
		var hash, id, encoded string
		var summary entity.Summary
		scan(&hash, &id, &encoded)
		if _, inside := m.before[id]; !inside {
			t.fail(entity.Decode(encoded, &summary))
			found[hash] = append(found[hash], summary)
		}
	}
	return found
}
