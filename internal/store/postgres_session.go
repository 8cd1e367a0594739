package store

import (
	"context"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
)

var toPostgres = strings.NewReplacer("{now}", postgresDialect.Now, "IN (?)", "= ANY(?)")

func (db *postgres) translate(query string) string {
	if known, ok := db.translated.Load(query); ok {
		return known.(string)
	}
	var numbered strings.Builder
	for i, part := range strings.Split(toPostgres.Replace(query), "?") {
		if i > 0 {
			numbered.WriteString("$" + strconv.Itoa(i))
		}
		numbered.WriteString(part)
	}
	db.translated.Store(query, numbered.String())
	return numbered.String()
}

// postgresSession sends statements in batches, to save round trips, and the rows
// for one table in one statement.
type postgresSession struct {
	db      *postgres
	ctx     context.Context
	conn    *pgx.Conn
	batch   *pgx.Batch
	pending []*pendingRows
}

type pendingRows struct {
	into *table
	rows [][]any
}

func (s *postgresSession) exec(query string, args []any) error {
	s.batch.Queue(s.db.translate(query), args...)
	return nil
}

func (s *postgresSession) insert(into *table, row []any) error {
	i := slices.IndexFunc(s.pending, func(p *pendingRows) bool { return p.into == into })
	if i < 0 {
		i, s.pending = len(s.pending), append(s.pending, &pendingRows{into: into})
	}
	s.pending[i].rows = append(s.pending[i].rows, row)
	return nil
}

func (s *postgresSession) order() {
	s.pending = slices.DeleteFunc(s.pending, func(p *pendingRows) bool {
		if !p.into.last {
			s.queueRows(p)
		}
		return !p.into.last
	})
}

// queueRows sends the rows as one array for each column.
func (s *postgresSession) queueRows(p *pendingRows) {
	arrays, types := make([]any, len(p.rows[0])), make([]string, len(p.rows[0]))
	for i, first := range p.rows[0] {
		switch reflect.TypeOf(first).Kind() {
		case reflect.String:
			arrays[i], types[i] = array(p.rows, i, reflect.Value.String), "?::text[]"
		case reflect.Bool:
			arrays[i], types[i] = array(p.rows, i, reflect.Value.Bool), "?::boolean[]"
		case reflect.Slice:
			arrays[i], types[i] = array(p.rows, i, reflect.Value.Bytes), "?::bytea[]"
		default:
			arrays[i], types[i] = array(p.rows, i, reflect.Value.Int), "?::bigint[]"
		}
	}
	s.batch.Queue(s.db.translate(p.into.insert(`SELECT * FROM unnest(`+strings.Join(types, ", ")+`)`)), arrays...)
}

func array[T any](rows [][]any, column int, value func(reflect.Value) T) []T {
	values := make([]T, len(rows))
	for i, row := range rows {
		values[i] = value(reflect.ValueOf(row[column]))
	}
	return values
}

func (s *postgresSession) later(query string, args []any, each func(func(...any) error) bool) error {
	s.order()
	s.batch.Queue(s.db.translate(query), args...).Query(func(rows pgx.Rows) error {
		for rows.Next() && each(rows.Scan) {
		}
		return nil
	})
	return nil
}

func (s *postgresSession) flush() error {
	batch := s.batch
	if batch.Len() == 0 {
		return nil
	}
	s.batch = &pgx.Batch{}
	return s.conn.SendBatch(s.ctx, batch).Close()
}

func (s *postgresSession) commit() error {
	s.order()
	for _, p := range s.pending {
		s.queueRows(p)
	}
	s.batch.Queue("COMMIT")
	return s.flush()
}
