package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/testsite"
)

const robotsPath, tdmRepPath, sitemapPath = "/robots.txt", "/.well-known/tdmrep.json", "/sitemap.xml"

// promiseSite returns a site whose home page links to pages that hold a record each.
func promiseSite(t *testing.T, paths ...string) *testsite.Site {
	site := testsite.New(t)
	site.Serve("/", testsite.Page("Home", paths...))
	for _, path := range paths {
		site.Serve(path, testsite.Page("Page "+path))
	}
	return site
}

// afterRuleFiles is what a site sees of a crawl that requests these paths.
func afterRuleFiles(paths ...string) []string {
	return append([]string{robotsPath, tdmRepPath}, paths...)
}

// oneCrawlOf is what a site sees of a crawl that reads a seed, and finds these pages.
func oneCrawlOf(seed string, found ...string) []string {
	return append(afterRuleFiles(seed, sitemapPath), found...)
}

// lastReasons returns the log's last word on each URL.
func lastReasons(b *bot) map[string]string {
	reasons := map[string]string{}
	for _, row := range b.run("log").rows() {
		reasons[row.Get("url").String()] = row.Get("reason").String()
	}
	return reasons
}

func homePages(sites ...*testsite.Site) (urls []string) {
	for _, site := range sites {
		urls = append(urls, site.URL("/"))
	}
	return urls
}

