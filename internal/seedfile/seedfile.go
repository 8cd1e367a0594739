// Package seedfile reads start URLs from a list or a spreadsheet export, as
// people save them.
package seedfile

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/galateo-crawler/galateo/internal/excerpt"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// The limits of one file.
const (
	MaxSize  = 256 << 20 // bytes, as UTF-8
	MaxLines = 2_000_000
)

// Why a whole file is refused.
var (
	ErrTooLarge  = errors.New("seed file is over 256 MiB or 2,000,000 lines: split it")
	ErrNotText   = errors.New("seed file is not text: save it as CSV or plain text, in UTF-8")
	ErrAmbiguous = errors.New("cannot tell where the URLs are")
)

var (
	errNotUTF8     = errors.New("not UTF-8: save the file as UTF-8")
	errEmptyCell   = errors.New("no URL in this row")
	errAboveHeader = errors.New("stands above the header row")
)

// BadLine is a line that gave no seed.
type BadLine struct {
	Line int    // from 1
	Text string // shortened, and without passwords
	Err  error
}

// Read returns the URLs of a seed file in order, each once, and its bad lines.
//
// The file has one URL a line, or is a table separated by commas, semicolons or
// tabs, with one column of URLs. Titles, a header, blank lines and # comments are
// skipped. It is UTF-8, or UTF-16 with a byte order mark.
func Read(r io.Reader) (seeds []weburl.URL, bad []BadLine, err error) {
	return ReadColumns(r, nil)
}

// maxCell is the length of the longest cell or heading that is passed on.
const maxCell = 500

// ReadColumns is Read, and gives found each seed's other cells by their headings.
// It does not call found for a row that has none.
func ReadColumns(r io.Reader, found func(seed weburl.URL, columns map[string]string)) (seeds []weburl.URL, bad []BadLine, err error) {
	text, err := readText(r)
	if err != nil {
		return nil, nil, err
	}
	layout, err := findLayout(text)
	if err != nil {
		return nil, nil, err
	}
	var header row
	lines := strings.Count(text, "\n") + 1
	seeds, seen := make([]weburl.URL, 0, lines), make(map[string]struct{}, lines)
	for row := range rows(text, layout.separator) {
		if row.line == layout.headerLine {
			header = row
		}
		cell := row.cell(layout.column)
		u, err := parseCell(cell)
		switch {
		case err != nil && (row.line <= layout.headerLine || namesURLs(cell)):
			continue
		case row.line < layout.headerLine && layout.separator != noSeparator:
			err = errAboveHeader
		}
		if err != nil {
			shown := cell
			if shown == "" {
				shown = strings.Join(row.cells, string(layout.separator))
			}
			bad = append(bad, BadLine{row.line, excerpt.Of(weburl.Redact(shown), 200), err})
		} else if _, repeated := seen[u.String()]; !repeated {
			seen[u.String()] = struct{}{}
			seeds = append(seeds, u)
			if columns := row.byHeading(header, layout.column); found != nil && columns != nil {
				found(u, columns)
			}
		}
	}
	return seeds, bad, nil
}

func readText(r io.Reader) (string, error) {
	var all strings.Builder
	decoded := transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	if _, err := io.Copy(&all, io.LimitReader(decoded, MaxSize+1)); err != nil {
		return "", fmt.Errorf("read seed file: %w", err)
	}
	if all.Len() > MaxSize {
		return "", ErrTooLarge
	}
	text := strings.ReplaceAll(strings.ReplaceAll(all.String(), "\r\n", "\n"), "\r", "\n")
	switch {
	case strings.Contains(text, "\x00"):
		return "", ErrNotText
	case strings.Count(text, "\n") > MaxLines:
		return "", ErrTooLarge
	}
	return text, nil
}

// parseCell reads a URL, with or without a comment after it.
func parseCell(cell string) (weburl.URL, error) {
	for _, marker := range []string{" #", "\t#"} {
		cell, _, _ = strings.Cut(cell, marker)
	}
	switch {
	case cell == "":
		return weburl.URL{}, errEmptyCell
	case strings.ContainsRune(cell, '\uFFFD'):
		return weburl.URL{}, errNotUTF8
	}
	return weburl.ParseTyped(cell)
}
