package e2e

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/testsite"
)

// servedAt waits for the URL that a program prints after a phrase.
func servedAt(p *process, phrase string) (url string) {
	p.tb.Helper()
	line := regexp.MustCompile(regexp.QuoteMeta(phrase) + `.*?(http://[^\s"]+)"?\n`)
	eventually(p.tb, "it says "+phrase, func() bool {
		if match := line.FindStringSubmatch(p.stderr.String()); match != nil {
			url = match[1]
		}
		return url != ""
	})
	return url
}

func servedPage(t *testing.T, url string) (status int, body string) {
	t.Helper()
	response, err := http.Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(text)
}

// consoleSite has more pages than a test waits for.
func consoleSite(t *testing.T) *testsite.Site {
	site, links := testsite.New(t), []string{"/private/plans"}
	for i := range 450 {
		links = append(links, fmt.Sprint("/rides/", i))
	}
	site.Serve("/robots.txt", "User-agent: *\nDisallow: /private/\n", "Content-Type: text/plain")
	site.Serve("/", testsite.Page("Seeland Park", links...))
	site.Handle("*", func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/rides/") {
			fmt.Fprint(w, testsite.Page("Ride "+r.URL.Path))
		} else {
			http.NotFound(w, r)
		}
	})
	return site
}

func consoleAwaitsRequests(t *testing.T, site *testsite.Site, more int) {
	t.Helper()
	wanted := len(site.Log()) + more
	eventually(t, "the site gets more requests", func() bool { return len(site.Log()) >= wanted })
}

func consolePlan(name, price, currency string) string {
	product, _ := json.Marshal(map[string]any{"@context": "https://schema.org", "@type": "Product", "name": name,
		"offers": map[string]string{"@type": "Offer", "price": price, "priceCurrency": currency}})
	return `<!doctype html><meta charset="utf-8"><script type="application/ld+json">` + string(product) + `</script>`
}

// behindTLS puts a proxy before a console, and returns its address and a tab that trusts it.
func behindTLS(t *testing.T, console string) (string, *browserTab) {
	target, err := url.Parse(console)
	require.NoError(t, err)
	proxy := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(target))
	t.Cleanup(proxy.Close)
	key := sha256.Sum256(proxy.Certificate().RawSubjectPublicKeyInfo)
	return proxy.URL, newBrowserTab(t, chromedp.Flag("ignore-certificate-errors-spki-list", base64.StdEncoding.EncodeToString(key[:])))
}

func TestConsoleFindsPausesAndOptsOutAHost(t *testing.T) { onBothStores(t, findPauseAndOptOut) }

func findPauseAndOptOut(t *testing.T, b *bot) {
	const token = "a token for the console"
	b = b.with("GALATEO_CONSOLE_TOKEN=" + token)
	site, other := consoleSite(t), consoleSite(t)
	direct := servedAt(b.worker("--console", ":0"), "serving the console")
	console, tab := behindTLS(t, direct)
	b.run("crawl", "--allow-private", "--pace", "300ms", "--detach", site.URL("/"), other.URL("/"))
	consoleAwaitsRequests(t, site, 12)

	tab.open(console)
	tab.fill("token", "not the token")
	tab.follow("main button")
	require.Contains(t, tab.text("[role=alert]"), "not the console's token")
	tab.look("login")
	tab.fill("token", token)
	tab.follow("main button")
	require.Equal(t, 2, tab.count("tbody tr"))
	tab.look("hosts")
	cookies, err := chromedp.Call(tab.ctx, network.GetCookies, network.GetCookiesParams{})
	require.NoError(t, err)
	require.True(t, cookies.Cookies[0].Secure)

	tab.fill("q", site.URL("/rides/3"))
	tab.follow(".search button")
	require.NotContains(t, tab.text("tbody"), other.Host)
	tab.follow("tbody a")
	require.Equal(t, site.Host+" crawling", tab.text("h1"))
	require.Contains(t, tab.text("#robots"), "Disallow: /private/")
	require.Contains(t, tab.text("#refusals"), "forbidden by robots.txt")
	require.GreaterOrEqual(t, tab.count("#gaps circle"), 10)
	tab.look("host")

	tab.follow("td.time a")
	require.Equal(t, "300ms", tab.text("#pace"))
	require.Contains(t, tab.text("#robots"), "Disallow: /private/")
	tab.look("request")
	tab.follow("h1 a")
	tab.follow(".refusal a")
	require.Equal(t, 1, tab.count("tbody tr"))
	tab.look("log")
	tab.follow("h1 a")

	tab.fill("by", "support")
	tab.fill("reason", "is it the owner?")
	tab.follow("#pause")
	require.Contains(t, tab.text("main"), "is it the owner?")
	paused := len(site.Log())
	consoleAwaitsRequests(t, other, 4)
	require.Len(t, site.Log(), paused)
	tab.follow("#resume")
	require.Contains(t, tab.text("#decisions"), "resumed by support")
	tab.look("resumed")
	consoleAwaitsRequests(t, site, 2)

	tab.follow("#opt-out")
	tab.fill("by", "support")
	tab.fill("reason", "the owner's email")
	tab.look("optout")
	tab.follow("#preview")
	require.Contains(t, tab.text("main"), "This stops all of "+site.Host+" for good")
	tab.look("preview")
	consoleAwaitsRequests(t, site, 1)
	tab.click("[name=confirm]")
	tab.follow("#confirm")
	stopped := len(site.Log())
	require.Contains(t, tab.text("#reply"), "no longer requests anything")
	tab.look("entry")
	tab.back("Already opted out|Confirm the opt-out")
	tab.open(console)
	consoleAwaitsRequests(t, other, 6)
	require.Len(t, site.Log(), stopped)

	tab.follow("nav a[href='/optouts']")
	require.Contains(t, tab.text("tbody"), site.Host)
	tab.look("register")
	require.Equal(t, []string{"console"}, b.run("optout", "list").column("how"))
	require.Empty(t, b.run("records", "--host", site.Host).rows())

	tab.follow(".aside button")
	tab.open(console + "/records")
	require.Equal(t, "Log in", tab.text("h1"))
}

