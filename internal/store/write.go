package store

import (
	"fmt"
	"runtime/debug"
	"strings"
)

// write is one unit of work. load asks for rows and apply writes, so that many
// writes can share two round trips and one commit.
type write struct {
	core *core
	// lane says which writes it may share a transaction with on PostgreSQL, and
	// hosts whose rows it reads and then changes. Those of one batch have none in common.
	lane        lane
	hosts       []string
	load, apply func(*tx)
	done        chan error
}

// Permits have a lane of their own, so that none waits for a large page to be stored.
type lane int

const (
	alone lane = iota
	permits
	commits
)

// runBatch runs writes within one transaction.
func runBatch(conn session, batch ...*write) (err error) {
	// This may be the queue's goroutine, where a panic would end the process.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a write panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	txs, loads := make([]tx, len(batch)), false
	for i, w := range batch {
		if txs[i] = (tx{core: w.core, conn: conn}); w.load != nil {
			w.load(&txs[i])
			loads = true
		}
	}
	if loads {
		err = conn.flush()
	}
	for i := 0; i < len(batch) && err == nil; i++ {
		if txs[i].err == nil {
			batch[i].apply(&txs[i])
		}
		err = txs[i].err
	}
	return err
}

// table is where rows are inserted many at a time.
type table struct {
	name, columns string
	// upsert replaces the row whose first column is the same.
	upsert bool
	// last rows go in just before the commit, since they take the feed's lock.
	last bool
}

// insert returns the statement, given what follows the list of columns.
func (into *table) insert(source string) string {
	statement := `INSERT INTO ` + into.name + ` (` + into.columns + `) ` + source
	if !into.upsert {
		return statement
	}
	columns := strings.Fields(strings.ReplaceAll(into.columns, ",", " "))
	for i, column := range columns[1:] {
		columns[i+1] = column + ` = excluded.` + column
	}
	return statement + ` ON CONFLICT (` + columns[0] + `) DO UPDATE SET ` + strings.Join(columns[1:], ", ")
}

// insertOne returns the statement for a single row.
func (into *table) insertOne() string {
	return into.insert(`VALUES (?` + strings.Repeat(", ?", strings.Count(into.columns, ",")) + `)`)
}
