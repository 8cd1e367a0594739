package store

import (
	"cmp"
	"iter"
	"time"
)

// tx runs the statements of one read or write. After the first error each does
// nothing and the whole is rolled back, so its methods return no errors.
type tx struct {
	core  *core
	conn  session
	err   error
	clock time.Time
	// asked is when, on the process's clock, the first query was.
	asked time.Time
}

// now returns the store's clock as the transaction first read it.
func (t *tx) now() time.Time {
	if t.clock.IsZero() {
		var now time.Time
		t.row(`SELECT {now}`)(&now)
		t.setNow(now)
	}
	return t.clock
}

func (t *tx) setNow(databaseNow time.Time) {
	skew := time.Duration(t.core.skew.Load())
	if t.clock = databaseNow.Add(skew); t.err == nil {
		t.err = t.core.clock.check(databaseNow, t.asked, time.Now(), skew)
	}
}

// fail ends the work with an error that is the caller's, not the database's.
func (t *tx) fail(err error) {
	if t.err == nil && err != nil {
		t.err = callerError{err}
	}
}

func (t *tx) exec(query string, args ...any) {
	if t.err == nil {
		t.err = t.conn.exec(query, t.encode(args))
	}
}

func (t *tx) insert(into *table, row ...any) {
	if t.err == nil {
		t.err = t.conn.insert(into, t.encode(row))
	}
}

// scanner reads the current row into its arguments.
type scanner func(...any)

// later runs a query at the latest with the next flush, and calls each for its
// rows. each must not run statements on t.
func (t *tx) later(each func(scanner), query string, args ...any) {
	t.ask(query, args, func(scan scanner) bool {
		each(scan)
		return true
	})
}

func (t *tx) ask(query string, args []any, each func(scanner) bool) {
	if t.err != nil {
		return
	}
	if t.asked.IsZero() {
		t.asked = time.Now()
	}
	err := t.conn.later(query, t.encode(args), func(scan func(...any) error) bool {
		return each(func(dest ...any) {
			if t.err == nil {
				t.err = scan(decoders(dest)...)
			}
		}) && t.err == nil
	})
	t.err = cmp.Or(t.err, err)
}

func (t *tx) flush() {
	if t.err == nil {
		err := t.conn.flush()
		t.err = cmp.Or(t.err, err)
	}
}

// rows runs a query at once. The loop's body must not run statements on t.
func (t *tx) rows(query string, args ...any) iter.Seq[scanner] {
	return func(yield func(scanner) bool) {
		t.ask(query, args, yield)
		t.flush()
	}
}

// row returns a function that scans the first row and says if there was one.
func (t *tx) row(query string, args ...any) func(...any) bool {
	return func(dest ...any) bool {
		found := false
		for scan := range t.rows(query, args...) {
			if !found {
				scan(dest...)
			}
			found = true
		}
		return found && t.err == nil
	}
}

// column returns the single column of every row.
func column[T any](t *tx, query string, args ...any) []T {
	var values []T
	for scan := range t.rows(query, args...) {
		var value T
		scan(&value)
		values = append(values, value)
	}
	return values
}
