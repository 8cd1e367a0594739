package extract

import (
	"bytes"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/transform"

	"github.com/galateo-crawler/galateo/internal/extract/skim"
)

// Document parses a whole page, decoded as HTML decodes it, for CSS rules. It
// refuses a page whose DOM would be out of proportion to its size.
func Document(body []byte, contentType string) (*goquery.Document, error) {
	text := Decode(body, contentType)
	if err := skim.Check(text); err != nil {
		return nil, fmt.Errorf("parse page: %w", err)
	}
	return parseDOM(bytes.NewReader(text))
}

// parseDOM parses as a browser without scripts does, so <noscript> is markup.
func parseDOM(page io.Reader) (*goquery.Document, error) {
	root, err := html.ParseWithOptions(page, html.ParseOptionEnableScripting(false))
	if err != nil {
		return nil, fmt.Errorf("parse page: %w", err)
	}
	return goquery.NewDocumentFromNode(root), nil
}

// longestMark is the length of the longest byte order mark.
const longestMark = 3

// Decode returns body as valid UTF-8 without NUL; often body itself.
//
// A byte order mark or the header decides. Failing those, the library would
// judge by the first 1,024 bytes, so the whole page is asked first: whether it
// is valid UTF-8, and then for its meta tag, wherever that stands.
func Decode(body []byte, contentType string) []byte {
	encoding, name, certain := charset.DetermineEncoding(body[:min(len(body), longestMark)], contentType)
	if mayBeUTF8 := !certain || name == "utf-8"; !mayBeUTF8 || !utf8.Valid(body) {
		if !certain {
			encoding, _, _ = charset.DetermineEncoding(charsetDeclaration(body), "")
		}
		// Decoders replace bad bytes and do not fail. Most pages grow by a few bytes only.
		body, _, _ = transform.Append(encoding.NewDecoder(), make([]byte, 0, len(body)+len(body)/16+utf8.UTFMax), body)
		if !utf8.Valid(body) {
			body = bytes.ToValidUTF8(body, []byte("\ufffd"))
		}
	}
	if bytes.IndexByte(body, 0) >= 0 {
		body = bytes.ReplaceAll(body, []byte{0}, nil)
	}
	return bytes.TrimPrefix(body, []byte("\ufeff"))
}

// charsetDeclaration returns the first meta tag that mentions a charset, or
// all of body if there is none.
func charsetDeclaration(body []byte) []byte {
	declaration, found := body, false
	_, _ = skim.Items(body, func(t *skim.Tag) { // every tag is shown even if the items fail
		if !found && t.Atom() == atom.Meta {
			if source := bytes.ToLower([]byte(t.Source())); bytes.Contains(source, []byte("charset")) {
				declaration, found = source, true
			}
		}
	}, nil)
	return declaration
}
