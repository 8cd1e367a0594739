package crawl_test

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/crawl"
	"github.com/galateo-crawler/galateo/internal/document"
	"github.com/galateo-crawler/galateo/internal/gate"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

func TestPageAnswers(t *testing.T) {
	answer, page := testsite.Answer, testsite.Page("Park")
	var deflated bytes.Buffer
	w := zlib.NewWriter(&deflated)
	_, _ = io.WriteString(w, page)
	w.Close()
	const gzipCoded, huge = "Content-Encoding: gzip", "Content-Length: 99999999"
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		want    reason.Reason
	}{
		"gzip":               {answer(200, gzipped(page), gzipCoded), reason.OK},
		"x-gzip":             {answer(200, gzipped(page), "Content-Encoding: X-GZIP"), reason.OK},
		"deflate":            {answer(200, deflated.String(), "Content-Encoding: deflate"), reason.OK},
		"two codings":        {answer(200, gzipped(deflated.String()), "Content-Encoding: deflate, gzip"), reason.OK},
		"unknown coding":     {answer(200, page, "Content-Encoding: br"), reason.Unreadable},
		"cut gzip":           {answer(200, gzipped(page)[:60], gzipCoded), reason.Unreadable},
		"broken off":         {breakOff, reason.NetworkError},
		"at the size limit":  {answer(200, gzipped(page+strings.Repeat(" ", document.MaxPageSize-len(page))), gzipCoded), reason.OK},
		"one byte more":      {answer(200, gzipped(page+strings.Repeat(" ", document.MaxPageSize-len(page)+1)), gzipCoded), reason.TooLarge},
		"announced too long": {answer(200, page, huge), reason.TooLarge},
		"too long and gzip":  {answer(200, gzipped(page), huge, gzipCoded), reason.TooLarge},
		"too long, reserved": {answer(200, page, huge, "Tdm-Reservation: 1"), reason.TDMReserved},
		"image":              {answer(200, page, "Content-Type: image/png"), reason.NotHTML},
		"206":                {answer(206, page), reason.HTTPError},
		"499":                {answer(499, page), reason.HTTPError},
		"599":                {answer(599, page), reason.ServerError},
		"unasked 304":        {answer(304, ""), reason.HTTPError},
		"no Location":        {answer(301, ""), reason.BadRedirect},
		"to itself":          {redirectTo(302, "/"), reason.BadRedirect},
		"to user info":       {redirectTo(302, "http://me:secret@127.0.0.1/"), reason.BadRedirect},
		"to another scheme":  {redirectTo(302, "mailto:someone"), reason.BadRedirect},
		"to a long URL":      {redirectTo(302, "/"+strings.Repeat("a", 8<<10)), reason.BadRedirect},
		"huge headers":       {answer(200, page, "X-Filler: "+strings.Repeat("a", 1<<20)), reason.NetworkError},
		"two robots tags":    {answer(200, page, "X-Robots-Tag: otherbot: noindex", "X-Robots-Tag: noai"), reason.NoAI},
		"another bot's noai": {answer(200, page, "X-Robots-Tag: otherbot: noai"), reason.OK},
		"header 1, meta 0":   {answer(200, page+`<meta name="tdm-reservation" content="0">`, "Tdm-Reservation: 1"), reason.TDMReserved},
		"declared purpose":   {answer(200, page, "Content-Usage: search=n"), reason.UsageReserved},
		"other purpose":      {answer(200, page, "Content-Usage: train-ai=n"), reason.OK},
	} {
		t.Run(name, func(t *testing.T) {
			r, site := newRig(t, "purposes = ['search']"), parkSite(t)
			site.Handle("/", c.handler)
			r.crawl(site.URL("/"), site.URL("/next"))
			r.ended(site.URL("/"), c.want)
			r.ended(site.URL("/next"), reason.OK)
			require.Equal(t, c.want == reason.OK, len(r.sources()) == 2)
		})
	}
}

