package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/internal/engine/embedded"
	"github.com/galateo-crawler/galateo/internal/pgtest"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

func dailySite(name string, site *testsite.Site) string {
	return fmt.Sprintf("[[site]]\nname = %q\nseeds = [%q]\nevery = '24h'\n", name, site.URL("/"))
}

func TestTheProfileInForceDecidesOnTheSitesSchedules(t *testing.T) {
	onBothStores(t, func(t *testing.T, b *bot) {
		site := promiseSite(t)
		one, two := dailySite("one", site), dailySite("two", promiseSite(t))
		apply := func(text string, schedules int) string {
			t.Helper()
			said := b.run("profile", "apply", b.file("bot.toml", text)).stderr.String()
			require.Len(t, b.statusOf("schedule"), schedules)
			return said
		}
		require.Equal(t, 2, strings.Count(apply(one+two, 2), "repeats"))
		inForce := b.run("profile", "show").stdout.String()

		draft := b.file("draft.toml", one)
		require.Contains(t, b.exits(2, "check", "--profile", draft, site.URL("/")).stderr.String(), "profile apply")
		b.exits(2, "crawl", "--profile", b.file("empty.toml", ""))
		b.exits(2, "crawl", "--profile", b.file("nameless.toml", "bot.token = 'ParkBot'\n"+one))
		b.exits(1, crawlArgs("--profile", draft, "--detach")...)
		require.Equal(t, inForce, b.run("profile", "show").stdout.String())

		require.Contains(t, apply(one, 1), "no longer repeats the site two")
		b.run("cancel", b.statusOf("schedule")[0].Get("id").String())
		apply("collect.depth = 1\n"+one, 0)
		apply(one+"depth = 2\n", 1)
		apply(strings.Replace(one, "every = '24h'\n", "", 1), 0)
		require.Empty(t, site.Log())
	})
}

func TestAOneOffCrawlOfTheSitesReadsEachOnceAndKeepsItsScopeToItself(t *testing.T) {
	t.Parallel()
	b, one, two := newBot(t).with("GALATEO_DATABASE_URL="+pgtest.Database(t)), promiseSite(t), promiseSite(t)
	b.worker()
	file := b.file("bot.toml", dailySite("one", one)+dailySite("two", two))
	stored := func(pattern string) (n int) {
		require.NoError(t, b.database().QueryRow(`SELECT count(*) FROM schedules WHERE last_run > 0 AND request LIKE $1`, pattern).Scan(&n))
		return n
	}
	b.run(crawlArgs("--profile", file, "--depth", "0")...)
	require.Equal(t, 2, stored("%allow_private%"))
	require.Zero(t, stored("%depth%"))

	b.run(crawlArgs("--every", "24h", "--include", "/kept/")...)
	b.run(crawlArgs("--depth", "0", "--include", "/only/")...)
	require.Equal(t, 2, stored("%/kept/%"))
	require.Equal(t, 2, timesRequested(one, "/"))
}

func TestAScheduleIsKnownByItsOrderAndWaitsForSomeoneWhoRunsSchedules(t *testing.T) {
	t.Parallel()
	b, site, other := newBot(t), endlessSite(t), promiseSite(t)
	repeat := func() {
		seen, p := len(site.Log()), b.start("starter", endlessCrawl(site, "--every", "24h")...)
		eventually(t, "the run is under way", func() bool { return len(site.Log()) > seen+3 })
		p.signal(syscall.SIGINT)
		require.Zero(t, p.wait())
	}
	repeat()
	seen := len(site.Log())
	b.run("crawl", "--allow-private", "--pace", "500ms", other.URL("/"), "--profile", b.file("bot.toml", "collect.max_pages = 400"))
	require.Len(t, site.Log(), seen)
	repeat()
	require.Len(t, b.statusOf("schedule"), 1)
}

func TestACrawlWaitsForAMissingKeyAndSaysSo(t *testing.T) {
	t.Parallel()
	b, site := newBot(t), endlessSite(t)
	b.run("keys", "new")
	keys := filepath.Join(b.dir, "keys.json")
	p := b.start("starter", "crawl", "--allow-private", "--pace", "400ms", "--depth", "9", site.URL("/0"),
		"--profile", b.file("bot.toml", "signing.agent_url = 'https://bot.example'"))
	eventually(t, "the crawl is under way", func() bool { return len(site.Log()) > 0 })
	require.NoError(t, os.Rename(keys, keys+".away"))
	eventually(t, "the cause shows", func() bool { return strings.Contains(p.stderr.String(), "the key cannot be used") })
	b.exits(1, "status", "--check")
	require.NoError(t, os.Rename(keys+".away", keys))
	require.Zero(t, p.wait())
	require.Len(t, p.rows(), 10)
	b.run("status", "--check")
}

func TestACheckDoesNotSendFromAnUnpublishedMachine(t *testing.T) {
	t.Parallel()
	b, site := newBot(t).with("GALATEO_DATABASE_URL="+pgtest.Database(t)), promiseSite(t)
	b.worker("--profile", b.file("bot.toml", "conduct.pace = '20ms'\nnetwork.published_addresses = ['192.0.2.7']"))
	require.Contains(t, b.exits(2, "check", "--allow-private", site.URL("/")).stderr.String(), "where a worker runs")
	require.Empty(t, site.Log())
	require.Equal(t, []string{"true"}, b.run("check", "--allow-private", "--from-here", site.URL("/")).column("allowed"))
}

func TestAnImportWithoutEntriesFails(t *testing.T) {
	t.Parallel()
	b := newBot(t)
	require.Contains(t, b.exits(1, "optout", "import", "--init", b.file("latest.jsonl", "\n")).stderr.String(), "no entries")
}

func TestBackToBackCrawlsLoseNoWorkflowTask(t *testing.T) {
	t.Parallel()
	b, site := newBot(t), promiseSite(t)
	for range 5 {
		b.run(crawlArgs(site.URL("/"))...)
	}
	b.worker()
	c, err := client.Dial(client.Options{HostPort: embedded.Published(b.dir).Address()})
	require.NoError(t, err)
	defer c.Close()
	events := c.GetWorkflowHistory(t.Context(), activities.HostID(site.Host), "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	var last enums.EventType
	for events.HasNext() {
		event, err := events.Next()
		require.NoError(t, err)
		require.NotEqual(t, enums.TIMEOUT_TYPE_START_TO_CLOSE, event.GetWorkflowTaskTimedOutEventAttributes().GetTimeoutType())
		last = event.EventType
	}
	require.NotContains(t, []enums.EventType{enums.EVENT_TYPE_WORKFLOW_TASK_SCHEDULED, enums.EVENT_TYPE_WORKFLOW_TASK_STARTED}, last)
}
