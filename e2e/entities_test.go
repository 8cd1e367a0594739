package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/testsite"
)

func TestSeedColumnsAndTicketsReachTheEntity(t *testing.T) {
	t.Parallel()
	b, site := newBot(t), testsite.New(t)
	for path, ticket := range map[string]string{"/de/": "Tageskarte", "/fr/": "Billet"} {
		site.Serve(path, `<script type="application/ld+json">{"@graph":[{"@type":"ThemePark","name":"Seeland","openingHours":"auf Anfrage"},
			{"@type":"Product","name":"`+ticket+`","sku":"T1","offers":{"@type":"Offer","price":"42.00","priceCurrency":"CHF"}}]}</script>`)
	}
	seeds := b.file("parks.csv", "id;url\nP7;"+site.URL("/de/")+"\nP7;"+site.URL("/fr/")+"\n")
	crawl := b.run("crawl", "--allow-private", "--pace", "0s", "--depth", "0", "--profile", "../examples/parkonaut.toml", "--seeds", seeds)
	require.Contains(t, crawl.stderr.String(), "auf Anfrage")
	require.Equal(t, []string{"Seeland P7", "Tageskarte P7"}, fieldsOf(b.run("entities"), "data.name", "seed.id"))
	require.Len(t, b.run("offers").column("id"), 2)
	require.Len(t, b.run("offers", "--distinct").column("id"), 1)
	hours := b.run("hours")
	require.Empty(t, hours.stdout.String())
	require.Contains(t, hours.stderr.String(), "auf Anfrage")
	b.run("status", "--check")
}
