package e2e

import (
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/pgtest"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

func optOutArgs(target string, more ...string) []string {
	return append([]string{"optout", "add", target, "--by", "support", "--reason", "owner's email"}, more...)
}

// database opens the bot's store as any SQL client would.
func (b *bot) database() *sql.DB {
	driver, source := "sqlite", filepath.Join(b.dir, "galateo.db")+"?_pragma=busy_timeout(30000)"
	for _, variable := range b.env {
		if url, ok := strings.CutPrefix(variable, "GALATEO_DATABASE_URL="); ok {
			driver, source = "pgx", url
		}
	}
	db, err := sql.Open(driver, source)
	require.NoError(b.tb, err)
	b.tb.Cleanup(func() { db.Close() })
	return db
}

func TestOptOutRegisterNeedsNothingRunningAndOnlyGrows(t *testing.T) {
	onBothStores(t, func(t *testing.T, b *bot) {
		b = b.with(fmt.Sprint("TEMPORAL_ADDRESS=127.0.0.1:", pgtest.FreePort()))
		require.Contains(t, b.exits(1, optOutArgs("park.example")...).stderr.String(), "--init")
		b.exits(1, "optout", "export")
		b.exits(2, optOutArgs("co.uk", "--init")...)
		b.exits(2, "optout", "add", "park.example", "--init")

		said := b.run(optOutArgs("https://www.Park.Example/", "--init")...).stdout.String()
		require.Contains(t, said, "all of park.example and its subdomains")
		require.Contains(t, said, "Store: ")
		before := b.run("optout", "list")
		entry := before.rows()[0]
		require.Equal(t, `["park.example","support","owner's email","cli"]`, entry.Get("[target,by,reason,how]").Raw)
		require.False(t, entry.Get("at").Time().IsZero())
		require.Equal(t, []string{"opted-out"}, b.run("status", "shop.park.example").column("state"))
		b.exits(1, "resume", "park.example")

		db := b.database()
		for _, statement := range []string{"DELETE FROM opt_outs", "UPDATE opt_outs SET path = '/x'",
			"INSERT INTO opt_outs SELECT * FROM opt_outs WHERE TRUE ON CONFLICT (id) DO UPDATE SET path = '/x'"} {
			_, err := db.Exec(statement)
			require.ErrorContains(t, err, "append-only", statement)
		}
		// Each database has one of these.
		_, truncated := db.Exec("TRUNCATE opt_outs")
		_, replaced := db.Exec("REPLACE INTO opt_outs SELECT id, host, '/x', who, reason, how, at FROM opt_outs")
		require.Contains(t, fmt.Sprint(truncated, replaced), "append-only")
		require.Equal(t, before.stdout.String(), b.run("optout", "list").stdout.String())
	})
}

func TestOptOutsMoveBetweenInstallations(t *testing.T) {
	onBothStores(t, func(t *testing.T, b *bot) {
		laptop := newBot(t)
		laptop.run(optOutArgs("zürich.example/tarife/ü", "--init")...)
		laptop.run(optOutArgs("park.example")...)
		export := laptop.run("optout", "export").stdout.String()

		file := b.file("export.jsonl", "\uFEFF"+strings.ReplaceAll(export, "\n", "\r\n"))
		b.exits(1, "optout", "import", file)
		require.Contains(t, b.run("optout", "import", "--init", file).stderr.String(), "Added 2 opt-outs")
		require.Contains(t, b.run("optout", "import", file).stderr.String(), "Added 0 opt-outs")
		require.Equal(t, export, b.run("optout", "export").stdout.String())

		edited := b.file("edited.jsonl", strings.ReplaceAll(export, "park.example", "zoo.example")+
			`{"target":"intranet/a","how":"signal"}`+"\n"+`{"target":"lake.example","path":"/a"}`)
		said := b.exits(1, "optout", "import", edited).stderr.String()
		require.Contains(t, said, "line 4")
		require.Contains(t, said, "Added 2 opt-outs")
		require.Contains(t, b.exits(1, "optout", "import", edited).stderr.String(), "Added 0 opt-outs")
		require.ElementsMatch(t, []string{"xn--zrich-kva.example/tarife/%C3%BC", "park.example", "zoo.example", "intranet/a"}, b.run("optout", "list").column("target"))
	})
}

func TestOptOutWithdrawsAndNothingRevivesIt(t *testing.T) {
	onBothStores(t, func(t *testing.T, b *bot) {
		site, other := testsite.New(t), testsite.New(t)
		site.Serve("/", testsite.Page("Home", "/tarife/m"))
		site.Serve("/tarife/m", testsite.Page("Tarif M"))
		crawl := crawlArgs(site.URL("/"), "--profile", b.file("a.toml", "[bot]\ntoken = \"FirstBot\"\n"))
		b.run(crawl...)

		require.Contains(t, b.run("optout", "add", site.Host, "--dry-run").stdout.String(), "2 records")
		require.Empty(t, b.run("optout", "list").rows())
		require.Len(t, b.run("records").rows(), 2)

		require.Contains(t, b.run(optOutArgs(site.Host+"/tarife/")...).stdout.String(), "Still crawled on "+site.Host+": "+site.Host)
		require.Equal(t, []string{"Home"}, b.run("records").column("data.name"))
		require.NotContains(t, b.run("changes").stdout.String(), "Tarif M")
		seen := len(site.Log())
		require.Equal(t, []string{"Home"}, b.run(crawl...).column("data.name"))
		require.NotContains(t, site.Paths()[seen:], "/tarife/m")

		b.run(optOutArgs(site.Host)...)
		seen = len(site.Log())
		require.Empty(t, b.run("records").rows())
		b.exits(3, crawl...)
		b.exits(3, append(slices.Clone(crawl), "--every", "1h")...)
		b.start("starter", "check", "--allow-private", site.URL("/")).wait()

		b.run("profile", "apply", "--rename", b.file("b.toml", "[bot]\ntoken = \"SecondBot\"\n"))
		require.NoError(t, os.RemoveAll(filepath.Join(b.dir, "temporal")))
		otherPort, bounce := testsite.On(t, site.Host), testsite.New(t)
		other.Serve("/robots.txt", "Sitemap: "+site.URL("/sitemap.xml")+"\n", "Content-Type: text/plain")
		other.Serve("/", testsite.Page("Other", "/away"))
		other.Handle("/away", testsite.Answer(http.StatusFound, "", "Location: "+site.URL("/")))
		bounce.Handle("/robots.txt", testsite.Answer(http.StatusFound, "", "Location: "+site.URL("/robots.txt")))
		// As a seed, the host is not refused merely for its private address.
		b.run(crawlArgs(other.URL("/"), other.URL("/away"), bounce.URL("/"), otherPort.URL("/"))...)
		require.Contains(t, other.Paths(), "/away")
		require.Len(t, site.Log(), seen)
		require.Empty(t, otherPort.Log())
		require.Equal(t, []string{"Other"}, b.run("records").column("data.name"))
	})
}
