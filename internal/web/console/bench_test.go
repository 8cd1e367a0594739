package console

import (
	"database/sql"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/app"
)

const (
	benchLog     = 1_000_000
	benchHosts   = 1000
	benchPages   = 20_000
	benchRecords = 100_000
	benchOffers  = 20_000
)

// fill writes the rows in SQL, since crawling them would take hours. The log
// and the pages are spread over the first spread hosts.
func (d *desk) fill(driver string, spread, pages, log int) {
	db, err := sql.Open(driver, d.source)
	require.NoError(d.tb, err)
	defer db.Close()
	now := time.Now().UnixMilli()
	terms := strings.NewReplacer(
		"{host}", fmt.Sprintf(`'host' || (i %% %d) || '.example'`, spread),
		"{page}", fmt.Sprintf(`'page' || (i %% %d)`, pages),
		"{at}", fmt.Sprintf(`(%d + i * 2300)`, now-int64(log)*2300), "{now}", fmt.Sprint(now),
		"{offer}", `'{"name":"Plan ' || i || '","provider":"Alpfon","price":"19.95","currency":"CHF","period":"P1M",
			"sources":[{"url":"https://host0.example/plans","syntax":"json-ld","text":"19.95"}]}'`,
		"{words}", strings.Repeat("A ride by the lake. ", 20))
	insert := func(rows int, table, values string) {
		_, err := db.Exec(fmt.Sprintf(`WITH RECURSIVE n (i) AS (SELECT CAST(0 AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i < %d)
			INSERT INTO %s SELECT %s FROM n`, rows-1, table, terms.Replace(values)))
		require.NoError(d.tb, err, table)
	}
	insert(benchHosts, `hosts (host, last_end)`, `'host' || i || '.example', {now}`)
	insert(log, `log (at, host, crawl, kind, url, requested, outcome, status, ended_at, pace)`,
		`{at}, {host}, 'crawl', 'page', 'https://' || {host} || '/rides/' || i, i % 7 > 0,
		CASE WHEN i % 7 > 0 THEN 'ok' ELSE 'robots_disallowed' END, 200, {at} + 200, 2000`)
	insert(pages, `pages (key, url, host, kind, family, parent, crawl_key, depth, outcome, has_data, extractor, reread_at,
		signals, notes, problem, alternate, alternate_failed, alternate_shared, has_links, fetched_at, checked_at)`,
		`{page}, 'https://' || {host} || '/rides/' || i, {host}, 'page', '', '', '', 1, 'ok', TRUE, '', 0, '', '', '', '', FALSE, FALSE, FALSE, {now}, {now}`)
	insert(benchRecords, `records (id, page, name, position, rule, types, syntax, credit, digest, data)`,
		`'record' || i, {page}, '', i, '', 'AmusementPark', 'json-ld', '', '',
		'{"@type":"AmusementPark","name":"Park ' || i || '","description":"{words}"}'`)
	insert(benchOffers, `offers (id, page, name, position, rule, traits, rule_fingerprint, shown, shown_fingerprint, verified_by, verified_at,
		valid_from, valid_until, held, held_fingerprint, held_reason, held_at)`,
		`'offer' || i, {page}, '', 0, '', '', '', {offer}, '', 'support', {now}, 0, 0, CASE WHEN i % 100 = 0 THEN {offer} ELSE '' END,
		CASE WHEN i % 100 = 0 THEN 'print' ELSE '' END, CASE WHEN i % 100 = 0 THEN 'price_jump' ELSE '' END, 0`)
	insert(200, `prices (offer, page, at, status, reason, who, fingerprint, data)`, `'offer0', 'page0', {at}, 'verified', '', 'support', '', {offer}`)
	if driver == "pgx" {
		_, err = db.Exec(`VACUUM ANALYZE`) // as autovacuum would have by now
		require.NoError(d.tb, err)
	}
}

func BenchmarkPages(b *testing.B) {
	pages := []struct {
		name, path string
		form       url.Values
	}{
		{"hosts", "/", nil},
		{"host", "/hosts/host0.example", nil},
		{"host-yesterday", "/hosts/host0.example?day=yesterday", nil},
		{"log-entry", "/hosts/host0.example/log/1001", nil},
		{"log-of-day", "/hosts/host0.example/log?day=yesterday&reason=robots_disallowed", nil},
		{"log-of-absent-reason", "/hosts/host0.example/log?reason=timeout", nil},
		{"log-last-page", "/hosts/host0.example/log?page=200", nil},
		{"records", "/records", nil},
		{"records-last-page", "/records?page=200", nil},
		{"records-of-host", "/records?host=host0.example", nil},
		{"records-of-type", "/records?type=Place", nil},
		{"records-search-all", "/records?q=lake", nil},
		{"records-search-one", "/records?q=park+99999", nil},
		{"offers", "/offers", nil},
		{"offers-held", "/offers?status=held", nil},
		{"offers-search-one", "/offers?q=plan+19999", nil},
		{"offer", "/offers/offer0", nil},
		{"register", "/optouts", nil},
		{"preview", "/optouts/preview", url.Values{"target": {"host0.example"}, "by": {"support"}, "reason": {"email"}}},
		{"preview-of-path", "/optouts/preview", url.Values{"target": {"host0.example/rides/"}, "by": {"support"}, "reason": {"email"}}},
	}
	for _, driver := range drivers {
		for _, spread := range []int{benchHosts, 1} {
			b.Run(fmt.Sprintf("%s/hosts=%d", driver, spread), func(b *testing.B) {
				d := newDesk(b, driver, "")
				d.fill(driver, spread, benchPages, benchLog)
				for _, page := range pages {
					b.Run(page.name, func(b *testing.B) {
						for b.Loop() {
							response := d.send(page.path, page.form)
							require.Equal(b, http.StatusOK, response.Code, response.Body)
						}
						b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms/page")
					})
				}
			})
		}
	}
}

// BenchmarkOptOut times what `starter optout add` does, from the preview to the reply,
// on a host of 50,000 pages. Each round needs a new store, so give it -benchtime 1x.
func BenchmarkOptOut(b *testing.B) {
	for _, driver := range drivers {
		for _, c := range [][2]string{{"site", ""}, {"111-pages", "/rides/123"}, {"every-page", "/rides/"}} {
			b.Run(driver+"/"+c[0], func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					d := newDesk(b, driver, "")
					d.fill(driver, 1, 50_000, 1000)
					entry, err := app.NewOptOut("host0.example"+c[1], "support", "email", "cli")
					require.NoError(b, err)
					b.StartTimer()
					decided, err := app.DecideOptOut(b.Context(), d.store, entry)
					require.NoError(b, err)
					reply, err := app.ReplyTo(b.Context(), d.store, decided.Entry)
					require.NoError(b, err)
					require.Contains(b, reply.Text, "is withdrawn")
				}
			})
		}
	}
}
