package store

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/entity"
)

// The states of a statement.
const (
	merged = iota
	// A stale one's source, or something that it refers to, has changed.
	stale
	// A fresh one has not been merged yet.
	fresh
)

// mentionRow is a mention as it is stored.
type mentionRow struct {
	page, id, record, statement string
	rank                        int
	offers                      string
}

// mentionEdit takes a mention from old to next. Either may be empty.
type mentionEdit struct {
	old, next     mentionRow
	mention       *entity.Mention
	host, encoded string
}

// readQueued reads some queued pages' mentions anew, and says if there were any.
func (u upkeep) readQueued(ctx context.Context, horizon int64) (found bool, err error) {
	var entries []int64
	var keys []string
	err = u.read(ctx, func(t *tx) {
		for scan := range t.rows(`SELECT id, page FROM entity_queue WHERE id <= ? ORDER BY id`+limit(upkeepChunk), horizon) {
			entries, keys = append(entries, 0), append(keys, "")
			scan(&entries[len(entries)-1], &keys[len(keys)-1])
		}
	})
	if err != nil || len(entries) == 0 {
		return false, err
	}
	var edits []mentionEdit
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		// Page by page, since one may hold a whole file.
		if err == nil {
			err = u.read(ctx, func(t *tx) { edits = append(edits, mentionEdits(t, key)...) })
		}
		for ; err == nil && len(edits) > upkeepChunk; edits = edits[upkeepChunk:] {
			err = u.commit(ctx, func(t *tx) { editMentions(t, edits[:upkeepChunk]) })
		}
	}
	if err != nil {
		return false, err
	}
	return true, u.commit(ctx, func(t *tx) {
		editMentions(t, edits)
		t.exec(`DELETE FROM entity_queue WHERE id IN (?)`, entries) // not by range, since a lower id may have committed since
	})
}

func mentionEdits(t *tx, key string) (edits []mentionEdit) {
	stored := map[string]mentionRow{}
	t.later(func(scan scanner) {
		row := mentionRow{page: key}
		scan(&row.id, &row.record, &row.statement, &row.rank, &row.offers)
		stored[row.id] = row
	}, `SELECT id, record, statement, rank, offers FROM mentions WHERE page = ?`, key)
	page := entityPage(t, key)
	for _, m := range entity.Mentions(page) {
		edit := mentionEdit{old: stored[m.ID], mention: m, host: page.Host}
		edit.next = mentionRow{page: key, id: m.ID, record: m.Record, rank: len(m.URL), offers: strings.Join(m.Offers, " ")}
		if edit.next.statement, edit.encoded = m.Statement(); edit.old != edit.next {
			edits = append(edits, edit)
		}
		delete(stored, m.ID)
	}
	for _, id := range slices.Sorted(maps.Keys(stored)) {
		edits = append(edits, mentionEdit{old: stored[id]})
	}
	return edits
}

// entityPage loads a page's visible facts.
func entityPage(t *tx, key string) (page entity.Page) {
	var seeded bool
	t.later(func(scan scanner) {
		scan(&page.URL, &page.Host, &page.Interface, asJSON{&page.Context}, &seeded)
	}, `SELECT url, host, kind = 'interface', context, EXISTS (SELECT 1 FROM seeds) FROM pages WHERE key = ?`, key)
	t.later(func(scan scanner) {
		var record entity.Record
		var data string
		if scan(&record.ID, &data); entity.MayMatter(data) {
			t.fail(entity.Decode(data, &record.Data))
			page.Records = append(page.Records, record)
		}
	}, `SELECT id, data FROM shown_records WHERE page = ? ORDER BY position`, key)
	t.later(func(scan scanner) {
		var o entity.Offer
		scan(&o.ID, asJSON{&o})
		page.Offers = append(page.Offers, o)
	}, `SELECT id, coalesce(nullif(shown, ''), held) FROM offers WHERE page = ? AND withdrawn_at = 0 ORDER BY position`, key)
	if t.flush(); seeded && len(page.Records) > 0 {
		page.Seed, page.IsSeed = seedOf(t, page.URL, page.SeedVia)
	}
	return page
}

var (
	queueTable     = &table{name: "entity_queue", columns: "page"}
	statementTable = &table{name: "statements", columns: "id, host, entity, state, data"}
	keyTable       = &table{name: "statement_keys", columns: "hash, statement"}
	mentionTable   = &table{name: "mentions", columns: "page, id, record, statement, rank, offers"}
	ownerTable     = &table{name: "offer_owners", columns: "offer, page, mention, statement", upsert: true}
)

func editMentions(t *tx, edits []mentionEdit) {
	var touched []string
	for _, e := range edits {
		touched = append(touched, e.old.statement, e.next.statement)
	}
	entities := map[string]string{} // of the statements that exist
	for scan := range t.rows(`SELECT id, entity FROM statements WHERE id IN (?)`, touched) {
		var id, entity string
		scan(&id, &entity)
		entities[id] = entity
	}
	t.exec(`UPDATE statements SET state = ? WHERE id IN (?) AND state = ?`, stale, slices.Collect(maps.Keys(entities)), merged)
	for _, e := range edits {
		for id := range strings.FieldsSeq(e.old.offers) {
			t.exec(`DELETE FROM offer_owners WHERE offer = ? AND page = ? AND mention = ?`, id, e.old.page, e.old.id)
		}
		if e.old.id != "" {
			t.exec(`DELETE FROM mentions WHERE page = ? AND id = ?`, e.old.page, e.old.id)
		}
		if e.mention == nil {
			continue
		}
		row := e.next
		if _, exists := entities[row.statement]; !exists {
			entities[row.statement] = entities[e.old.statement]
			t.insert(statementTable, row.statement, e.host, entities[row.statement], fresh, e.encoded)
			for _, hash := range indexedHashes(e.mention) {
				t.insert(keyTable, hash, row.statement)
			}
		}
		t.insert(mentionTable, row.page, row.id, row.record, row.statement, row.rank, row.offers)
		for _, id := range e.mention.Offers {
			t.insert(ownerTable, id, row.page, row.id, row.statement)
		}
	}
}

// wanted marks a hash in statement_keys as one that a reference looks for.
func wanted(hashes []string) []string {
	marked := make([]string, len(hashes))
	for i, hash := range hashes {
		marked[i] = "?" + hash
	}
	return marked
}

func indexedHashes(m *entity.Mention) []string { return append(m.Hashes(), wanted(m.Wanted())...) }
