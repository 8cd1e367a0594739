package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/internal/pgtest"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

const (
	workflowRunning  = enums.WORKFLOW_EXECUTION_STATUS_RUNNING
	workflowCanceled = enums.WORKFLOW_EXECUTION_STATUS_CANCELED
)

// endlessSite has the pages /0, /1 and so on, each linked to the next.
func endlessSite(t *testing.T) *testsite.Site {
	site := testsite.New(t)
	site.Handle("*", func(w http.ResponseWriter, r *http.Request) {
		if n, err := strconv.Atoi(r.URL.Path[1:]); err != nil {
			http.NotFound(w, r)
		} else {
			fmt.Fprint(w, testsite.Page(r.URL.Path, fmt.Sprint("/", n+1)))
		}
	})
	return site
}

func endlessCrawl(site *testsite.Site, more ...string) []string {
	return append([]string{"crawl", "--allow-private", "--pace", "100ms", "--depth", "5000", "--max-pages", "5000", site.URL("/0")}, more...)
}

// awaitRequests waits for n requests more.
func awaitRequests(t *testing.T, site *testsite.Site, n int) {
	t.Helper()
	n += len(site.Log())
	eventually(t, "the site gets requests", func() bool { return len(site.Log()) >= n })
}

// requireSilence requires that a site gets no request for a while.
func requireSilence(t *testing.T, site *testsite.Site, during time.Duration) {
	t.Helper()
	before := site.Paths()
	time.Sleep(during)
	require.Equal(t, before, site.Paths())
}

// optOut sends the signal as the Temporal UI does, with this JSON or with no payload.
func (o *outsideTemporal) optOut(host, payload string) {
	request := &workflowservice.SignalWorkflowExecutionRequest{
		Namespace: "default", WorkflowExecution: &common.WorkflowExecution{WorkflowId: activities.HostID(host)}, SignalName: activities.OptOutSignal,
	}
	if payload != "" {
		request.Input = &common.Payloads{Payloads: []*common.Payload{{Metadata: map[string][]byte{"encoding": []byte("json/plain")}, Data: []byte(payload)}}}
	}
	_, err := o.WorkflowService().SignalWorkflowExecution(o.own.tb.Context(), request)
	require.NoError(o.own.tb, err)
}

func TestOptOutSignal(t *testing.T) {
	t.Parallel()
	temporal := newOutsideTemporal(t)
	b := temporal.bot(pgtest.Database(t))
	b.worker()
	site, db := endlessSite(t), b.database()
	id := activities.HostID(site.Host)
	awaitEntries := func(want int) {
		sent := time.Now()
		for n := 0; n < want; time.Sleep(5 * time.Millisecond) {
			require.NoError(t, db.QueryRow(`SELECT count(*) FROM opt_outs`).Scan(&n))
			require.Less(t, time.Since(sent), patience)
		}
		t.Logf("the signal was in the register after %s", time.Since(sent))
	}
	b.run(endlessCrawl(site, "--every", "1h")...)
	awaitRequests(t, site, 5)

	temporal.optOut(site.Host, `{"path": "/1"}`)
	eventually(t, "the typo pauses the host", func() bool { return b.run("status", site.Host).column("state")[0] == "paused" })
	require.Contains(t, b.exits(1, "status", "--check").stdout.String(), "not understood")
	time.Sleep(time.Second)
	requireSilence(t, site, time.Second)
	require.Empty(t, b.run("optout", "list").rows())
	b.run("resume", site.Host)
	awaitRequests(t, site, 2)

	temporal.optOut(site.Host, `{"paths": ["/0", "/tarife/"], "by": "support", "reason": "email"}`)
	awaitEntries(2)
	awaitRequests(t, site, 3)
	eventually(t, "the page is withdrawn", func() bool { return !slices.Contains(b.run("records").column("data.name"), "/0") })
	require.Equal(t, []string{`["support","email","signal"]`, `["support","email","signal"]`}, b.run("optout", "list").column("[by,reason,how]"))

	b.run("crawl", "--allow-private", "--every", "1h", "--pace", "100ms", "--depth", "5000", site.URL("/1"))
	temporal.optOut(site.Host, "")
	awaitEntries(3)
	temporal.awaitStatus(id, workflowCanceled)
	paths := site.Paths()
	require.Empty(t, b.run("records").rows())
	require.NotContains(t, b.run("status").column("kind"), "schedule")

	// A reset to before all signals, which are not sent again.
	_, err := temporal.ResetWorkflowExecution(t.Context(), &workflowservice.ResetWorkflowExecutionRequest{
		Namespace: "default", WorkflowExecution: &common.WorkflowExecution{WorkflowId: id}, RequestId: "reset",
		WorkflowTaskFinishEventId: temporal.firstTaskEnd(id),
		ResetReapplyExcludeTypes:  []enums.ResetReapplyExcludeType{enums.RESET_REAPPLY_EXCLUDE_TYPE_SIGNAL},
	})
	require.NoError(t, err)
	temporal.awaitStatus(id, workflowCanceled)
	require.Equal(t, paths, site.Paths())

	// Pausing gives a host a workflow, and sends it nothing.
	for _, host := range []string{"park.example", "shop.park.example", "skatepark.example"} {
		b.run("pause", host)
		temporal.awaitStatus(activities.HostID(host), workflowRunning)
	}
	temporal.optOut("park.example", "{}")
	temporal.awaitStatus("host/park.example", workflowCanceled)
	temporal.awaitStatus("host/shop.park.example", workflowCanceled)
	temporal.awaitStatus("host/skatepark.example", workflowRunning)
	b.run(optOutArgs("skatepark.example")...)
	temporal.awaitStatus("host/skatepark.example", workflowCanceled)
}

