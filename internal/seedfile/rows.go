package seedfile

import (
	"bufio"
	"encoding/csv"
	"iter"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/excerpt"
)

// noSeparator reads each line as one cell.
const noSeparator rune = 0

// maxColumns is the width of a spreadsheet. A wider line is left in one piece.
const maxColumns = 16_384

type row struct {
	line  int
	cells []string
}

func (r row) cell(column int) string {
	if column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

// byHeading returns the filled cells that have a heading, but for one column's.
func (r row) byHeading(header row, without int) (columns map[string]string) {
	for column, cell := range r.cells {
		if heading := header.cell(column); column != without && heading != "" && cell != "" {
			if columns == nil {
				columns = map[string]string{}
			}
			columns[excerpt.Of(heading, maxCell)] = excerpt.Of(cell, maxCell)
		}
	}
	return columns
}

func (r row) filledCells() (n int) {
	for _, cell := range r.cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// rows yields the rows that are neither empty nor comments, with trimmed cells.
func rows(text string, separator rune) iter.Seq[row] {
	return func(yield func(row) bool) {
		buffer := bufio.NewReader(nil)
		for rest, line := text, 1; rest != ""; {
			raw, after, _ := strings.Cut(rest, "\n")
			r := row{line, []string{raw}}
			skip := isComment(raw)
			if !skip && separator != noSeparator && strings.Count(raw, string(separator)) < maxColumns {
				var length int
				r.cells, length = readRecord(buffer, rest, raw, separator)
				after = rest[length:]
			}
			line += strings.Count(rest[:len(rest)-len(after)], "\n")
			rest = after
			for i, cell := range r.cells {
				r.cells[i] = strings.TrimSpace(cell)
			}
			if !skip && slices.ContainsFunc(r.cells, hasContent) && !yield(r) {
				return
			}
		}
	}
}

// readRecord reads the CSV record that text starts with, and returns its length.
// Where quotes do not pair up it reads only firstLine, leniently, so that one
// stray quote does not swallow the rows below it.
func readRecord(buffer *bufio.Reader, text, firstLine string, separator rune) (cells []string, length int) {
	read := func(text string, lenient bool) ([]string, int, error) {
		buffer.Reset(strings.NewReader(text))
		reader := csv.NewReader(buffer)
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, lenient, separator != '\t'
		cells, err := reader.Read()
		return cells, int(reader.InputOffset()), err
	}
	lineLength := min(len(firstLine)+1, len(text))
	if !strings.Contains(firstLine, `"`) {
		return strings.Split(firstLine, string(separator)), lineLength
	}
	if cells, length, err := read(text, false); err == nil {
		return cells, length
	}
	if cells, _, err := read(firstLine, true); err == nil {
		return cells, lineLength
	}
	return []string{firstLine}, lineLength
}

func hasContent(cell string) bool { return strings.Trim(cell, "\",; \t\uFEFF") != "" }

// isComment also covers the sep=; line by which Excel is told the separator.
func isComment(line string) bool {
	line = strings.TrimLeft(line, " \t\"\uFEFF")
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "sep=")
}
