package extract

import (
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
)

// encodeQueries spells the links' queries in the page's own encoding, as browsers
// do. Paths are UTF-8 on any page.
func encodeQueries(hrefs []string, body []byte, contentType string) {
	var encoder *encoding.Encoder
	for i, href := range hrefs {
		path, query, _ := strings.Cut(href, "?")
		if isASCII(query) {
			continue
		}
		if encoder == nil {
			if encoder = queryEncoder(body, contentType); encoder == nil {
				return
			}
		}
		var text strings.Builder
		for _, char := range query {
			if char < utf8.RuneSelf {
				text.WriteRune(char)
			} else {
				encoded, _ := encoder.String(string(char)) // what the encoding lacks becomes &#…;
				text.WriteString(url.QueryEscape(encoded))
			}
		}
		hrefs[i] = path + "?" + text.String()
	}
}

// queryEncoder returns nil for UTF-8. It takes the page for what Decode does.
func queryEncoder(body []byte, contentType string) *encoding.Encoder {
	_, name, certain := charset.DetermineEncoding(body[:min(len(body), longestMark)], contentType)
	if !certain && (!utf8.Valid(body) || isASCII(body)) {
		_, name, _ = charset.DetermineEncoding(charsetDeclaration(body), "")
	} else if !certain {
		return nil
	}
	if strings.HasPrefix(name, "utf-") {
		return nil
	}
	e, _ := charset.Lookup(name) // this one escapes as HTML does
	return e.NewEncoder()
}

func isASCII[T string | []byte](text T) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
