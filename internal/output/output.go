// Package output prints data as JSON Lines, CSV or a table. Text from sites
// stays text in all three: it never becomes a formula or a terminal escape.
package output

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/galateo-crawler/galateo/internal/excerpt"
)

// Format is a way to print rows.
type Format string

// The formats.
const (
	JSONLines Format = "jsonl"
	CSV       Format = "csv"
	Table     Format = "table"
)

const (
	// tableChunk is how many rows are aligned together, which bounds memory.
	tableChunk = 500
	tableCell  = 160
)

// Column is a column of CSV output and, unless it is Wide, of a table.
type Column[T any] struct {
	Name  string
	Value func(T) string
	Wide  bool
	// Room is the least width in a table, so that rows printed later seldom shift it.
	Room int
}

// Printer prints values of one type as they come.
type Printer[T any] struct {
	out     *bufio.Writer
	format  Format
	columns []Column[T]
	table   table
	csv     *csv.Writer
	line    bytes.Buffer
	// Rows counts what has been printed.
	Rows int
}

// NewPrinter returns a printer, which the caller must Flush.
func NewPrinter[T any](w io.Writer, format Format, columns []Column[T]) *Printer[T] {
	p := &Printer[T]{out: bufio.NewWriterSize(w, 64<<10), format: format}
	for _, column := range columns {
		if format == CSV || !column.Wide {
			p.columns, p.table.widths = append(p.columns, column), append(p.table.widths, column.Room)
		}
	}
	if format == CSV {
		// Without the byte order mark, spreadsheets take UTF-8 for a local code page.
		_, _ = p.out.WriteString("\uFEFF") // a buffered writer repeats its error on Flush
		p.csv = csv.NewWriter(p.out)
		p.csv.UseCRLF = true
		_ = p.csv.Write(p.cells(func(c Column[T]) string { return spreadsheetText(c.Name) }))
	}
	return p
}

func (p *Printer[T]) cells(cell func(Column[T]) string) []string {
	cells := make([]string, len(p.columns))
	for i, column := range p.columns {
		cells[i] = cell(column)
	}
	return cells
}

// Print prints one value.
func (p *Printer[T]) Print(value T) error {
	p.Rows++
	switch p.format {
	case CSV:
		return p.csv.Write(p.cells(func(c Column[T]) string { return spreadsheetText(c.Value(value)) }))
	case Table:
		if p.Rows == 1 {
			p.table.add(p.cells(func(c Column[T]) string { return strings.ToUpper(c.Name) }))
		}
		p.table.add(p.cells(func(c Column[T]) string { return excerpt.Of(c.Value(value), tableCell) }))
		if p.Rows%tableChunk == 0 {
			return p.Flush()
		}
		return nil
	}
	p.line.Reset()
	encoder := json.NewEncoder(&p.line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := p.out.Write(escapeControls(p.line.Bytes()))
	return err
}

// Flush writes out what is buffered. Printing may go on after it.
func (p *Printer[T]) Flush() error {
	if p.csv != nil {
		p.csv.Flush()
	}
	p.table.write(p.out)
	return p.out.Flush()
}

// escapeControls escapes the characters that JSON allows and terminals obey.
func escapeControls(line []byte) []byte {
	var escaped []byte
	for {
		i := bytes.IndexFunc(line, func(r rune) bool { return r > '~' && excerpt.Steers(r) })
		if i < 0 {
			if escaped == nil {
				return line
			}
			return append(escaped, line...)
		}
		r, size := utf8.DecodeRune(line[i:])
		escaped, line = fmt.Appendf(escaped, `%s\u%04x`, line[:i], r), line[i+size:]
	}
}

var negativeNumber = regexp.MustCompile(`^-[0-9]+(\.[0-9]+)?$`)

// afterSeparator finds what would start a formula in a spreadsheet that splits
// cells at semicolons, as those in much of Europe do.
var afterSeparator = regexp.MustCompile(`(;[\pZ"]*)([=+@＝＋－＠-])`)

// spreadsheetText puts an apostrophe before what would be read as a formula.
func spreadsheetText(cell string) string {
	cell = strings.Map(func(r rune) rune {
		if excerpt.Steers(r) {
			return ' '
		}
		return r
	}, cell)
	if strings.Contains(cell, ";") {
		cell = afterSeparator.ReplaceAllString(cell, "$1'$2")
	}
	if start := strings.TrimSpace(cell); strings.IndexAny(start, "=+-@＝＋－＠") == 0 && !negativeNumber.MatchString(cell) {
		return "'" + cell
	}
	return cell
}

// Time formats a time for a cell, and the zero time as nothing.
func Time(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// Line makes text that a site or a user had a hand in safe for one line of a terminal.
func Line(text string) string { return excerpt.Of(text, 2000) }
