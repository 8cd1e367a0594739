// Package render runs a page's scripts in headless Chromium. The browser has no
// network: each request that is admitted is answered by the caller's lookup.
package render

import (
	"context"
	"net/http"
	"time"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/subresource"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Page is what is rendered.
type Page struct {
	URL         weburl.URL
	Body        []byte
	ContentType string
	Policy      subresource.Policy
	UserAgent   string
	// Language is what the page takes for the visitor's, as in Accept-Language.
	Language string
	// Clock is the time at which the page's scripts start. With the same clock
	// a page asks for the same URLs again, since its random numbers repeat too.
	Clock time.Time
}

// Lookup answers an admitted request. It is called once for each URL of a page,
// one call at a time. Its time does not count against the page, and its error
// ends the rendering.
type Lookup func(context.Context, subresource.Request) (Answer, error)

// Answer is a response, a refusal, or a refusal with the error status that the
// page is to see. The zero Answer says that there is none yet.
type Answer struct {
	Status  int
	Header  http.Header
	Body    []byte
	Refused reason.Reason
}

// Result is what became of a page. It has a DOM, or Missing, or a Failure.
type Result struct {
	// DOM is the page as its scripts left it, in UTF-8.
	DOM []byte
	// Missing are the requests that the lookup could not answer yet. They were
	// left waiting, so the page took no path that only a failure leads to.
	Missing []subresource.Request
	// Failure names the limit that the page broke.
	Failure reason.Reason
	// Used are the requests that got a response.
	Used []subresource.Request
	// Refused is what the page did not get, each once.
	Refused []subresource.Refusal
}

// DOMContentType is the media type of Result.DOM.
const DOMContentType = "text/html; charset=utf-8"

// Limits bound one rendering.
type Limits struct {
	Time      time.Duration // by the real clock
	Memory    int64         // bytes in all of the browser's processes
	Resources int           // distinct URLs that are admitted
	Requests  int           // of any kind, repeated and refused ones included
	Bytes     int           // of all responses together, and likewise of all requests
	DOM       int           // bytes
}

// DefaultLimits are those that docs/rendering.md states.
var DefaultLimits = Limits{
	Time: 20 * time.Second, Memory: 1 << 30, Resources: 200, Requests: 3000, Bytes: 50 << 20, DOM: 10 << 20,
}
