package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"net/url"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	driver "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

var sqliteDialect = dialect{
	Key: "TEXT", Bytes: "BLOB", Serial: "INTEGER PRIMARY KEY AUTOINCREMENT", Clustered: "WITHOUT ROWID",
	Now:     "CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER)",
	time:    "strftime('%%Y-%%m-%%dT%%H:%%M:%%fZ', %s / 1000.0, 'unixepoch')",
	json:    "nullif(%s, '')",
	field:   "json_extract(nullif(%s, ''), '$.%s')",
	decimal: "%s",
}

// sqlite sends all writes through one queue, since it has only one writer.
type sqlite struct {
	dsn             string
	writer, readers *sqliteSession
	queue           *writeQueue
	diskFailure     atomic.Pointer[diskFailure]
}

type diskFailure struct {
	err error
	at  time.Time
}

// OpenSQLite opens the store in a file, and creates it if need be.
func OpenSQLite(ctx context.Context, path string) (*Store, error) {
	db, err := newSQLite(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("store %s: %w", path, err)
	}
	return open(ctx, db, path)
}

func newSQLite(ctx context.Context, path string) (*sqlite, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// Processes that start together take turns to switch to WAL and migrate.
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, err
	}
	defer lock.Close()

	dsn := "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?_pragma=busy_timeout(30000)"
	writer, err := sql.Open("sqlite", dsn+"&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"+
		"&_pragma=cache_size(-32768)&_pragma=temp_store(MEMORY)&_pragma=wal_autocheckpoint(16000)&_pragma=journal_size_limit(80000000)")
	if err != nil {
		return nil, err
	}
	writer.SetMaxOpenConns(1)
	if err := migrate(ctx, writer, goose.DialectSQLite3, sqliteDialect); err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	readers, err := sql.Open("sqlite", dsn+"&_pragma=query_only(1)")
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	readers.SetMaxOpenConns(6)
	readers.SetMaxIdleConns(6)
	db := &sqlite{dsn: dsn, writer: &sqliteSession{db: writer}, readers: &sqliteSession{db: readers}}
	db.queue = newWriteQueue(db.commitGroup)
	return db, nil
}

func (db *sqlite) write(ctx context.Context, w *write) error {
	return db.queue.write(ctx, w)
}

func (db *sqlite) commitGroup(_ *writeQueue, first *write, crowded bool) int {
	group, err := db.commit(first, groupTime, crowded)
	for _, w := range group {
		result := err
		if err != nil && len(group) > 1 {
			// One write's error must not fail its neighbours.
			_, result = db.commit(w, 0, false)
		}
		w.done <- result
	}
	return len(group)
}

// commit runs first, and for up to gather whatever else is waiting, in one
// transaction. It returns the writes that it took on.
func (db *sqlite) commit(first *write, gather time.Duration, crowded bool) ([]*write, error) {
	group := []*write{first}
	err := db.writer.exec("BEGIN IMMEDIATE", nil)
	deadline := time.Now().Add(gather)
	for i := 0; err == nil && i < len(group); i++ {
		if err = runBatch(db.writer, group[i]); err == nil && time.Now().Before(deadline) {
			if next := db.queue.next(crowded && len(group) < fullGroup); next != nil {
				group = append(group, next)
			}
		}
	}
	if err == nil {
		err = db.writer.exec("COMMIT", nil)
	}
	if code := sqliteCode(err); code == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR {
		db.diskFailure.Store(&diskFailure{fmt.Errorf("the disk is full or failing: %w", err), time.Now()})
	}
	if err != nil {
		_ = db.writer.exec("ROLLBACK", nil) // fails where SQLite has rolled back already
	}
	return group, err
}

func (db *sqlite) read(ctx context.Context, fn func(session) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return fn(db.readers)
}

// checkpoint moves what is committed from the write-ahead log into the main file.
// A reader that began earlier can hold that up, and is waited for until ctx ends.
func (db *sqlite) checkpoint(ctx context.Context) error {
	conn, err := sql.Open("sqlite", db.dsn+"&_pragma=synchronous(FULL)")
	if err != nil {
		return err
	}
	defer conn.Close()
	for target := math.MaxInt; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		var busy, frames, moved int
		if err := conn.QueryRow(`PRAGMA wal_checkpoint(PASSIVE)`).Scan(&busy, &frames, &moved); err != nil {
			return err
		}
		if busy == 0 {
			if target = min(target, frames); moved >= target {
				return nil
			}
		}
	}
	return nil
}

func (db *sqlite) close() {
	db.queue.close()
	db.readers.db.Close()
	db.writer.db.Close()
}

// sqliteCode returns an error's primary result code, or 0.
func sqliteCode(err error) int {
	if failure, ok := errors.AsType[*driver.Error](err); ok {
		return failure.Code() & 0xff
	}
	return 0
}

func sqliteKeyTaken(err error) bool {
	failure, ok := errors.AsType[*driver.Error](err)
	return ok && failure.Code() == sqlite3.SQLITE_CONSTRAINT_PRIMARYKEY
}

func sqliteRefusedData(err error) bool {
	return sqliteCode(err) == sqlite3.SQLITE_TOOBIG || sqliteCode(err) == sqlite3.SQLITE_CONSTRAINT
}
