package e2e

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/pgtest"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

// requireOneSentence requires a single line on standard error, and no output.
func requireOneSentence(t *testing.T, p *process, part string) {
	t.Helper()
	require.Contains(t, p.stderr.String(), part)
	require.Equal(t, 1, strings.Count(p.stderr.String(), "\n"), p.stderr.String())
	require.Empty(t, p.stdout.String())
}

func TestWrongUsageIsOneSentenceAndStatusTwo(t *testing.T) {
	t.Parallel()
	b, site := newBot(t), testsite.New(t)
	url := site.URL("/")
	for part, args := range map[string][]string{
		"crawl":                   {"crawll"},
		"--dept":                  {"crawl", "--dept", "1", url},
		"must not be negative":    {"crawl", "--depth=-1", url},
		"not a length of time":    {"crawl", "--pace", "2", url},
		"not regular expressions": {"crawl", "--include", "^/a", url},
		"user name or password":   {"crawl", strings.Replace(url, "//", "//me:secret@", 1)},
		"nothing to crawl":        {"crawl"},
		"no such file":            {"crawl", "--seeds", filepath.Join(b.dir, "missing")},
		"holds no URL":            {"crawl", "--seeds", b.file("seeds.txt", "# nothing\n")},
		"line 2: conduct.pase":    {"crawl", "--profile", b.file("bot.toml", "[conduct]\npase = '1s'"), url},
		"bot.contact":             {"crawl", "--profile", "../examples/parkonaut.toml", url},
		"--format":                {"records", "--format", "xml"},
		"needs a host":            {"log", "--summary"},
	} {
		p := b.exits(2, args...)
		requireOneSentence(t, p, part)
		require.NotContains(t, p.stderr.String(), "secret")
	}
	require.Empty(t, site.Log())
	require.Contains(t, b.run().stdout.String(), "Exit status")
	require.Contains(t, b.run("help", "crawl").stdout.String(), "--max-pages")
	require.Contains(t, b.run("offers", "--help").stdout.String(), "--held")
	require.Contains(t, b.run("--version").stdout.String(), "galateo ")
}

func TestAnUnreachableServiceIsOneSentence(t *testing.T) {
	t.Parallel()
	site, closed := testsite.New(t), fmt.Sprint("127.0.0.1:", pgtest.FreePort())
	for _, variable := range []string{"TEMPORAL_ADDRESS=" + closed, "GALATEO_DATABASE_URL=postgres://bot:secret@" + closed + "/bot"} {
		p := newBot(t).with(variable).exits(1, crawlArgs(site.URL("/"))...)
		requireOneSentence(t, p, closed)
		require.NotContains(t, p.stderr.String(), "secret")
	}
	require.Empty(t, site.Log())
}

func TestAStoreKeepsItsProfileAndItsName(t *testing.T) {
	onBothStores(t, func(t *testing.T, b *bot) {
		site := testsite.New(t)
		site.Serve("/plans", `<div class="plan"><h3>Mobile M</h3><b>CHF 19.95</b></div>`)
		b.run("profile", "apply", b.file("bot.toml", fmt.Sprintf(`bot.token = "ParkBot"
			[[site]]
			seeds = [%q]
			accept_language = "de-CH"
			[[site.rule]]
			name = "plans"
			each = ".plan"
			fields = { name = "h3", price = "b" }`, site.URL("/plans"))))
		shown := b.run("profile", "show").stdout.String()
		b.run("profile", "apply", b.file("shown.toml", shown))

		other := b.file("other.toml", `bot.token = "OtherBot"`)
		requireOneSentence(t, b.exits(2, crawlArgs("--profile", other, site.URL("/"))...), "--rename")
		require.Equal(t, shown, b.run("profile", "show").stdout.String())
		require.Equal(t, []string{"Mobile M"}, b.run(crawlArgs()...).column("data.name"))
		require.Equal(t, "ParkBot/1.0", site.Log()[2].Header.Get("User-Agent"))
		require.Equal(t, "de-CH", site.Log()[2].Header.Get("Accept-Language"))
		b.run("profile", "apply", "--rename", other)
	})
}

func TestASeedFilesBadLinesAreNamedAndTheRestIsCrawled(t *testing.T) {
	t.Parallel()
	b, site := newBot(t), promiseSite(t, "/a", "/b")
	seeds := b.file("seeds.csv", "\ufeffName;URL\r\nA;"+strings.ToUpper(site.Origin)+"/a\r\n\r\n# later\r\nBad;ftp://files.example/\r\nWorse;http://\r\nB;"+site.URL("/b#top")+"\r\n")
	crawl := b.run(crawlArgs("--seeds", seeds)...)
	require.Equal(t, afterRuleFiles("/a", "/b", sitemapPath), site.Paths())
	for _, part := range []string{"line 5", "line 6", "2 pages read on 1 host, 2 records"} {
		require.Contains(t, crawl.stderr.String(), part)
	}
}

