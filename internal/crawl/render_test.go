package crawl_test

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/crawl"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/render"
	"github.com/galateo-crawler/galateo/internal/render/rendertest"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/subresource"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

var (
	browser     *render.Pool
	makeBrowser sync.Once
)

func TestMain(m *testing.M) {
	status := m.Run()
	if browser != nil {
		browser.Close()
	}
	os.Exit(status)
}

// ridesScript adds a record for each name in the lists that its page names.
const ridesScript = `for (const list of document.currentScript.dataset.lists.split(' ')) {
	fetch(list.replace('NOW', Date.now())).then(r => r.json()).then(names => names.forEach(name => {
		const markup = Object.assign(document.createElement('script'), {type: 'application/ld+json'});
		markup.textContent = JSON.stringify({'@context': 'https://schema.org', '@type': 'TouristAttraction', name});
		document.head.append(markup);
	}));
}`

const asScript = "Content-Type: text/javascript"

func ridesPage(lists string) string {
	return `<script src="/rides.js" data-lists="` + lists + `"></script>`
}

// newRenderRig returns a rig whose one site is rendered, and may load from a second host.
func newRenderRig(t *testing.T) (r *rig, site, cdn *testsite.Site) {
	program := rendertest.Chromium(t)
	makeBrowser.Do(func() { browser = render.NewPool(program, 2, render.DefaultLimits) })
	site, cdn = testsite.New(t), testsite.New(t)
	r = newRig(t, fmt.Sprintf("[[site]]\nseeds = [%q]\nrender = true\nrender_hosts = [%q]\n", site.URL("/"), cdn.Host))
	r.crawler.Browser = browser
	site.Serve("/rides.js", ridesScript, asScript, "Cache-Control: max-age=600")
	return r, site, cdn
}

func (r *rig) names() (names []string) {
	require.NoError(r.t, r.store.Records.List(r.t.Context(), store.Filter{}, false, func(record store.Record) error {
		_, name, _ := strings.Cut(string(record.Data), `"name":"`)
		name, _, _ = strings.Cut(name, `"`)
		names = append(names, name)
		return nil
	}))
	slices.Sort(names)
	return names
}

func (r *rig) cached(site *testsite.Site) (paths []string) {
	urls, err := r.store.Responses.URLs(r.t.Context(), site.Host)
	require.NoError(r.t, err)
	for _, u := range urls {
		paths = append(paths, u.Path())
	}
	return paths
}

// statuses returns the requests from the nth on, but for rule files and the sitemap, as "200 /path".
func statuses(site *testsite.Site, from int) (list []string) {
	for _, request := range site.Log()[from:] {
		if request.Path != robotsTxt && request.Path != tdmJSON && request.Path != sitemapXML {
			list = append(list, fmt.Sprint(request.Status, " ", request.Path))
		}
	}
	return list
}

func TestScriptsAreSharedAndDataIsRevalidated(t *testing.T) {
	r, site, cdn := newRenderRig(t)
	cdn.Serve("/links.js", `document.write('<a href="/b">b</a>')`, asScript, `ETag: "1"`)
	site.Serve("/", `<script src="`+cdn.URL("/links.js")+`"></script>`+ridesPage("/a.json"), `ETag: "1"`)
	site.Serve("/b", ridesPage("/b.json"), `ETag: "1"`)
	site.Serve("/a.json", `["Wheel"]`, `ETag: "1"`, "Cache-Control: max-age=9000", "X-Robots-Tag: noindex")
	site.Serve("/b.json", `["Flume"]`, `ETag: "1"`, "Cache-Control: no-store")
	r.crawl(site.URL("/"))
	require.Equal(t, []string{"Flume", "Wheel"}, r.names())
	require.Equal(t, []string{"200 /", "200 /rides.js", "200 /a.json", "200 /b", "200 /b.json"}, statuses(site, 0))
	require.Equal(t, []string{robotsTxt, tdmJSON, "/links.js"}, cdn.Paths())
	require.NotContains(t, r.cached(site), "/b.json")

	seen := len(site.Log())
	site.Serve("/b.json", `["Log Flume"]`)
	r.crawl(site.URL("/"))
	require.Equal(t, []string{"Log Flume", "Wheel"}, r.names())
	require.Equal(t, []string{"304 /", "304 /a.json", "304 /b", "200 /b.json"}, statuses(site, seen))
	require.Equal(t, []string{"304 /links.js"}, statuses(cdn, 3))

	r.store.Advance(subresource.CacheLife + time.Hour)
	require.NoError(t, r.store.Prune(t.Context()))
	require.Empty(t, r.cached(site))
}

