package crawl_test

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/testsite"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

const quickPace = "[conduct]\npace = '20ms'\n"

func (r *rig) check(url string) app.Checked {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), time.Minute)
	defer cancel()
	probe, err := app.Check(ctx, r.store, r.gate, weburl.MustParse(url), true, nil)
	require.NoError(r.t, err)
	return probe
}

func (r *rig) attention() app.Attention {
	a, err := app.NeedsAttention(r.t.Context(), r.store, "", "")
	require.NoError(r.t, err)
	return a
}

func TestACheckGetsItsTurnBesideACrawl(t *testing.T) {
	r, site := newRig(t, "[conduct]\npace = '200ms'\n"), parkSite(t)
	site.Handle("*", func(w http.ResponseWriter, req *http.Request) {
		n, _ := strconv.Atoi(req.URL.Path[1:])
		testsite.Answer(200, testsite.Page("Park", fmt.Sprint("/", n+1)))(w, req)
	})
	p, err := r.store.Settings.Profile(t.Context())
	require.NoError(t, err)
	begun, _, err := r.store.Crawls.Begin(t.Context(), store.NewCrawl{Plan: frontier.Spec{
		Seeds: []weburl.URL{weburl.MustParse(site.URL("/0"))}, Depth: new(5000), MaxPages: new(5000), AllowPrivate: true, Pace: new(profile.Duration(10 * time.Millisecond)),
	}.Plan(p)})
	require.NoError(t, err)
	driven := make(chan error, 1)
	go func() { driven <- r.crawler.Drive(t.Context(), begun.ID) }()
	awaitPages := func(n int) {
		require.Eventually(t, func() bool { return len(pagesOf(site)) >= n }, time.Minute, 10*time.Millisecond)
	}
	awaitPages(3)
	require.True(t, r.check(site.URL("/checked")).Allowed)
	awaitPages(len(pagesOf(site)) + 3)
	require.NoError(t, r.store.Crawls.Cancel(t.Context(), begun.ID))
	require.NoError(t, <-driven)

	seen := map[string]bool{}
	for _, path := range pagesOf(site) {
		require.False(t, seen[path], "%s was requested twice", path)
		seen[path] = true
	}
}

func TestATurnKeepsItsConnectionWhenItStartsAgain(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	site.Handle("/", inTurn(func(w http.ResponseWriter, req *http.Request) {
		work, _ := r.store.Frontier.Work(req.Context(), site.Host)
		_, _ = r.store.Commit(req.Context(), store.Commit{Host: work.Host})
		testsite.Answer(200, testsite.Page("Stale"))(w, req)
	}, testsite.Answer(200, testsite.Page("Park"))))
	r.crawl(site.URL("/"))
	var from []string
	for _, request := range site.Log() {
		if request.Path == "/" {
			from = append(from, request.Remote)
		}
	}
	require.Len(t, from, 2)
	require.Equal(t, from[0], from[1])
}

func TestACheckOutlastsItsHold(t *testing.T) {
	r, site := newRig(t, quickPace), parkSite(t)
	site.Handle(tdmJSON, inTurn(func(w http.ResponseWriter, req *http.Request) {
		r.store.Advance(time.Hour)
		http.NotFound(w, req)
	}, http.NotFound))
	require.True(t, r.check(site.URL("/")).Allowed)
}

func TestACheckOfAPausedHostSaysSo(t *testing.T) {
	r, site := newRig(t, quickPace), parkSite(t)
	require.NoError(t, r.store.Hosts.Pause(t.Context(), site.Host, "asked the sender"))
	require.Equal(t, reason.Paused, r.check(site.URL("/")).Reason)
	require.Empty(t, site.Log())
}

func TestACheckKeepsAnInterfaceFileAndFlagsNothing(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	const file = "name,price,currency,period\nM,10,CHF,month\n"
	site.Serve("/offers.csv", file, "Content-Type: text/csv")
	r.apply(quickPace + fmt.Sprintf("[[site]]\nname = 'plans'\n[site.interface]\nformat = 'csv'\nurl = %q\n", site.URL("/offers.csv")))
	require.Equal(t, file, string(r.check(site.URL("/offers.csv")).Body))
	require.Zero(t, r.attention().BrokenPages)
}

func TestAHostWhoseCrawlFailedNeedsAPersonUntilOneSucceeds(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	site.Handle(robotsTxt, testsite.Answer(500, ""))
	r.crawl(site.URL("/"))
	r.store.Advance(48 * time.Hour)
	require.NoError(t, r.store.Prune(t.Context()))
	require.Equal(t, []app.FailedHost{{Host: site.Host, Why: "nothing was read: robots.txt could not be read"}}, r.attention().FailedHosts)

	site.Serve(robotsTxt, "User-agent: *\nDisallow: /private")
	r.crawl(site.URL("/"))
	require.Empty(t, r.attention().FailedHosts)
	r.crawl(site.URL("/private"))
	require.Empty(t, r.attention().FailedHosts, "that is the site's own wish")

	site.Handle("/busy", testsite.Answer(429, ""))
	r.crawl(site.URL("/"), site.URL("/busy"))
	require.True(t, strings.HasPrefix(r.attention().FailedHosts[0].Why, "it was given up"))
	_, err := r.store.Hosts.Resume(t.Context(), site.Host, "by support")
	require.NoError(t, err)
	require.Empty(t, r.attention().FailedHosts)
}
