package crawl_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/crawl"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/gate"
	"github.com/galateo-crawler/galateo/internal/pgtest"
	"github.com/galateo-crawler/galateo/internal/schedule"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/testsite"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// turns works on a host until it is idle or has to wait.
func (r *rig) turns(site *testsite.Site) crawl.Step {
	step := crawl.Step{Do: crawl.ReadRobots}
	for step.Do != crawl.Idle && step.Wait == 0 && step.Unrecorded == nil {
		var err error
		step, err = r.crawler.Run(r.t.Context(), crawl.Turn{Host: site.Host, Do: step.Do})
		require.NoError(r.t, err)
	}
	return step
}

func (r *rig) wait(site *testsite.Site) time.Duration {
	step, _ := r.crawler.Plan(r.t.Context(), site.Host) // none while the store is down
	return step.Wait
}

func TestAWaitAskedForWhileTheStoreIsDownIsStoredOnceItIsBack(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	server, err := pgtest.New()
	pgtest.Require(t, err)
	defer server.Close()
	r.store, err = store.OpenPostgres(t.Context(), server.URL("postgres"), true)
	require.NoError(t, err)
	defer r.store.Close()
	r.crawler = crawl.New(r.store, gate.New(r.store, ""))
	stopped := make(chan struct{})
	site.Handle("/", func(w http.ResponseWriter, request *http.Request) {
		server.Stop()
		close(stopped)
		testsite.Answer(http.StatusTooManyRequests, "", "Retry-After: 240")(w, request)
	})
	r.begin(site.URL("/"))
	step := r.turns(site)
	require.Equal(t, 240*time.Second, step.Unrecorded.Wait, "for the workflow to keep")
	<-stopped
	require.NoError(t, server.Start())
	require.Eventually(t, func() bool { return r.wait(site) > 3*time.Minute }, time.Minute, 50*time.Millisecond)
}

func TestNoWaitOutlastsItsCauseAfterTheClockWasAhead(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	site.Handle("/", inTurn(testsite.Answer(http.StatusTooManyRequests, "", "Retry-After: 60"), testsite.Answer(http.StatusOK, testsite.Page("Park"))))
	require.NoError(t, r.store.Rewind(t.Context()))
	r.store.Advance(24 * time.Hour)
	r.repeat(time.Hour, site.URL("/"))
	require.NoError(t, app.BeginDueRuns(t.Context(), r.store))
	r.turns(site)
	r.store.Advance(-24 * time.Hour)
	require.Greater(t, r.wait(site), 24*time.Hour)

	require.NoError(t, r.store.Rewind(t.Context()))
	require.InDelta(t, 60, r.wait(site).Seconds(), 10)
	r.store.Advance(time.Minute + time.Second)
	require.Equal(t, crawl.Idle, r.turns(site).Do)
	require.Equal(t, []string{site.URL("/")}, r.sources())
	schedules, err := r.store.Schedules.List(t.Context())
	require.NoError(t, err)
	require.WithinDuration(t, time.Now(), schedules[0].Due, time.Hour)
}

func (r *rig) repeat(every time.Duration, seeds ...string) {
	var request schedule.Request
	for _, seed := range seeds {
		spec := frontier.Spec{Seeds: []weburl.URL{weburl.MustParse(seed)}, Depth: new(0), AllowPrivate: true, Pace: r.order.Pace}
		request.Schedules = append(request.Schedules, schedule.Of(spec, every))
	}
	_, err := r.store.Settings.SetUp(r.t.Context(), store.Setup{Request: request})
	require.NoError(r.t, err)
}

func TestSchedulesThatOverloadAHostAreAllReadAlike(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	site.Serve(robotsTxt, "User-agent: *\nCrawl-delay: 2\n")
	var seeds []string
	for i := range 30 {
		seeds = append(seeds, site.URL(fmt.Sprint("/", i)))
	}
	r.repeat(10*time.Second, seeds...)
	for step := (crawl.Step{Do: crawl.ReadRobots}); len(pagesOf(site)) < 3*len(seeds); {
		r.store.Advance(step.Wait)
		_, err := r.store.Wakes.ClaimCrawls(t.Context(), 100)
		require.NoError(t, err)
		require.NoError(t, app.BeginDueRuns(t.Context(), r.store))
		step, err = r.crawler.Run(t.Context(), crawl.Turn{Host: site.Host, Do: step.Do})
		require.NoError(t, err)
		require.Less(t, len(site.Log()), 1000)
	}
	times := map[string]int{}
	for _, path := range pagesOf(site) {
		times[path]++
	}
	for i := range seeds {
		require.InDelta(t, 3, times[fmt.Sprint("/", i)], 1, "%v", times)
	}
}
