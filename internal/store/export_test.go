package store

import "strings"

// Exec lets tests put any statement into a write.
func (t *Tx) Exec(query string, args ...any) { t.exec(query, args...) }

// Plans returns SQLite's plan for each statement that the store has run.
func (s *Store) Plans() (map[string][]string, error) {
	db, plans := s.db.(*sqlite), map[string][]string{}
	for _, used := range []*sqliteSession{db.writer, db.readers} {
		for query := range used.prepared.Range {
			plans[query.(string)] = nil
		}
	}
	explainer := &sqliteSession{db: db.writer.db}
	for query := range plans {
		t := &Tx{store: s, conn: explainer}
		for scan := range t.rows("EXPLAIN QUERY PLAN "+query, make([]any, strings.Count(query, "?"))...) {
			var step string
			scan(new(int), new(int), new(int), &step)
			plans[query] = append(plans[query], step)
		}
		if t.err != nil {
			return nil, t.err
		}
	}
	return plans, nil
}
