package results_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/ledger"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// rows is more than one commit stores.
const rows = 1200

func offerFile(prefix string, price int) string {
	var file strings.Builder
	file.WriteString("name,sku,price,currency\n")
	for i := range rows {
		fmt.Fprintf(&file, "%s%d,%[1]s%[2]d,%d,CHF\n", prefix, i, price)
	}
	return file.String()
}

// failOn makes the store fail at each insert into a table that meets a condition,
// until mend is called. That leaves what a crash at that step would.
func (b *bot) failOn(table, condition string) (mend func()) {
	if b.store.IsLocal() {
		b.query(`CREATE TRIGGER crash BEFORE INSERT ON ` + table + ` WHEN ` + condition + ` BEGIN SELECT RAISE(ABORT, 'crash'); END`)
		return func() { b.query(`DROP TRIGGER crash`) }
	}
	b.query(`CREATE OR REPLACE FUNCTION crash() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE EXCEPTION ''crash''; END'`)
	b.query(`CREATE TRIGGER crash BEFORE INSERT ON ` + table + ` FOR EACH ROW WHEN (` + condition + `) EXECUTE FUNCTION crash()`)
	return func() { b.query(`DROP TRIGGER crash ON ` + table) }
}

// crash begins a crawl that must fail on the store.
func (b *bot) crash() {
	b.store.Advance(day)
	spec := frontier.Spec{AllowPrivate: true, Seeds: b.profile.Sites[0].URLs()}
	begun, _, err := b.store.Crawls.Begin(b.Context(), store.NewCrawl{Plan: spec.Plan(&b.profile)})
	require.NoError(b, err)
	require.ErrorContains(b, b.crawler.Drive(b.Context(), begun.ID), "crash")
}

func (b *bot) shownPrices() []string {
	return b.query(`SELECT CAST(price AS TEXT), count(*) FROM current_offers GROUP BY 1 ORDER BY 1`)
}

// requireReplay requires that the feed leads to the current records and offers.
func (b *bot) requireReplay() {
	b.Helper()
	replayed := map[string]bool{}
	for _, change := range b.feed(0) {
		require.Equal(b, change.Kind != facts.Added, replayed[change.ID], "%s out of turn", change.Kind)
		if replayed[change.ID] = true; change.Kind == facts.Withdrawn {
			delete(replayed, change.ID)
		}
	}
	current := b.query(`SELECT id FROM current_offers UNION ALL SELECT id FROM current_records`)
	slices.Sort(current)
	require.Equal(b, current, slices.Sorted(maps.Keys(replayed)))
}

func TestALargeFileIsStoredInStepsThatSurviveACrash(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.store.Advance(-5 * day) // views go by the database's own clock
		b.use(withInterface("csv", ""))
		b.site.put("/api", offerFile("A", 10), "Content-Type: text/csv")
		mend := b.failOn("offers", "NEW.position = 1100")
		b.crash()
		require.NotEmpty(b, b.query(`SELECT id FROM offers`), "some steps are stored")
		require.Empty(b, b.shownPrices())
		b.hasRecords()
		require.Len(b, b.attention().Importing, 1)
		require.NoError(b, b.store.Withdrawals.HideHost(b.Context(), store.Decision{Host: "park.example", Reason: reason.Forgotten}))
		require.ErrorContains(b, ledger.Repair(b.Context(), b.store), "crash")
		require.Empty(b, b.query(`SELECT key FROM hidden`), "it holds up no other host")
		mend()
		require.Empty(b, b.crawlUnmerged(), "it is not downloaded again")
		require.Equal(b, []string{"10.00 1200"}, b.shownPrices())
		require.Empty(b, b.attention().Importing)

		b.site.put("/api", offerFile("B", 11), "Content-Type: text/csv")
		mend = b.failOn("offers", "NEW.position = 1100")
		b.crash()
		require.Equal(b, []string{"10.00 1200"}, b.shownPrices(), "the old file stands until the new one is whole")
		require.NoError(b, b.store.Entities.RefreshIfIdle(b.Context()))
		require.Empty(b, b.query(`SELECT id FROM current_entities`), "merging waits for the import")
		mend()
		require.NoError(b, ledger.Repair(b.Context(), b.store))
		require.Equal(b, []string{"11.00 1200"}, b.shownPrices())
		require.NoError(b, b.store.Entities.RefreshIfIdle(b.Context()))
		require.Len(b, b.query(`SELECT id FROM current_entities`), rows)
		b.requireReplay()
	})
}

func TestALargeWithdrawalHidesAtOnceAndSurvivesACrash(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.store.Advance(-5 * day)
		b.use(withInterface("csv", ""))
		b.site.put("/api", offerFile("Secret", 10), "Content-Type: text/csv")
		b.crawl()
		const shown = `SELECT id FROM current_offers UNION ALL SELECT offer_id FROM price_history UNION ALL SELECT id FROM current_records
			UNION ALL SELECT id FROM change_feed WHERE old_value IS NOT NULL OR new_value IS NOT NULL`

		b.site.put("/robots.txt", "User-agent: *\nDisallow: /")
		mend := b.failOn("changes", "NEW.subject = 'offer'")
		b.crash()
		require.Empty(b, b.query(shown))
		mend()
		b.site.remove("/robots.txt")
		b.crawl()
		require.Equal(b, []string{"10.00 1200"}, b.shownPrices())
		b.requireReplay()

		recorded, err := app.OptOut(b.Context(), b.store, politeness.OptOut{Target: weburl.Target{Host: b.site.Host}})
		require.NoError(b, err)
		require.False(b, recorded.Erased)
		require.Empty(b, b.query(shown))
		b.hasOffers()
		require.NoError(b, ledger.Repair(b.Context(), b.store))
		require.NotContains(b, b.dump(), "Secret")
		b.requireReplay()
	})
}

func TestAnOptOutReachesTheMainFileAtOnce(t *testing.T) {
	t.Parallel()
	b := newBot(t, "sqlite")
	// The withdrawal outlasts the wait for permits.
	b.query(`CREATE TRIGGER slow BEFORE DELETE ON opt_outs_to_apply BEGIN
		SELECT count(*) FROM (WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 2000000) SELECT i FROM n); END`)
	_, err := app.OptOut(b.Context(), b.store, politeness.OptOut{Target: weburl.Target{Host: "park.example"}})
	require.NoError(b, err)
	main, err := os.ReadFile(b.store.Name())
	require.NoError(b, err)
	copied := filepath.Join(t.TempDir(), "copy.db")
	require.NoError(b, os.WriteFile(copied, main, 0o600))
	s, err := store.OpenSQLite(t.Context(), copied)
	require.NoError(b, err)
	defer s.Close()
	register, err := s.OptOuts.List(t.Context(), "")
	require.NoError(b, err)
	require.Len(b, register, 1)
}
