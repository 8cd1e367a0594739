package crawl_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

const (
	forbidAll  = "User-agent: *\nDisallow: /\n"
	reserveAll = `[{"location":"/","tdm-reservation":1}]`
)

func TestRuleFileAnswers(t *testing.T) {
	answer := testsite.Answer
	padding := strings.Repeat("# filler\n", 60_000)
	for _, c := range []struct {
		name, path string
		handler    http.HandlerFunc
		want       reason.Reason
	}{
		{"any media type", robotsTxt, answer(200, forbidAll, "Content-Type: image/png"), reason.Disallowed},
		{"any 2xx", robotsTxt, answer(203, forbidAll), reason.Disallowed},
		{"no content", robotsTxt, answer(204, ""), reason.OK},
		{"byte order mark", robotsTxt, answer(200, "\ufeff"+forbidAll), reason.Disallowed},
		{"gzip", robotsTxt, answer(200, gzipped(forbidAll), "Content-Encoding: gzip"), reason.Disallowed},
		{"a prefix of the token", robotsTxt, answer(200, "User-agent: Park\nAllow: /\n"+forbidAll), reason.Disallowed},
		{"own group", robotsTxt, answer(200, "User-agent: parkbot\nAllow: /\n"+forbidAll), reason.OK},
		{"two own groups", robotsTxt, answer(200, "User-agent: ParkBot\nDisallow: /a\nUser-agent: ParkBot\nDisallow: /p"), reason.Disallowed},
		{"a delay ends no group", robotsTxt, answer(200, "User-agent: ParkBot\nCrawl-delay: 5\nUser-agent: Other\nDisallow: /"), reason.Disallowed},
		{"rule before the limit", robotsTxt, answer(200, forbidAll+padding), reason.Disallowed},
		{"rule past the limit", robotsTxt, answer(200, padding+forbidAll), reason.OK},
		{"inflating past the limit", robotsTxt, answer(200, gzipped(forbidAll+padding), "Content-Encoding: gzip"), reason.Disallowed},
		{"400", robotsTxt, answer(400, forbidAll), reason.OK},
		{"401", robotsTxt, answer(401, ""), reason.OK},
		{"403", robotsTxt, answer(403, ""), reason.OK},
		{"410", robotsTxt, answer(410, ""), reason.OK},
		{"429", robotsTxt, answer(429, ""), reason.RobotsUnreachable},
		{"429 once", robotsTxt, inTurn(answer(429, ""), answer(200, forbidAll)), reason.Disallowed},
		{"500", robotsTxt, answer(500, ""), reason.RobotsUnreachable},
		{"503", robotsTxt, answer(503, ""), reason.RobotsUnreachable},
		{"304", robotsTxt, answer(304, ""), reason.RobotsUnreachable},
		{"challenge", robotsTxt, answer(202, "", "X-Amzn-Waf-Action: challenge"), reason.RobotsUnreachable},
		{"hang-up", robotsTxt, hangUp, reason.RobotsUnreachable},
		{"broken off", robotsTxt, breakOff, reason.RobotsUnreachable},
		{"unknown coding", robotsTxt, answer(200, "x", "Content-Encoding: br"), reason.RobotsUnreachable},
		{"no Location", robotsTxt, answer(301, ""), reason.RobotsUnreachable},
		{"loop", robotsTxt, redirectTo(302, robotsTxt), reason.RobotsUnreachable},
		{"delay inf", robotsTxt, answer(200, "User-agent: *\nCrawl-delay: inf\nCrawl-delay: NaN\nCrawl-delay: -3"), reason.OK},
		{"delay of a day", robotsTxt, answer(200, "User-agent: *\nCrawl-delay: 86400"), reason.DelayTooLong},
		{"delay that overflows", robotsTxt, answer(200, "User-agent: *\nCrawl-delay: 1"+strings.Repeat("0", 300)), reason.DelayTooLong},

		{"reserved", tdmJSON, answer(200, reserveAll), reason.TDMReserved},
		{"byte order mark", tdmJSON, answer(200, "\ufeff"+reserveAll), reason.TDMReserved},
		{"one object", tdmJSON, answer(200, `{"location":"/p","tdm-reservation":"1"}`), reason.TDMReserved},
		{"other path", tdmJSON, answer(200, `[{"location":"/q","tdm-reservation":1}]`), reason.OK},
		{"HTML", tdmJSON, answer(200, "<html>"+padding), reason.OK},
		{"broken JSON", tdmJSON, answer(200, "[{"), reason.OK},
		{"403", tdmJSON, answer(403, ""), reason.OK},
		{"410", tdmJSON, answer(410, ""), reason.OK},
		{"429", tdmJSON, answer(429, ""), reason.TDMUnreachable},
		{"500", tdmJSON, answer(500, ""), reason.TDMUnreachable},
		{"hang-up", tdmJSON, hangUp, reason.TDMUnreachable},
		{"too large", tdmJSON, answer(200, "["+strings.Repeat(" ", 600<<10)+"]"), reason.TDMUnreachable},
		{"to a login page", tdmJSON, redirectTo(302, "/login"), reason.OK},
	} {
		t.Run(c.path[strings.LastIndex(c.path, "/")+1:]+" "+c.name, func(t *testing.T) {
			r, site := newRig(t, ""), parkSite(t)
			site.Handle(c.path, c.handler)
			r.crawl(site.URL("/page"))
			r.ended(site.URL("/page"), c.want)
			if c.want == reason.OK {
				require.Equal(t, []string{"/page"}, pagesOf(site))
				return
			}
			require.Empty(t, pagesOf(site))
			if c.path == robotsTxt {
				require.NotContains(t, site.Paths(), tdmJSON)
			}
		})
	}
}

