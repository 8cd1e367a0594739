package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/testsite"
)

func TestCrawlPrintsAndStoresRecordsWithTheirSource(t *testing.T) {
	onBothStores(t, func(t *testing.T, b *bot) {
		site := testsite.New(t)
		site.Serve("/", testsite.Page("Seeland Park", "/rides"), `ETag: "1"`)
		site.Serve("/rides", testsite.Page("Rides"))

		crawl := b.run(crawlArgs(site.URL("/"))...)
		require.Equal(t, oneCrawlOf("/", "/rides"), site.Paths())
		require.Equal(t, []string{"Seeland Park", "Rides"}, crawl.column("data.name"))
		require.Equal(t, []string{site.URL("/"), site.URL("/rides")}, crawl.column("source.url"))
		require.Equal(t, crawl.stdout.String(), b.run("records").stdout.String())

		again := b.run(crawlArgs(site.URL("/"))...)
		require.Equal(t, crawl.column("id"), again.column("id"))
		require.Len(t, b.run("changes").rows(), 2)
		for _, args := range [][]string{{"status", "--check"}, {"offers", "--all"}, {"log", site.Host, "--summary"}, {"records", "--distinct", "--type", "Place"}} {
			b.run(args...)
		}
	})
}
