package results_test

import (
	"fmt"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/store"
)

// BenchmarkEntities crawls 1,000 parks. Each has a week and a month of dated hours,
// 99 rides that name it, and 900 shows, which -short leaves out.
func BenchmarkEntities(outer *testing.B) {
	const parks, entities = 1000, 100
	records := 1000
	if testing.Short() {
		records = entities
	}
	first := nextMonday()
	for _, driver := range []string{"sqlite", "pgx"} {
		outer.Run(driver, func(run *testing.B) {
			b := newBot(run, driver)
			b.site.Handle("/parks", func(w http.ResponseWriter, r *http.Request) {
				n, _ := strconv.Atoi(r.FormValue("n"))
				var dated []string
				for d := range 30 {
					dated = append(dated, fmt.Sprintf(`{"opens":"%sT09:00","closes":"%[1]sT20:00"}`, first.AddDate(0, 0, d).Format(time.DateOnly)))
				}
				items := []string{fmt.Sprintf(`{"@type":"AmusementPark","@id":"/%d","name":"Park %[1]d","openingHours":"Di-So 10-18 Uhr","specialOpeningHoursSpecification":[%s]}`, n, strings.Join(dated, ","))}
				for i := 1; i < entities; i++ {
					items = append(items, fmt.Sprintf(`{"@type":"TouristAttraction","identifier":"%d-%d","name":"Ride %[1]d/%[2]d","containedInPlace":{"@id":"/%[1]d"},"geo":{"latitude":47.%[1]d,"longitude":7.%[2]d}}`, n, i))
				}
				for i := entities; i < records; i++ {
					items = append(items, fmt.Sprintf(`{"@type":"Event","name":"Show %d/%d"}`, n, i))
				}
				fmt.Fprint(w, graph(items...))
			})
			rows := make([]string, parks)
			for n := range rows {
				rows[n] = fmt.Sprintf("{ n = %d }", n)
			}
			b.use("[[site]]\n[site.interface]\nurl = 'SITE/parks?n={n}'\nformat = 'json-ld'\nfor_each = [" + strings.Join(rows, ", ") + "]\n")
			began := time.Now()
			b.crawlUnmerged()
			crawled := time.Now()
			require.NoError(b, b.store.Entities.Refresh(b.Context()))
			took := fmt.Sprintf("%d records crawled in %s and merged in %s", parks*records, crawled.Sub(began).Round(time.Second), time.Since(crawled).Round(time.Second))
			id := b.query(`SELECT id FROM entities WHERE name = 'Park 500'`)[0]
			if !b.store.IsLocal() {
				b.query(`ANALYZE`) // as autovacuum would within a minute
			}
			run.Log(took)

			measure := func(name string, want int, count func() int) {
				run.Run(name, func(m *testing.B) {
					for m.Loop() {
						require.Equal(m, want, count())
					}
				})
			}
			measure("one entity", 1, func() int {
				return len(gather(b, func(yield func(store.Entity) error) error {
					return b.store.Entities.List(b.Context(), store.EntityFilter{IDs: []string{id}}, yield)
				}))
			})
			measure("one entity by SQL", 1, func() int { return len(b.query(`SELECT * FROM current_entities WHERE id = '` + id + `'`)) })
			measure("a day's hours", parks, func() int {
				return len(gather(b, func(yield func(store.Hours) error) error {
					return b.store.Entities.Hours(b.Context(), store.EntityFilter{}, first.AddDate(0, 0, 20), 1, yield)
				}))
			})
			measure("a day's hours by SQL", parks, func() int {
				return len(b.query(`SELECT * FROM opening_hours WHERE date = '` + first.AddDate(0, 0, 20).Format(time.DateOnly) + `'`))
			})
			run.Run("export", func(m *testing.B) {
				for m.Loop() {
					var heap runtime.MemStats
					var seen, most uint64
					require.NoError(m, b.store.Entities.List(b.Context(), store.EntityFilter{}, func(store.Entity) error {
						if seen++; seen%10_000 == 1 {
							runtime.GC()
							runtime.ReadMemStats(&heap)
							most = max(most, heap.HeapAlloc)
						}
						return nil
					}))
					require.EqualValues(m, parks*entities, seen)
					m.ReportMetric(float64(most)/(1<<20), "MiB-live")
				}
			})
		})
	}
}
