package store

import (
	"maps"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/entity"
)

func saveMerging(t *tx, m merging) {
	// What refers to an entity is merged again if that, or the way to it, has changed.
	var changed, outdated []string
	var toWrite []entity.Built
	left, digests := maps.Clone(m.before), map[string]string{}
	for _, b := range m.built {
		before := m.before[b.ID]
		summary := entity.Encode(b.Summary)
		for _, mention := range b.Mentions {
			if before.summary != summary || m.states[mention.ID] == fresh || mention.Entity != b.ID {
				changed = append(changed, mention.Hashes()...)
			}
		}
		if digests[b.ID] = digest.Of(summary, b.SearchName(), entity.Encode(b.Merged)); digests[b.ID] != before.digest {
			if toWrite = append(toWrite, b); before.digest != "" {
				outdated = append(outdated, b.ID)
			}
		}
		delete(left, b.ID)
	}
	for _, mention := range m.gone {
		changed = append(changed, mention.Hashes()...)
		t.exec(`DELETE FROM statements WHERE id = ?`, mention.ID)
		for _, hash := range indexedHashes(mention) {
			t.exec(`DELETE FROM statement_keys WHERE hash = ? AND statement = ?`, hash, mention.ID)
		}
	}
	referring := column[string](t, `SELECT DISTINCT statement FROM statement_keys WHERE hash IN (?)`, wanted(changed))
	referring = slices.DeleteFunc(referring, func(id string) bool { _, inside := m.states[id]; return inside })
	t.exec(`UPDATE statements SET state = ? WHERE id IN (?) AND state = ?`, stale, referring, merged)

	noteEntities(t, toWrite, slices.Sorted(maps.Keys(left)), func(id string) bool { return m.before[id].digest != "" })
	if outdated = slices.AppendSeq(outdated, maps.Keys(left)); len(outdated) > 0 {
		t.exec(`DELETE FROM entities WHERE id IN (?)`, outdated)
		for _, table := range []string{"entity_parts", "hours_rules", "hours_unread"} {
			t.exec(`DELETE FROM `+table+` WHERE entity IN (?)`, outdated)
		}
	}
	for _, b := range toWrite {
		since := m.before[b.ID].since
		if since == 0 {
			since = t.now().UnixMilli()
		}
		insertEntity(t, b, since, digests[b.ID])
	}
	for _, b := range m.built {
		for _, mention := range b.Mentions {
			if m.states[mention.ID] != merged || mention.Entity != b.ID {
				t.exec(`UPDATE statements SET entity = ?, state = ? WHERE id = ?`, b.ID, merged, mention.ID)
			}
		}
	}
}

var (
	entityTable = &table{name: "entities", columns: "id, since, types, name, name_record, search_name, seed, has_hours, summary, digest"}
	partTable   = &table{name: "entity_parts", columns: "entity, n, record, via, data, names, sources"}
	hoursTable  = &table{name: "hours_rules", columns: "entity, rank, opens, closes, first_day, last_day, weekdays, known, zone, record"}
)

func insertEntity(t *tx, b entity.Built, since int64, digest string) {
	t.insert(entityTable, b.ID, since, b.TypeList(), entity.Name(b.Summary.Data), b.Summary.Record, b.SearchName(), asJSON{b.Seed}, len(b.Hours) > 0, entity.Encode(b.Summary), digest)
	for n, part := range b.Parts {
		var data, names, sources []string
		for _, property := range slices.Sorted(maps.Keys(part.Data)) {
			value := entity.Encode(part.Data[property])
			if language, isName := strings.CutPrefix(property, entity.NamePrefix); isName {
				names = append(names, entity.Encode(language)+":"+value)
			} else {
				data = append(data, entity.Encode(property)+":"+value)
			}
			sources = append(sources, entity.Encode(property)+":\t")
		}
		t.insert(partTable, b.ID, n, part.Record, part.Via, strings.Join(data, ","), strings.Join(names, ","), strings.Join(sources, ","))
	}
	for rank, rule := range b.Hours {
		insert := func(opens, closes string) {
			t.insert(hoursTable, b.ID, rank, opens, closes, rule.From, rule.Until, int(rule.Weekdays), !rule.Unknown, rule.Zone, b.HoursRecords[rule.Source])
		}
		for _, span := range rule.Spans {
			insert(span.Opens.String(), span.Closes.String())
		}
		if len(rule.Spans) == 0 {
			insert("", "")
		}
	}
	for written, record := range b.Unread {
		t.exec(`INSERT INTO hours_unread (entity, record, written) VALUES (?, ?, ?)`, b.ID, record, written)
	}
}
