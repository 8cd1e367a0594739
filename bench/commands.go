package main

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // registers the driver
)

// grow turns a store with one crawled page into one with 1,000 hosts, each with
// 250 pages, 1,000 records, 1,000 changes and 1,000 log rows.
const grow = `
PRAGMA synchronous = OFF;
CREATE TEMP TABLE n AS WITH RECURSIVE s (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM s WHERE i < 999999)
  SELECT i, 'h' || (i / 1000) || '.example' AS host, 'https://h' || (i / 1000) || '.example/p/' || (i % 1000 / 4) AS url FROM s;
INSERT INTO hosts (host, last_end) SELECT host, 1 FROM n WHERE i % 1000 = 0;
CREATE TEMP TABLE p AS SELECT pages.*, n.host AS new_host, n.url AS new_url FROM pages, n WHERE i % 4 = 0;
UPDATE p SET key = new_url, url = new_url, family = new_url, host = new_host;
ALTER TABLE p DROP COLUMN new_host;
ALTER TABLE p DROP COLUMN new_url;
INSERT INTO pages SELECT * FROM p;
INSERT INTO records (id, page, name, position, rule, types, syntax, credit, digest, data)
  SELECT printf('%020d', i), url, i, i % 4, '', CASE WHEN i % 1000 = 0 THEN 'AmusementPark' ELSE 'Product' END, 'json-ld', '', i,
  (SELECT data FROM records LIMIT 1) FROM n;
INSERT INTO changes (at, kind, subject, item, types, host, page, url, reason, old_value, new_value)
  SELECT unixepoch() * 1000, 'added', 'record', printf('%020d', i), 'Product', host, url, url, '', '', '{}' FROM n;
INSERT INTO log (at, host, crawl, kind, url, requested, outcome, status, ended_at)
  SELECT unixepoch() * 1000 - 3000 * (1000 - i % 1000), host, '', 'page', url, TRUE, 'ok', 200, unixepoch() * 1000 - 3000 * (1000 - i % 1000) + 50 FROM n;
`

// queries times commands on a store with a million records and log rows.
func (b *bench) queries() error {
	f, err := newFarm(1, []page{madeUpPage(1, 0)})
	if err != nil {
		return err
	}
	defer f.server.Close()
	home := b.newHome()
	seeds, err := f.seeds(b.dir, 1)
	if err == nil {
		_, err = b.measure(crawlJob(home, seeds, raceFlags...), f)
	}
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite", filepath.Join(home, "galateo.db"))
	if err != nil {
		return err
	}
	_, err = db.Exec(grow)
	if db.Close(); err != nil {
		return err
	}
	for _, command := range []string{
		"status", "status h7.example", "records --host h7.example", "records --type AmusementPark", "records --since 2100-01-01",
		"changes --after 999000", "offers", "log h7.example --summary", "optout add hRUN.example --by bench --reason bench", "records", "log",
	} {
		err := b.timeCommand(command, func(run int) job {
			return job{program: "starter", home: home, args: strings.Fields(strings.ReplaceAll(command, "RUN", fmt.Sprint(100+run)))}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) timeCommand(name string, jobFor func(run int) job) error {
	var runs []sample
	for run := range b.Runs {
		s, err := b.measure(jobFor(run), nil)
		if err != nil {
			return err
		}
		runs = append(runs, s)
	}
	fmt.Printf("%-52s %6.3f s %8d lines %5.0f MB\n", name, median(runs, func(s sample) float64 { return s.wall.Seconds() }), runs[0].lines,
		median(runs, func(s sample) float64 { return s.peakMB }))
	return nil
}

// extract times `starter extract` on one page and on all, start-up included.
func (b *bench) extract() error {
	args := []string{"extract", "--url", "https://shop.example/"}
	for i, p := range b.pages {
		args = append(args, filepath.Join(b.dir, fmt.Sprintf("%d.html", i)))
		if err := os.WriteFile(args[len(args)-1], p.html, 0o600); err != nil {
			return err
		}
	}
	for _, pages := range []int{1, len(b.pages)} {
		err := b.timeCommand(fmt.Sprintf("extract, %d of the pages", pages), func(int) job {
			return job{program: "starter", home: b.newHome(), args: args[:3+pages]}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
