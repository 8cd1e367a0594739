package store

import (
	"cmp"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/reason"
)

// A page that only one other page's temporary redirect leads to is a stand-in:
// it has that source as its Parent, takes over its facts and falls with it.

// StandsIn reports whether the item came as a page's stand-in.
func (item Item) StandsIn() bool { return item.Kind == HTMLPage && item.Parent != "" }

// SaveSource remembers a page that answered with a temporary redirect. Its
// facts keep their date.
func (t *Tx) SaveSource(item Item, crawlKey string) {
	key := PageKey(item.URL)
	if item.Page.Key == "" {
		t.SavePage(Page{Key: key, URL: item.URL, Kind: item.Kind, Family: cmp.Or(item.Family, key), CrawlKey: crawlKey, Depth: item.Depth, Outcome: reason.Redirected}, "")
		return
	}
	// A 304 would not bring back what a stand-in takes over.
	t.exec(`UPDATE pages SET parent = '', crawl_key = ?, depth = ?, etag = NULL, last_modified = NULL WHERE key = ?`, crawlKey, item.Depth, key)
}

// standAlone makes a queued stand-in a page in its own right.
func (t *Tx) standAlone(share Share, key string, trail Trail) {
	trail.Parent = ""
	t.exec(`UPDATE frontier SET trail = ? WHERE share = ? AND key = ?`, asJSON{trail}, share.ID, key)
	t.exec(`UPDATE pages SET parent = '' WHERE key = ?`, key)
}

// replacedBy returns the other addresses whose facts a reading takes over: a
// page's stand-ins, a stand-in's source and forerunners, or those that an
// alternate was redirected to before.
func (t *Tx) replacedBy(page Page, isNew bool, records, offers []claim) []Page {
	const children = `WHERE kind = ? AND key <> ? AND (parent = ? AND parent <> ''`
	switch {
	case page.Kind == Alternate:
		return t.pages(children+`)`, Alternate, page.Key, page.Parent)
	case page.Kind != HTMLPage || isNew && page.Parent == "":
		return nil
	case page.Parent == "":
		return t.pages(children+`)`, HTMLPage, page.Key, page.Key)
	}
	return slices.DeleteFunc(t.pages(children+` OR key = ?)`, HTMLPage, page.Key, page.Parent, page.Parent), func(earlier Page) bool {
		return !t.succeeds(page, earlier, records, offers)
	})
}

// succeeds tells an earlier page's new address from a notice, such as one of
// maintenance, which has at most a footer in common with it.
func (t *Tx) succeeds(page, earlier Page, records, offers []claim) bool {
	switch {
	case t.Now().Sub(earlier.CheckedAt) > t.profile().Offers.MaxAge.Std() && len(records)+len(offers) > 0:
		return true
	case !earlier.Alternate.IsZero() && !earlier.HasData:
		return !page.Alternate.IsZero()
	case !earlier.HasData:
		return true
	}
	if same, all := t.inCommon(offerTable, earlier, offers); all > 0 {
		return same > 0 || len(offers) > 0 && withoutQuery(page.Key) == withoutQuery(earlier.Key)
	}
	same, all := t.inCommon(recordTable, earlier, records)
	return 2*same > all
}

func withoutQuery(key string) string {
	path, _, _ := strings.Cut(key, "?")
	return path
}

// inCommon counts the facts of a page that the claims name, and all of them.
func (t *Tx) inCommon(table factTable, page Page, claims []claim) (same, all int) {
	named := map[string]bool{}
	for _, c := range claims {
		named[c.name] = true
	}
	names := column[string](t, `SELECT name FROM `+table.name+` WHERE page = ?`, page.Key)
	for _, name := range names {
		if named[name] {
			same++
		}
	}
	return same, len(names)
}

// retire clears a replaced page, unless a doubtful reading has left it facts.
// A stand-in's row stays only if the feed has entries of it, which a later
// withdrawal must find.
func (t *Tx) retire(page Page) {
	t.ForgetValidators(page.Key)
	if t.row(`SELECT page FROM records WHERE page = ? UNION ALL SELECT page FROM offers WHERE page = ? LIMIT 1`, page.Key, page.Key)(new(string)) {
		return
	}
	t.WithdrawAlternates(page.Key, "", reason.Redirected)
	t.exec(`DELETE FROM page_links WHERE page = ?`, page.Key)
	t.exec(`UPDATE pages SET has_data = FALSE, has_links = FALSE, alternate = '', problem = '' WHERE key = ?`, page.Key)
	t.exec(`DELETE FROM pages WHERE key = ? AND parent <> ''
		AND NOT EXISTS (SELECT 1 FROM changes c WHERE c.host = pages.host AND c.page = pages.key)`, page.Key)
}