func TestConsoleReviewsPricesAndKeepsMarkupAsText(t *testing.T) { onBothStores(t, reviewPrices) }

func reviewPrices(t *testing.T, b *bot) {
	tab, site := newBrowserTab(t), testsite.New(t)
	markup := `</pre></title><script>document.title='ran'</script><img src=` + site.URL("/pixel") + ` onerror=document.title='ran'>`
	console := servedAt(b.worker("--console", ":0"), "serving the console")
	site.Serve("/robots.txt", "# "+markup, "Content-Type: text/plain")
	site.Serve("/tv", consolePlan("TV Plus", "1.015", ""))
	site.Serve("/markup", `<p itemscope itemtype="https://schema.org/Product"><b itemprop=name>`+html.EscapeString(markup)+
		`</b><i itemprop=offers itemscope itemtype="https://schema.org/Offer"><i itemprop=price>CHF 5.00</i></i></p>`)
	for _, price := range []string{"19.95", "21.95", "49.95"} {
		site.Serve("/mobile", consolePlan("Mobile M", price, "CHF"))
		b.run(crawlArgs(site.URL("/mobile"), site.URL("/tv"), site.URL("/markup"))...)
	}

	tab.open(console)
	tab.follow(".notice a")
	require.Equal(t, 2, tab.count("tbody tr"))
	tab.look("offers")
	tab.open(console + "/offers?q=mobile+m")
	tab.follow("tbody a")
	require.Contains(t, tab.text(".review"), "the price jumped")
	require.Equal(t, 3, tab.count("#prices circle"))
	tab.look("offer")
	tab.fill("by", "support")
	tab.follow("#approve")
	require.Equal(t, "Mobile M verified", tab.text("h1"))

	tab.look("decided")
	tab.follow("#next")
	tab.follow("#approve")
	require.Contains(t, tab.text("[role=alert]"), "the price must be given")
	tab.look("doubt")
	tab.fill("price", "1015")
	tab.fill("currency", "chf")
	tab.follow("#approve")
	verified := b.run("offers")
	require.ElementsMatch(t, []string{"49.95", "1015.00", "5.00"}, verified.column("price"))
	require.ElementsMatch(t, []string{"support", "support", "automatic checks"}, verified.column("verified_by"))

	inert := func() {
		t.Helper()
		require.Contains(t, tab.text("main"), "<script>document.title='ran'</script>")
		require.Zero(t, tab.count("script, main img"))
		require.NotEqual(t, "ran", tab.title())
	}
	tab.open(console + "/hosts/" + site.Host)
	inert()
	tab.open(console + "/records")
	inert()
	tab.click("summary")
	tab.look("records")
	tab.open(console + "/offers?q=onerror")
	inert()
	tab.follow("tbody a")
	inert()
	require.NotContains(t, site.Paths(), "/pixel")

	// Another site's form reaches the console, and changes nothing.
	site.Serve("/form", `<form method=post action="`+console+`/hosts/`+site.Host+`/pause"><button>Go</button></form>`)
	tab.open(site.URL("/form"))
	tab.follow("button")
	require.Contains(t, tab.text("body"), "cross-origin request")
	require.Equal(t, "idle", b.run("status", site.Host).column("state")[0])
}

