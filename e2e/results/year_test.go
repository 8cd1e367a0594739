package results_test

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

// rowCounts returns the number of rows in each table.
func (b *bot) rowCounts() map[string]int {
	counts := map[string]int{}
	for _, table := range b.tables() {
		counts[table], _ = strconv.Atoi(b.query(`SELECT count(*) FROM ` + table)[0])
	}
	return counts
}

func (b *bot) size() string {
	if b.store.IsLocal() {
		return b.query(`SELECT page_count * page_size / 1024 FROM pragma_page_count(), pragma_page_size()`)[0]
	}
	_, err := b.sql.Exec(`VACUUM FULL`) // a year passes here before autovacuum has run once
	require.NoError(b, err)
	return b.query(`SELECT sum(pg_total_relation_size(relid))::bigint / 1024 FROM pg_stat_user_tables`)[0]
}

// Three hosts: a page whose bytes change daily and whose price changes every 30
// days, a provider's file that never changes, and a page that is down for 20 days.
func TestAYearOfDailyCrawls(t *testing.T) {
	onBothStores(t, func(b *bot) {
		file, flaky := site{testsite.New(b)}, site{testsite.New(b)}
		b.use(fmt.Sprintf("%s[[site]]\nname = 'flaky'\nseeds = ['%s']\n[[site]]\nname = 'file'\n[site.interface]\nurl = '%s'\nformat = 'csv'\n",
			seeded, flaky.URL("/"), file.URL("/offers.csv")))
		promoEnd := b.date(50)
		file.put("/offers.csv", "name,price,currency,valid_until\nFile,5.00,CHF,\nPromo,3.00,CHF,"+promoEnd+"\n", "Content-Type: text/csv")
		var midYear map[string]int
		for today := 1; today <= 365; today++ {
			price := fmt.Sprintf("%d.00", 50+today/30)
			b.site.put("/", fmt.Sprint("Day ", today, markup(plan("Monthly", price))))
			if flaky.put("/", markup(plan("Flaky", "7"))); today > 100 && today <= 120 {
				flaky.answer("/", http.StatusInternalServerError)
			}
			b.crawl()
			b.store.Advance(day / 12)
			require.NoError(b, b.store.Prune(b.Context()))
			b.store.Advance(-day / 12)

			var shown []string
			for _, o := range b.offers() {
				if o.Status == facts.Verified {
					shown = append(shown, o.Name+" "+o.Price)
				}
			}
			want := []string{"Monthly " + price, "File 5.00"}
			if b.date(0) <= promoEnd {
				want = append(want, "Promo 3.00")
			}
			if today < 107 || today > 120 {
				want = append(want, "Flaky 7.00")
			}
			require.ElementsMatch(b, want, shown, "day %d", today)
			if today == 1 || today == 90 || today == 240 || today == 365 {
				counts := b.rowCounts()
				b.Logf("day %d: %s KiB; rows: log %d, changes %d, prices %d", today, b.size(), counts["log"], counts["changes"], counts["prices"])
				if today == 240 {
					midYear = counts
				}
			}
		}
		const priceChanges = 365/30 - 240/30
		midYear["changes"] += 2 * priceChanges // of the record and of its offer
		midYear["prices"] += priceChanges
		require.Equal(b, midYear, b.rowCounts())
	})
}
