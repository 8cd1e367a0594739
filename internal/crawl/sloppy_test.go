package crawl_test

import (
	"bytes"
	"compress/flate"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

const blockPage = `<html><head><META NAME="robots" CONTENT="noindex,nofollow"><script src="/_Incapsula_Resource?k=1"></script></head></html>`

func (r *rig) detail(url string) string {
	list := r.entries(url)
	require.NotEmpty(r.t, list, "%s is not in the log", url)
	return list[len(list)-1].Detail
}

func TestBlocksStopTheCrawlAndRemoveNothing(t *testing.T) {
	for name, c := range map[string]struct {
		handler  http.HandlerFunc
		requests int
	}{
		"block page":  {testsite.Answer(200, blockPage), 1},
		"gzipped":     {testsite.Answer(200, gzipped(blockPage), "Content-Encoding: gzip"), 1},
		"Anubis":      {testsite.Answer(200, `<html><meta name=robots content=noindex><script id="anubis_challenge">{}</script>`), 1},
		"SiteGround":  {testsite.Answer(202, "", "Sg-Captcha: challenge"), 1},
		"payment due": {testsite.Answer(402, ""), 5},
	} {
		t.Run(name, func(t *testing.T) {
			r, site := newRig(t, ""), parkSite(t)
			r.order.Depth = new(0)
			var seeds []string
			for _, path := range "abcdefg" {
				seeds = append(seeds, site.URL("/"+string(path)))
			}
			r.crawl(seeds...)
			site.Handle("*", c.handler)
			r.crawl(seeds...)
			require.Len(t, pagesOf(site), len(seeds)+c.requests)
			r.ended(seeds[6], reason.Blocked)
			require.Equal(t, seeds, r.sources())
		})
	}
}

func TestAnHTMLAnswerLoosensNoRule(t *testing.T) {
	const page = "<!doctype html>\n<title>One moment</title>\nUser-agent: *\nAllow: /"
	for name, c := range map[string]struct {
		path, rules string
		then        http.HandlerFunc
		want        reason.Reason
	}{
		"block page":      {robotsTxt, forbidAll, testsite.Answer(200, blockPage), reason.RobotsUnreachable},
		"any page":        {robotsTxt, forbidAll, testsite.Answer(200, page, "Content-Type: text/plain"), reason.Disallowed},
		"a refusal":       {robotsTxt, forbidAll, testsite.Answer(403, page), reason.Disallowed},
		"tdmrep.json":     {tdmJSON, reserveAll, testsite.Answer(200, page), reason.TDMReserved},
		"rules in markup": {robotsTxt, "User-agent: *\nDisallow: /a", testsite.Answer(200, "<pre>\n"+forbidAll), reason.Disallowed},
		"the file's end":  {robotsTxt, forbidAll, testsite.Answer(404, page), reason.OK},
		"an empty file":   {robotsTxt, forbidAll, testsite.Answer(200, ""), reason.OK},
	} {
		t.Run(name, func(t *testing.T) {
			r, site := newRig(t, ""), parkSite(t)
			site.Handle(c.path, inTurn(testsite.Answer(200, c.rules), c.then))
			r.crawl(site.URL("/page"))
			r.crawl(site.URL("/page"))
			r.ended(site.URL("/page"), c.want)
		})
	}
}

func TestEveryRequestHasAccept(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	r.crawl(site.URL("/"))
	require.Subset(t, site.Paths(), []string{robotsTxt, tdmJSON, "/"})
	for _, request := range site.Log() {
		require.Contains(t, request.Header.Get("Accept"), "*/*", request.Path)
	}
}

func TestCodingsThatBrowsersRead(t *testing.T) {
	bare := func(text string) string {
		var packed bytes.Buffer
		w, _ := flate.NewWriter(&packed, flate.DefaultCompression)
		_, _ = io.WriteString(w, text)
		w.Close()
		return packed.String()
	}
	plain := func(text string) string { return text }
	for coding, encode := range map[string]func(string) string{
		"none": plain, "UTF-8": plain, "deflate": bare, "gzip, utf-8, identity": gzipped,
		"gzip": func(text string) string { return gzipped(text) + "\n<!-- cached -->" },
	} {
		t.Run(coding, func(t *testing.T) {
			r, site := newRig(t, ""), parkSite(t)
			site.Serve(robotsTxt, encode("User-agent: *\nDisallow: /shut"), "Content-Encoding: "+coding)
			site.Serve("/", encode(testsite.Page("Park", "/shut")), "Content-Encoding: "+coding)
			r.crawl(site.URL("/"))
			r.ended(site.URL("/"), reason.OK)
			r.ended(site.URL("/shut"), reason.Disallowed)
		})
	}
}

func TestBytesBeyondASCIIAreRequestedAsBrowsersDo(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	site.Handle("/latin", redirectTo(302, "/z\xfcrich?q=\xe4"))
	site.Handle("/utf", redirectTo(302, "/zürich"))
	site.Serve("/header", "<a href='/\xfc?q=\xe4\x80&#20013;#\xfc'>", "Content-Type: text/html; charset=iso-8859-1")
	site.Serve("/meta", "<meta charset=windows-1251><a href='/m?q=&#1044;'>")
	site.Serve("/undeclared", "<a href='/u?q=ä'>")
	r.crawl(site.URL("/latin"), site.URL("/utf"), site.URL("/header"), site.URL("/meta"), site.URL("/undeclared"))
	require.Subset(t, site.Paths(), []string{"/z%FCrich?q=%E4", "/z%C3%BCrich", "/%C3%BC?q=%E4%80%26%2320013%3B", "/m?q=%C4", "/u?q=%C3%A4"})
}

func TestRetryAfterWithAFraction(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	site.Handle("/", inTurn(testsite.Answer(429, "", "Retry-After: 120.0"), testsite.Answer(200, "")))
	r.crawl(site.URL("/"))
	require.GreaterOrEqual(t, r.silences(site.URL("/"))[0], 2*time.Minute)
}

func TestALoopForWantOfACookieIsNamed(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	site.Handle("/a", testsite.Answer(302, "", "Location: /check", "Set-Cookie: seen=1"))
	site.Handle("/check", redirectTo(302, "/a"))
	site.Handle("/b", redirectTo(302, "/b"))
	r.crawl(site.URL("/a"), site.URL("/b"))
	require.Contains(t, r.detail(site.URL("/check")), "cookie")
	require.NotContains(t, r.detail(site.URL("/b")), "cookie")
}

func TestRSLLicencesInAPageAreNoted(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	site.Serve("/link", `<link rel=license type="application/rsl+xml" href="/l.xml">`)
	site.Serve("/script", `<script type="application/rsl+xml"><rsl></rsl></script>`)
	site.Serve("/other", `<link rel=license href="/cc">`)
	r.crawl(site.URL("/link"), site.URL("/script"), site.URL("/other"))
	require.Equal(t, "RSL licence, not evaluated: "+site.URL("/l.xml"), r.detail(site.URL("/link")))
	require.Equal(t, "RSL licence, not evaluated: in the page", r.detail(site.URL("/script")))
	require.Empty(t, r.detail(site.URL("/other")))
}

func TestRefreshIsATemporaryRedirect(t *testing.T) {
	meta := func(content string) string { return `<meta http-equiv="Refresh" content="` + content + `">` }
	park := testsite.Page("Here")
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		source  string
	}{
		"meta":             {testsite.Answer(200, meta("0; URL=de/")), "/de/"},
		"header":           {testsite.Answer(200, "", "Refresh: 2;url=/de/"), "/de/"},
		"marked noindex":   {testsite.Answer(200, "<meta name=robots content=noindex>"+meta("0;url=/de/")), "/de/"},
		"never shown":      {testsite.Answer(200, park+meta("0;url=/de/")), "/de/"},
		"without scripts":  {testsite.Answer(200, park+"<noscript>"+meta("0;url=/de/")+"</noscript>"), "/"},
		"a session's end":  {testsite.Answer(200, meta("1800;url=/de/")), ""},
		"a reload":         {testsite.Answer(200, park+meta("0;url=/")), "/"},
		"reserved":         {testsite.Answer(200, meta("0;url=/de/"), "Tdm-Reservation: 1"), ""},
		"to what is shut":  {testsite.Answer(200, meta("0;url=/shut")), ""},
		"to a login's URL": {testsite.Answer(200, meta("0;url=/login")), ""},
	} {
		t.Run(name, func(t *testing.T) {
			r, site := newRig(t, ""), parkSite(t)
			r.order.Depth = new(0)
			site.Serve(robotsTxt, "User-agent: *\nDisallow: /shut")
			site.Handle("/", c.handler)
			if r.crawl(site.URL("/")); c.source == "" {
				require.Equal(t, []string{"/"}, pagesOf(site))
			} else {
				require.Equal(t, []string{site.URL(c.source)}, r.sources())
			}
		})
	}
}
