package store

import (
	"database/sql"
	"encoding/json"
	"regexp"
	"strings"
	"sync"
)

var toSQLite = strings.NewReplacer("{now}", sqliteDialect.Now, "IN (?)", "IN (SELECT value FROM json_each(?))", " FOR UPDATE", "")

var writeVerb = regexp.MustCompile(`^(INSERT|UPDATE) `)

// sqliteSession keeps its statements prepared. It passes no context on, since
// the driver would start a goroutine for each statement.
type sqliteSession struct {
	db                *sql.DB
	prepared, inserts sync.Map
}

func (s *sqliteSession) prepare(query string, args []any) (*sql.Stmt, error) {
	for i, arg := range args {
		if list, ok := arg.([]string); ok && len(list) == 1 && strings.Count(query, "IN (?)") == 1 {
			// SQLite would build a temporary index, even for one value.
			query, args[i] = strings.Replace(query, "IN (?)", "= ?", 1), list[0]
		}
		switch args[i].(type) {
		case []string, []int64:
			text, err := json.Marshal(arg)
			if err != nil {
				return nil, err
			}
			args[i] = string(text)
		}
	}
	if stmt, ok := s.prepared.Load(query); ok {
		return stmt.(*sql.Stmt), nil
	}
	// Any error rolls the whole transaction back, so SQLite need keep no journal
	// for undoing a single statement.
	stmt, err := s.db.Prepare(writeVerb.ReplaceAllString(toSQLite.Replace(query), "${0}OR FAIL "))
	if err == nil {
		s.prepared.Store(query, stmt)
	}
	return stmt, err
}

func (s *sqliteSession) exec(query string, args []any) error {
	stmt, err := s.prepare(query, args)
	if err == nil {
		_, err = stmt.Exec(args...)
	}
	return err
}

func (s *sqliteSession) insert(into *table, row []any) error {
	statement, known := s.inserts.Load(into)
	if !known {
		statement, _ = s.inserts.LoadOrStore(into, into.insertOne())
	}
	return s.exec(statement.(string), row)
}

func (s *sqliteSession) later(query string, args []any, each func(func(...any) error) bool) error {
	stmt, err := s.prepare(query, args)
	if err != nil {
		return err
	}
	rows, err := stmt.Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() && each(rows.Scan) {
	}
	return rows.Err()
}

// Every statement runs at once.
func (s *sqliteSession) order()       {}
func (s *sqliteSession) flush() error { return nil }
