package e2e

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/shareddata"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

// schema1 is the commit that released the first format of the store.
const schema1 = "59d8222"

var buildReleased = sync.OnceValues(func() (string, error) {
	// A folder that stays lets the build cache spare later runs the work.
	dir, err := filepath.Abs(filepath.Join("..", "bin", "test", "_"+schema1))
	if err != nil {
		return "", err
	}
	script := `mkdir -p "$1" && git -C .. archive "$2" | tar -x -C "$1" --exclude='*_test.go' && go build -C "$1" -buildvcs=false -o programs/ ./starter ./worker`
	if out, err := exec.Command("sh", "-c", script, "sh", dir, schema1).CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s: %w\n%s", schema1, err, out)
	}
	return filepath.Join(dir, "programs"), nil
})

// released returns the same installation, run by the released programs.
func (b *bot) released() *bot {
	if exec.Command("git", "cat-file", "-e", schema1).Run() != nil {
		shareddata.Missing(b.tb, "the commit "+schema1+" in this clone")
	}
	programs, err := buildReleased()
	require.NoError(b.tb, err)
	old := b.with()
	old.programs = programs
	return old
}

func pricePage(prices ...string) string {
	var items []string
	for _, pair := range prices {
		name, price, _ := strings.Cut(pair, "=")
		items = append(items, `{"@type":"Product","name":"`+name+`","offers":{"@type":"Offer","priceCurrency":"CHF","price":"`+price+`"}}`)
	}
	return `<script type="application/ld+json">{"@context":"https://schema.org","@graph":[` + strings.Join(items, ",") + `]}</script>`
}

func offerLines(b *bot) (lines []string, ids map[string]string) {
	ids = map[string]string{}
	for _, o := range b.run("offers", "--all").rows() {
		ids[o.Get("name").Str] = o.Get("id").Str
		lines = append(lines, fmt.Sprint(o.Get("name"), " ", o.Get("price"), " ", o.Get("status")))
	}
	return lines, ids
}

// requireSameRows allows later releases to print further fields.
func requireSameRows(t *testing.T, before, after *process) {
	t.Helper()
	was, is := before.rows(), after.rows()
	require.NotEmpty(t, was, before.cmd.Args)
	require.Len(t, is, len(was), before.cmd.Args)
	for i := range was {
		for key, value := range was[i].Map() {
			require.JSONEq(t, value.Raw, is[i].Get(key).Raw, "%v: %s", before.cmd.Args[1:], key)
		}
	}
}

func TestAReleasedStoreOpensWholeAndItsWorkGoesOn(t *testing.T) {
	onBothStores(t, func(t *testing.T, b *bot) {
		old, shop, park, scheduled := b.released(), testsite.New(t), endlessSite(t), testsite.New(t)
		scheduled.Serve("/", testsite.Page("Scheduled"))
		worker := old.worker()
		crawlShop := func(b *bot, plans ...string) {
			shop.Serve("/", pricePage(plans...))
			b.run(crawlArgs(shop.URL("/"), shop.URL("/gone"), "--depth", "0")...)
		}
		shop.Serve("/gone", pricePage("Gone=30"))
		crawlShop(old, "Held=10", "Rejected=10", "Verified=10")
		_, ids := offerLines(old)
		shop.Handle("/gone", http.NotFound)
		crawlShop(old, "Held=20", "Rejected=99", "Verified=11")
		old.run("offers", "reject", ids["Rejected"], "--by", "staff")
		old.run(optOutArgs("closed.example")...)
		old.run(optOutArgs(park.Host + "/private/")...)
		old.run(crawlArgs(scheduled.URL("/"), "--every", "2s")...)
		unfinished := old.run(endlessCrawl(park, "--detach")...).column("id")[0]
		awaitRequests(t, park, 3)
		awaitRequests(t, scheduled, 3)
		worker.kill()

		commands := [][]string{
			{"records"}, {"offers", "--all"}, {"changes"}, {"changes", "--after", "3"}, {"optout", "list"}, {"log"},
			{"offers", "history", ids["Held"]}, {"offers", "history", ids["Rejected"]},
		}
		var before []*process
		for _, command := range commands {
			before = append(before, old.run(command...))
		}
		for i, command := range commands {
			requireSameRows(t, before[i], b.run(command...))
		}

		b.worker()
		awaitRequests(t, park, 3)
		awaitRequests(t, scheduled, 6)
		require.Contains(t, b.run("status").stdout.String(), `"id":"`+unfinished+`","state":"running"`)
		b.run("cancel", unfinished)

		cursors := b.run("changes", "--host", shop.Host).column("cursor")
		crawlShop(b, "Held=20", "Rejected=99", "Verified=11")
		require.Empty(t, b.run("changes", "--host", shop.Host, "--after", cursors[len(cursors)-1]).rows(), "the same data is no change")
		crawlShop(b, "Held=20", "Rejected=10", "Verified=11")
		shop.Serve("/gone", pricePage("Gone=3"))
		crawlShop(b, "Held=20", "Rejected=99", "Verified=12")
		lines, after := offerLines(b)
		require.Equal(t, ids, after)
		require.ElementsMatch(t, []string{
			"Held 10.00 verified", "Held 20.00 held", "Rejected 10.00 verified", "Rejected 99.00 rejected", "Verified 12.00 verified", "Gone 3.00 held",
		}, lines)
		b.run("offers", "approve", ids["Held"], "--by", "staff")
		require.Equal(t, 1, old.start("starter", "status").wait(), "the released program refuses the newer schema")
	})
}
