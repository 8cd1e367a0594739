package mapping

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/galateo-crawler/galateo/internal/extract"
)

// readText returns a file as UTF-8, and refuses what is plainly not the file
// that was asked for.
func readText(body []byte, contentType string) ([]byte, error) {
	if bytes.HasPrefix(body, []byte("PK\x03\x04")) || bytes.HasPrefix(body, []byte("\xD0\xCF\x11\xE0")) {
		return nil, errors.New("line 1: this is a workbook or an archive; save it as CSV")
	}
	if _, name, _ := charset.DetermineEncoding(body[:min(len(body), len("\ufeff"))], contentType); name == "utf-8" && !utf8.Valid(body) {
		return nil, errors.New("the file is declared as UTF-8, but is cut off or in another charset")
	}
	body = extract.Decode(body, contentType)
	switch start := bytes.TrimSpace(body); {
	case len(start) == 0:
		return nil, errors.New("the file is empty")
	case start[0] == '<':
		return nil, errors.New("line 1: this is an HTML or XML page, not the file")
	}
	return body, nil
}
