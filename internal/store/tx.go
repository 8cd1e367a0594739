package store

import (
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Tx is one unit of work. After the first error every statement does nothing
// and the whole is rolled back, so its methods return no errors.
type Tx struct {
	store *Store
	conn  session
	err   error
	now   time.Time
	feed  []statement
}

type statement struct {
	query string
	args  []any
}

// Now returns the store's clock as the transaction first read it.
func (t *Tx) Now() time.Time {
	if t.now.IsZero() {
		var now time.Time
		t.row(`SELECT {now}`)(&now)
		t.setNow(now)
	}
	return t.now
}

func (t *Tx) setNow(databaseNow time.Time) {
	t.now = databaseNow.Add(time.Duration(t.store.skew.Load()))
}

// fail ends the work with an error that is the caller's, not the database's.
func (t *Tx) fail(err error) {
	if t.err == nil && err != nil {
		t.err = callerError{err}
	}
}

func (t *Tx) exec(query string, args ...any) {
	if t.err == nil {
		t.err = t.conn.exec(query, t.encode(args))
	}
}

// execLast runs just before the commit, so that no worker can freeze while it
// holds the feed's lock.
func (t *Tx) execLast(query string, args ...any) {
	t.feed = append(t.feed, statement{query, args})
}

func (t *Tx) flushFeed() {
	if len(t.feed) > 0 && t.err == nil {
		t.err = t.conn.lockFeed()
	}
	for _, s := range t.feed {
		t.exec(s.query, s.args...)
	}
}

// rows yields a scan function for each row. The loop's body must not run
// statements on t.
func (t *Tx) rows(query string, args ...any) iter.Seq[func(...any)] {
	return func(yield func(func(...any)) bool) {
		if t.err != nil {
			return
		}
		err := t.conn.query(query, t.encode(args), func(scan func(...any) error) bool {
			return yield(func(dest ...any) {
				if t.err == nil {
					t.err = scan(decoders(dest)...)
				}
			}) && t.err == nil
		})
		if t.err == nil {
			t.err = err
		}
	}
}

// row returns a function that scans the first row and says if there was one.
func (t *Tx) row(query string, args ...any) func(...any) bool {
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
func column[T any](t *Tx, query string, args ...any) []T {
	var values []T
	for scan := range t.rows(query, args...) {
		var value T
		scan(&value)
		values = append(values, value)
	}
	return values
}

// asJSON marks an argument, or a pointer to scan into, as JSON text.
type asJSON struct{ value any }

func (t *Tx) encode(args []any) []any {
	for i, arg := range args {
		switch v := arg.(type) {
		case string:
			if text := cleanText(v); text != v {
				args[i] = text
			}
		case time.Time:
			args[i] = millis(v)
		case time.Duration:
			args[i] = v.Milliseconds()
		case weburl.URL:
			args[i] = v.String()
		case asJSON:
			args[i] = t.marshal(v.value)
		}
	}
	return args
}

// marshal returns JSON text, and "" for what is empty.
func (t *Tx) marshal(value any) string {
	text, err := json.Marshal(value)
	t.fail(err)
	if string(text) == "{}" || string(text) == "null" {
		return ""
	}
	return string(text)
}

// cleanText removes what PostgreSQL refuses in text.
func cleanText(s string) string {
	if utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 {
		return s
	}
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "")
}

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// decoder scans the types that encode stores as numbers or text.
type decoder struct{ dest any }

func decoders(dest []any) []any {
	for i, d := range dest {
		switch d.(type) {
		case *time.Time, *time.Duration, *weburl.URL, *json.RawMessage, asJSON:
			dest[i] = &decoder{d}
		}
	}
	return dest
}

// Scan implements sql.Scanner. NULL, 0 and "" all give the zero value.
func (d *decoder) Scan(src any) error {
	number, _ := src.(int64)
	text, _ := src.(string)
	switch dest := d.dest.(type) {
	case *time.Time:
		*dest = time.Time{}
		if number != 0 {
			*dest = time.UnixMilli(number).UTC()
		}
	case *time.Duration:
		*dest = time.Duration(number) * time.Millisecond
	case *json.RawMessage:
		*dest = nil
		if text != "" {
			*dest = json.RawMessage(text)
		}
	case *weburl.URL:
		if *dest = (weburl.URL{}); text != "" {
			return dest.UnmarshalText([]byte(text))
		}
	case asJSON:
		if text != "" {
			return json.Unmarshal([]byte(text), dest.value)
		}
	default:
		return fmt.Errorf("cannot scan into %T", dest)
	}
	return nil
}

// where builds a condition from the filters that are set.
type where struct {
	terms []string
	args  []any
}

func (w *where) add(set bool, term string, args ...any) {
	if set {
		w.terms, w.args = append(w.terms, term), append(w.args, args...)
	}
}

func (w *where) String() string {
	if len(w.terms) == 0 {
		return " "
	}
	return " WHERE " + strings.Join(w.terms, " AND ") + " "
}

// limit returns a LIMIT clause; zero means all rows.
func limit(n int) string {
	if n <= 0 {
		return ""
	}
	return fmt.Sprintf(" LIMIT %d", n)
}

// containing returns a LIKE pattern, to be used with ESCAPE '!' on lower(column).
func containing(text string) string {
	return "%" + strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(strings.ToLower(text)) + "%"
}
