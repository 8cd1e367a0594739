package mapping

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/extract"
)

// headerSearch is the number of rows, title rows included, among which the header must be.
const headerSearch = 20

// table is a CSV file whose header has been read.
type table struct {
	reader  *csv.Reader
	header  []string // as written
	columns map[string]int
	named   int // the number of columns up to the last that has a name
	line    int // of the header
}

// row is a row of a table, read by column names.
type row struct {
	cells   []string
	columns map[string]int
}

// cell returns "" for a dash too, which people type for "none".
func (r row) cell(column string) string {
	if cell := clean(r.cells[r.columns[column]]); strings.Trim(cell, "-–—") != "" {
		return cell
	}
	return ""
}

func (r row) each(string) []item { return []item{r} }

func (r row) values(column string, _ bool) []any {
	if cell := r.cell(column); cell != "" {
		return []any{cell}
	}
	return nil
}

// columnName folds the ways in which people write one heading.
func columnName(heading string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(clean(heading), func(r rune) bool { return strings.ContainsRune(" -_", r) }), "_"))
}

// withLineFeeds mends a file of Excel for Mac, which ends lines with a bare CR.
func withLineFeeds(text []byte) []byte {
	if bytes.Contains(text, []byte("\n")) {
		return text
	}
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
}

func (i Interface) readCSV(text []byte, base *url.URL) (Result, error) {
	fields, required := map[string]string{}, []string{"name", "price"}
	if len(i.Fields) > 0 {
		required = nil
		for _, key := range sortedKeys(i.Fields) {
			fields[key] = columnName(i.Fields[key])
			required = append(required, fields[key])
		}
	}
	t, err := openTable(withLineFeeds(text), required)
	if err != nil {
		return Result{}, err
	}
	var ignored []string
	if len(i.Fields) == 0 {
		fields, ignored = offerFileFields(t.header)
	}
	for _, column := range fields {
		if t.columns[column] < 0 {
			return Result{}, fmt.Errorf("line %d: two columns are named %q", t.line, column)
		}
	}
	shape, err := i.shape(fields)
	if err != nil {
		return Result{}, fmt.Errorf("line %d: %w", t.line, err)
	}
	made, check := &batch{shape: shape, base: base}, rowCheck(fields, len(i.Fields) == 0)
	for {
		r, line, err := t.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return Result{}, err
		}
		if err := check(r); err != nil {
			return Result{}, fmt.Errorf("line %d: %w", line, err)
		}
		if made.add(r, extract.CSV); len(made.records) > maxItems {
			return Result{}, fmt.Errorf("line %d: %w", line, errTooManyItems)
		}
	}
	if len(made.records)+made.empty == 0 {
		return Result{}, fmt.Errorf("line %d: no rows follow the header", t.line)
	}
	result, err := made.result()
	if err == nil && len(ignored) > 0 {
		result.Problems = append(result.Problems, fmt.Sprintf("line %d: unknown columns are ignored: %.200q", t.line, strings.Join(ignored, ", ")))
	}
	return result, err
}

// openTable finds the header, and with it the delimiter: the first row that
// names all required columns when it is split at a comma, semicolon, tab or bar.
func openTable(text []byte, required []string) (*table, error) {
	closest, missing := 1, required
	for _, delimiter := range ",;\t|" {
		t := &table{reader: csv.NewReader(bytes.NewReader(text))}
		t.reader.Comma, t.reader.FieldsPerRecord = delimiter, -1
		t.reader.TrimLeadingSpace = delimiter != '\t'
		for range headerSearch {
			cells, err := t.reader.Read()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				continue // a title may hold stray quotes
			}
			t.setHeader(cells)
			absent := slices.DeleteFunc(slices.Clone(required), func(name string) bool {
				_, ok := t.columns[name]
				return ok
			})
			if len(absent) == 0 {
				return t, nil
			}
			if len(absent) < len(missing) {
				closest, missing = t.line, absent
			}
		}
	}
	return nil, fmt.Errorf("line %d: the header has no column %q", closest, missing[0])
}

func (t *table) setHeader(cells []string) {
	t.header, t.columns = cells, map[string]int{}
	t.line, _ = t.reader.FieldPos(0)
	for at, heading := range cells {
		name := columnName(heading)
		if name == "" {
			continue
		}
		t.named = at + 1
		if _, twice := t.columns[name]; twice {
			at = -1
		}
		t.columns[name] = at
	}
}

// next returns the next row that is not empty, or io.EOF.
func (t *table) next() (r row, line int, err error) {
	for {
		cells, err := t.reader.Read()
		if fault, ok := errors.AsType[*csv.ParseError](err); ok {
			return row{}, 0, fmt.Errorf("line %d: %w (is the file cut off, or a quote not doubled?)", fault.StartLine, fault.Err)
		} else if err != nil {
			return row{}, 0, err
		}
		line, _ = t.reader.FieldPos(0)
		switch {
		case isBlank(cells) || slices.Equal(cells, t.header):
		case len(cells) < t.named:
			return row{}, 0, fmt.Errorf("line %d: this row has %d of the header's %d cells (is the file cut off?)", line, len(cells), len(t.header))
		case len(cells) > len(t.header):
			// Even empty ones: an unquoted 19,95 pushes an empty last cell beyond the header.
			return row{}, 0, fmt.Errorf("line %d: this row has %d cells and the header %d (does a value hold an unquoted %q?)", line, len(cells), len(t.header), t.reader.Comma)
		default:
			return row{cells: cells, columns: t.columns}, line, nil
		}
	}
}

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return clean(cell) != "" })
}
