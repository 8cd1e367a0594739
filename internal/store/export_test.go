package store

import (
	"context"
	"strings"
)

// LogThen logs a decision in a batched write, which then runs a statement or,
// without one, panics.
func (s *Store) LogThen(ctx context.Context, d Decision, statement string) error {
	return s.run(ctx, &write{lane: commits, hosts: []string{d.Host}, apply: func(t *tx) {
		if logDecision(t, d); statement == "" {
			panic("a bug")
		}
		t.conn.order()
		t.exec(statement)
	}})
}

// Query runs a query, so that Plans has it.
func (s *Store) Query(ctx context.Context, query string) error {
	return s.read(ctx, func(t *tx) { t.later(func(scanner) {}, query) })
}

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
		t := &tx{core: s.core, conn: explainer}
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

// FreezeOn holds a host's lock, and does nothing until thaw is closed.
func (s *Store) FreezeOn(ctx context.Context, host string, locked, thaw chan struct{}) error {
	return s.write(ctx, func(t *tx) {
		lockHost(t, host)
		close(locked)
		<-thaw
	})
}
