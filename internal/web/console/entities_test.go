package console

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/testsite"
)

func TestAnEntityShowsItsFactsWithTheirSources(t *testing.T) {
	onBothStores(t, func(t *testing.T, d *desk) {
		site := testsite.New(t)
		site.Serve("/", `<script type="application/ld+json">{"@type":"AmusementPark","name":"Zürich <b>Park</b>","openingHours":["Mo-Su 9-18","bei Regen kürzer"],
			"containsPlace":{"@type":"TouristAttraction","name":"Bob"},"makesOffer":{"@type":"Offer","name":"Tag","price":42,"priceCurrency":"CHF"}}</script>`)
		d.crawl(site.URL("/"))
		require.Equal(t, []string{"Bob", "Zürich <b>Park</b>"}, texts(d.get("/entities").Find(".name")))
		require.Equal(t, []string{"Bob"}, texts(d.get("/entities?type=touristattraction").Find(".name")))
		found := d.get("/entities?q=park+ZÜRICH").Find(".name")
		require.Len(t, found.Nodes, 1)

		page := d.get(found.AttrOr("href", ""))
		require.Contains(t, page.Find(".notice").Text(), "bei Regen kürzer")
		require.Subset(t, texts(page.Find("dd")), []string{"09:00–18:00"})
		require.Len(t, page.Find(`a[href^="/offers/"]`).Nodes, 1)
		require.Equal(t, site.URL("/"), page.Find("tbody a.url").AttrOr("href", ""))
		d.expect(http.StatusNotFound, "/entities/none", nil)
	})
}
