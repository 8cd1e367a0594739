package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/internal/engine/embedded"
	"github.com/galateo-crawler/galateo/internal/pgtest"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

// slowSites returns their home pages, and how many requests for those were in flight at most.
func slowSites(t *testing.T, n int, answerTime time.Duration) (seeds []string, most func() int) {
	var mu sync.Mutex
	var inFlight, peak int
	count := func(change int) int {
		mu.Lock()
		defer mu.Unlock()
		inFlight += change
		peak = max(peak, inFlight)
		return peak
	}
	for range n {
		site := testsite.New(t)
		site.Handle("/", func(w http.ResponseWriter, r *http.Request) {
			count(1)
			time.Sleep(answerTime)
			count(-1)
			testsite.Answer(http.StatusOK, testsite.Page("Park"))(w, r)
		})
		seeds = append(seeds, site.URL("/"))
	}
	return seeds, func() int { return count(0) }
}

func TestTenSlotsMeanTen(t *testing.T) {
	t.Parallel()
	b := newBot(t)
	b.worker("--slots", "10")
	seeds, most := slowSites(t, 40, time.Second)
	require.Len(t, b.run(crawlArgs(seeds...)...).rows(), len(seeds))
	require.LessOrEqual(t, most(), 10)
	require.Greater(t, most(), 1)
}

func TestHostsWaitTheirTurnWhenFilesAreFew(t *testing.T) {
	t.Parallel()
	b := newBot(t)
	b.openFiles = 200
	seeds, most := slowSites(t, 220, 500*time.Millisecond)
	require.Len(t, b.run(crawlArgs(seeds...)...).rows(), len(seeds))
	require.Less(t, most(), 50)
	require.NotContains(t, b.run("log").stdout.String(), "network_error")
}

func TestBehindPgBouncer(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"session", "transaction"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			b := newBot(t).with("GALATEO_DATABASE_URL=" + pgtest.Bouncer(t, mode))
			b.worker()
			seeds, _ := slowSites(t, 20, 0)
			require.Len(t, b.run(crawlArgs(seeds...)...).rows(), len(seeds))
			b.run(optOutArgs(seeds[0])...)
			require.Len(t, b.run("records").rows(), len(seeds)-1)
			b.run("status", "--check")
		})
	}
}

func TestAHostOfTheLongestNameHasAWorkflow(t *testing.T) {
	t.Parallel()
	name := strings.Repeat(strings.Repeat("a", 60)+".", 4) + "b.example"
	require.Len(t, name, 253)
	require.LessOrEqual(t, len(activities.HostID(name)), 255)
	require.NotEqual(t, activities.HostID(name), activities.HostID(strings.Replace(name, "b.", "c.", 1)))
	temporal := newOutsideTemporal(t)
	b := temporal.bot(pgtest.Database(t))
	b.worker()
	b.run("pause", name) // which wakes it, and looks no name up
	require.Equal(t, []string{activities.HostID(name)}, temporal.find("GalateoState = 'paused'"))
}

func TestTheTemporalUIAnswersToLoopbackNamesOnly(t *testing.T) {
	t.Parallel()
	b := newBot(t)
	b.worker()
	ui, err := url.Parse(embedded.Published(b.dir).UIURL())
	require.NoError(t, err)
	for host, status := range map[string]int{ui.Host: http.StatusOK, "localhost": http.StatusOK, "other.example": http.StatusForbidden} {
		for _, path := range []string{"/", "/api/v1/namespaces"} {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, ui.String()+path, nil)
			require.NoError(t, err)
			request.Host = host
			answer, err := http.DefaultClient.Do(request)
			require.NoError(t, err)
			answer.Body.Close()
			require.Equal(t, status, answer.StatusCode, host+path)
		}
	}
}

func TestACrawlDelayIsKeptByQuickTurnsAndSlowOnes(t *testing.T) {
	t.Parallel()
	b, site := newBot(t), testsite.New(t)
	pages := strings.Fields("/1 /2 /3 /slow /4 /5")
	site.Serve("/robots.txt", "User-agent: *\nCrawl-delay: 1\n", "Content-Type: text/plain")
	site.Serve("/", testsite.Page("Home", pages...))
	for _, path := range pages {
		site.Handle(path, func(w http.ResponseWriter, r *http.Request) {
			if path == "/slow" {
				time.Sleep(2 * time.Second)
			}
			testsite.Answer(http.StatusOK, testsite.Page(path))(w, r)
		})
	}
	require.Len(t, b.run(crawlArgs(site.URL("/"))...).rows(), 1+len(pages))
	require.Equal(t, 1, timesRequested(site, "/slow"))
	require.GreaterOrEqual(t, testsite.ShortestGap(site), time.Second)
}
