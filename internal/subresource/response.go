package subresource

import (
	"maps"
	"net/http"
	"time"

	"github.com/galateo-crawler/galateo/internal/reason"
)

// Page is the kind of the rendered page's own response.
const Page Kind = "page"

const (
	// CacheLife is how long a response is kept after the site last confirmed it.
	CacheLife = 30 * 24 * time.Hour
	// dataLife is how much older than a page its data may be. Pages that share
	// data thus ask for it once, unless their crawl is long.
	dataLife = time.Hour
)

// Response is what came of a request, as it is stored.
type Response struct {
	Request
	// Language is the Accept-Language that was sent.
	Language string
	// Outcome is OK or Redirected, or else why there is nothing to use.
	Outcome   reason.Reason
	Status    int
	Header    http.Header
	Body      []byte
	CheckedAt time.Time
}

// Usable reports whether the page gets the response.
func (r Response) Usable() bool { return r.Outcome == reason.OK || r.Outcome == reason.Redirected }

// Current reports whether the response serves, with no request, a page that was
// fetched at pageAt in a crawl that began at since.
func (r Response) Current(since, pageAt time.Time) bool {
	if !r.CheckedAt.Before(since) {
		return r.Kind != Data || pageAt.Sub(r.CheckedAt) < dataLife
	}
	return r.Usable() && pageAt.Before(r.caching().FreshUntil)
}

// Reusable reports whether the response may be kept beyond its crawl, and is of use then.
func (r Response) Reusable() bool {
	caching := r.caching()
	return r.Usable() && !caching.NoStore && (!caching.FreshUntil.IsZero() || r.Revalidates())
}

// Revalidates reports whether the site can confirm the response with a 304.
func (r Response) Revalidates() bool {
	return r.Status == http.StatusOK && r.Outcome == reason.OK && r.Header.Get("ETag")+r.Header.Get("Last-Modified") != ""
}

// Confirmed returns the response after a 304. Headers that it omits stay in force.
func (r Response) Confirmed(h http.Header, at time.Time) Response {
	news := KeptHeaders(h)
	news.Del("Content-Type") // some servers send their default one
	r.Header, r.CheckedAt = r.Header.Clone(), at
	r.Header.Del("Age")
	maps.Copy(r.Header, news)
	return r
}

func (r Response) caching() Caching { return CachingOf(r.Kind, r.Status, r.Header, r.CheckedAt) }

// Progress is how far the rendering of a page has come.
type Progress struct {
	// Rounds counts the times that the page was run and lacked a response.
	Rounds int `json:"rounds,omitempty"`
	// Wanted is all that it has asked for in them.
	Wanted []Request `json:"wanted,omitempty"`
}