func TestCheckRobotsAndLogSummarySayWhy(t *testing.T) {
	t.Parallel()
	const rules = "User-agent: *\nDisallow: /private/\n"
	b, site := newBot(t), promiseSite(t, "/noai")
	b = b.with("GALATEO_PROFILE=" + b.file("bot.toml", "conduct.pace = '50ms'"))
	site.Serve(robotsPath, rules)
	site.Serve("/noai", testsite.Page("No"), "X-Robots-Tag: noai")
	site.Handle("/old", testsite.Answer(301, "", "Location: /private/x"))
	saved := filepath.Join(t.TempDir(), "page.html")
	check := func(path string) string {
		return b.run("check", "--allow-private", site.URL(path)).rows()[0].Get("[allowed,reason,rule]").Raw
	}

	require.Equal(t, `[false,"robots_disallowed","Disallow: /private/"]`, check("/private/x"))
	require.Equal(t, `[false,"robots_disallowed","Disallow: /private/"]`, check("/old"))
	b.exits(1, "check", "--allow-private", site.URL("/noai"), "--save", saved)
	require.NoFileExists(t, saved)
	b.run("check", "--allow-private", site.URL("/"), "--save", saved)
	require.Equal(t, []string{"Home"}, b.run("extract", saved, "--url", site.URL("/")).column("data.name"))
	require.Empty(t, b.run("records").rows())

	requests := len(site.Log())
	b.run("pause", site.Host)
	require.Equal(t, `[false,"paused"]`, check("/"))
	b.run("optout", "add", site.Host, "--by", "support", "--reason", "email")
	require.Equal(t, `[false,"opted_out"]`, check("/"))
	require.Len(t, site.Log(), requests)
	require.GreaterOrEqual(t, testsite.ShortestGap(site), 50*time.Millisecond)

	sum := b.run("log", site.Host, "--summary").rows()[0]
	require.EqualValues(t, requests, sum.Get("requests").Int())
	require.GreaterOrEqual(t, sum.Get("shortest_gap_seconds").Float(), 0.05)
	require.Equal(t, rules, sum.Get("robots_txt.0.text").String())
	require.Contains(t, b.run("log", site.Host, "--summary", "--format", "table").stdout.String(), "  Disallow: /private/")
	require.Equal(t, []string{"false", "true"}, b.run("robots", b.file("robots.txt", rules), "/private/x", site.URL("/")).column("allowed"))
}

func TestAPriceThatChangedWhileItWaitedIsNotDecidedUnseen(t *testing.T) {
	onBothStores(t, func(t *testing.T, b *bot) {
		site := testsite.New(t)
		crawlAt := func(price string) {
			site.Serve("/", `<script type="application/ld+json">{"@type":"Product","name":"Mobile M",
				"offers":{"@type":"Offer","price":"`+price+`","priceCurrency":"CHF"}}</script>`)
			b.run(crawlArgs(site.URL("/"))...)
		}
		held := func() (id, named string) {
			row := b.run("offers", "--held").rows()[0]
			return row.Get("id").String(), row.Get("id").String() + "@" + row.Get("reading").String()
		}
		crawlAt("30.00")
		crawlAt("45.00")
		id, seen := held()
		crawlAt("3.00")
		_, unseen := held()
		for _, decision := range []string{"approve", "reject"} {
			requireOneSentence(t, b.exits(1, "offers", decision, id), `"Mobile M, 3.00 CHF": look at it again, then name it as `+unseen)
			requireOneSentence(t, b.exits(1, "offers", decision, seen), "changed it again")
		}
		b.run("offers", "reject", unseen)

		crawlAt("50.00")
		crawlAt("3.00") // going back to a rejected price leaves no step in the history
		b.exits(1, "offers", "approve", id)
		require.Equal(t, []string{"30.00"}, b.run("offers").column("price"))

		crawlAt("50.00")
		b.run("offers", "approve", id)
		require.Equal(t, []string{"50.00"}, b.run("offers").column("price"))
		requireOneSentence(t, b.exits(1, "offers", "reject", unseen), "it is not held")

		crawlAt("1,015")
		crawlAt("2,490") // as ambiguous, and different only in the site's text
		requireOneSentence(t, b.exits(1, "offers", "approve", id, "--price", "1015.00"), "2,490")
		_, seen = held()
		b.run("offers", "approve", seen, "--price", "2490.00")
		crawlAt("3,100")
		b.run("offers", "approve", id, "--price", "3100.00")
	})
}

