package facts

import (
	"bytes"
	"net/http"
	"strings"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/reason"
)

// CanRevalidate reports whether a 304 would leave nothing to be desired.
func (v Visit) CanRevalidate(wantsLinks bool) bool {
	page := v.Page
	return len(page.ETag)+len(page.LastModified) > 0 && !page.Disputed && page.Extractor == v.Extractor &&
		page.Parent == v.Item.Parent && (page.Kind == v.Item.Kind || page.Kind == frontier.Sitemap && v.Item.Seed) &&
		(page.HasLinks || !wantsLinks || page.Outcome.Forbids() && page.Outcome != reason.NoIndex) &&
		(page.RereadAt.IsZero() || v.Now.Before(page.RereadAt))
}

// Conditional adds the headers that revalidate the page.
func (p Page) Conditional(h http.Header) {
	if len(p.ETag) > 0 {
		h.Set("If-None-Match", string(p.ETag))
	}
	if len(p.LastModified) > 0 {
		h.Set("If-Modified-Since", string(p.LastModified))
	}
}

// Validators returns a response's ETag and Last-Modified, each unless it could
// not be sent back.
func Validators(h http.Header) (etag, lastModified []byte) {
	keep := func(value string) []byte {
		if len(value) > 1024 || strings.ContainsFunc(value, func(c rune) bool { return c < ' ' || c == 0x7f }) {
			return nil
		}
		return []byte(value)
	}
	return keep(h.Get("ETag")), keep(h.Get("Last-Modified"))
}

// Revalidated returns the page after a 304, and false if that names another
// ETag. Headers that it omits stay in force.
func (v Visit) Revalidated(h http.Header) (page Page, same bool) {
	page = v.Page
	page.Signals, page.CrawlKey, page.Depth, page.CheckedAt, page.MovedTo = page.Signals.Revalidated(h), v.CrawlKey, v.Item.Depth, v.Now, ""
	if page.Problem.Kind.passes() {
		page.Problem = Problem{}
	}
	etag, modified := Validators(h)
	if len(page.ETag) == 0 {
		page.ETag = etag
	}
	if len(modified) > 0 {
		page.LastModified = modified
	}
	return page, !isStrong(etag) || !isStrong(page.ETag) || sameTag(etag, page.ETag)
}

// ReadInFull makes the next request for the page unconditional.
func (v Visit) ReadInFull() Diff {
	page := v.Page
	page.ETag, page.LastModified = nil, nil
	return Diff{Pages: []PageWrite{{Page: page}}}
}

func isStrong(etag []byte) bool { return len(etag) > 0 && !bytes.HasPrefix(etag, []byte("W/")) }

// sameTag overlooks the suffix that Apache adds to a compressed 200 but not to its 304.
func sameTag(a, b []byte) bool {
	plain := func(tag []byte) []byte { return bytes.TrimSuffix(bytes.TrimSuffix(tag, []byte(`"`)), []byte("-gzip")) }
	return bytes.Equal(plain(a), plain(b))
}
