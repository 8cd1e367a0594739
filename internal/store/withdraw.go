package store

import (
	"strings"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Withdraw takes a page's data out of every output, the feed's earlier values
// included, along with that of its alternate, stand-ins or further pages.
// After a move or a 404 the price history stays, unseen, for the offer to pick
// up if it turns up at another address.
func (t *Tx) Withdraw(page Page, why reason.Reason) {
	if page.Key == "" {
		return
	}
	t.withdrawOne(page, why)
	t.WithdrawChildren(page.Key, why)
}

// WithdrawChildren withdraws the pages that stand and fall with parent.
func (t *Tx) WithdrawChildren(parent string, why reason.Reason) {
	for _, child := range t.pages(`WHERE parent = ? AND parent <> ''`, parent) {
		t.Withdraw(child, why)
	}
}

// WithdrawAlternates withdraws a page's alternate at each address that it was
// read from, but for the one with the key in except.
func (t *Tx) WithdrawAlternates(page, except string, why reason.Reason) {
	for _, child := range t.pages(`WHERE parent = ? AND parent <> '' AND kind = 'alternate' AND key <> ?`, page, except) {
		t.withdrawOne(child, why)
	}
}

func (t *Tx) withdrawOne(page Page, why reason.Reason) {
	if page.Kind == Interface || page.Parent != "" {
		// Its items may have stood at other addresses before.
		t.exec(`UPDATE changes SET old_value = '', new_value = '' WHERE host = ? AND item IN
			(SELECT id FROM records WHERE page = ? UNION ALL SELECT id FROM offers WHERE page = ?)`, page.URL.Host(), page.Key, page.Key)
	}
	t.blankChanges(page.URL)
	if why.Forbids() {
		t.exec(`DELETE FROM prices WHERE page = ? OR offer IN (SELECT id FROM offers WHERE page = ?)`, page.Key, page.Key)
	}
	for _, table := range factTables {
		for _, gone := range t.facts(table, `f.page = ?`, page.Key) {
			gone.value = ""
			t.removeFact(table, gone, why)
		}
	}
	t.exec(`DELETE FROM page_links WHERE page = ?`, page.Key)
	t.exec(`DELETE FROM pages WHERE key = ?`, page.Key)
}

func (t *Tx) blankChanges(u weburl.URL) {
	t.exec(`UPDATE changes SET old_value = '', new_value = '' WHERE host = ? AND page = ?`, u.Host(), PageKey(u))
}

// WithdrawWhere withdraws each of a host's pages for which judge gives a reason.
func (t *Tx) WithdrawWhere(host string, judge func(weburl.URL) reason.Reason) {
	verdicts := map[string]reason.Reason{}
	var keys []string
	for scan := range t.rows(`SELECT key, url, parent FROM pages WHERE host = ?`, host) {
		var key string
		var u, parent weburl.URL
		scan(&key, &u, &parent)
		why := judge(u)
		if why == "" && !parent.IsZero() {
			why = judge(parent) // an interface's start that only redirects has no row
		}
		if why != "" {
			verdicts[key], keys = why, append(keys, key)
		}
	}
	for _, key := range keys {
		// One by one, since a page may have gone with its parent.
		for _, page := range t.pages(`WHERE key = ?`, key) {
			t.Withdraw(page, verdicts[key])
		}
	}
	t.forgetPrices(host, judge)
}

// forgetPrices deletes the history that forbidden pages left when they went or moved.
func (t *Tx) forgetPrices(host string, judge func(weburl.URL) reason.Reason) {
	// With OR in place of UNION ALL, SQLite would scan all hosts' prices.
	var ranges []string
	var bounds []any
	for _, scheme := range []string{"http://", "https://"} {
		for _, name := range []string{host, "www." + host, "[" + host} {
			// A port, a path or a bracket follows, and each sorts before "^".
			ranges = append(ranges, `SELECT DISTINCT page FROM prices WHERE page > ? AND page < ?`)
			bounds = append(bounds, scheme+name, scheme+name+"^")
		}
	}
	for _, key := range column[string](t, strings.Join(ranges, " UNION ALL "), bounds...) {
		if u, err := weburl.Parse(key); err == nil && u.Host() == host && judge(u).Forbids() {
			t.exec(`DELETE FROM prices WHERE page = ?`, key)
		}
	}
}
