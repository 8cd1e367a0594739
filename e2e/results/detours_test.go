package results_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/testsite"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

func TestTheSitesWordAtANewSessionURLCountsForTheEarlierOne(t *testing.T) {
	for name, profile := range map[string]string{"page": "[[site]]\nname = 'site'\nseeds = ['SITE/api']\n", "file": withInterface("json-ld", "")} {
		t.Run(name, func(t *testing.T) {
			onBothStores(t, func(b *bot) {
				b.use(profile)
				body, visits := map[string]func(...string) string{"page": markup, "file": graph}[name], 0
				visit := func(path, price string, headers ...string) {
					visits++
					b.site.answer("/api", http.StatusFound, fmt.Sprint("Location: ", path, "?visit=", visits))
					b.site.Serve(path, body(plan("M", price)), headers...)
					b.crawl()
				}
				visit("/plans", "20")
				visit("/notice", "20", "X-Robots-Tag: noindex")
				b.hasOffers("M 20.00 verified")
				visit("/plans", "20", "Tdm-Reservation: 1")
				b.hasOffers()
				b.hasRecords()
				require.Empty(b, b.query(`SELECT id FROM changes WHERE old_value <> '' OR new_value <> ''`))
				visit("/plans", "2")
				b.hasOffers("M 2.00 held price_jump")
			})
		})
	}
}

func TestAnOptOutStopsWhatIsStillOnItsWayFromAnotherHost(t *testing.T) {
	for name, during := range map[string]string{"queued": "/robots.txt", "in flight": "/file"} {
		t.Run(name, func(t *testing.T) {
			onBothStores(t, func(b *bot) {
				other := testsite.New(b)
				b.use(seeded + "[[site]]\nname = 'other'\nseeds = ['" + other.URL("/") + "']\n")
				b.site.answer("/", http.StatusFound, "Location: "+other.URL("/file"))
				other.Serve("/file", markup(plan("Secret", "20")))
				other.Handle(during, func(w http.ResponseWriter, r *http.Request) {
					_, err := app.OptOut(b.Context(), b.store, politeness.OptOut{Target: weburl.Target{Host: b.site.Host}})
					assert.NoError(b, err)
					testsite.Answer(http.StatusOK, markup(plan("Secret", "20")))(w, r)
				})
				b.crawl()
				require.Contains(b, b.site.Paths(), "/")
				b.hasOffers()
				b.hasRecords()
			})
		})
	}
}
