package facts

import (
	"cmp"
	"slices"

	"github.com/galateo-crawler/galateo/internal/reason"
)

// succeeded is why an offer is hidden whose place another has taken.
const succeeded reason.Reason = "succeeded"

func (d *decision) decideOffers(holders []Offer) {
	wasInForce := func(o Offer) bool { return o.RuleFingerprint == predatesApproval && !o.Frozen }
	if d.Mapping != "" && len(d.Offers) > 0 && slices.ContainsFunc(d.stored.Offers, wasInForce) {
		d.trust, d.stored.Approved = d.Mapping, map[string]bool{d.Mapping: true}
	}
	edits := d.identifyOffers(holders)
	vacancies, published := d.vacancies(edits)
	d.succeed(edits, vacancies)
	lost := 0
	for _, v := range vacancies {
		if v.isLoss() {
			lost++
		}
	}
	for _, v := range vacancies {
		d.vacate(v, mostAreLost(lost, published+d.stored.Confirmed))
	}
	position := 0
	for i, edit := range edits {
		if edit.Offer != nil {
			d.decideOffer(edit, i, position)
			position++
		}
	}
}

// identifyOffers returns each extracted offer's stored state, which is blank for
// a new one. One without a price that never had one gets none.
func (d *decision) identifyOffers(holders []Offer) []Edit {
	used, hidden := inUse(holders, d.stored.Offers, d.offers.taken)
	edits := make([]Edit, len(d.extracted))
	for i, c := range d.offers.claims {
		if j := d.offers.matched[i]; j != none {
			edits[i] = Edit{Op: Update, Offer: new(d.stored.Offers[j])}
		} else if i < len(d.Offers) {
			id := choose(d.offers.choices[i], used, d.Now.String())
			o, adopts := hidden[id]
			o.ID, o.Name = id, c.name
			if edits[i] = (Edit{Op: Insert, Offer: &o}); adopts {
				edits[i].Op = Adopt
			}
		}
	}
	return edits
}

// vacancies returns the stored offers that the reading lacks, and counts the
// verified ones that there were in all.
func (d *decision) vacancies(edits []Edit) (list []*vacancy, published int) {
	adopted := map[string]bool{}
	for _, edit := range edits {
		if edit.Op == Adopt {
			adopted[edit.Offer.ID] = true
		}
	}
	for j, left := range d.stored.Offers {
		if left.Shown != "" && !d.wasOut(left.Fact) {
			published++
		}
		if d.offers.taken[j] || adopted[left.ID] {
			continue
		}
		v := &vacancy{Offer: left, last: left.lastVerified()}
		var name string
		if known := cmp.Or(decode(left.Held), v.last); known != nil {
			name = known.Name
		}
		v.fate, v.ours = d.leftOver(&v.Fact, name)
		v.open = v.fate != Keep || d.wasOut(left.Fact) && left.WithdrawnWhy != succeeded
		v.wanted = d.ruleRemoved(left.Fact) || d.elsewhere[left.Name]
		list = append(list, v)
	}
	return list, published
}

func (d *decision) vacate(v *vacancy, massLoss bool) {
	o, edit := &v.Offer, Edit{Op: Update, Offer: &v.Offer}
	switch {
	case v.ours && v.fate != Keep:
		o.WithdrawnAt, o.Frozen, o.Lost = d.Now, true, massLoss && v.isLoss()
		if d.elsewhere[o.Name] {
			o.WithdrawnWhy = reason.Duplicate
		}
		if o.Shown != "" {
			edit.Changes = []Change{{Kind: Withdrawn, Address: o.Address, Reason: o.WithdrawnWhy, Old: o.Shown}}
		}
	case !v.ours && (!v.filled || !o.Hidden()):
		return
	}
	if v.filled && o.Hidden() {
		o.WithdrawnWhy, o.Lost = succeeded, false
	}
	d.Edits = append(d.Edits, edit)
}

func (d *decision) decideOffer(edit Edit, i, position int) {
	o, next, c := edit.Offer, d.extracted[i], d.offers.claims[i]
	before, returns := *o, d.wasOut(o.Fact)
	if edit.Op == Update && returns && i >= len(d.Offers) && o.lastVerified() == nil {
		return // words for a price matter only where there was one
	}
	readings := d.disputes[i]
	if readings != nil {
		if winner, settled := readings.winner(o); settled {
			next, readings, c.digest = winner, nil, winner.Fingerprint()
		}
	}
	j := judgement{Edit: edit, now: d.Now}
	j.Changes = d.place(&o.Fact, o.Shown != "", position, next.Rule())
	o.Traits, o.Lost = c.traits, false
	if returns && (readings != nil || c.digest != o.ShownFingerprint) {
		o.unpublish()
	}
	d.inherit(o, c)
	if readings != nil {
		j.holdDispute(readings, d.Settings)
	} else {
		j.judge(next, c.digest, d.Settings, d.stored.Approved)
	}
	if returns && o.ShownFingerprint == before.ShownFingerprint && o.Shown != "" {
		j.Changes = append(j.Changes, Change{Kind: Added, Address: o.Address, New: o.Shown})
	}
	if edit.Op != Update || *o != before {
		j.TrustRule, d.trust = d.trust, ""
		d.Edits = append(d.Edits, j.Edit)
	}
}