func TestRevisits(t *testing.T) {
	const modified = "Sunday, 06-Nov-94 08:49:37 GMT"
	answer, page := testsite.Answer, testsite.Page("Park", "/linked")
	for name, c := range map[string]struct {
		first  string
		second http.HandlerFunc
		want   reason.Reason
		// asked is the If-None-Match of each later request, over two more crawls.
		asked []string
	}{
		"bare 304":        {`ETag: W/"1"`, answer(304, ""), reason.NotModified, []string{`W/"1"`, `W/"1"`}},
		"304 adds noai":   {`ETag: "1"`, inTurn(answer(304, "", "X-Robots-Tag: noai"), answer(304, "")), reason.NoAI, []string{`"1"`, `"1"`}},
		"304, other ETag": {`ETag: "1"`, inTurn(answer(304, "", `ETag: "2"`), answer(200, page, `ETag: "2"`)), reason.NotModified, []string{`"1"`, "", `"2"`}},
		"no validators":   {`ETag: "1"`, answer(200, page), reason.OK, []string{`"1"`, ""}},
	} {
		t.Run(name, func(t *testing.T) {
			r, site := newRig(t, ""), parkSite(t)
			site.Handle("/", inTurn(answer(200, page, c.first, "Last-Modified: "+modified), c.second))
			for range 3 {
				r.crawl(site.URL("/"))
			}
			r.ended(site.URL("/"), c.want)
			var asked []string
			for _, request := range site.Log() {
				if request.Path == "/" {
					etag := request.Header.Get("If-None-Match")
					asked = append(asked, etag)
					require.Equal(t, etag != "" && etag != `"2"`, request.Header.Get("If-Modified-Since") == modified)
				}
			}
			require.Equal(t, c.asked, asked[1:])
			require.Equal(t, c.want != reason.NoAI, len(r.sources()) == 2)
		})
	}
}

func TestRedirectsCarryNothingOver(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	site.Handle("/a/b", inTurn(testsite.Answer(200, testsite.Page("Old"), `ETag: "1"`), testsite.Answer(308, "", "Location: ../ü?x=1#top", "Set-Cookie: id=1")))
	r.crawl(site.URL("/a/b"))
	r.crawl(site.URL("/a/b"))
	last := site.Log()[len(site.Log())-2] // before the sitemap
	require.Equal(t, "/%C3%BC?x=1", last.Path)
	for _, name := range []string{"If-None-Match", "Cookie", "Referer"} {
		require.Empty(t, last.Header.Get(name))
	}
	require.Equal(t, []string{site.URL(last.Path)}, r.sources())
}

func TestTenRedirectsAreFollowed(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	for i := range 20 {
		site.Handle(fmt.Sprint("/", i), redirectTo([]int{301, 302, 303, 307, 308}[i%5], fmt.Sprint("/", i+1)))
	}
	r.order.Depth = new(0)
	r.crawl(site.URL("/10"))
	r.ended(site.URL("/20"), reason.OK)
	r.crawl(site.URL("/9"))
	r.ended(site.URL("/19"), reason.BadRedirect)
	require.Empty(t, r.entries(site.URL("/20")))
}

func TestScope(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*rig)
		want   string
	}{
		"default": {func(*rig) {}, "/ /a /b /a/1 /a/2"},
		"depth 0": {func(r *rig) { r.order.Depth = new(0) }, "/"},
		"depth 1": {func(r *rig) { r.order.Depth = new(1) }, "/ /a /b"},
		"budget":  {func(r *rig) { r.order.MaxPages = new(1) }, "/ /a"},
		"include": {func(r *rig) { r.order.Include = []string{"/a"} }, "/ /a /a/1 /a/2"},
		"exclude": {func(r *rig) { r.order.Exclude = []string{"/a/*1$", "/B"} }, "/ /a"},
	} {
		t.Run(name, func(t *testing.T) {
			r, site, other := newRig(t, ""), parkSite(t), parkSite(t)
			site.Serve("/", testsite.Page("Home", "/a", "/b", "/a#again", "/photo.jpg", "/checkout", other.URL("/")))
			site.Serve("/a", testsite.Page("A", "/a/1"))
			site.Serve("/a/1", testsite.Page("A1", "2"))
			site.Serve("/a/2", testsite.Page("A2", "3"))
			c.change(r)
			r.crawl(site.URL("/"))
			require.Equal(t, strings.Fields(c.want), pagesOf(site))
			require.Empty(t, other.Paths())
		})
	}
}

