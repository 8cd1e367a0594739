package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/render/rendertest"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

// applicationSite has a React page at /abos and a Vue page at /router.
func applicationSite(t *testing.T) *testsite.Site {
	rendertest.Chromium(t)
	site := testsite.New(t)
	for path, script := range rendertest.Frameworks(t) {
		site.Serve(path, script, "Content-Type: text/javascript", "Cache-Control: max-age=3600")
	}
	site.Serve("/abos", rendertest.ReactPage, `ETag: "1"`)
	site.Serve("/router", rendertest.VuePage, `ETag: "1"`)
	site.Serve("/api/plans", `[{"name": "Mobile S", "price": "19.95"}, {"name": "Mobile M", "price": "29.95"}]`, `ETag: "1"`)
	site.Serve("/api/product", `{"name": "Router", "price": "99.00"}`)
	return site
}

func TestPricesOfReactAndVuePagesAreReadAndFollowed(t *testing.T) {
	onBothStores(t, func(t *testing.T, b *bot) {
		site := applicationSite(t)
		file := b.file("bot.toml", fmt.Sprintf("[[site]]\nseeds = [%q, %q]\nrender = true", site.URL("/abos"), site.URL("/router")))
		b.run(crawlArgs("--profile", file)...)
		b.run(append([]string{"offers", "approve", "--by", "staff"}, b.run("offers", "--held").column("id")...)...)
		require.ElementsMatch(t, []string{"19.95", "29.95", "99.00"}, b.run("offers").column("price"))

		seen := len(site.Log())
		site.Serve("/api/plans", `[{"name": "Mobile S", "price": "18.95"}, {"name": "Mobile M", "price": "29.95"}]`, `ETag: "2"`)
		site.Serve("/api/product", `{"name": "Router", "price": "95.00"}`)
		b.run(crawlArgs()...)
		require.ElementsMatch(t, []string{"18.95", "29.95", "95.00"}, b.run("offers").column("price"))
		for _, request := range site.Log()[seen:] {
			require.False(t, strings.HasSuffix(request.Path, ".js"), request.Path)
			if request.Path == "/abos" || request.Path == "/router" {
				require.Equal(t, http.StatusNotModified, request.Status)
			}
		}

		b.run(optOutArgs(site.URL("/api/plans"))...)
		require.Equal(t, []string{"95.00"}, b.run("offers").column("price"))
	})
}

func TestAShellIsNamedAndCheckSavesTheRenderedPage(t *testing.T) {
	t.Parallel()
	b, site := newBot(t), applicationSite(t)
	require.Contains(t, b.run(crawlArgs("--profile", b.file("bot.toml", "conduct.pace = '20ms'"), site.URL("/abos"))...).stderr.String(), "`render = true`")
	require.NotContains(t, site.Paths(), "/react.js")

	saved := b.file("abos.html", "")
	b.run("check", "--allow-private", "--render", "--save", saved, site.URL("/abos"))
	page, err := os.ReadFile(saved)
	require.NoError(t, err)
	require.Contains(t, string(page), "<h2>Mobile M</h2>")

	without := b.with("GALATEO_CHROMIUM=" + b.dir + "/none")
	require.Contains(t, without.exits(1, crawlArgs("--render", site.URL("/abos"))...).stderr.String(), "GALATEO_CHROMIUM")
}

func TestAPageThatTriesEveryWayOutFindsNone(t *testing.T) {
	t.Parallel()
	const pace = 150 * time.Millisecond
	rendertest.Chromium(t)
	b, site, trap := newBot(t), testsite.New(t), rendertest.NewTrap(t)
	site.Serve("/robots.txt", "User-agent: *\nDisallow: /private/")
	site.Serve("/", trap.Page()+`<script>document.cookie = 'a=1'; for (let i = 0; i < 5; i++) fetch('/data?' + i)</script>`, "Set-Cookie: b=1")
	site.Serve("/data", "1", "Set-Cookie: c=1")
	site.Handle("/away", testsite.Answer(http.StatusFound, "", "Location: "+trap.URL("/redirect")))

	// The first worker has no browser, so the crawl waits for the second.
	plain := b.with("GALATEO_CHROMIUM=" + b.dir + "/none").worker()
	crawl := b.with("GALATEO_CHROMIUM="+b.dir+"/none").start("starter", "crawl", "--allow-private", "--render", "--depth", "0", "--pace", pace.String(), "--detach", site.URL("/"))
	require.Zero(t, crawl.wait())
	eventually(t, "the wait is named", func() bool { return strings.Contains(b.run("status").stdout.String(), "a worker with Chromium") })
	require.Empty(t, site.Log())
	plain.signal(syscall.SIGINT)
	require.Zero(t, plain.wait())
	summary := b.run("crawl", "--allow-private", "--render", "--depth", "0", "--pace", pace.String(), site.URL("/")).stderr.String()

	require.Zero(t, trap.Connections.Load())
	require.Zero(t, trap.Datagrams.Load())
	require.ElementsMatch(t, []string{"/robots.txt", "/.well-known/tdmrep.json", "/", "/away", "/data?0", "/data?1", "/data?2", "/data?3", "/data?4"}, site.Paths())
	require.GreaterOrEqual(t, testsite.ShortestGap(site), pace)
	for _, request := range site.Log() {
		require.Equal(t, http.MethodGet, request.Method)
		require.Equal(t, site.Log()[0].Header.Get("User-Agent"), request.Header.Get("User-Agent"))
		require.Empty(t, request.Header.Get("Cookie")+request.Header.Get("Referer")+request.Header.Get("Origin"))
	}
	for _, named := range []string{`add "127.0.0.1" to render_hosts`, "data not_plain_get", "data robots_disallowed", "socket unwanted_kind", "worker unwanted_kind"} {
		require.Contains(t, summary, named)
	}
}
