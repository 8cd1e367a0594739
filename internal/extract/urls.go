package extract

import (
	"strings"
	"sync"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"github.com/galateo-crawler/galateo/internal/extract/vocab"
)

const maxURLLength = 8 << 10

// baseURL resolves references as browsers do. It is parsed on first use, since
// most pages give absolute URLs throughout.
type baseURL struct {
	text   string
	parsed func() (*whatwg.Url, error)
}

func newBaseURL(text string) baseURL {
	return baseURL{text, sync.OnceValues(func() (*whatwg.Url, error) { return whatwg.Parse(text) })}
}

// rebased applies <base href> or @base, unless it is no web address.
func (b baseURL) rebased(href string) baseURL {
	text := b.resolve(strings.TrimSpace(href))
	scheme, _, _ := strings.Cut(strings.ToLower(text), "://")
	if len(text) > maxURLLength || scheme != "http" && scheme != "https" {
		return b
	}
	next := newBaseURL(text)
	if _, err := next.parsed(); err != nil {
		return b
	}
	return next
}

// resolve makes ref absolute. What is absolute already, or no URL, is unchanged.
func (b baseURL) resolve(ref string) string {
	if hasScheme(ref) || strings.HasPrefix(ref, "_:") || len(ref) > maxURLLength {
		return ref
	}
	base, err := b.parsed()
	if err != nil {
		return ref
	}
	resolved, err := base.Parse(ref)
	if err != nil {
		return ref
	}
	return resolved.Href(false)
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