func TestRobotsIsFollowedForFiveRedirects(t *testing.T) {
	for hops, want := range map[int]reason.Reason{5: reason.Disallowed, 6: reason.RobotsUnreachable} {
		t.Run(fmt.Sprint(hops), func(t *testing.T) {
			r, site := newRig(t, ""), parkSite(t)
			from := robotsTxt
			for hop := range hops {
				to := fmt.Sprint("/hop", hop)
				site.Handle(from, redirectTo(301, to))
				from = to
			}
			site.Serve(from, forbidAll)
			r.crawl(site.URL("/"))
			r.ended(site.URL("/"), want)
			require.Len(t, site.Paths(), 6)
		})
	}
}

func TestRobotsOnAnotherHostGovernsOnlyTheOriginThatWasAsked(t *testing.T) {
	r, site, other := newRig(t, ""), parkSite(t), parkSite(t)
	site.Handle(robotsTxt, redirectTo(301, other.URL("/shared.txt")))
	other.Serve(robotsTxt, "User-agent: *\nDisallow: /shared.txt")
	other.Serve("/shared.txt", "User-agent: *\nDisallow: /a")
	r.crawl(site.URL("/a"), site.URL("/b"), other.URL("/a"))
	require.Equal(t, []string{"/b"}, pagesOf(site))
	require.ElementsMatch(t, []string{"/shared.txt", "/a"}, pagesOf(other))
}

func TestTDMRepOnAnotherHostNeedsThatHostsRobots(t *testing.T) {
	r, open, shut, other := newRig(t, ""), parkSite(t), parkSite(t), parkSite(t)
	open.Handle(tdmJSON, redirectTo(302, other.URL("/open.json")))
	shut.Handle(tdmJSON, redirectTo(302, other.URL("/shut.json")))
	other.Serve(robotsTxt, "User-agent: *\nDisallow: /shut.json")
	other.Serve("/open.json", reserveAll)
	r.crawl(open.URL("/"), shut.URL("/"), other.URL("/"))
	r.ended(open.URL("/"), reason.TDMReserved)
	r.ended(other.URL("/shut.json"), reason.Disallowed)
	require.Equal(t, robotsTxt, other.Paths()[0])
	require.ElementsMatch(t, []string{"/open.json", "/"}, pagesOf(other))
}