func TestALongCrawlDelayKeepsNoBrowserWaiting(t *testing.T) {
	r, site, _ := newRenderRig(t)
	site.Serve(robotsTxt, "User-agent: *\nCrawl-delay: 600")
	site.Serve("/", ridesPage("/a.json?t=NOW /moved"))
	site.Serve("/a.json", `["Wheel"]`)
	site.Handle("/moved", redirectTo(http.StatusFound, "/b.json"))
	site.Handle("/b.json", inTurn(testsite.Answer(http.StatusTooManyRequests, ""), testsite.Answer(http.StatusOK, `["Flume"]`)))
	r.crawl(site.URL("/"))
	require.Equal(t, []string{"Flume", "Wheel"}, r.names())
	require.Len(t, pagesOf(site), 6, "nothing but the 429 is asked for twice")
	require.GreaterOrEqual(t, r.silences(site.URL("/b.json"))[0], 10*time.Minute)
}

func TestAPageThatLacksSomethingRemovesNothing(t *testing.T) {
	r, site, _ := newRenderRig(t)
	tracker := testsite.New(t)
	site.Serve("/", `<script src="`+tracker.URL("/t.js")+`"></script>`+ridesPage("/a.json /b.json"))
	site.Serve("/a.json", `["Wheel"]`)
	site.Serve("/b.json", `["Flume", "Swing"]`)
	r.crawl(site.URL("/"))
	site.Serve("/b.json", `["Flume"]`)
	r.crawl(site.URL("/"))
	require.Equal(t, []string{"Flume", "Wheel"}, r.names(), "a tracker that was always refused casts no doubt")

	site.Handle("/b.json", testsite.Answer(http.StatusInternalServerError, ""))
	for range 2 {
		r.crawl(site.URL("/"))
		require.Equal(t, []string{"Flume", "Wheel"}, r.names())
	}
	site.Serve("/", `<script>alert("Welcome")</script>`)
	r.crawl(site.URL("/"))
	r.ended(site.URL("/"), reason.RenderDialog)
	require.Equal(t, []string{"Flume", "Wheel"}, r.names())
	require.Empty(t, tracker.Log())
}

func TestWithdrawalFollowsTheDatasOwnURL(t *testing.T) {
	for name, forbid := range map[string]func(*rig, *testsite.Site){
		"reserved":   func(_ *rig, cdn *testsite.Site) { cdn.Serve("/b.json", `["Flume"]`, "tdm-reservation: 1") },
		"disallowed": func(_ *rig, cdn *testsite.Site) { cdn.Serve(robotsTxt, "User-agent: *\nDisallow: /b") },
		"opted out": func(r *rig, cdn *testsite.Site) {
			r.optOut(cdn.Host + "/b.json")
			require.Empty(r.t, r.names(), "it is immediate")
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, site, cdn := newRenderRig(t)
			site.Serve("/", ridesPage("/a.json "+cdn.URL("/b.json?t=NOW")))
			site.Serve("/a.json", `["Wheel"]`)
			cdn.Serve("/b.json", `["Flume"]`, `ETag: "1"`)
			r.crawl(site.URL("/"))
			require.Equal(t, []string{"Flume", "Wheel"}, r.names())

			forbid(r, cdn)
			r.crawl(site.URL("/"))
			require.Equal(t, []string{"Wheel"}, r.names())
			require.Empty(t, r.cached(cdn))
			require.NoError(t, r.store.Feed.After(t.Context(), 0, store.Filter{}, func(change store.Change) error {
				require.NotContains(t, string(change.Old)+string(change.New), "Flume")
				return nil
			}))
		})
	}
}

