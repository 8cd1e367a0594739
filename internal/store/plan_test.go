package store_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/crawl"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/gate"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/testsite"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// harmlessScan matches the steps over a list of values or a subquery's result.
var harmlessScan = regexp.MustCompile(`^SCAN (CONSTANT ROW|json_each|\(subquery)`)

// A statement that scans a table for each host or page makes a crawl quadratic.
func TestCrawlingScansNoTable(t *testing.T) {
	s, site, other := openSQLite(t), testsite.New(t), testsite.New(t)
	p, err := s.Settings.Profile(t.Context())
	require.NoError(t, err)
	seeds := []weburl.URL{weburl.MustParse(site.URL("/")), weburl.MustParse(other.URL("/"))}
	crawlSites := func() {
		begun, _, err := s.Crawls.Begin(t.Context(), store.NewCrawl{Plan: frontier.Spec{Seeds: seeds, Pace: new(profile.Duration), AllowPrivate: true}.Plan(p)})
		require.NoError(t, err)
		require.NoError(t, crawl.New(s, gate.New(s, "")).Drive(t.Context(), begun.ID))
		_, err = s.Crawls.Conclude(t.Context(), begun.ID)
		require.NoError(t, err)
		_, err = s.Records.OfCrawl(t.Context(), begun.ID, 0, func(store.Record) error { return nil })
		require.NoError(t, err)
	}
	offer := func(price string) string {
		return `<script type="application/ld+json">{"@context":"https://schema.org","@type":"Product","name":"Plan",
			"offers":{"@type":"Offer","priceCurrency":"CHF","price":"` + price + `"}}</script>`
	}
	site.Serve("/robots.txt", "Sitemap: "+site.URL("/sitemap.xml"))
	site.Serve("/sitemap.xml", `<urlset><url><loc>`+site.URL("/same")+`</loc></url><url><loc>`+site.URL("/gone")+`</loc></url></urlset>`)
	site.Serve("/", testsite.Page("Home", "/changed", "/gone", "/moved", "/forbidden", "/reserved", "/login"), `ETag: "1"`)
	for _, path := range []string{"/same", "/changed", "/gone", "/moved", "/forbidden", "/reserved"} {
		site.Serve(path, offer("10"), `ETag: "1"`)
	}
	crawlSites()
	site.Serve("/robots.txt", "User-agent: *\nDisallow: /forbidden\nSitemap: "+site.URL("/sitemap.xml"))
	site.Serve("/changed", offer("11"))
	site.Serve("/reserved", offer("10"), "tdm-reservation: 1")
	site.Handle("/gone", testsite.Answer(http.StatusGone, ""))
	site.Handle("/moved", testsite.Answer(http.StatusMovedPermanently, "", "Location: "+other.URL("/moved")))
	other.Serve("/moved", offer("10"))
	crawlSites()

	plans, err := s.Plans()
	require.NoError(t, err)
	require.Greater(t, len(plans), 60, "the crawls ran too few statements to tell")
	for query, steps := range plans {
		for _, step := range steps {
			assert.False(t, strings.HasPrefix(step, "SCAN") && !harmlessScan.MatchString(step), "%s in\n%s", step, query)
		}
	}
}