func TestRuleFileRedirectsOpenNoPrivateAddress(t *testing.T) {
	r, first, second, inside := newRig(t, ""), parkSite(t), parkSite(t), parkSite(t)
	first.Handle(robotsTxt, redirectTo(302, inside.URL("/secret")))
	second.Handle(tdmJSON, redirectTo(302, inside.URL("/secret")))
	r.crawl(first.URL("/"), second.URL("/"))
	r.ended(first.URL("/"), reason.RobotsUnreachable)
	r.ended(second.URL("/"), reason.TDMUnreachable)
	require.Empty(t, inside.Paths())
}

func TestEachOriginHasItsRulesAndTheHostOneDelay(t *testing.T) {
	r, first := newRig(t, ""), parkSite(t)
	second := testsite.On(t, first.Host)
	first.Serve(robotsTxt, "User-agent: *\nCrawl-delay: 0.2\nDisallow: /a")
	second.Serve("/a", testsite.Page("A"))
	r.crawl(first.URL("/a"), second.URL("/a"), first.URL("/b"))
	require.Equal(t, []string{robotsTxt, tdmJSON, "/b", sitemapXML}, first.Paths())
	require.Equal(t, []string{robotsTxt, tdmJSON, "/a", sitemapXML}, second.Paths())
	require.GreaterOrEqual(t, testsite.ShortestGap(first, second), 200*time.Millisecond)
}

func TestRuleFilesAreReadAgainAfterSixHours(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	site.Handle(robotsTxt, inTurn(testsite.Answer(200, "User-agent: *\nCrawl-delay: 3500"), testsite.Answer(200, "User-agent: *\nDisallow: /1\nDisallow: /8")))
	site.Serve("/", testsite.Page("Home", "/1", "/2", "/3", "/4", "/5", "/6", "/7", "/8"))
	r.crawl(site.URL("/"))
	require.Equal(t, []string{robotsTxt, tdmJSON, "/", sitemapXML, "/1", "/2", "/3", robotsTxt, "/4", "/5", "/6", "/7"}, site.Paths())
	require.NotContains(t, r.sources(), site.URL("/1"))

	quick := parkSite(t)
	quick.Handle("/1", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "22000")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	r.apply("[conduct]\nmax_wait = '1d'\nretries = 1")
	r.crawl(quick.URL("/1"))
	require.Equal(t, []string{robotsTxt, tdmJSON, "/1", robotsTxt, tdmJSON, "/1"}, quick.Paths())
}

func TestCrawlDelayAboveAnHourLeavesOnlyADailyRobots(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	site.Serve(robotsTxt, "User-agent: *\nCrawl-delay: 3601")
	r.crawl(site.URL("/"))
	site.Serve(robotsTxt, "")
	r.store.Advance(23 * time.Hour)
	r.crawl(site.URL("/"))
	r.ended(site.URL("/"), reason.DelayTooLong)
	require.Equal(t, []string{robotsTxt}, site.Paths())

	r.store.Advance(time.Hour)
	r.crawl(site.URL("/"))
	require.Equal(t, []string{robotsTxt, robotsTxt, tdmJSON, "/", sitemapXML}, site.Paths())
}

func TestAFailingRuleFileRemovesNothing(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	r.crawl(site.URL("/"))
	for _, path := range []string{tdmJSON, robotsTxt} {
		site.Handle(path, testsite.Answer(500, ""))
		r.crawl(site.URL("/"))
		require.Equal(t, []string{site.URL("/")}, r.sources())
	}
	require.Equal(t, []string{"/"}, pagesOf(site))
}

func TestAnOptOutOfSomePathsLeavesTheRuleFilesAndOtherPagesAlone(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	seeds := []string{site.URL("/ro/preturi"), site.URL("/de/preise")}
	r.crawl(seeds...)
	r.optOut(site.Host + "/ro")
	site.Handle(tdmJSON, redirectTo(302, "/ro/"))
	r.crawl(seeds...)
	r.ended(seeds[0], reason.OptedOut)
	r.ended(seeds[1], reason.OK)

	site.Handle(robotsTxt, redirectTo(302, "/ro/"))
	r.crawl(seeds...)
	r.ended(seeds[1], reason.RobotsUnreachable)
	require.Equal(t, []string{"/ro/preturi", "/de/preise", "/de/preise"}, pagesOf(site))
	require.Equal(t, seeds[1:], r.sources())
}
