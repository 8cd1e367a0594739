package store

import (
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Content is what one reading of a page gave.
type Content struct {
	Records []NewRecord
	Offers  []offer.Offer
	// Unpriced offers are held if they had a price before, and else ignored.
	Unpriced []offer.Offer
	// RulePrints maps the names of the site's rules to their fingerprints.
	RulePrints map[string]string
	// Unmatched rules found nothing, which does not mean that their facts are gone.
	Unmatched []string
	// Doubtful says the same of the whole page, for as long as max_age.
	Doubtful bool
	// Forget keeps earlier values out of the feed, since the profile no longer
	// allows them.
	Forget bool
	// PassStart is when the crawl that read an interface began.
	PassStart time.Time
	// MaxJump is the largest change of price that passes unchecked, as a fraction.
	MaxJump float64
}

// factTable describes records or offers, which share identity and withdrawal.
type factTable struct {
	name, subject string
	// columns are the types, the digest, the traits and the published value.
	columns string
}

var (
	recordTable = factTable{"records", "record", "f.types, f.digest, '', f.data"}
	offerTable  = factTable{"offers", "offer", "'Offer', f.shown_print, f.traits, f.shown"}
	factTables  = []factTable{recordTable, offerTable}
)

// fact is the part of a stored record or offer that they have in common.
type fact struct {
	id, page, name, rule string
	types, digest, value string
	traits               string
	url                  weburl.URL
	position             int
	published, flagged   bool
	confirmedAt          time.Time
}

func (t *Tx) facts(table factTable, condition string, args ...any) (list []fact) {
	for scan := range t.rows(`SELECT f.id, f.page, f.name, f.rule, `+table.columns+`, p.url, f.position, f.missing OR f.frozen_at > 0,
		coalesce(nullif(f.frozen_at, 0), p.checked_at) FROM `+table.name+` f JOIN pages p ON p.key = f.page WHERE `+condition+` ORDER BY f.position`, args...) {
		var f fact
		scan(&f.id, &f.page, &f.name, &f.rule, &f.types, &f.digest, &f.traits, &f.value, &f.url, &f.position, &f.flagged, &f.confirmedAt)
		f.published = f.value != ""
		list = append(list, f)
	}
	return list
}

// Saved is what SaveContent left on a page.
type Saved struct {
	HasData bool
	// BrokenRules gave facts on this page before, and none now.
	BrokenRules []string
	// Kept says that facts stay although a doubtful reading lacked them.
	Kept bool
}

// SaveContent brings a page's records and offers in line with a reading, and
// writes the differences to the feed. It comes before SavePage; isNew says
// that the page has no facts yet.
func (t *Tx) SaveContent(page Page, isNew bool, content Content) Saved {
	if content.Forget {
		t.blankChanges(page.URL)
	}
	saved := Saved{HasData: len(content.Records)+len(content.Offers) > 0}
	claims := make([]claim, len(content.Records))
	for i, record := range content.Records {
		claims[i] = record.claim
	}
	offers := slices.Concat(content.Offers, content.Unpriced)
	offerClaims := make([]claim, len(offers))
	for i, o := range offers {
		offerClaims[i] = offerClaim(o)
	}
	var holders []string
	if !isNew {
		holders = append(holders, page.Key)
	}
	replaced := t.replacedBy(page, isNew, claims, offerClaims)
	for _, earlier := range replaced {
		if earlier.HasData {
			holders = append(holders, earlier.Key)
		}
	}
	t.saveRecords(page, t.match(recordTable, page, holders, claims, content, &saved), content)
	priced, stored := len(content.Offers), t.match(offerTable, page, holders, offerClaims, content, &saved)
	kept := priced
	for i := priced; i < len(offers); i++ {
		if stored[i].page != "" {
			offers[kept], stored[kept], saved.HasData = offers[i], stored[i], true
			kept++
		}
	}
	content.Offers = offers[:kept]
	t.saveOffers(page, stored[:kept], content)
	for _, earlier := range replaced {
		t.retire(earlier)
	}
	return saved
}

// match pairs a reading's items with the facts of the pages in holders, deals
// with the facts left over, and returns a fact for each item. A new one has only
// id and name.
func (t *Tx) match(table factTable, page Page, holders []string, claims []claim, content Content, saved *Saved) []fact {
	var stored []fact
	for _, key := range holders {
		stored = append(stored, t.facts(table, `f.page = ?`, key)...)
	}
	own := len(stored)
	if page.Kind == Interface {
		// Items shift between an interface's pages as others come and go. One that
		// this pass has met on an earlier page already is a namesake.
		var names []string
		for _, c := range claims {
			names = append(names, c.name)
		}
		start := interfaceStart(page)
		stored = append(stored, t.facts(table, `(p.key = ? OR p.parent = ? AND p.parent <> '') AND p.key <> ?
			AND (f.missing OR p.checked_at < ?) AND f.name IN (?)`, start, start, page.Key, content.PassStart, names)...)
	}
	matched, taken := pair(claims, stored)
	for j, left := range stored[:own] {
		if !taken[j] {
			t.leftOver(table, page, left, content, saved)
		}
	}
	t.giveIDs(table, page, claims, matched)
	return matched
}

func (t *Tx) leftOver(table factTable, page Page, left fact, content Content, saved *Saved) {
	broken := left.rule != "" && slices.Contains(content.Unmatched, left.rule)
	ruleRemoved := left.rule != "" && content.RulePrints[left.rule] == ""
	overdue := left.flagged && t.Now().Sub(left.confirmedAt) > t.profile().Offers.MaxAge.Std()
	doubtful := content.Doubtful && !broken && !ruleRemoved && !overdue
	if content.Forget && table == recordTable || !broken && !doubtful && page.Kind != Interface {
		if content.Forget {
			left.value = ""
		}
		t.removeFact(table, left, "")
		return
	}
	t.exec(`UPDATE `+table.name+` SET frozen_at = ?, missing = TRUE WHERE id = ?`, left.confirmedAt, left.id)
	saved.HasData, saved.Kept = true, saved.Kept || doubtful
	if broken && !slices.Contains(saved.BrokenRules, left.rule) {
		saved.BrokenRules = append(saved.BrokenRules, left.rule)
	}
}

func (t *Tx) removeFact(table factTable, f fact, why reason.Reason) {
	t.exec(`DELETE FROM `+table.name+` WHERE id = ?`, f.id)
	if f.published {
		t.addChange(Withdrawn, table, f, f.url, why, "")
	}
}
