package store

import (
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/reason"
)

// SiteMark is how a page's Reader ends if it was read for that site entry.
func SiteMark(site string) string { return "@" + Digest(site) }

// withSiteOf returns reader with the SiteMark of another.
func withSiteOf(reader, other string) string {
	settings, _, _ := strings.Cut(reader, "@")
	_, site, _ := strings.Cut(other, "@")
	return settings + "@" + site
}

// BeginInterface makes what a site's interface gave under earlier URLs part of
// the one that first opens, so that this pass takes over or withdraws each fact.
func (t *Tx) BeginInterface(first Page, site string) {
	start := interfaceStart(first)
	t.exec(`UPDATE pages SET parent = ? WHERE kind = 'interface' AND reader LIKE ? AND key <> ? AND parent <> ?`, start, "%"+SiteMark(site), start, start)
}

// DropInterface withdraws what a host gave through an interface that the site
// no longer has.
func (t *Tx) DropInterface(host, site string) {
	for _, page := range t.pages(`WHERE host = ? AND kind = 'interface' AND reader LIKE ?`, host, "%"+SiteMark(site)) {
		t.Withdraw(page, reason.Excluded)
	}
}

// interfaceStart returns the key of the first page of page's interface.
func interfaceStart(page Page) string {
	if page.Parent != "" {
		return page.Parent
	}
	return page.Key
}

// EndInterface withdraws what a whole pass over an interface, begun at since,
// no longer listed. last is its final page.
func (t *Tx) EndInterface(last Page, since time.Time) {
	const unreached = ` WHERE parent = ? AND parent <> '' AND checked_at < ?`
	start := interfaceStart(last)
	// A page that passes no longer reach, such as yesterday's signed URL, stays
	// only if the feed has entries of it, which a later withdrawal must find.
	t.exec(`DELETE FROM pages`+unreached+` AND NOT has_data AND NOT has_links
		AND NOT EXISTS (SELECT 1 FROM changes c WHERE c.host = pages.host AND c.page = pages.key)`, start, since)
	for _, table := range factTables {
		for _, gone := range t.facts(table, `(p.key = ? OR p.parent = ? AND p.parent <> '') AND (f.missing OR p.checked_at < ?)`, start, start, since) {
			t.removeFact(table, gone, "")
		}
	}
	t.exec(`DELETE FROM page_links WHERE page IN (SELECT key FROM pages`+unreached+`)`, start, since)
	t.exec(`UPDATE pages SET has_data = FALSE, has_links = FALSE, etag = NULL, last_modified = NULL, problem = ''`+unreached, start, since)
}
