package crawl_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/crawl"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/gate"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/testsite"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

const (
	robotsTxt  = "/robots.txt"
	sitemapXML = "/sitemap.xml"
	tdmJSON    = "/.well-known/tdmrep.json"
)

// rig crawls without Temporal, and skips each wait that a workflow would take
// by moving the store's clock.
type rig struct {
	t       *testing.T
	store   *store.Store
	gate    *gate.Gate
	crawler *crawl.Crawler
	// order is the scope of the next crawl, and last the ID of the one before.
	order frontier.Spec
	last  string
	// beforeWork, if set, runs once a crawl is laid out.
	beforeWork func()
}

// newRig returns a bot called ParkBot. more goes on in its [bot] table.
func newRig(t *testing.T, more string) *rig {
	t.Parallel()
	dir := t.TempDir()
	s, err := store.OpenSQLite(t.Context(), filepath.Join(dir, "store.db"))
	require.NoError(t, err)
	t.Cleanup(s.Close)
	g := gate.New(s, filepath.Join(dir, "keys.json"))
	r := &rig{t: t, store: s, gate: g, crawler: crawl.New(s, g)}
	r.order = frontier.Spec{AllowPrivate: true, Pace: new(profile.Duration(0))}
	r.apply(more)
	return r
}

func (r *rig) apply(more string) {
	p, err := profile.Parse([]byte("[bot]\ntoken = 'ParkBot'\n" + more))
	require.NoError(r.t, err)
	require.NoError(r.t, r.store.Settings.ApplyProfile(r.t.Context(), p, false))
}

func (r *rig) begin(seeds ...string) {
	r.t.Helper()
	ctx, order := r.t.Context(), r.order
	for _, seed := range seeds {
		order.Seeds = append(order.Seeds, weburl.MustParse(seed))
	}
	p, err := r.store.Settings.Profile(ctx)
	require.NoError(r.t, err)
	r.store.Advance(time.Second)
	begun, _, err := r.store.Crawls.Begin(ctx, store.NewCrawl{Plan: order.Plan(p)})
	require.NoError(r.t, err)
	r.last = begun.ID
}

func (r *rig) crawl(seeds ...string) {
	r.t.Helper()
	ctx := r.t.Context()
	if r.begin(seeds...); r.beforeWork != nil {
		r.beforeWork()
	}
	for turns := 0; ; {
		hosts, err := r.store.Crawls.OpenHosts(ctx, r.last)
		require.NoError(r.t, err)
		if len(hosts) == 0 {
			break
		}
		for step := (crawl.Step{Do: crawl.ReadRobots}); step.Do == crawl.ReadRobots || step.Do == crawl.ReadPages || step.Do == crawl.Render; turns++ {
			require.Less(r.t, turns, 300, "the crawl does not end")
			r.store.Advance(step.Wait)
			step, err = r.crawler.Run(ctx, crawl.Turn{Host: hosts[0], Do: step.Do})
			require.NoError(r.t, err)
		}
	}
	ended, err := r.store.Crawls.Conclude(ctx, r.last)
	require.NoError(r.t, err)
	require.Equal(r.t, store.Done, ended.State)
}

func (r *rig) optOut(target string) {
	parsed, err := weburl.ParseTarget(target)
	require.NoError(r.t, err)
	_, err = app.OptOut(r.t.Context(), r.store, politeness.OptOut{Target: parsed, By: "support", Reason: "email", How: "cli"})
	require.NoError(r.t, err)
}

// entries returns the last crawl's log for a URL.
func (r *rig) entries(url string) (list []store.LogEntry) {
	require.NoError(r.t, r.store.Log.List(r.t.Context(), store.Filter{}, false, func(e store.LogEntry) error {
		if e.Crawl == r.last && e.URL == url && e.Reason != reason.NotSent {
			list = append(list, e)
		}
		return nil
	}))
	return list
}

// ended requires the last word on a URL in the last crawl.
func (r *rig) ended(url string, want reason.Reason) {
	r.t.Helper()
	list := r.entries(url)
	require.NotEmpty(r.t, list, "%s is not in the log", url)
	require.Equal(r.t, want, list[len(list)-1].Reason, "%+v", list)
}

// silences returns the gaps between the requests for a URL, on the store's clock.
func (r *rig) silences(url string) (gaps []time.Duration) {
	list := r.entries(url)
	for i := 1; i < len(list); i++ {
		gaps = append(gaps, list[i].At.Sub(list[i-1].EndedAt))
	}
	return gaps
}

// sources returns the URLs of the stored records, sorted.
func (r *rig) sources() (urls []string) {
	require.NoError(r.t, r.store.Records.List(r.t.Context(), store.Filter{}, false, func(record store.Record) error {
		urls = append(urls, record.Source.URL)
		return nil
	}))
	slices.Sort(urls)
	return urls
}

// cooldown returns how long a host cools down after its last response.
func (r *rig) cooldown(site *testsite.Site) time.Duration {
	work, err := r.store.Frontier.Work(r.t.Context(), site.Host)
	require.NoError(r.t, err)
	return max(work.Host.CooldownUntil.Sub(work.Host.LastEnd).Round(time.Second), 0)
}

// pagesOf returns the requested paths other than the rule files' and the usual sitemap's.
func pagesOf(site *testsite.Site) []string {
	return slices.DeleteFunc(append([]string{}, site.Paths()...), func(path string) bool { return path == robotsTxt || path == tdmJSON || path == sitemapXML })
}

// parkSite returns a site with a record on every path, and no rule files or sitemap.
func parkSite(t *testing.T) *testsite.Site {
	site := testsite.New(t)
	site.Serve("*", testsite.Page("Park"))
	site.Handle(robotsTxt, http.NotFound)
	site.Handle(tdmJSON, http.NotFound)
	site.Handle(sitemapXML, http.NotFound)
	return site
}

func redirectTo(status int, location string) http.HandlerFunc {
	return testsite.Answer(status, "", "Location: "+location)
}

// inTurn answers with each handler once, and then stays with the last.
func inTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var calls atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(calls.Add(1)), len(handlers))-1](w, r)
	}
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func breakOff(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", "1000")
	_, _ = io.WriteString(w, "<!-- the start")
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	w.Close()
	return packed.String()
}