func (o *outsideTemporal) firstTaskEnd(id string) int64 {
	for _, event := range o.history(id).Events {
		if event.EventType == enums.EVENT_TYPE_WORKFLOW_TASK_COMPLETED {
			return event.EventId
		}
	}
	return 0
}

func TestOptOutSignalOvertakesAQueuedActivity(t *testing.T) {
	t.Parallel()
	temporal := newOutsideTemporal(t)
	b := temporal.bot(pgtest.Database(t))
	// With 50 slots, some of these wait in the queue.
	worker := b.worker("--slots", "50")
	sites, crawl := map[string]*testsite.Site{}, []string{}
	var site *testsite.Site
	for range 60 {
		site = endlessSite(t)
		sites[site.Host], crawl = site, append(crawl, site.URL("/0"))
	}
	b.run(append(endlessCrawl(site, crawl...), "--detach", "--pace", "1s")...)
	eventually(t, "every slot reads pages", func() bool {
		reading := 0
		for _, site := range sites {
			reading += min(1, timesRequested(site, "/1"))
		}
		return reading >= 50
	})
	worker.kill()

	var queued []*testsite.Site
	for host, site := range sites {
		found, err := temporal.DescribeWorkflowExecution(t.Context(), activities.HostID(host), "")
		if err == nil && len(found.PendingActivities) > 0 && found.PendingActivities[0].State == enums.PENDING_ACTIVITY_STATE_SCHEDULED {
			temporal.optOut(host, "")
			queued = append(queued, site)
		}
	}
	require.NotEmpty(t, queued)
	time.Sleep(time.Second) // for their next slots to come
	restarted := time.Now()
	b.worker()
	for _, site := range queued {
		temporal.awaitStatus(activities.HostID(site.Host), workflowCanceled)
		for _, request := range site.Log() {
			require.True(t, request.Start.Before(restarted), "%s was requested", site.URL(request.Path))
		}
	}
}

func TestOptOutSignalReachesAFrozenWorkerBeforeItsNextRequest(t *testing.T) {
	t.Parallel()
	temporal := newOutsideTemporal(t)
	b := temporal.bot(pgtest.Database(t))
	worker, site := b.worker(), endlessSite(t)
	b.run(endlessCrawl(site, "--detach", "--pace", "2s")...)
	awaitRequests(t, site, 3)
	worker.signal(syscall.SIGSTOP)
	temporal.optOut(site.Host, "")
	time.Sleep(3 * time.Second)
	paths := site.Paths()
	worker.signal(syscall.SIGCONT)
	temporal.awaitStatus(activities.HostID(site.Host), workflowCanceled)
	require.Equal(t, paths, site.Paths())
}

func TestCancelledAndTerminatedHostsComeBackAndAreNotOptOuts(t *testing.T) {
	t.Parallel()
	temporal := newOutsideTemporal(t)
	b := temporal.bot(pgtest.Database(t))
	b.worker()
	cancelled, terminated := testsite.New(t), testsite.New(t)
	for _, site := range []*testsite.Site{cancelled, terminated} {
		site.Serve("/robots.txt", "User-agent: *\nCrawl-delay: 3\n", "Content-Type: text/plain")
		site.Serve("/", testsite.Page("Home"))
	}
	crawl := b.start("starter", crawlArgs(cancelled.URL("/"), terminated.URL("/"))...)
	eventually(t, "both wait", func() bool { return strings.Count(b.run("status").stdout.String(), "Crawl-delay") == 2 })
	require.NoError(t, temporal.CancelWorkflow(t.Context(), activities.HostID(cancelled.Host), ""))
	require.NoError(t, temporal.TerminateWorkflow(t.Context(), activities.HostID(terminated.Host), "", "by hand"))
	require.Zero(t, crawl.wait())
	require.Len(t, crawl.rows(), 2)
	require.Empty(t, b.run("optout", "list").rows())
	require.GreaterOrEqual(t, min(testsite.ShortestGap(cancelled), testsite.ShortestGap(terminated)), 3*time.Second)
}
