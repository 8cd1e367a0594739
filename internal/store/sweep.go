package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/reason"
)

const (
	// sweepRows bounds the rows that one step of a withdrawal changes.
	sweepRows = 1000
	// sweepPages is how many pages are swept together.
	sweepPages = 200
)

// errSwept says that another process has been quicker.
var errSwept = errors.New("swept already")

// Sweep gives a host's hidden facts their entries in the feed, clears its earlier
// values, and erases what is to be erased. Any number of processes may do so at once.
func (s Withdrawals) Sweep(ctx context.Context, host string) error {
	for {
		sw := sweep{host: host}
		if err := s.read(ctx, sw.load); err != nil || len(sw.marks) == 0 {
			return err
		}
		var pause time.Duration
		steps := steps{size: sweepRows, run: func(fn func(*tx)) error {
			s.standBack(pause)
			defer func(began time.Time) { pause = time.Since(began) / 3 }(time.Now())
			return s.write(ctx, func(t *tx) {
				lockHost(t, host)
				var marked int
				if t.row(`SELECT count(*) FROM hidden WHERE key IN (?) AND reason = ?`, sw.marks, sw.why)(&marked); marked < len(sw.marks) {
					t.fail(errSwept)
				}
				fn(t)
			})
		}}
		sw.plan(&steps)
		if err := steps.finish(); err != nil && !errors.Is(err, errSwept) {
			return err
		}
		if len(sw.pages) == sweepPages {
			s.standBack(pause)
		}
	}
}

// sweep is some hidden pages of one host, and the rows that are left of them.
type sweep struct {
	host  string
	why   reason.Reason
	erase bool
	// marks are the keys in hidden: those of the pages, or the host's name.
	marks, pages    []string
	records, offers []string
	changes, prices []int64
}

func (sw *sweep) load(t *tx) {
	if t.row(`SELECT reason FROM hidden WHERE key = ?`, sw.host)(&sw.why) {
		sw.marks, sw.pages = []string{sw.host}, column[string](t, `SELECT key FROM pages WHERE host = ? ORDER BY key`+limit(sweepPages), sw.host)
	} else if t.row(`SELECT reason FROM hidden WHERE host = ? LIMIT 1`, sw.host)(&sw.why) {
		sw.pages = column[string](t, `SELECT key FROM hidden WHERE host = ? AND reason = ?`+limit(sweepPages), sw.host, sw.why)
		sw.marks = sw.pages
	}
	if sw.erase = facts.FateOf(sw.why) == facts.Erase; len(sw.pages) == 0 {
		return
	}
	const left = ` WHERE page IN (?) AND (withdrawn_at = 0 OR ?) ORDER BY page, position`
	sw.records = column[string](t, `SELECT id FROM records`+left, sw.pages, sw.erase)
	sw.offers = column[string](t, `SELECT id FROM offers`+left, sw.pages, sw.erase)
	const valued = `SELECT id FROM changes WHERE host = ? AND (old_value <> '' OR new_value <> '') AND `
	sw.changes = column[int64](t, valued+`page IN (?)`, sw.host, sw.pages)
	// The items of these may have stood at other addresses before.
	shifting := column[string](t, `SELECT key FROM pages WHERE key IN (?) AND (kind = 'interface' OR parent <> '')`, sw.pages)
	if len(shifting) > 0 && sw.marks[0] != sw.host {
		sw.changes = append(sw.changes, column[int64](t, valued+`NOT page IN (?) AND item IN
			(SELECT id FROM records WHERE page IN (?) UNION ALL SELECT id FROM offers WHERE page IN (?))`, sw.host, sw.pages, shifting, shifting)...)
	}
	if sw.erase {
		sw.prices = column[int64](t, `SELECT id FROM prices WHERE page IN (?)
			UNION SELECT h.id FROM offers o JOIN prices h ON h.offer = o.id WHERE o.page IN (?)`, sw.pages, sw.pages)
	}
}

