// Package testsite is the one site that all tests crawl. It keeps its own log of
// requests, from which the promises are judged.
package testsite

import (
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Request is one entry of the site's log.
type Request struct {
	Method, Path string // Path includes the query
	Host, Remote string
	Header       http.Header
	Status       int
	// End is zero while the response lasts.
	Start, End time.Time
}

// Site is a server on a loopback address of its own, and so a host of its own.
// A path without a handler answers 404.
type Site struct {
	// Host is the address, and Origin is http://address:port.
	Host, Origin string

	mu       sync.Mutex
	handlers map[string]http.HandlerFunc
	fallback http.HandlerFunc
	log      []Request
}

var addresses atomic.Uint32

func init() { addresses.Store(rand.Uint32N(100) << 16) }

// New starts a site that ends with the test.
func New(tb testing.TB) *Site {
	n := addresses.Add(1)
	return On(tb, fmt.Sprintf("127.%d.%d.%d", 1+n>>16, n>>7&0xff, 1+n&0x7f))
}

// On starts a site on a given loopback address, as a further origin of its host.
func On(tb testing.TB, address string) *Site {
	tb.Helper()
	listener, err := net.Listen("tcp", net.JoinHostPort(address, "0"))
	if err != nil {
		tb.Fatalf("the tests need all of 127.0.0.0/8 on loopback: %v", err)
	}
	s := &Site{Host: address, Origin: "http://" + listener.Addr().String(), handlers: map[string]http.HandlerFunc{}, fallback: http.NotFound}
	server := &http.Server{Handler: s, ReadHeaderTimeout: time.Minute}
	go server.Serve(listener) //nolint:errcheck // it ends only when closed
	tb.Cleanup(func() { server.Close() })
	return s
}

// URL returns the address of a path on the site.
func (s *Site) URL(path string) string { return s.Origin + path }

// Handle sets the handler of a path, whatever the query; "*" is every other path.
func (s *Site) Handle(path string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if path == "*" {
		s.fallback = handler
	} else {
		s.handlers[path] = handler
	}
}

// Serve makes a path answer 200 with a body and headers such as "ETag: x".
func (s *Site) Serve(path, body string, headers ...string) {
	s.Handle(path, Answer(http.StatusOK, body, headers...))
}

// Answer returns a handler with a fixed response, by default HTML. A 200 with an
// ETag becomes a bare 304 for a request that has that tag.
func Answer(status int, body string, headers ...string) http.HandlerFunc {
	h := http.Header{}
	for _, line := range headers {
		name, value, _ := strings.Cut(line, ": ")
		h.Add(name, value)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if etag := h.Get("ETag"); status == http.StatusOK && etag != "" && r.Header.Get("If-None-Match") == etag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		w.Header().Set("Content-Type", "text/html")
		for name, values := range h {
			w.Header()[name] = values
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// Page returns HTML with one record of that name, and links.
func Page(name string, links ...string) string {
	page := fmt.Sprintf(`<!doctype html><script type="application/ld+json">{"@context":"https://schema.org","@type":"AmusementPark","name":%q}</script>`, name)
	for _, link := range links {
		page += fmt.Sprintf(`<a href="%s">link</a>`, link)
	}
	return page
}

type recorder struct {
	http.ResponseWriter
	status int
}

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	index := len(s.log)
	s.log = append(s.log, Request{Method: r.Method, Path: r.RequestURI, Host: r.Host, Remote: r.RemoteAddr, Header: r.Header, Start: time.Now()})
	handler := s.handlers[r.URL.Path]
	if handler == nil {
		handler = s.fallback
	}
	s.mu.Unlock()
	answer := &recorder{w, http.StatusOK}
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.log[index].Status, s.log[index].End = answer.status, time.Now()
	}()
	handler(answer, r)
}

// Log returns the requests so far, in order.
func (s *Site) Log() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.log)
}

// Paths returns the paths requested so far, in order.
func (s *Site) Paths() (paths []string) {
	for _, request := range s.Log() {
		paths = append(paths, request.Path)
	}
	return paths
}

// ShortestGap returns the least time from the end of a response to the start of
// the next request, over sites that are one host. It is negative if two overlap.
func ShortestGap(sites ...*Site) time.Duration {
	var log []Request
	for _, site := range sites {
		log = append(log, site.Log()...)
	}
	slices.SortFunc(log, func(a, b Request) int { return a.Start.Compare(b.Start) })
	shortest := time.Duration(1<<63 - 1)
	for i := 1; i < len(log); i++ {
		if log[i-1].End.IsZero() {
			return -1
		}
		shortest = min(shortest, log[i].Start.Sub(log[i-1].End))
	}
	return shortest
}
