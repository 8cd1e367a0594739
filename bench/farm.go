package main

import (
	"fmt"
	"hash/crc32"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// farm is many sites, each on a loopback address of its own. Every path but
// the rule files, /start and /sitemap.xml is one of the pages.
type farm struct {
	origins []string
	pages   []page
	server  *http.Server
	// moreRules end each robots.txt.
	moreRules string

	mu  sync.Mutex
	log farmLog
}

// farmLog is what the sites saw.
type farmLog struct {
	hosts map[string]*hostLog
	// served has the time of each page, whether 200 or 304.
	served       []time.Time
	notModified  int
	firstRequest time.Time
	shortestGap  time.Duration
}

type hostLog struct {
	firstPage, lastEnd time.Time
	longestGap         time.Duration
}

func newFarm(hosts int, pages []page) (*farm, error) {
	f := &farm{pages: pages}
	f.server = &http.Server{Handler: f, ReadHeaderTimeout: time.Minute}
	f.takeLog()
	for i := range hosts {
		listener, err := net.Listen("tcp", fmt.Sprintf("127.200.%d.%d:0", i/250, 1+i%250))
		if err != nil {
			f.server.Close()
			return nil, err
		}
		f.origins = append(f.origins, "http://"+listener.Addr().String())
		go f.server.Serve(listener) //nolint:errcheck // it ends only when closed
	}
	return f, nil
}

// takeLog returns the log so far and starts a new one.
func (f *farm) takeLog() farmLog {
	f.mu.Lock()
	defer f.mu.Unlock()
	log := f.log
	f.log = farmLog{hosts: map[string]*hostLog{}, shortestGap: time.Hour}
	return log
}

func (f *farm) served() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.log.served)
}

// seeds writes a file with so many pages of each host or, with none, its /start.
func (f *farm) seeds(dir string, pages int) (string, error) {
	var text strings.Builder
	for _, origin := range f.origins {
		if pages == 0 {
			text.WriteString(origin + "/start\n")
		}
		for n := range pages {
			text.WriteString(origin + "/p/" + strconv.Itoa(n) + "\n")
		}
	}
	path := filepath.Join(dir, fmt.Sprintf("seeds-%d-%d.txt", len(f.origins), pages))
	return path, os.WriteFile(path, []byte(text.String()), 0o600)
}

func (f *farm) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start, isPage, unchanged := time.Now(), false, false
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	switch r.URL.Path {
	case "/robots.txt":
		w.Header().Set("Content-Type", "text/plain")
		fmt.Fprint(w, "User-agent: *\nDisallow: /private/\nDisallow: /*?session=\n", f.moreRules)
	case "/.well-known/tdmrep.json":
		http.NotFound(w, r)
	case "/start":
		for n := range 20 {
			fmt.Fprintf(w, `<a href="/p/%d">page</a>`, n)
		}
	case "/sitemap.xml":
		serveSitemap(w, r)
	default:
		n := f.pageAt(r)
		etag := `"` + strconv.Itoa(n) + `"`
		w.Header().Set("ETag", etag)
		if isPage, unchanged = true, r.Header.Get("If-None-Match") == etag; unchanged {
			w.WriteHeader(http.StatusNotModified)
			break
		}
		w.Header().Set("Content-Encoding", "gzip")
		w.Header().Set("Content-Length", strconv.Itoa(len(f.pages[n].gzipped)))
		// The last byte is held back until the end is on record, so that a
		// descheduled handler cannot make a gap look short.
		body := f.pages[n].gzipped
		_, _ = w.Write(body[:len(body)-1])
		defer w.Write(body[len(body)-1:]) //nolint:errcheck // the crawler's loss
	}
	f.record(r.Host, start, isPage, unchanged)
}

// pageAt gives a host's numbered paths different pages, since copies would be folded.
func (f *farm) pageAt(r *http.Request) int {
	name := r.Host[:strings.IndexByte(r.Host, ':')]
	number, err := strconv.Atoi(strings.TrimPrefix(r.RequestURI, "/p/"))
	if err != nil {
		name += r.RequestURI
	}
	return (int(crc32.ChecksumIEEE([]byte(name))) + number) % len(f.pages)
}

// serveSitemap answers ?pages=N with an index, and ?from=N with a full sitemap. Without either there is none.
func serveSitemap(w http.ResponseWriter, r *http.Request) {
	const full = 50_000
	w.Header().Set("Content-Type", "application/xml")
	if pages, err := strconv.Atoi(r.FormValue("pages")); err == nil {
		fmt.Fprint(w, "<sitemapindex>")
		for from := 0; from < pages; from += full {
			fmt.Fprintf(w, "<sitemap><loc>http://%s/sitemap.xml?from=%d</loc></sitemap>", r.Host, from)
		}
		fmt.Fprint(w, "</sitemapindex>")
		return
	}
	from, err := strconv.Atoi(r.FormValue("from"))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	fmt.Fprint(w, "<urlset>")
	for n := range full {
		fmt.Fprintf(w, "<url><loc>http://%s/p/%d</loc></url>", r.Host, from+n)
	}
	fmt.Fprint(w, "</urlset>")
}

func (f *farm) record(name string, start time.Time, isPage, unchanged bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.log.firstRequest.IsZero() {
		f.log.firstRequest = start
	}
	host := f.log.hosts[name]
	if host == nil {
		host = &hostLog{}
		f.log.hosts[name] = host
	} else {
		gap := start.Sub(host.lastEnd)
		f.log.shortestGap, host.longestGap = min(f.log.shortestGap, gap), max(host.longestGap, gap)
	}
	host.lastEnd = time.Now()
	if isPage {
		f.log.served = append(f.log.served, host.lastEnd)
		if host.firstPage.IsZero() {
			host.firstPage = start
		}
	}
	if unchanged {
		f.log.notModified++
	}
}