func TestReservationsCountWhetherAScriptAddsOrRemovesThem(t *testing.T) {
	r, site, _ := newRenderRig(t)
	site.Serve("/a.json", `["Wheel"]`)
	site.Serve("/added", ridesPage("/a.json")+`<script>document.write('<meta name="tdm-reservation" content="1">')</script>`, `ETag: "1"`)
	site.Serve("/removed", `<meta name="robots" content="nofollow"><script>document.head.firstChild.remove()</script><a href="/next">next</a>`)
	site.Serve("/reserved", `<meta name="robots" content="noai">`+ridesPage("/unasked.json"), `ETag: "1"`)
	r.crawl(site.URL("/added"), site.URL("/removed"), site.URL("/reserved"))
	r.ended(site.URL("/added"), reason.TDMReserved)
	r.ended(site.URL("/reserved"), reason.NoAI)
	require.Empty(t, r.names())
	require.Equal(t, []string{"/added", "/rides.js", "/a.json", "/removed", "/reserved"}, pagesOf(site))
	require.Equal(t, []string{"/rides.js"}, r.cached(site))
}

func TestARefreshThatAScriptAddsIsARedirect(t *testing.T) {
	r, site, _ := newRenderRig(t)
	site.Serve("/", `<script>document.write('<meta http-equiv="refresh" content="9; url=/de">')</script>`)
	site.Serve("/de", testsite.Page("Wheel"))
	r.crawl(site.URL("/"))
	require.Equal(t, []string{"Wheel"}, r.names())
}

func TestAPartThatReservesItselfByATagIsNotUsed(t *testing.T) {
	r, site, _ := newRenderRig(t)
	site.Serve("/", `<body><script>for (const part of ['/free', '/reserved']) fetch(part).then(r => r.text()).then(html => document.body.innerHTML +=
		html.replace(/<meta.*?>/, ''))</script>`)
	site.Serve("/free", testsite.Page("Wheel"))
	site.Serve("/reserved", `<meta name="tdm-reservation" content="1">`+testsite.Page("Flume"))
	r.crawl(site.URL("/"))
	r.ended(site.URL("/reserved"), reason.TDMReserved)
	require.Equal(t, []string{"Wheel"}, r.names())
}

func TestAPageThatAsksForOtherURLsInEachRunIsGivenUp(t *testing.T) {
	r, site, _ := newRenderRig(t)
	site.Serve(robotsTxt, "User-agent: *\nCrawl-delay: 60")
	site.Serve("/", `<script>fetch('/data?' + URL.createObjectURL(new Blob))</script>`)
	site.Serve("/data", "1")
	r.crawl(site.URL("/"))
	r.ended(site.URL("/"), reason.RenderRequests)
	require.Len(t, pagesOf(site), 12)
}

func TestAHostWithoutABrowserSendsNothingAndSaysWhy(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	r.order.Render, r.crawler.Browser = true, render.NewPool("false", 1, render.DefaultLimits)
	r.begin(site.URL("/"))
	step, err := r.crawler.Run(t.Context(), crawl.Turn{Host: site.Host, Do: crawl.ReadRobots})
	require.NoError(t, err)
	require.Equal(t, crawl.Render, step.Do)
	step, err = r.crawler.Run(t.Context(), crawl.Turn{Host: site.Host, Do: step.Do})
	require.NoError(t, err)
	require.Contains(t, step.Why, "Chromium does not start")
	require.Positive(t, step.Wait)
	require.Empty(t, site.Log())
}
