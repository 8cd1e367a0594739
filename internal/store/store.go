// Package store holds all SQL. The store is the truth about hosts, crawls,
// pages, facts and opt-outs; Temporal's state can be rebuilt from it.
//
// Queries are written once, with ? placeholders, for SQLite and PostgreSQL.
// Three spellings are translated: {now} is the database's clock, "IN (?)"
// takes a []string, and SQLite, which has one writer, drops "FOR UPDATE".
package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"
)

// ErrNotFound says that an ID or host is not in the store.
var ErrNotFound = errors.New("not in the store")

// ErrNoStore says that there is no store, and none was to be created.
var ErrNoStore = errors.New("it does not exist yet")

// Store is one bot's database. It is safe for concurrent use.
type Store struct {
	db      database
	name    string
	id      string
	skew    atomic.Int64
	profile atomic.Pointer[cachedProfile]
}

// database is what differs between SQLite and PostgreSQL.
type database interface {
	// write runs fn in a transaction that is on disk when it returns. fn may
	// run more than once.
	write(ctx context.Context, kind writeKind, fn func(session) error) error
	// read runs fn outside any transaction.
	read(ctx context.Context, fn func(session) error) error
	// horizon returns a query for the highest id of "changes" or "results"
	// below which nothing can still appear.
	horizon(table string) string
	close()
}

// writeKind says which writes may share a transaction.
type writeKind int

const (
	rareWrite writeKind = iota
	// A permitWrite or pageWrite starts with lockHost, and locks any further row
	// that it reads and then changes with FOR UPDATE.
	permitWrite
	pageWrite
)

// session runs statements. An exec may be sent later, with the next query or
// the commit, and report its error there.
type session interface {
	exec(query string, args []any) error
	query(query string, args []any, each func(scan func(...any) error) bool) error
	// lockFeed comes before a transaction's inserts into changes and results.
	lockFeed() error
}

func open(ctx context.Context, db database, name string) (*Store, error) {
	s := &Store{db: db, name: name}
	err := s.read(ctx, func(t *Tx) { s.id = t.setting("id") })
	if err == nil && s.id == "" {
		err = s.write(ctx, func(t *Tx) {
			const insert = `INSERT INTO settings (name, value) VALUES (?, ?) ON CONFLICT DO NOTHING`
			t.exec(insert, "id", newID())
			t.exec(insert, "max_age", defaultMaxAge())
			s.id = t.setting("id")
		})
	}
	if err != nil {
		db.close()
		return nil, err
	}
	return s, nil
}

// Close waits for running writes and closes the database.
func (s *Store) Close() { s.db.close() }

// Name says where the store is, without any password.
func (s *Store) Name() string { return s.name }

// ID tells this store from every other; a restored backup keeps it.
func (s *Store) ID() string { return s.id }

// IsLocal reports whether the store is a SQLite file.
func (s *Store) IsLocal() bool {
	_, ok := s.db.(*sqlite)
	return ok
}

// Advance moves this handle's clock ahead of the database's, for simulations.
func (s *Store) Advance(d time.Duration) { s.skew.Add(int64(d)) }

// Now returns the store's clock, which all workers share.
func (s *Store) Now(ctx context.Context) (now time.Time, err error) {
	err = s.read(ctx, func(t *Tx) { now = t.Now() })
	return now, err
}

func (s *Store) write(ctx context.Context, fn func(*Tx)) error {
	return s.writeAs(ctx, rareWrite, fn)
}

func (s *Store) writeAs(ctx context.Context, kind writeKind, fn func(*Tx)) error {
	return s.wrap(s.db.write(ctx, kind, func(conn session) (err error) {
		// fn may run on the queue's goroutine, where a panic would end the process.
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("a write panicked: %v\n%s", cause, debug.Stack())
			}
		}()
		t := &Tx{store: s, conn: conn}
		fn(t)
		t.flushFeed()
		return t.err
	}))
}

func (s *Store) read(ctx context.Context, fn func(*Tx)) error {
	return s.wrap(s.db.read(ctx, func(conn session) error {
		t := &Tx{store: s, conn: conn}
		fn(t)
		return t.err
	}))
}

// callerError passes through the store without being blamed on it.
type callerError struct{ error }

func (s *Store) wrap(err error) error {
	if own, ok := errors.AsType[callerError](err); ok {
		return own.error
	}
	if err != nil {
		return fmt.Errorf("store %s: %w", s.name, err)
	}
	return nil
}

func newID() string { return strings.ToLower(rand.Text()[:12]) }

// IsAboutData reports whether the database refused a write for what was in it,
// so that the same write can never work.
func IsAboutData(err error) bool { return postgresRefusedData(err) || sqliteRefusedData(err) }

// DiskError returns the error of a SQLite write that failed for a full or
// broken disk in the last few seconds.
func (s *Store) DiskError() error {
	if db, ok := s.db.(*sqlite); ok {
		if failure := db.diskFailure.Load(); failure != nil && time.Since(failure.at) < 5*time.Second {
			return s.wrap(failure.err)
		}
	}
	return nil
}
