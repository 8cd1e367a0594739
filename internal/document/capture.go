package document

import (
	"bytes"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/reservation"
	"github.com/galateo-crawler/galateo/internal/subresource"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Limits on a document, decoded.
const (
	MaxPageSize = 10 << 20
	MaxFeedSize = 50 << 20
)

const jsonLDType = "application/ld+json"

// Capture is a 200 as it came, or a saved file.
type Capture struct {
	URL    weburl.URL
	Kind   frontier.Kind
	Header http.Header
	// Body is nil if it was not worth its transfer.
	Body Body
	Now  time.Time
	// Seed says that an operator named the URL.
	Seed bool
	// Via holds the digests of the URLs that redirected here.
	Via []string
	// Links asks for a page's links.
	Links bool
	// WithoutMarkup leaves a page's markup to its alternate.
	WithoutMarkup bool
	// Rendered is set if Body is what the page's scripts made of it.
	Rendered *Rendered

	// markup is set once an HTML page has been read.
	markup *extract.Page
}

// Rendered is what a rendered page's DOM does not show.
type Rendered struct {
	// Metas are those of the page as it was served. They count even if a script has removed them.
	Metas   []reservation.Meta
	Refused []subresource.Refusal
}

// Body is a response's body, with its content codings undone.
type Body interface {
	// Bytes returns all of it, or an error past the limit.
	Bytes(limit int) ([]byte, error)
	// Stream has no limit but that of the transfer, and Cut says if that was passed.
	Stream() (io.Reader, error)
	Cut() bool
}

// File is the Body of a saved file.
type File []byte

// Bytes implements Body.
func (f File) Bytes(limit int) ([]byte, error) {
	if len(f) > limit {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	}
	return f, nil
}

// Stream implements Body.
func (f File) Stream() (io.Reader, error) { return bytes.NewReader(f), nil }

// Cut implements Body.
func (File) Cut() bool { return false }

// Accept returns the Accept header for a kind of URL.
func Accept(kind frontier.Kind) string {
	switch kind {
	case frontier.Robots:
		return "text/plain,*/*;q=0.5"
	case frontier.TDMRep:
		return "application/json,*/*;q=0.5"
	case frontier.Sitemap:
		return "application/xml,text/xml,*/*;q=0.5"
	case frontier.Script:
		return "*/*"
	case frontier.Style:
		return "text/css,*/*;q=0.1"
	case frontier.Data:
		return "application/json,*/*;q=0.8"
	case frontier.Alternate:
		return jsonLDType + ",application/json;q=0.9"
	case frontier.Interface:
		return "application/json," + jsonLDType + ",text/csv,*/*;q=0.5"
	}
	return "text/html,application/xhtml+xml,*/*;q=0.5"
}

// Limit returns how many bytes of a 200 with these headers are worth reading. It
// spares the site the transfer of what would not be read.
func Limit(item frontier.Item, h http.Header) int {
	switch typ := MediaType(h); {
	case item.Kind == frontier.Sitemap || item.Kind == frontier.Interface:
		return MaxFeedSize
	case item.Kind == frontier.Script || item.Kind == frontier.Style || item.Kind == frontier.Data:
		return MaxPageSize
	case item.Kind == frontier.Alternate || isHTML(typ) || typ == jsonLDType:
		return MaxPageSize
	case item.Seed && !strings.HasPrefix(typ, "image/") && !strings.HasPrefix(typ, "video/") && typ != "application/pdf":
		return MaxFeedSize // it may be a sitemap
	}
	return 0
}

// MediaType returns the Content-Type without its parameters.
func MediaType(h http.Header) string {
	typ, _, _ := mime.ParseMediaType(strings.SplitN(h.Get("Content-Type"), ";", 2)[0])
	return typ
}

// IsHTML reports whether a response with these headers is read as a page.
func IsHTML(h http.Header) bool { return isHTML(MediaType(h)) }

func isHTML(typ string) bool {
	return typ == "" || typ == "text/html" || typ == "application/xhtml+xml"
}
