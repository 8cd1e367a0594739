package mapping

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// MaxRows bounds for_each.
const MaxRows = 10_000

var errTooManyRows = fmt.Errorf("has more than %d rows", MaxRows)

// Rows returns the rows of for_each, and one empty row if there is none.
func (i Interface) Rows() (rows []map[string]string, err error) {
	list, isList := i.ForEach.([]any)
	switch _, isFile := i.ForEach.(string); {
	case i.ForEach == nil:
		return []map[string]string{nil}, nil
	case isFile:
		return nil, errors.New("names a file, which needs a profile that is read from a file")
	case !isList || len(list) == 0:
		return nil, errors.New(`must be a list such as [{ id = "a" }, { id = "b" }], or the name of a CSV file`)
	case len(list) > MaxRows:
		return nil, errTooManyRows
	}
	for n, member := range list {
		table, ok := member.(map[string]any)
		if !ok {
			return nil, fmt.Errorf(`row %d must be a table such as { id = "a" }`, n+1)
		}
		row := map[string]string{}
		for name, value := range table {
			switch v := value.(type) {
			case string:
				row[name] = v
			case int64:
				row[name] = strconv.FormatInt(v, 10)
			default:
				return nil, fmt.Errorf("row %d: %s must be text or a whole number", n+1, name)
			}
			if strings.ContainsAny(row[name], "{}") {
				return nil, fmt.Errorf("row %d: %s must hold no braces", n+1, name)
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// WithRowsOf returns the interface with a CSV file's rows as its for_each. Only
// the columns that it uses are taken, since the profile is stored.
func (i Interface) WithRowsOf(file []byte) (Interface, error) {
	var names, columns []string
	for _, text := range i.templates() {
		for _, match := range variable.FindAllStringSubmatch(text, -1) {
			if _, isDate := dateLayouts[match[1]]; !isDate && !slices.Contains(names, match[1]) {
				names, columns = append(names, match[1]), append(columns, columnName(match[1]))
			}
		}
	}
	if len(names) == 0 {
		return i, errors.New("the url has no variable, such as {id}, for a column to fill")
	}
	text, err := readText(file, "")
	if err != nil {
		return i, err
	}
	t, err := openTable(withLineFeeds(text), columns)
	if err != nil {
		return i, err
	}
	for _, column := range columns {
		if t.columns[column] < 0 {
			return i, fmt.Errorf("line %d: two columns are named %q", t.line, column)
		}
	}
	var rows []any
	for {
		r, line, err := t.next()
		if errors.Is(err, io.EOF) && rows == nil {
			return i, fmt.Errorf("line %d: no rows follow the header", t.line)
		} else if errors.Is(err, io.EOF) {
			i.ForEach = rows
			return i, nil
		} else if err != nil {
			return i, err
		}
		row := map[string]any{}
		for n, name := range names {
			if row[name] = r.cell(columns[n]); row[name] == "" {
				return i, fmt.Errorf("line %d: %s is empty", line, name)
			}
		}
		if rows = append(rows, row); len(rows) > MaxRows {
			return i, errTooManyRows
		}
	}
}
