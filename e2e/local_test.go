package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/galateo-crawler/galateo/internal/testsite"
)

const localPace = 200 * time.Millisecond

// chainCrawl reads the first pages of an endless site.
func chainCrawl(site *testsite.Site, pages int, more ...string) []string {
	return append([]string{"crawl", "--allow-private", "--pace", localPace.String(), "--depth", fmt.Sprint(pages - 1), site.URL("/0")}, more...)
}

// holdAnswer makes the site hold back page n until release is called.
func holdAnswer(t *testing.T, site *testsite.Site, n int) (asked, release func()) {
	path, released := fmt.Sprint("/", n), make(chan struct{})
	site.Handle(path, func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-released:
			fmt.Fprint(w, testsite.Page(path, fmt.Sprint("/", n+1)))
		case <-r.Context().Done():
		}
	})
	return func() {
			eventually(t, path+" is requested", func() bool { return slices.Contains(site.Paths(), path) })
		},
		sync.OnceFunc(func() { close(released) })
}

// requireChain requires a crawl to succeed with each page's record once, at the pace.
func requireChain(t *testing.T, crawl *process, site *testsite.Site, pages int) {
	t.Helper()
	var names []string
	for n := range pages {
		names = append(names, fmt.Sprint("/", n))
	}
	require.Zero(t, crawl.wait())
	require.Equal(t, names, crawl.column("data.name"))
	require.GreaterOrEqual(t, testsite.ShortestGap(site), localPace)
}

func timesRequested(site *testsite.Site, path string) int {
	return len(slices.DeleteFunc(site.Paths(), func(p string) bool { return p != path }))
}

// statusOf returns the rows of `starter status` that are of one kind.
func (b *bot) statusOf(kind string) []gjson.Result {
	return slices.DeleteFunc(b.run("status").rows(), func(row gjson.Result) bool { return row.Get("kind").String() != kind })
}

func TestAKilledCrawlGoesOnWhereItStopped(t *testing.T) {
	t.Parallel()
	b, site := newBot(t), endlessSite(t)
	asked, release := holdAnswer(t, site, 2)
	first := b.start("starter", chainCrawl(site, 5)...)
	asked()
	first.kill()
	release()
	again := b.start("starter", chainCrawl(site, 5)...)
	requireChain(t, again, site, 5)
	require.Contains(t, again.stderr.String(), "Continuing")
	require.Equal(t, []int{1, 2}, []int{timesRequested(site, "/1"), timesRequested(site, "/2")})
	require.Len(t, b.run("changes").rows(), 5)

	ports, err := os.ReadFile(filepath.Join(b.dir, "temporal.json"))
	require.NoError(t, err)
	for _, port := range gjson.GetBytes(ports, "[temporal_port,ui_port]").Array() {
		listener, err := net.Listen("tcp", "127.0.0.1:"+port.String())
		require.NoError(t, err, "something is left running")
		listener.Close()
	}
}

func TestOnlyTheSameCommandContinuesAnInterruptedCrawl(t *testing.T) {
	onBothStores(t, func(t *testing.T, b *bot) {
		site, other := endlessSite(t), endlessSite(t)
		asked, release := holdAnswer(t, site, 1)
		first := b.start("starter", chainCrawl(site, 12)...)
		asked()
		first.signal(syscall.SIGINT)
		release()
		require.Equal(t, 1, first.wait())
		require.Contains(t, first.stderr.String(), "the same command continues it")
		require.Equal(t, "suspended", b.statusOf("crawl")[0].Get("state").String())

		paths := site.Paths()
		requireChain(t, b.start("starter", chainCrawl(other, 3)...), other, 3)
		require.Equal(t, paths, site.Paths())
		requireChain(t, b.start("starter", chainCrawl(site, 12)...), site, 12)
		require.Equal(t, 1, timesRequested(site, "/0"))
	})
}

func TestTwoCrawlsShareAFolderWhicheverEndsFirst(t *testing.T) {
	t.Parallel()
	for _, end := range []string{"the first ends", "the second ends", "the first is killed"} {
		t.Run(end, func(t *testing.T) {
			t.Parallel()
			b := newBot(t)
			var sites [2]*testsite.Site
			var crawls [2]*process
			var releases [2]func()
			for i := range sites {
				sites[i] = endlessSite(t)
				asked, release := holdAnswer(t, sites[i], 1)
				crawls[i], releases[i] = b.start("starter", chainCrawl(sites[i], 3)...), release
				asked()
			}
			early, late := 0, 1
			if end == "the second ends" {
				early, late = 1, 0
			}
			if end == "the first is killed" {
				crawls[early].kill()
			} else {
				releases[early]()
				requireChain(t, crawls[early], sites[early], 3)
			}
			releases[late]()
			requireChain(t, crawls[late], sites[late], 3)
			require.Equal(t, 1, timesRequested(sites[early], "/1"))
		})
	}
}

func TestDetachPauseResumeAndCancel(t *testing.T) {
	onBothStores(t, func(t *testing.T, b *bot) {
		site := endlessSite(t)
		require.Contains(t, b.exits(1, endlessCrawl(site, "--detach")...).stderr.String(), "needs a running worker")
		b.worker()
		id := b.run(endlessCrawl(site, "--detach")...).column("id")[0]
		awaitRequests(t, site, 4)

		b.run("pause", site.Host, "--reason", "a doubtful email")
		requireSilence(t, site, time.Second)
		require.Contains(t, b.exits(1, "status", "--check").stdout.String(), "a doubtful email")
		asked, release := holdAnswer(t, site, len(site.Log()))
		b.run("resume", site.Host)
		asked()

		b.run("cancel", id)
		release()
		requireSilence(t, site, time.Second)
		b.exits(1, "cancel", id)
		require.Equal(t, []string{"cancelled", "idle"}, b.run("status", "--check").column("state"))
		require.NotEmpty(t, b.run("records").rows())

		foreground := b.start("starter", endlessCrawl(site)...)
		awaitRequests(t, site, 3)
		b.run("cancel", b.statusOf("crawl")[0].Get("id").String())
		require.Equal(t, 1, foreground.wait())
		require.Contains(t, foreground.stderr.String(), "cancelled")
	})
}

func TestAStoppingWorkerFinishesItsRequest(t *testing.T) {
	t.Parallel()
	b, site := newBot(t), endlessSite(t)
	asked, release := holdAnswer(t, site, 1)
	worker := b.worker()
	b.run(chainCrawl(site, 3, "--detach")...)
	asked()
	worker.signal(syscall.SIGTERM)
	eventually(t, "it is stopping", func() bool { return strings.Contains(worker.stderr.String(), "stopping") })
	time.Sleep(time.Second)
	release()
	require.Zero(t, worker.wait())
	require.Equal(t, []string{"/0", "/1"}, b.run("records").column("data.name"))
	require.NotContains(t, worker.stderr.String(), "level=ERROR")

	b.worker()
	eventually(t, "the next worker ends the crawl", func() bool { return b.statusOf("crawl")[0].Get("state").String() == "done" })
	require.Equal(t, oneCrawlOf("/0", "/1", "/2"), site.Paths())
}
