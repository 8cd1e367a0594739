package store

import (
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// claim is what an item of a reading offers as its identity.
type claim struct {
	// name finds it among its page's facts, whatever its place and values.
	name string
	// digest tells namesakes apart and, once their values have changed, traits.
	digest, traits string
	// anchor names it on its whole host; empty if nothing does.
	anchor string
	// twin sets its ID apart from those of its namesakes on the page.
	twin string
}

func offerClaim(o offer.Offer) claim {
	c := claim{name: Digest(o.SharedKey()), digest: o.Fingerprint(), traits: o.Traits()}
	if o.Name != "" || o.SKU != "" {
		c.anchor = Digest(o.Key, o.Name, o.SKU)
	}
	_, c.twin, _ = strings.Cut(o.Key, "#")
	return c
}

// pair finds the stored fact for each claim: of namesakes, first the one with
// the same content, so that reordering changes nothing, then the one with the
// same traits, then the next in order.
func pair(claims []claim, stored []fact) (matched []fact, taken []bool) {
	matched, taken = make([]fact, len(claims)), make([]bool, len(stored))
	for _, key := range []func(name, digest, traits string) string{
		func(name, digest, _ string) string { return name + digest },
		func(name, _, traits string) string { return name + traits },
		func(name, _, _ string) string { return name },
	} {
		free := map[string][]int{}
		for j, f := range stored {
			if k := key(f.name, f.digest, f.traits); !taken[j] {
				free[k] = append(free[k], j)
			}
		}
		for i, c := range claims {
			if k := key(c.name, c.digest, c.traits); matched[i].id == "" && len(free[k]) > 0 {
				j := free[k][0]
				matched[i], taken[j], free[k] = stored[j], true, free[k][1:]
			}
		}
	}
	return matched, taken
}

// ids returns a new fact's first and second choice of ID. The first depends on
// host and anchor alone, so an item that leaves one page and appears on another
// keeps its ID. The second is for an item that another page has too, as with a
// footer; it goes by the page's family, which follows a permanent redirect.
func (c claim) ids(table factTable, host, family string) []string {
	// A host's IDs start alike, so that a page's inserts touch one part of the index.
	prefix := Digest(host)[:4]
	onPage := prefix + Digest(table.name, family, c.name, c.anchor, c.twin)[4:]
	if c.anchor == "" {
		return []string{onPage, onPage}
	}
	return []string{prefix + Digest(table.name, host, c.anchor, c.twin)[4:], onPage}
}

func (t *Tx) giveIDs(table factTable, page Page, claims []claim, facts []fact) {
	host := page.URL.Host()
	if first, err := weburl.Parse(page.Family); err == nil {
		host = first.Host()
	}
	var choices []string
	for i, f := range facts {
		if f.id == "" {
			choices = append(choices, claims[i].ids(table, host, page.Family)...)
		}
	}
	if len(choices) == 0 {
		return
	}
	used := map[string]bool{}
	for _, id := range column[string](t, `SELECT id FROM `+table.name+` WHERE id IN (?)`, choices) {
		used[id] = true
	}
	for i := range facts {
		if facts[i].id != "" {
			continue
		}
		id := choices[0]
		if used[id] {
			id = choices[1]
		}
		if used[id] {
			id = Digest(newID())
		}
		facts[i].id, facts[i].name, used[id], choices = id, claims[i].name, true, choices[2:]
	}
}

// ID returns the ID that the record gets on a host that has nothing stored.
func (r NewRecord) ID(page weburl.URL) string {
	return r.ids(recordTable, page.Host(), PageKey(page))[0]
}

// UnsavedOffer returns an offer as it would stand, judged by itself, on a host
// that has nothing stored.
func UnsavedOffer(o offer.Offer, page weburl.URL, now time.Time) Offer {
	unsaved := Offer{ID: offerClaim(o).ids(offerTable, page.Host(), PageKey(page))[0], Offer: o, Status: Verified}
	from, until := o.Validity()
	switch {
	case o.Doubt != "":
		unsaved.Status, unsaved.Reason = Held, o.Doubt
	case o.Rule() != "":
		unsaved.Status, unsaved.Reason = Held, offer.NewRule
	case !until.IsZero() && !until.After(now):
		unsaved.Status, unsaved.Reason = Stale, Expired
	case from.After(now):
		unsaved.Status, unsaved.Reason = Stale, NotYetValid
	}
	return unsaved
}