func TestWorkerKeepsItsTwoPortsApart(t *testing.T) {
	t.Parallel()
	b, site := newBot(t).with("GALATEO_CONSOLE_TOKEN=a token for the console"), testsite.New(t)
	worker := b.worker("--listen", "127.0.0.1:0", "--console", ":0")
	public, console := servedAt(worker, "serving the public pages"), servedAt(worker, "serving the console")
	require.Contains(t, console, "http://127.0.0.1:")
	site.Serve("/", testsite.Page("Seeland Park"))
	b.run(crawlArgs(site.URL("/"))...)

	status, body := servedPage(t, public+"/bot")
	require.Equal(t, http.StatusOK, status)
	require.Contains(t, body, "GalateoBot")
	for _, path := range []string{"/metrics", "/healthz", "/readyz", "/login", "/records", "/offers", "/optouts",
		"/hosts/" + site.Host, "/static/console.css", "/debug/pprof/", "/debug/vars"} {
		status, _ := servedPage(t, public+path)
		require.Equal(t, http.StatusNotFound, status, path)
	}
	for path, want := range map[string]string{"/healthz": "ok", "/readyz": "ok", "/metrics": `galateo_requests_total{reason="ok"}`} {
		status, body := servedPage(t, console+path)
		require.Equal(t, http.StatusOK, status, path)
		require.Contains(t, body, want)
		require.NotContains(t, body, site.Host)
	}
	status, body = servedPage(t, console+"/records")
	require.Equal(t, http.StatusUnauthorized, status)
	require.NotContains(t, body, "Seeland")

	// A second worker on the data folder stands by: alive, but not ready.
	standby := servedAt(b.worker("--console", ":0"), "serving the console")
	status, _ = servedPage(t, standby+"/healthz")
	require.Equal(t, http.StatusOK, status)
	status, _ = servedPage(t, standby+"/readyz")
	require.Equal(t, http.StatusServiceUnavailable, status)

	open := newBot(t).start("worker", "--console", "0.0.0.0:0")
	require.NotZero(t, open.wait())
	require.Contains(t, open.stderr.String(), "set GALATEO_CONSOLE_TOKEN")
}

func TestDemoStaysUpWithTheConsole(t *testing.T) {
	t.Parallel()
	demo := newBot(t).start("starter", "demo", "--example", "prices", "--serve")
	status, body := servedPage(t, servedAt(demo, "Staff console:")+"/offers")
	require.Equal(t, http.StatusOK, status)
	require.Contains(t, body, "Mobile M")
	require.Contains(t, body, "/namespaces/default/workflows")
	demo.signal(syscall.SIGINT)
	require.Zero(t, demo.wait())
}

// The runbook's way without the console's form: its link, then Temporal's own dialog.
func TestOptOutSignalFromTheTemporalUI(t *testing.T) {
	t.Parallel()
	b, tab, site := newBot(t), newBrowserTab(t), testsite.New(t)
	console := servedAt(b.worker("--console", ":0"), "serving the console")
	site.Serve("/", testsite.Page("Seeland Park"))
	b.run(crawlArgs(site.URL("/"))...)

	tab.open(console + "/hosts/" + site.Host)
	tab.follow("#workflow")
	tab.press("button", "More Actions")
	tab.press("[role=menuitem]", "Send a Signal")
	tab.press("[data-testid=signal-select-button]", "^")
	tab.press("[role=option]", "opt-out")
	tab.press("dialog[open] .cm-content", "^")
	tab.insert(`{"paths": ["/tarife/"], "by": "support", "reason": "owner's email of 3 May"}`)
	tab.press("dialog[open] label", "json/plain")
	tab.save("signal")
	tab.press("dialog[open] [data-testid=confirm-modal-button]", "^")

	var register *process
	eventually(t, "the opt-out is recorded", func() bool {
		register = b.run("optout", "list")
		return len(register.rows()) > 0
	})
	require.Equal(t, []string{site.Host + "/tarife/"}, register.column("target"))
	require.Equal(t, []string{"signal"}, register.column("how"))
	require.Equal(t, []string{"owner's email of 3 May"}, register.column("reason"))
	tab.open(console + "/optouts")
	tab.follow("tbody a")
	require.Contains(t, tab.text("#reply"), "the paths starting with /tarife/")
}
