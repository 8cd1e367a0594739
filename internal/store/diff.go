package store

import (
	"time"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

const storedFactColumns = `id, page, name, position, rule, frozen_at, missing, withdrawn_at, withdrawn_why, import, `

// A new fact whose ID another host has just taken must fail, and choose again.
var (
	newRecords  = &table{name: "records", columns: storedFactColumns + recordColumns}
	newOffers   = &table{name: "offers", columns: storedFactColumns + offerColumns}
	someRecords = &table{name: "records", columns: newRecords.columns, upsert: true}
	someOffers  = &table{name: "offers", columns: newOffers.columns, upsert: true}
	priceTable  = &table{name: "prices", columns: "offer, page, at, status, reason, who, note, fingerprint, data, fetched_at, http_status, sha256, rendered"}
	changeTable = &table{name: "changes", columns: "at, kind, subject, item, types, host, page, url, reason, old_value, new_value", last: true}
	resultTable = &table{name: "results", columns: "crawl, page", last: true}
)

// applyDiff stores a diff, as part of an import if that is named. It returns the
// hosts on which it has hidden pages.
func applyDiff(t *tx, d facts.Diff, crawl, importID string) (withdrawing []string) {
	if d.Scrub.Page != "" {
		t.exec(`UPDATE changes SET old_value = '', new_value = '' WHERE host = ? AND page = ?`, d.Scrub.Host, d.Scrub.Page)
		dropKept(t, `page = ?`, d.Scrub.Page)
	}
	for _, edit := range d.Edits {
		applyEdit(t, edit, importID)
	}
	for _, page := range d.Pages {
		writePage(t, page)
	}
	for _, key := range d.ForEntities() {
		t.insert(queueTable, key)
	}
	for _, w := range d.Withdrawals {
		if !w.IfAt.IsZero() && !w.Meets(column[weburl.URL](t, `SELECT url FROM pages WHERE (key = ? OR parent = ? AND parent <> '') AND has_data`, w.Key, w.Key)) {
			continue
		}
		keys := []string{w.Key}
		if w.Alternates {
			keys = column[string](t, `SELECT key FROM pages WHERE parent = ? AND parent <> '' AND kind = 'alternate' AND key <> ? AND withdrawn_at = 0`, w.Key, w.Except)
		}
		withdrawing = append(withdrawing, hide(t, keys, w.Reason)...)
	}
	if len(d.Retired) > 0 {
		retire(t, d.Retired)
	}
	applyFold(t, d, crawl)
	for _, flag := range d.Alternates {
		flagAlternate(t, crawl, flag)
	}
	for _, key := range d.Results {
		t.insert(resultTable, crawl, key)
	}
	return withdrawing
}

func applyEdit(t *tx, e facts.Edit, importID string) {
	f, subject, types := e.Fact(), "offer", "Offer"
	var frozenAt time.Time
	if f.Frozen {
		frozenAt = f.ConfirmedAt
	}
	// An import has nobody left to choose again.
	replaces := e.Op == facts.Update || importID != ""
	if !e.Appears() {
		importID = ""
	}
	row := append(make([]any, 0, 28), f.ID, f.Page, f.Name, f.Position, f.Rule, frozenAt, f.Missing, f.WithdrawnAt, f.WithdrawnWhy, importID)
	into, replacing := newOffers, someOffers
	if r := e.Record; r != nil {
		into, replacing, subject, types = newRecords, someRecords, "record", r.Types
		row = append(row, r.Types, r.Syntax, r.Credit, r.Digest, r.Data)
	} else {
		o := e.Offer
		row = append(row, o.Traits, o.RuleFingerprint, o.Shown, o.ShownFingerprint, o.VerifiedBy, o.VerifiedAt, o.ValidFrom, o.ValidUntil, o.Baseline,
			o.Held, o.HeldFingerprint, o.HeldReason, o.HeldAt, o.Rejected, o.DismissedAt, o.Lost, o.Rivals, o.Standing)
	}
	switch {
	case e.Op == facts.Delete:
		t.exec(`DELETE FROM `+into.name+` WHERE id = ?`, f.ID)
	case replaces:
		t.insert(replacing, row...)
	case e.Op == facts.Adopt:
		t.exec(`DELETE FROM `+into.name+` WHERE id = ? AND withdrawn_at > 0`, f.ID)
		fallthrough
	default:
		t.insert(into, row...)
	}
	if e.TrustRule != "" {
		t.exec(`INSERT INTO approved_rules (fingerprint) VALUES (?) ON CONFLICT DO NOTHING`, e.TrustRule)
	}
	for _, p := range e.Prices {
		t.insert(priceTable, f.ID, f.Page, p.At, p.Status, p.Reason, p.By, p.Note, p.Fingerprint, p.Data,
			e.Proof.FetchedAt, e.Proof.Status, e.Proof.SHA256, e.Proof.Rendered)
	}
	for _, c := range e.Changes {
		t.insert(changeTable, t.now(), c.Kind, subject, f.ID, types, c.Host, c.Page, c.URL, c.Reason, c.Old, c.New)
	}
}
