package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // registers the driver

	"github.com/galateo-crawler/galateo/internal/pgtest"
)

const largeHost, largeFile = 50_000, 100_000

// shop is a site with one product on every page, and an offer file.
type shop struct {
	host, origin string
	closed       atomic.Bool
	price        atomic.Int64
	downloads    atomic.Int64
}

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/robots.txt":
		if s.closed.Load() {
			fmt.Fprint(w, "User-agent: *\nDisallow: /\n")
		}
	case "/offers.csv":
		s.downloads.Add(1)
		var file strings.Builder
		file.WriteString("name,sku,price,currency,period\n")
		for i := range int64(largeFile) {
			fmt.Fprintf(&file, "Plan %d,P-%[1]d,%d.90,CHF,month\n", i, 20+i%50+s.price.Load())
		}
		fmt.Fprint(w, file.String())
	case "/":
		fmt.Fprint(w, `<script type="application/ld+json">{"@context":"https://schema.org","@type":"Product","name":"Plan",`+
			`"offers":{"@type":"Offer","price":"19.90","priceCurrency":"CHF"}}</script>`)
	default:
		http.NotFound(w, r)
	}
}

// largeRun is a worker on a large store, which keeps other hosts at their pace.
type largeRun struct {
	*bench
	db    *sql.DB
	env   []string
	paced *farm
}

// large times withdrawals and imports beside a million other price rows, on both stores.
func (b *bench) large() error {
	database, err := pgtest.New()
	if err != nil {
		return err
	}
	defer database.Close()
	if err := build("worker", ".", "./worker"); err != nil {
		return err
	}
	fmt.Printf("\n%-46s %8s %12s\n", "", "took", "longest gap")
	return errors.Join(b.largeOn("sqlite", filepath.Join(b.newHome(), "galateo.db")+"?_pragma=busy_timeout(30000)"), b.largeOn("pgx", database.URL("postgres")))
}

func (b *bench) largeOn(driver, address string) (err error) {
	l := &largeRun{bench: b}
	if b.newHome(); driver == "pgx" {
		l.env = []string{"GALATEO_DATABASE_URL=" + address}
	}
	var shops [4]shop
	for i := range shops {
		listener, err := net.Listen("tcp", fmt.Sprintf("127.201.0.%d:0", i+1))
		if err != nil {
			return err
		}
		server := &http.Server{Handler: &shops[i], ReadHeaderTimeout: time.Minute}
		defer server.Close()
		go server.Serve(listener) //nolint:errcheck // it ends only when closed
		shops[i].host, shops[i].origin = fmt.Sprintf("127.201.0.%d", i+1), "http://"+listener.Addr().String()
	}
	others, optsOut, closes, provider := &shops[0], &shops[1], &shops[2], &shops[3]
	if l.paced, err = newFarm(20, []page{madeUpPage(1, 0)}); err != nil {
		return err
	}
	defer l.paced.server.Close()
	if l.db, err = sql.Open(driver, address); err != nil {
		return err
	}
	defer l.db.Close()
	profile := filepath.Join(b.dir, "large.toml")
	seeds, err := l.paced.seeds(b.dir, 1000)
	err = errors.Join(err, os.WriteFile(profile, fmt.Appendf(nil, "[[site]]\nname = 'file'\n[site.interface]\nformat = 'csv'\nurl = '%s/offers.csv'\n", provider.origin), 0o600),
		l.crawl(others.origin+"/", optsOut.origin+"/", closes.origin+"/"))
	if err = errors.Join(err, l.grow(others, 10_000, 100), l.grow(optsOut, largeHost, 1), l.grow(closes, largeHost, 1)); err != nil {
		return err
	}
	ctx, stop := context.WithTimeout(context.Background(), runLimit)
	worker := job{program: "worker", home: b.home(), env: l.env, args: []string{"--profile", profile}}.command(ctx)
	if err := worker.Start(); err != nil {
		stop()
		return err
	}
	defer worker.Wait() //nolint:errcheck // killed
	defer stop()
	if err := retry(func() error {
		return l.starter("crawl", "--allow-private", "--pace", "1s", "--depth", "0", "--detach", "--seeds", seeds)
	}); err != nil {
		return err
	}
	time.Sleep(4 * time.Second)
	return l.measureSteps(driver, optsOut, closes, provider)
}

