package store

import (
	"context"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

// AlternateOwner returns the key of the page that an alternate stands and falls
// with: the first that announced it. taken is false if no crawl has met the
// URL yet; one that was met as a page of its own has no owner.
func (s *Store) AlternateOwner(ctx context.Context, crawl string, alternate weburl.URL) (owner string, taken bool, err error) {
	var trail Trail
	err = s.read(ctx, func(t *Tx) {
		key := PageKey(alternate)
		taken = t.row(`SELECT parent FROM pages WHERE key = ?`, key)(&trail.Parent) ||
			t.row(`SELECT trail FROM frontier WHERE key = ? AND share IN (SELECT id FROM shares WHERE crawl = ? AND host = ?)`,
				key, crawl, alternate.Host())(asJSON{&trail})
	})
	return trail.Parent, taken, err
}

// SetAlternateFailed records whether a page's alternate is of no use.
func (t *Tx) SetAlternateFailed(crawl, page string, failed bool) {
	t.flagAlternate(crawl, page, "alternate_failed", failed)
}

// SetAlternateShared records that another page announces a page's alternate too.
func (t *Tx) SetAlternateShared(crawl, page string) {
	t.flagAlternate(crawl, page, "alternate_shared", true)
}

// flagAlternate sets a column. If that is news, the page is read again in this
// crawl, to use or drop its own markup.
func (t *Tx) flagAlternate(crawl, page, flag string, value bool) {
	var host string
	if !t.row(`UPDATE pages SET `+flag+` = ?, etag = NULL, last_modified = NULL WHERE key = ? AND `+flag+` <> ? RETURNING host`, value, page, value)(&host) {
		return
	}
	for _, share := range column[int64](t, `UPDATE frontier SET outcome = '' WHERE key = ? AND outcome <> ''
		AND share IN (SELECT id FROM shares WHERE crawl = ? AND host = ?) RETURNING share`, page, crawl, host) {
		t.exec(`UPDATE shares SET settled = settled - 1, done = FALSE WHERE id = ?`, share)
		t.wake(host)
	}
}
