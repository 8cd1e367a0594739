package store

import (
	"time"

	"github.com/galateo-crawler/galateo/internal/offer"
)

// automatic stands for the built-in checks where a person's name would.
const automatic = "automatic checks"

// rejectedBefore is the held_reason of a reading that a person has rejected.
const rejectedBefore offer.Reason = "rejected"

// offerRow is a row of offers.
type offerRow struct {
	fact
	isNew                 bool
	rulePrint             string
	verifiedBy            string
	verifiedAt            time.Time
	validFrom, validUntil time.Time
	held                  *offer.Offer
	heldPrint             string
	heldReason            offer.Reason
	heldAt                time.Time
	frozenAt              time.Time
}

func (t *Tx) loadOffer(f fact) offerRow {
	row := offerRow{fact: f, isNew: f.page == ""}
	row.types = "Offer"
	if !row.isNew {
		t.row(`SELECT rule_print, verified_by, verified_at, valid_from, valid_until, held, held_print, held_reason, held_at FROM offers WHERE id = ?`, f.id)(
			&row.rulePrint, &row.verifiedBy, &row.verifiedAt, &row.validFrom, &row.validUntil, asJSON{&row.held}, &row.heldPrint, &row.heldReason, &row.heldAt)
	}
	return row
}

func (t *Tx) storeOffer(row offerRow) {
	query := `INSERT INTO offers (id, page, name, position, rule, frozen_at, traits, rule_print, shown, shown_print, verified_by, verified_at,
		valid_from, valid_until, held, held_print, held_reason, held_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`
	// A new offer whose ID another host has just taken must fail, and choose again.
	if !row.isNew {
		query += ` ON CONFLICT (id) DO UPDATE SET page = excluded.page, position = excluded.position, rule = excluded.rule, frozen_at = excluded.frozen_at,
		missing = FALSE, traits = excluded.traits, rule_print = excluded.rule_print, shown = excluded.shown, shown_print = excluded.shown_print,
		verified_by = excluded.verified_by, verified_at = excluded.verified_at, valid_from = excluded.valid_from, valid_until = excluded.valid_until,
		held = excluded.held, held_print = excluded.held_print, held_reason = excluded.held_reason, held_at = excluded.held_at`
	}
	t.exec(query, row.id, row.page, row.name, row.position, row.rule, row.frozenAt, row.traits, row.rulePrint, row.value, row.digest, row.verifiedBy, row.verifiedAt,
		row.validFrom, row.validUntil, asJSON{row.held}, row.heldPrint, row.heldReason, row.heldAt)
}

// past is what an offer's history says about a new reading.
type past struct {
	lastVerified *offer.Offer
	rejected     map[string]bool
}

func (t *Tx) pasts(ids []string) map[string]past {
	pasts := map[string]past{}
	if len(ids) == 0 {
		return pasts
	}
	for scan := range t.rows(`SELECT offer, status, price_print, data FROM prices WHERE offer IN (?) AND status IN ('verified', 'rejected') ORDER BY id`, ids) {
		var id, print string
		var status OfferStatus
		var o offer.Offer
		scan(&id, &status, &print, asJSON{&o})
		p := pasts[id]
		if p.rejected == nil {
			p.rejected = map[string]bool{}
		}
		if p.rejected[print] = status == Rejected; status == Verified {
			p.lastVerified = &o
		}
		pasts[id] = p
	}
	return pasts
}

func (t *Tx) saveOffers(page Page, stored []fact, content Content) {
	prints := make([]string, len(stored))
	var differing []string
	for i, next := range content.Offers {
		if prints[i] = next.Fingerprint(); prints[i] != stored[i].digest {
			differing = append(differing, stored[i].id)
		}
	}
	pasts := t.pasts(differing)
	for i, next := range content.Offers {
		row, print, rulePrint := t.loadOffer(stored[i]), prints[i], content.RulePrints[next.Rule()]
		newRule := rulePrint != "" && !t.row(`SELECT print FROM approved_rules WHERE print = ?`, rulePrint)(new(string))
		decided := rulePrint == row.rulePrint && row.held == nil
		stillHeld := print == row.heldPrint && rulePrint == row.rulePrint
		row.page, row.url, row.position, row.rule, row.rulePrint = page.Key, page.URL, i, next.Rule(), rulePrint
		row.traits = next.Traits()

		why := offer.Judge(pasts[row.id].lastVerified, next, content.MaxJump)
		switch {
		case stillHeld:
			row.held, row.frozenAt = &next, row.confirmedAt
		case print == row.digest && (!newRule || decided):
			t.confirm(&row, next)
		case pasts[row.id].rejected[rejectionPrint(next)]:
			t.hold(&row, next, print, rejectedBefore)
		case next.Doubt == "" && (newRule || row.heldReason == offer.NewRule):
			t.hold(&row, next, print, offer.NewRule)
		case why != "":
			t.hold(&row, next, print, why)
		default:
			t.verify(&row, next, print, automatic)
		}
		t.storeOffer(row)
	}
}

// rejectionPrint is what a rejection goes by: the price, or where there is
// none, the whole reading.
func rejectionPrint(o offer.Offer) string {
	if o.Price == "" {
		return o.Fingerprint()
	}
	return o.PriceFingerprint()
}

// restoreDoubt takes a stored reading's doubt from why it was held. The doubt is
// not stored with it, but is part of its prints.
func restoreDoubt(o *offer.Offer, why offer.Reason) {
	if why.IsDoubt() {
		o.Doubt = why
	}
}

func (row *offerRow) release() {
	row.held, row.heldPrint, row.heldReason, row.heldAt, row.frozenAt = nil, "", "", time.Time{}, time.Time{}
}

// confirm keeps the verified offer, which a person may have corrected, and
// brings its sources up to date.
func (t *Tx) confirm(row *offerRow, next offer.Offer) {
	var shown offer.Offer
	t.fail((&decoder{asJSON{&shown}}).Scan(row.value))
	shown.Sources = next.Sources
	row.value = t.marshal(shown)
	row.release()
}

func (t *Tx) hold(row *offerRow, next offer.Offer, print string, why offer.Reason) {
	row.held, row.heldPrint, row.heldReason, row.heldAt, row.frozenAt = &next, print, why, t.Now(), row.confirmedAt
	if why != rejectedBefore {
		t.addPrice(*row, next, Held, why, "")
	}
}

func (t *Tx) verify(row *offerRow, next offer.Offer, print, who string) {
	value, kind := t.marshal(next), Added
	if row.published {
		kind = Changed
	}
	if print != row.digest {
		t.addChange(kind, offerTable, row.fact, row.url, "", value)
	}
	row.value, row.digest, row.verifiedBy, row.verifiedAt = value, print, who, t.Now()
	row.validFrom, row.validUntil = next.Validity()
	row.release()
	t.addPrice(*row, next, Verified, "", who)
}

func (t *Tx) addPrice(row offerRow, o offer.Offer, status OfferStatus, why offer.Reason, who string) {
	t.exec(`INSERT INTO prices (offer, page, at, status, reason, who, price_print, data) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		row.id, row.page, t.Now(), status, why, who, rejectionPrint(o), asJSON{o})
}