func (l *largeRun) measureSteps(store string, optsOut, closes, provider *shop) (err error) {
	shown := func(s *shop) string {
		return fmt.Sprintf(`SELECT id FROM current_offers WHERE host = '%s' UNION ALL SELECT id FROM current_records WHERE host = '%[1]s'
			UNION ALL SELECT id FROM change_feed WHERE host = '%[1]s' AND new_value IS NOT NULL`, s.host)
	}
	const unfinished = `SELECT host FROM hidden UNION ALL SELECT host FROM import_steps`
	importFile := func() error {
		provider.price.Add(1)
		return errors.Join(l.crawl("--detach", provider.origin+"/offers.csv"),
			l.awaitNone(`SELECT host FROM host_crawls WHERE NOT done AND host = '`+provider.host+`'`))
	}
	for _, step := range []struct {
		name string
		run  func() error
		// none must find nothing once run has returned.
		none string
	}{
		{"optout add, 50,000 pages", func() error { return l.starter("optout", "add", optsOut.host, "--by", "bench", "--reason", "bench") }, shown(optsOut)},
		{"  erased after a further", func() error { return l.awaitNone(unfinished) }, `SELECT key FROM pages WHERE host = '` + optsOut.host + `'`},
		{"Disallow: /, 50,000 pages, until in no output", func() error {
			closes.closed.Store(true)
			return errors.Join(l.crawl("--detach", closes.origin+"/"), l.awaitNone(shown(closes)))
		}, shown(closes)},
		{"  swept after a further", func() error { return l.awaitNone(unfinished) }, shown(closes)},
		{"offer file, 100,000 new rows", importFile, unfinished},
		{"offer file, 100,000 new prices", importFile, unfinished},
	} {
		l.paced.takeLog()
		time.Sleep(1500 * time.Millisecond) // so that each host's next gap is seen whole
		start := time.Now()
		if err = step.run(); err != nil {
			return fmt.Errorf("%s: %w", step.name, err)
		}
		took := time.Since(start)
		if found, err := l.finds(step.none); found || err != nil {
			return errors.Join(fmt.Errorf("%s: rows are left", step.name), err)
		}
		time.Sleep(1500 * time.Millisecond)
		longest := slices.MaxFunc(slices.Collect(maps.Values(l.paced.takeLog().hosts)), func(a, b *hostLog) int { return int(a.longestGap - b.longestGap) })
		fmt.Printf("%-6s %-46s %5.2f s %7.2f s\n", store, step.name, took.Seconds(), longest.longestGap.Seconds())
	}
	var stored int
	err = l.db.QueryRow(`SELECT count(*) FROM prices WHERE page = '` + provider.origin + `/offers.csv'`).Scan(&stored)
	if err == nil && (stored != 2*largeFile || provider.downloads.Load() != 2) {
		err = fmt.Errorf("%d prices are stored, from %d downloads", stored, provider.downloads.Load())
	}
	return err
}

func (l *largeRun) starter(args ...string) error {
	_, err := l.measure(job{program: "starter", home: l.home(), env: l.env, args: args}, nil)
	return err
}

func (l *largeRun) crawl(args ...string) error {
	return l.starter(slices.Concat([]string{"crawl", "--allow-private"}, raceFlags, args)...)
}

func (l *largeRun) finds(query string) (found bool, err error) {
	err = l.db.QueryRow(`SELECT EXISTS (` + query + `)`).Scan(&found)
	return found, err
}

func (l *largeRun) awaitNone(query string) error {
	for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if found, err := l.finds(query); !found {
			return err
		}
	}
	return errors.New("it does not end")
}

// grow copies a shop's one page, with its record, offer and entries in the feed,
// and gives each offer so many prices.
func (l *largeRun) grow(s *shop, pages, prices int) error {
	home, page := "'"+s.origin+"/'", "'"+s.origin+"/p/' || (i % "+fmt.Sprint(pages)+")"
	id := func(column string) string {
		return fmt.Sprintf("substr(%s, 1, 4) || ((i %% %d) * 2654435761 %% 4294967296) || substr(%[1]s, 15)", column, pages)
	}
	return errors.Join(
		l.copyRows("pages", "key = "+home, pages, map[string]string{"key": page, "url": page, "family": page}),
		l.copyRows("records", "page = "+home, pages, map[string]string{"id": id("id"), "page": page}),
		l.copyRows("offers", "page = "+home, pages, map[string]string{"id": id("id"), "page": page}),
		l.copyRows("prices", "page = "+home, pages*prices, map[string]string{"id": "", "offer": id("offer"), "page": page}),
		l.copyRows("changes", "page = "+home, pages, map[string]string{"id": "", "item": id("item"), "page": page, "url": page}))
}

// copyRows copies some rows n times. A column is replaced by its expression in i,
// or left to its default if that is empty.
func (l *largeRun) copyRows(table, where string, n int, replaced map[string]string) error {
	rows, err := l.db.Query(`SELECT * FROM ` + table + ` LIMIT 0`)
	if err != nil {
		return err
	}
	all, err := rows.Columns()
	rows.Close()
	var columns, values []string
	for _, column := range all {
		if value, found := replaced[column]; !found {
			columns, values = append(columns, column), append(values, column)
		} else if value != "" {
			columns, values = append(columns, column), append(values, value)
		}
	}
	if err == nil {
		_, err = l.db.Exec(fmt.Sprintf(`INSERT INTO %s (%s) WITH RECURSIVE n (i) AS (SELECT CAST(0 AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i + 1 < %d)
			SELECT %s FROM (SELECT * FROM %[1]s WHERE %[5]s) one, n`, table, strings.Join(columns, ", "), n, strings.Join(values, ", "), where))
	}
	return err
}
