// Package store holds all SQL. It loads rows and applies values; the rules are in
// the pure packages. The store is the truth about hosts, crawls, pages, facts and
// opt-outs, and Temporal's state can be rebuilt from it.
//
// Queries are written once, with ? placeholders, for SQLite and PostgreSQL.
// Three spellings are translated: {now} is the database's clock, "IN (?)" takes
// a []string or []int64, and SQLite, which has one writer, drops "FOR UPDATE".
package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"
)

// ErrNotFound says that an ID or host is not in the store.
var ErrNotFound = errors.New("not in the store")

// ErrNoStore says that there is no store, and none was to be created.
var ErrNoStore = errors.New("it does not exist yet")

// Store is one bot's database, in parts by subject. It is safe for concurrent use.
type Store struct {
	*core
	Settings    Settings
	Workers     Workers
	Schedules   Schedules
	Crawls      Crawls
	Frontier    Frontier
	Hosts       Hosts
	Wakes       Wakes
	OptOuts     OptOuts
	RuleFiles   RuleFiles
	Log         Log
	Pages       Pages
	Facts       Facts
	Records     Records
	Offers      Offers
	Entities    Entities
	Feed        Feed
	Webhooks    Webhooks
	Evidence    Evidence
	Withdrawals Withdrawals
	Imports     Imports
	Responses   Responses
	Sources     Sources
}

// core is what the parts share.
type core struct {
	db       database
	name, id string
	skew     atomic.Int64
	clock    clockWatch
	rewound  atomic.Bool
	profile  atomic.Pointer[cachedProfile]
}

// database is what differs between SQLite and PostgreSQL.
type database interface {
	// write runs w in a transaction that is on disk when it returns. It may run
	// more than once.
	write(ctx context.Context, w *write) error
	// read runs fn outside any transaction.
	read(ctx context.Context, fn func(session) error) error
	close()
}

// session runs statements. All but query may be sent later, at the latest with
// flush or the commit, and report their errors there.
type session interface {
	exec(query string, args []any) error
	// insert may put a row behind later execs, to send it with its like.
	insert(into *table, row []any) error
	// order puts the rows inserted so far before whatever follows.
	order()
	later(query string, args []any, each func(scan func(...any) error) bool) error
	flush() error
}

func open(ctx context.Context, db database, name string) (*Store, error) {
	c := &core{db: db, name: name}
	err := c.read(ctx, func(t *tx) { c.id = setting(t, "id") })
	if err == nil && c.id == "" {
		err = c.write(ctx, func(t *tx) {
			const insert = `INSERT INTO settings (name, value) VALUES (?, ?) ON CONFLICT DO NOTHING`
			t.exec(insert, "id", newID())
			t.exec(insert, "max_age", defaultMaxAge())
			c.id = setting(t, "id")
		})
	}
	if err != nil {
		db.close()
		return nil, err
	}
	return &Store{
		core: c, Settings: Settings{c}, Workers: Workers{c}, Schedules: Schedules{c}, Crawls: Crawls{c}, Frontier: Frontier{c},
		Hosts: Hosts{c}, Wakes: Wakes{c}, OptOuts: OptOuts{c}, RuleFiles: RuleFiles{c}, Log: Log{c}, Pages: Pages{c}, Facts: Facts{c},
		Records: Records{c}, Offers: Offers{c}, Entities: Entities{c}, Feed: Feed{c}, Withdrawals: Withdrawals{c}, Imports: Imports{c},
		Responses: Responses{c}, Sources: Sources{c}, Evidence: Evidence{c}, Webhooks: Webhooks{c},
	}, nil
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
	err = s.read(ctx, func(t *tx) { now = t.now() })
	return now, err
}

// write runs fn in a transaction of its own.
func (c *core) write(ctx context.Context, fn func(*tx)) error {
	return c.run(ctx, &write{apply: fn})
}

func (c *core) run(ctx context.Context, w *write) error {
	w.core = c
	return c.wrap(c.db.write(ctx, w))
}

func (c *core) read(ctx context.Context, fn func(*tx)) error {
	return c.wrap(c.db.read(ctx, func(conn session) error {
		t := &tx{core: c, conn: conn}
		fn(t)
		t.flush()
		return t.err
	}))
}

// callerError passes through the store without being blamed on it.
type callerError struct{ error }

func (c *core) wrap(err error) error {
	if own, ok := errors.AsType[callerError](err); ok {
		return own.error
	}
	if err != nil {
		return fmt.Errorf("store %s: %w", c.name, err)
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