func TestExtractReadsAPipedFileByItsURLAndSaysWhenItFindsNothing(t *testing.T) {
	t.Parallel()
	b := newBot(t)
	piped := exec.CommandContext(t.Context(), program(t, "starter"), "extract", "-", "--url", "https://talmobil.example/offers.csv?v=2", "--offers")
	piped.Env, piped.Stdin = b.env, strings.NewReader("name,price,currency\nTal Mini,9.90,CHF\n")
	printed, err := piped.Output()
	require.NoError(t, err)
	require.Contains(t, string(printed), `"name":"Tal Mini","price":"9.90"`)

	const url = "https://park.example/"
	requireOneSentence(t, b.run("extract", b.file("plain.html", "<p>Welcome"), "--url", url), "no records")
	requireOneSentence(t, b.run("extract", b.file("park.html", testsite.Page("Park")), "--url", url, "--offers"), "no offers in 1 record")
}

const exampleMarkup = `<script type="application/ld+json">{"@context":"https://schema.org","@graph":[
	{"@type":"ThemePark","name":"Seeland","review":{"@type":"Review","author":{"@type":"Person","name":"Zzreviewer"}}},
	{"@type":"Person","name":"Zzdirector"},
	{"@type":"Product","name":"Mobile M","review":{"@type":"Review","author":"Zzbuyer"},"offers":{"@type":"Offer","price":"19.95","priceCurrency":"CHF"}}]}</script>
	<div itemscope itemtype="https://schema.org/LocalBusiness"><b itemprop="name">Kiosk</b></div><a href="/busy">more</a>`

// requireNobodyStored searches every file of the installation, Temporal's included.
func requireNobodyStored(t *testing.T, b *bot) {
	require.NoError(t, filepath.WalkDir(b.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		for _, name := range []string{"Zzreviewer", "Zzdirector", "Zzbuyer"} {
			require.False(t, strings.Contains(string(content), name), "%s is in %s", name, path)
		}
		return err
	}))
}

func TestTheParkExampleKeepsParksAndRetries(t *testing.T) {
	t.Parallel()
	b, site := newBot(t), testsite.New(t)
	site.Serve("/", exampleMarkup)
	site.Handle("/busy", testsite.Answer(429, "", "Retry-After: 1"))
	crawl := b.run("crawl", "--allow-private", "--profile", "../examples/parkonaut.toml", site.URL("/"))
	require.ElementsMatch(t, []string{"Seeland", "Kiosk", "19.95"}, fieldsOf(crawl, "data.name", "data.price"))
	require.Contains(t, crawl.stderr.String(), "Product (1)")
	require.Equal(t, oneCrawlOf("/", "/busy", "/busy", "/busy", "/busy"), site.Paths())
	require.Equal(t, "ParkonautBot/1.0 (+https://parkonaut.app/bot)", site.Log()[0].Header.Get("User-Agent"))
	require.GreaterOrEqual(t, testsite.ShortestGap(site), 2*time.Second)
	requireNobodyStored(t, b)
}

func TestThePriceExampleReadsOnlyItsPagesAndStops(t *testing.T) {
	t.Parallel()
	b, site := newBot(t), testsite.New(t)
	site.Serve("/", exampleMarkup)
	site.Handle("/tv", testsite.Answer(503, "", "Retry-After: 1"))
	args := []string{"crawl", "--allow-private", "--profile", "../examples/meconomy.toml", site.URL("/"), site.URL("/tv"), "--format", "jsonl", site.URL("/internet")}
	require.Equal(t, []string{"Mobile M"}, b.run(args...).column("data.name"))
	require.Equal(t, []string{"19.95"}, b.run("offers").column("price"))
	b.exits(3, args...)
	require.Equal(t, afterRuleFiles("/", "/tv"), site.Paths())
	require.Equal(t, "MEconomyBot/1.0", site.Log()[0].Header.Get("User-Agent"))
	require.GreaterOrEqual(t, testsite.ShortestGap(site), 2*time.Second)
	details := b.run("log").column("detail")
	_, until, _ := strings.Cut(details[len(details)-1], "until ")
	end, err := time.Parse(time.RFC3339, until)
	require.NoError(t, err)
	require.Greater(t, time.Until(end), 25*time.Hour, "the next daily run leaves the host out")
	requireNobodyStored(t, b)
}

func TestATerminalGetsLiveProgressAndATable(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("script"); err != nil || runtime.GOOS != "linux" {
		t.Skip("needs script from util-linux")
	}
	b, site := newBot(t), promiseSite(t)
	site.Serve(robotsPath, "User-agent: *\nCrawl-delay: 3")
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	command := fmt.Sprintf("stty cols 120; %q %s", program(t, "starter"), strings.Join(crawlArgs(site.URL("/")), " "))
	terminal := exec.CommandContext(ctx, "script", "--quiet", "--return", "--command", command, os.DevNull)
	terminal.Env = b.env
	screen, err := terminal.Output()
	require.NoError(t, err, "%s", screen)
	require.Contains(t, string(screen), "\r\x1b[K0 of 1 host done")
	require.Regexp(t, `AmusementPark +Home`, string(screen))
}
