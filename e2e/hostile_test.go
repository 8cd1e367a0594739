package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/testsite"
)

// pourUntilHangUp writes a chunk again and again until the crawler hangs up.
func pourUntilHangUp(contentType, chunk string, pause time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", contentType)
		for end := time.Now().Add(patience); r.Context().Err() == nil && time.Now().Before(end); time.Sleep(pause) {
			_, _ = io.WriteString(w, chunk)
			_ = http.NewResponseController(w).Flush()
		}
	}
}

// gzipBomb is 1 MB that inflates to 1 GB.
func gzipBomb() string {
	var member bytes.Buffer
	w := gzip.NewWriter(&member)
	_, _ = w.Write(bytes.Repeat([]byte(" "), 10<<20))
	w.Close()
	return strings.Repeat(member.String(), 100)
}

func TestEachLimitRefusesAHostileSiteAndTheCrawlGoesOn(t *testing.T) {
	t.Parallel()
	b, inside := newBot(t), testsite.New(t)
	filler, bomb := strings.Repeat("<!-- filler -->\n", 4096), testsite.Answer(200, gzipBomb(), "Content-Encoding: gzip")
	want, seeds := map[string]string{}, []string{}
	// add makes a site that is hostile at one path, and has a good page after it.
	add := func(path, reason string, handler http.HandlerFunc) *testsite.Site {
		site := promiseSite(t, "/bad", "/good")
		site.Handle(path, handler)
		want[site.URL(path)], want[site.URL("/good")], seeds = reason, "ok", append(seeds, site.URL("/"))
		return site
	}
	for range 16 {
		add("/bad", "too_large", pourUntilHangUp("text/html", filler, 0))
		add("/bad", "too_large", bomb)
		add(robotsPath, "ok", pourUntilHangUp("text/plain", filler, 0))
		site := add("/map.xml", "too_large", func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`)
			pourUntilHangUp("application/xml", filler, 0)(w, r)
		})
		site.Serve(robotsPath, "Sitemap: "+site.URL("/map.xml"))
	}
	add(robotsPath, "ok", bomb)
	add("/bad", "redirected", testsite.Answer(302, "", "Location: "+inside.URL("/")))
	want[inside.URL("/")] = "private_address"
	loop := add("/round", "bad_redirect", testsite.Answer(302, "", "Location: /bad"))
	loop.Handle("/bad", testsite.Answer(302, "", "Location: /round"))
	add("/bad", "no_data", testsite.Answer(200, `<script type="application/ld+json">`+strings.Repeat(`{"a":`, 1<<20)+`</script>`))
	add("/bad", "no_data", testsite.Answer(200, strings.Repeat("<div>", 2<<20)))
	add("/bad", "no_data", testsite.Answer(200, strings.Repeat(`<a href="//`+strings.Repeat("é@", 2600)+`">`, 1300)))
	var dripping *testsite.Site
	dripping = add("/bad", "gone", func(w http.ResponseWriter, r *http.Request) {
		dripping.Handle("/bad", http.NotFound) // spares the test a second 30 s
		pourUntilHangUp("text/html", " ", 200*time.Millisecond)(w, r)
	})

	crawl := b.run(crawlArgs(seeds...)...)
	got := lastReasons(b)
	for url, reason := range want {
		require.Equal(t, reason, got[url], url)
	}
	require.Contains(t, b.run("log", dripping.Host).column("reason"), "timeout")
	require.Contains(t, crawl.stderr.String(), "64 levels")
	require.Empty(t, inside.Log())
	peak := crawl.cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
	t.Logf("peak memory: %d MiB", peak)
	require.Less(t, peak, int64(1024))
}
