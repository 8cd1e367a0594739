package extract

import (
	"net/url"
	"strings"

	"github.com/galateo-crawler/galateo/internal/extract/vocab"
)

const maxURLLength = 8 << 10

// baseURL is what a page's relative URLs are resolved against.
type baseURL struct {
	text   string
	parsed *url.URL // nil if text is no absolute URL
}

func newBaseURL(text string) baseURL {
	if parsed, err := parseReference(text); err == nil && parsed.Host != "" {
		return baseURL{text, parsed}
	}
	return baseURL{text: text}
}

// rebased applies <base href> or @base, unless it is no web address.
func (b baseURL) rebased(href string) baseURL {
	next := newBaseURL(b.resolve(strings.TrimSpace(href)))
	if len(next.text) > maxURLLength || next.parsed == nil || next.parsed.Scheme != "http" && next.parsed.Scheme != "https" {
		return b
	}
	return next
}

// resolve makes ref absolute. What is absolute already, or no URL, is unchanged.
func (b baseURL) resolve(ref string) string {
	if b.parsed == nil || hasScheme(ref) || strings.HasPrefix(ref, "_:") || len(ref) > maxURLLength {
		return ref
	}
	parsed, err := parseReference(ref)
	if err != nil {
		return ref
	}
	return b.parsed.ResolveReference(parsed).String()
}

// resolve also charges for going through the base, which a page can make long.
func (r *reading) resolve(ref string) string {
	if !hasScheme(ref) {
		r.bytes -= len(r.base.text) / 2
	}
	return r.base.resolve(ref)
}

var lineBreaks = strings.NewReplacer("\t", "", "\n", "", "\r", "")

// parseReference also takes the line breaks and bare percent signs that browsers take.
func parseReference(ref string) (*url.URL, error) {
	if parsed, err := url.Parse(ref); err == nil {
		return parsed, nil
	}
	ref = lineBreaks.Replace(ref)
	if _, err := url.PathUnescape(ref); err != nil {
		ref = strings.ReplaceAll(ref, "%", "%25")
	}
	return url.Parse(ref)
}

func hasScheme(ref string) bool {
	for i, c := range []byte(ref) {
		isLetter := 'a' <= c|0x20 && c|0x20 <= 'z'
		if !isLetter && (i == 0 || strings.IndexByte("0123456789+-.", c) < 0) {
			return i > 0 && c == ':'
		}
	}
	return false
}

// isURLValue reports whether a property's text is meant as a URL. Many that
// take one also take words: a license may be "CC BY 4.0", a season "2".
func isURLValue(property, text string) bool {
	switch {
	case property == "url" || strings.HasSuffix(property, "Url"):
		return true
	case property != "item" && !vocab.TakesURL(property):
		return false
	}
	return text[0] == '/' || strings.ContainsAny(text, "/.#?") && !strings.Contains(text, " ")
}