func (sw *sweep) plan(steps *steps) {
	steps.add(1, func(t *tx) { t.exec(`DELETE FROM import_steps WHERE host = ? AND page IN (?)`, sw.host, sw.pages) })
	for ids := range slices.Chunk(sw.changes, sweepRows) {
		steps.add(len(ids), func(t *tx) { t.exec(`UPDATE changes SET old_value = '', new_value = '' WHERE id IN (?)`, ids) })
	}
	for ids := range slices.Chunk(sw.prices, sweepRows) {
		steps.add(len(ids), func(t *tx) {
			dropKept(t, `(page, fetched_at) IN (SELECT page, fetched_at FROM prices WHERE id IN (?))`, ids) // also at an earlier address
			t.exec(`DELETE FROM prices WHERE id IN (?)`, ids)
		})
	}
	for ids := range slices.Chunk(sw.records, sweepRows/2) {
		steps.add(2*len(ids), func(t *tx) { sw.withdraw(t, "records", `'record', f.types`, `TRUE`, `data = ''`, ids) })
	}
	lost := `lost = FALSE`
	if facts.NeedsGlance(sw.why) {
		lost = `lost = shown <> ''`
	}
	for ids := range slices.Chunk(sw.offers, sweepRows/2) {
		steps.add(2*len(ids), func(t *tx) { sw.withdraw(t, "offers", `'offer', 'Offer'`, `f.shown <> ''`, lost, ids) })
	}
	steps.add(len(sw.pages), sw.finish)
}

func (sw *sweep) withdraw(t *tx, table, subject, published, hidden string, ids []string) {
	// A crawl of another host may have taken some to their new address meanwhile.
	ids = column[string](t, `SELECT id FROM `+table+` WHERE id IN (?) AND page || '' IN (?)`, ids, sw.pages)
	t.exec(`INSERT INTO changes (at, kind, subject, types, item, host, page, url, reason, old_value, new_value)
		SELECT ?, 'withdrawn', `+subject+`, f.id, p.host, p.key, p.url, ?, '', '' FROM `+table+` f JOIN pages p ON p.key = f.page
		WHERE f.id IN (?) AND f.withdrawn_at = 0 AND `+published+` ORDER BY f.page, f.position`, t.now(), sw.why, ids)
	if sw.erase {
		t.exec(`DELETE FROM `+table+` WHERE id IN (?)`, ids)
	} else {
		t.exec(`UPDATE `+table+` SET withdrawn_at = ?, withdrawn_why = ?, `+hidden+` WHERE id IN (?) AND withdrawn_at = 0`, t.now(), sw.why, ids)
	}
}

func (sw *sweep) finish(t *tx) {
	outdate(t, sw.host)
	for _, key := range sw.pages {
		t.insert(queueTable, key)
	}
	if sw.erase || sw.why.Forbids() {
		dropKept(t, `page IN (?)`, sw.pages)
	}
	// A page that was stored as withdrawn keeps what its next visit needs.
	t.exec(`DELETE FROM page_links WHERE page IN (SELECT key FROM pages WHERE key IN (?) AND (withdrawn_at = 0 OR ?))`, sw.pages, sw.erase)
	if sw.erase {
		t.exec(`DELETE FROM responses WHERE key IN (SELECT key FROM page_sources WHERE page IN (?))`, sw.pages)
		t.exec(`DELETE FROM page_sources WHERE page IN (?)`, sw.pages)
		t.exec(`DELETE FROM pages WHERE key IN (?)`, sw.pages)
	} else {
		t.exec(clearPages+`, outcome = ?, withdrawn_at = ? WHERE key IN (?) AND withdrawn_at = 0`, sw.why, t.now(), sw.pages)
	}
	if t.exec(`DELETE FROM hidden WHERE key IN (?)`, sw.pages); len(sw.pages) == 0 {
		dropKept(t, `host = ?`, sw.host)
		t.exec(`DELETE FROM hidden WHERE key = ?`, sw.host)
	}
}
