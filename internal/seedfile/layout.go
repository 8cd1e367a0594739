package seedfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/excerpt"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

const (
	sampleRows = 1000 // decide the layout
	headerRows = 20   // may hold the header
)

var urlColumnName = regexp.MustCompile(`(?i)^"?((start|seed|page|site|web|website|home)[ _-]?)?` +
	`(urls?|uris?|links?|seeds?|web ?sites?|sites?|home ?page|domains?|hosts?|webseiten?|web-?adresse|` +
	`internet(adresse)?|site (web|internet)|sito( web)?|lien|web|www):?"?$`)

// namesURLs reports whether cell is a usual heading for a site's own URL, which
// "logo_url" is not.
func namesURLs(cell string) bool { return len(cell) < 32 && urlColumnName.MatchString(cell) }

// layout says where a file keeps its URLs.
type layout struct {
	separator  rune
	column     int
	headerLine int // 0 without a header; the lines above it are titles
}

// sample is the first rows of a file, read with one separator.
type sample struct {
	separator rune
	rows      []row
	urls      [][]int // for each row, the columns that hold a URL
	header    row     // a row with a heading for URLs, if there is one
}

func takeSample(text string, separator rune) sample {
	s := sample{separator: separator}
	for r := range rows(text, separator) {
		var columns []int
		for column, cell := range r.cells {
			if _, err := parseCell(cell); err == nil {
				columns = append(columns, column)
			}
		}
		if len(s.rows) < headerRows && columns == nil && slices.ContainsFunc(r.cells, namesURLs) &&
			r.filledCells() > s.header.filledCells() {
			s.header = r
		}
		if s.rows, s.urls = append(s.rows, r), append(s.urls, columns); len(s.rows) == sampleRows {
			break
		}
	}
	return s
}

// countRows counts the rows that hold a URL and have at least minCells cells.
func (s sample) countRows(minCells int) (n int) {
	for i, r := range s.rows {
		if s.urls[i] != nil && len(r.cells) >= minCells {
			n++
		}
	}
	return n
}

// findLayout tells a table from a list. That takes evidence, because commas and
// semicolons are also valid within a URL.
func findLayout(text string) (layout, error) {
	list := takeSample(text, noSeparator)
	var table sample
	for _, separator := range "\t;," {
		s := takeSample(text, separator)
		if len(s.header.cells) > 1 && s.countRows(1) > 0 {
			return s.tableLayout()
		}
		if s.countRows(2) > table.countRows(2) {
			table = s
		}
	}
	asList := layout{headerLine: list.header.line}
	splitRows, wholeLines := table.countRows(2), list.countRows(1)
	if splitRows*2 <= table.countRows(1) || list.header.line > 0 && wholeLines >= splitRows {
		return asList, nil
	}
	found, err := table.tableLayout()
	switch {
	case wholeLines < table.countRows(1) || len(table.rowAt(found.headerLine).cells) > 1 || table.padded():
		return found, err
	case err == nil && (splitRows == 1 || splitRows < wholeLines):
		return asList, nil
	}
	return layout{}, fmt.Errorf(`%w: %q may separate columns or belong to the URLs; add a first line such as "url" for a list or "url%cname" for a table`,
		ErrAmbiguous, table.separator, table.separator)
}

func (s sample) rowAt(line int) row {
	if i := slices.IndexFunc(s.rows, func(r row) bool { return r.line == line }); i >= 0 {
		return s.rows[i]
	}
	return row{}
}

// padded reports whether a row ends in an empty cell, as a spreadsheet's rows
// do and URLs do not.
func (s sample) padded() bool {
	return slices.ContainsFunc(s.rows, func(r row) bool { return r.cells[len(r.cells)-1] == "" })
}

func (s sample) tableLayout() (layout, error) {
	columns := s.urlColumns()
	if len(columns) > 1 {
		return layout{}, fmt.Errorf(`%w: columns %s and %s both hold URLs; head only one of them "url", or delete the other`,
			ErrAmbiguous, s.describe(columns[0]), s.describe(columns[1]))
	}
	found := layout{separator: s.separator, headerLine: s.header.line}
	if len(columns) == 1 {
		found.column = columns[0]
	}
	// A header in other words is the first full row above the URLs that is no attempt at one.
	for i := 0; found.headerLine == 0 && i < len(s.rows) && s.urls[i] == nil; i++ {
		r := s.rows[i]
		if cell := r.cell(found.column); cell != "" && r.filledCells() > 1 && !strings.ContainsAny(cell, ".:/@") {
			found.headerLine = r.line
		}
	}
	return found, nil
}

// urlColumns returns the candidates for the URL column. A heading decides. Failing
// that, an odd name like "Booking.com" does not make a column a candidate.
func (s sample) urlColumns() (columns []int) {
	all, headed := map[int]int{}, map[int]int{}
	for i, r := range s.rows {
		for _, column := range s.urls[i] {
			if r.line < s.header.line {
				break
			}
			if all[column]++; namesURLs(s.header.cell(column)) {
				headed[column]++
			}
		}
	}
	counts, most := all, 0
	if len(headed) > 0 {
		counts = headed
	}
	for _, count := range counts {
		most = max(most, count)
	}
	for column, count := range counts {
		if count*2 > most {
			columns = append(columns, column)
		}
	}
	slices.Sort(columns)
	return columns
}

func (s sample) describe(column int) string {
	if heading := s.header.cell(column); heading != "" {
		return fmt.Sprintf("%d (%s)", column+1, excerpt.Of(weburl.Redact(heading), 40))
	}
	return fmt.Sprint(column + 1)
}