// Two crawls of many sites, with one site or more for each promise.
func TestTheTwelvePromises(t *testing.T) {
	onBothStores(t, func(t *testing.T, b *bot) {
		const pace = 100 * time.Millisecond
		answer, page := testsite.Answer, testsite.Page

		ruled, unruled := promiseSite(t, "/open", "/private/x"), promiseSite(t)
		ruled.Serve(robotsPath, "User-agent: *\nDisallow: /\n\nUser-agent: GalateoBot\nDisallow: /private/")
		unruled.Handle(robotsPath, answer(500, ""))

		reserved, unknown := promiseSite(t, "/file", "/header", "/meta", "/noai", "/usage", "/nofollow", "/noindex"), promiseSite(t)
		reserved.Serve(tdmRepPath, `[{"location":"/file","tdm-reservation":1}]`)
		reserved.Serve("/header", page("Reserved", "/behind"), "Tdm-Reservation: 1")
		reserved.Serve("/meta", `<meta name="tdm-reservation" content="1">`+page("Reserved", "/behind"))
		reserved.Serve("/noai", `<meta name="robots" content="noai">`+page("Reserved", "/behind"))
		reserved.Serve("/usage", page("Reserved", "/behind"), "Content-Usage: bots=n")
		reserved.Serve("/nofollow", page("Kept", "/behind"), "X-Robots-Tag: otherbot: noai", "X-Robots-Tag: GalateoBot: nofollow")
		reserved.Serve("/noindex", page("Reserved", "/onward"), "X-Robots-Tag: noindex")
		unknown.Handle(tdmRepPath, answer(500, ""))

		shop := promiseSite(t, "/plain")
		shop.Serve("/", page("Shop", "/?add-to-cart=1", "/checkout", "/login", "http://me:secret@"+shop.Origin[len("http://"):]+"/account", "/plain")+
			`<form action="/search"><input name="q"></form>`, "Set-Cookie: session=1")

		delayed := promiseSite(t)
		secondOrigin := testsite.On(t, delayed.Host)
		delayed.Serve(robotsPath, "User-agent: *\nCrawl-delay: 0.7")
		secondOrigin.Serve(robotsPath, "User-agent: *\nCrawl-delay: 0.7")

		busy, overloaded := promiseSite(t, "/a", "/b"), promiseSite(t, "/a", "/b")
		busy.Handle("/a", func(w http.ResponseWriter, r *http.Request) {
			answer(429, "", "Retry-After: 2")(w, r)
			busy.Serve("/a", page("A"))
		})
		overloaded.Handle("/a", answer(503, "", "Retry-After: 600"))

		guarded, refusing := promiseSite(t, "/a", "/b"), promiseSite(t)
		guarded.Handle("/a", answer(403, "", "Cf-Mitigated: challenge"))
		refusing.Serve("/", page("Home", "/1", "/2", "/3", "/4", "/5", "/6"))
		refusing.Handle(sitemapPath, http.NotFound)
		refusing.Handle("*", answer(403, ""))

		leaving, left := promiseSite(t, "/tarife/a", "/other"), promiseSite(t)

		moving, target := promiseSite(t, "/offer", "/away", "/abroad"), promiseSite(t)
		moving.Serve(robotsPath, "User-agent: *\nDisallow: /private/")
		target.Serve(robotsPath, "User-agent: *\nDisallow: /closed")
		moving.Handle("/offer", answer(302, "", "Location: /private/x"))
		moving.Handle("/away", answer(302, "", "Location: "+target.URL("/closed")))
		moving.Handle("/abroad", answer(302, "", "Location: "+target.URL("/open")))

		steady := promiseSite(t, "/linked", "/unlinked")
		steady.Serve("/", page("Home", "/hub"), `ETag: "home"`, "Last-Modified: Sun, 06 Nov 1994 08:49:37 GMT")
		steady.Serve("/hub", page("Hub", "/linked", "/unlinked"))

		withdrawn := []string{"/reserved", "/disallowed", "/moved", "/gone"}
		changing := promiseSite(t, append(withdrawn, "/failing")...)
		for _, path := range withdrawn {
			changing.Serve(path, page("Withdrawn"))
		}

		luring, inside := promiseSite(t, "/in", "/context"), promiseSite(t)
		luring.Handle("/in", answer(302, "", "Location: "+inside.URL("/")))
		luring.Serve("/context", fmt.Sprintf(`<script type="application/ld+json">{"@context":[%q,"https://schema.org"],"@type":"Place"}</script><img src=%[1]q>`, inside.URL("/context")))
		b = b.with("HTTP_PROXY="+inside.Origin, "http_proxy="+inside.Origin, "ALL_PROXY="+inside.Origin)

		// What a site says goes into the store, which may refuse NUL and broken UTF-8.
		garbled, junk := promiseSite(t, "/moved", "/policy", "/tagged", "/failing"), strings.Repeat("\xff€", 200)
		garbled.Serve(robotsPath, "User-agent: *\nDisallow: /\x00\xff\nLicense: https://rules.example/"+junk)
		garbled.Handle("/moved", answer(302, "", "Location: /"+junk))
		garbled.Serve("/policy", "", "Tdm-Reservation: 1", "Tdm-Policy: "+junk)
		garbled.Serve("/tagged", page("Tagged"), "ETag: \"\xff\"")
		garbled.Handle("/failing", answer(500, "", "Content-Type: "+junk))

		sites := []*testsite.Site{garbled, ruled, unruled, reserved, unknown, shop, delayed, secondOrigin, busy, overloaded, guarded, refusing, leaving, left, moving, target, steady, changing, luring}
		crawl := append([]string{"crawl", "--allow-private", "--pace", pace.String()}, homePages(sites...)...)
		first := b.run(crawl...)
		seen, firstReasons := map[*testsite.Site][]string{}, lastReasons(b)
		for _, site := range sites {
			seen[site] = site.Paths()
		}
		later := func(site *testsite.Site) []string { return site.Paths()[len(seen[site]):] }

		b.run("optout", "add", leaving.Host+"/tarife/", "--by", "support", "--reason", "email")
		b.run("optout", "add", left.Host, "--by", "support", "--reason", "email")
		steady.Serve("/hub", page("Hub", "/linked", "/new"))
		changing.Serve("/reserved", page("Withdrawn"), "X-Robots-Tag: noai")
		changing.Serve(robotsPath, "User-agent: *\nDisallow: /disallowed")
		changing.Handle("/moved", answer(301, "", "Location: /"))
		changing.Handle("/gone", answer(410, ""))
		changing.Handle("/failing", answer(500, ""))
		second := b.run(crawl...)
		records := b.run("records")

		t.Run("1 robots.txt first", func(t *testing.T) {
			require.Equal(t, oneCrawlOf("/", "/open"), seen[ruled])
			require.Equal(t, seen[ruled], later(ruled))
			require.Equal(t, []string{robotsPath, robotsPath}, unruled.Paths())
			for _, site := range sites {
				require.Equal(t, robotsPath, seen[site][0])
			}
		})
		t.Run("2 reservations", func(t *testing.T) {
			require.Equal(t, oneCrawlOf("/", "/header", "/meta", "/noai", "/usage", "/nofollow", "/noindex", "/onward"), seen[reserved])
			require.Equal(t, afterRuleFiles(), seen[unknown])
			require.NotContains(t, first.column("data.name"), "Reserved")
			require.Contains(t, first.column("data.name"), "Kept")
		})
		t.Run("3 GET only", func(t *testing.T) {
			require.Equal(t, oneCrawlOf("/", "/plain"), seen[shop])
			for _, site := range sites {
				for _, request := range site.Log() {
					require.Equal(t, http.MethodGet, request.Method)
					require.Empty(t, request.Header.Get("Cookie")+request.Header.Get("Authorization"))
				}
			}
		})
		t.Run("4 pace", func(t *testing.T) {
			require.GreaterOrEqual(t, testsite.ShortestGap(delayed, secondOrigin), 700*time.Millisecond)
			for _, site := range sites {
				require.GreaterOrEqual(t, testsite.ShortestGap(site), pace)
			}
		})
		t.Run("5 back off", func(t *testing.T) {
			require.Equal(t, oneCrawlOf("/", "/a", "/a", "/b"), seen[busy])
			require.GreaterOrEqual(t, busy.Log()[5].Start.Sub(busy.Log()[4].End), 2*time.Second)
			require.Equal(t, oneCrawlOf("/", "/a"), overloaded.Paths())
		})
		t.Run("6 never evade", func(t *testing.T) {
			require.Equal(t, oneCrawlOf("/", "/a"), guarded.Paths())
			require.Equal(t, oneCrawlOf("/", "/1", "/2", "/3", "/4", "/5"), refusing.Paths())
			for _, request := range refusing.Log() {
				require.Equal(t, "GalateoBot/1.0", request.Header.Get("User-Agent"))
			}
			require.Contains(t, second.stderr.String(), "The bot is blocked by")
		})
		t.Run("7 opt-outs", func(t *testing.T) {
			require.Equal(t, oneCrawlOf("/", "/other"), later(leaving))
			require.Empty(t, later(left))
		})
		t.Run("8 a redirect is a new request", func(t *testing.T) {
			require.Equal(t, oneCrawlOf("/", "/offer", "/away", "/abroad"), seen[moving])
			require.ElementsMatch(t, oneCrawlOf("/", "/open"), seen[target])
		})
		t.Run("9 read again cheaply", func(t *testing.T) {
			require.ElementsMatch(t, oneCrawlOf("/", "/hub", "/linked", "/unlinked", "/new"), later(steady))
			revisit := steady.Log()[len(seen[steady])+2]
			require.Equal(t, http.StatusNotModified, revisit.Status)
			require.Equal(t, "Sun, 06 Nov 1994 08:49:37 GMT", revisit.Header.Get("If-Modified-Since"))
			require.Contains(t, second.column("source.url"), steady.URL("/"))
			require.True(t, slices.ContainsFunc(garbled.Log(), func(r testsite.Request) bool { return r.Status == http.StatusNotModified }))
		})
		t.Run("10 sources and withdrawal", func(t *testing.T) {
			require.Contains(t, first.column("data.name"), "Withdrawn")
			for _, output := range []*process{second, records, b.run("changes")} {
				require.NotContains(t, output.stdout.String(), `"Withdrawn"`)
				require.NotContains(t, output.stdout.String(), "Page /tarife/a")
			}
			require.Contains(t, records.column("source.url"), changing.URL("/failing"))
			require.NotContains(t, slices.Concat(records.column("source.url"), records.column("source.fetched_at")), "")
		})
		t.Run("11 everything is on record", func(t *testing.T) {
			log := b.run("log").rows()
			for _, site := range sites {
				var logged []string
				for _, row := range log {
					if path, ok := strings.CutPrefix(row.Get("url").String(), site.Origin+"/"); ok && row.Get("requested").Bool() {
						logged = append(logged, "/"+path)
					}
				}
				require.Equal(t, site.Paths(), logged)
			}
			for url, want := range map[string]string{
				ruled.URL("/private/x"): "robots_disallowed", unruled.URL("/"): "robots_unreachable", reserved.URL("/file"): "tdm_reserved",
				reserved.URL("/noai"): "noai", unknown.URL("/"): "tdmrep_unreachable", shop.URL("/login"): "excluded",
				overloaded.URL("/b"): "cooldown", guarded.URL("/b"): "blocked", inside.URL("/"): "private_address",
				garbled.URL("/policy"): "tdm_reserved",
			} {
				require.Equal(t, want, firstReasons[url], url)
				require.Contains(t, first.stderr.String(), " "+want+": ")
			}
		})
		t.Run("12 no way in", func(t *testing.T) {
			require.Equal(t, oneCrawlOf("/", "/in", "/context"), seen[luring])
			require.Contains(t, b.exits(3, "crawl", inside.URL("/")).stderr.String(), "--allow-private")
			require.Empty(t, inside.Log())
		})
	})
}