func TestEndlessLinksEndWithinTheBudget(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	site.Serve("*", testsite.Page("More", "more/"))
	r.order.Depth, r.order.MaxPages = new(1000), new(20)
	r.crawl(site.URL("/"))
	require.Len(t, pagesOf(site), 21)
	r.ended(site.URL("/"+strings.Repeat("more/", 21)), reason.OverBudget)
}

func TestARedirectsTargetPassesTheChecksOfItsOwnHost(t *testing.T) {
	r, old, home, guest := newRig(t, ""), parkSite(t), parkSite(t), parkSite(t)
	old.Handle("/", redirectTo(301, home.URL("/new")))
	home.Serve("/new", testsite.Page("New", "/out", "/in"))
	home.Handle("/out", redirectTo(302, "/login"))
	home.Handle("/in", redirectTo(302, guest.URL("/there")))
	r.crawl(old.URL("/"), home.URL("/"))
	require.ElementsMatch(t, []string{"/", "/new", "/out", "/in"}, pagesOf(home))
	r.ended(home.URL("/login"), reason.Excluded)
	r.ended(guest.URL("/there"), reason.PrivateAddress)
	require.Empty(t, guest.Paths())
}

func TestSitemapLimits(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	site.Serve(robotsTxt, "Sitemap: "+site.URL("/index")+"\nSitemap: "+site.URL("/huge.xml"))
	site.Serve("/huge.xml", gzipped("<urlset>"), "Content-Length: 99999999", "Content-Encoding: gzip")
	site.Handle("*", func(w http.ResponseWriter, request *http.Request) {
		fmt.Fprintf(w, `<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><sitemap><loc>%sx</loc></sitemap></sitemapindex>`, site.URL(request.URL.Path))
	})
	site.Serve("/", testsite.Page("Home"))
	r.crawl(site.URL("/"))
	r.ended(site.URL("/huge.xml"), reason.TooLarge)
	r.ended(site.URL("/indexxxxx"), reason.Excluded)
}

func TestPagesAreReadInFullOnceAfterAChangeToWhatIsKept(t *testing.T) {
	r, site := newRig(t, "[collect]\ntypes = ['Product']"), parkSite(t)
	site.Serve("/", testsite.Page("Park"), `ETag: "1"`)
	r.crawl(site.URL("/"))
	r.ended(site.URL("/"), reason.Filtered)
	r.apply("")
	for _, want := range []reason.Reason{reason.OK, reason.NotModified} {
		r.crawl(site.URL("/"))
		r.ended(site.URL("/"), want)
		require.Len(t, r.sources(), 1)
	}
}

func TestAProxyThatGoesAwayIsNotBypassed(t *testing.T) {
	proxy := httptest.NewServer(http.NotFoundHandler())
	r, site := newRig(t, fmt.Sprintf("[network]\nproxy = %q", proxy.URL)), parkSite(t)
	defer proxy.Close()
	r.crawl(site.URL("/"))
	r.ended(site.URL("/"), reason.Gone)
	proxy.Close()
	r.begin(site.URL("/"))
	_, err := r.crawler.Run(t.Context(), crawl.Turn{Host: site.Host, Do: crawl.ReadRobots})
	require.ErrorIs(t, err, gate.ErrCannotSend)
	require.Empty(t, site.Log())
}
