package store_test

import (
	"regexp"
	"testing"
	"time"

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

// boundedScan matches the scans that stop early, or go through only what is wanted.
var boundedScan = regexp.MustCompile(`^SCAN (calendar|hop|h$|seeds|hours_unread|statements USING (COVERING )?INDEX statements_to_merge)`)

// With a million records, a statement that goes through them all takes seconds.
func TestEntitiesScanNoLargeTable(t *testing.T) {
	s, site, ctx := openSQLite(t), testsite.New(t), t.Context()
	p, err := s.Settings.Profile(ctx)
	require.NoError(t, err)
	seed := weburl.MustParse(site.URL("/"))
	require.NoError(t, s.Entities.SaveSeedColumns(ctx, map[weburl.URL]map[string]string{seed: {"id": "1"}}))
	for _, name := range []string{"Seeland", "Seeland Park"} {
		site.Serve("/", `<script type="application/ld+json">{"@type":"Park","@id":"#p","name":"`+name+`","openingHours":["Mo 9-18","?"],
			"containsPlace":{"@type":"Zoo","name":"Z"},"makesOffer":{"@type":"Offer","name":"Tag","price":5,"priceCurrency":"CHF"}}</script>`)
		begun, _, err := s.Crawls.Begin(ctx, store.NewCrawl{Plan: frontier.Spec{Seeds: []weburl.URL{seed}, Pace: new(profile.Duration), AllowPrivate: true}.Plan(p)})
		require.NoError(t, err)
		require.NoError(t, crawl.New(s, gate.New(s, "")).Drive(ctx, begun.ID))
		_, err = s.Crawls.Conclude(ctx, begun.ID)
		require.NoError(t, err)
		for _, filter := range []store.EntityFilter{{}, {IDs: []string{"a", "b"}}, {Filter: store.Filter{Host: seed.Host(), Types: []string{"Park"}}}} {
			require.NoError(t, s.Entities.List(ctx, filter, func(store.Entity) error { return nil }))
			require.NoError(t, s.Entities.Hours(ctx, filter, time.Time{}, 7, func(store.Hours) error { return nil }))
			require.NoError(t, s.Entities.UnreadHours(ctx, filter, func(store.UnreadHours) error { return nil }))
		}
	}
	for _, view := range []string{`current_entities WHERE id = 'a'`, `entity_offers WHERE entity = 'a'`, `opening_hours WHERE date = '2027-07-05'`} {
		require.NoError(t, s.Query(ctx, `SELECT * FROM `+view))
	}
	plans, err := s.Plans()
	require.NoError(t, err)
	wholeTable := regexp.MustCompile(`^(SCAN|MATERIALIZE shown)|AUTOMATIC`)
	for query, steps := range plans {
		for _, step := range steps {
			assert.False(t, wholeTable.MatchString(step) && !harmlessScan.MatchString(step) && !boundedScan.MatchString(step), "%s in\n%s", step, query)
		}
	}
}
