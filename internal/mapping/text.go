package mapping

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

// readText returns a file as UTF-8, and refuses what is plainly not the file
// that was asked for. A byte order mark or the header names the charset. Without
// either, a file that is not UTF-8 is Windows-1252, as spreadsheets save it.
func readText(body []byte, contentType string) ([]byte, error) {
	if bytes.HasPrefix(body, []byte("PK\x03\x04")) || bytes.HasPrefix(body, []byte("\xD0\xCF\x11\xE0")) {
		return nil, errors.New("line 1: this is a workbook or an archive; save it as CSV")
	}
	encoding, name, certain := charset.DetermineEncoding(body[:min(len(body), len("\ufeff"))], contentType)
	switch valid := utf8.Valid(body); {
	case name == "utf-8" && !valid:
		return nil, errors.New("the file is declared as UTF-8, but is cut off or in another charset")
	case certain || !valid:
		var err error
		if body, err = encoding.NewDecoder().Bytes(body); err != nil {
			return nil, fmt.Errorf("decode %s: %w", name, err)
		}
	}
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	switch start := bytes.TrimSpace(body); {
	case len(start) == 0:
		return nil, errors.New("the file is empty")
	case start[0] == '<':
		return nil, errors.New("line 1: this is an HTML or XML page, not the file")
	}
	return body, nil
}
