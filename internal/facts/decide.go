package facts

import (
	"maps"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/reason"
)

// Holders are the stored facts that have the wanted IDs.
type Holders struct {
	Records []Fact
	Offers  []Offer
	// Twins are what the TwinQuery finds, unless Stored has them.
	Twins []Page
}

// decision gathers a Diff.
type decision struct {
	*Comparison
	Diff
	// kept holds the pages that keep facts which the reading lacked, and problems
	// the rules concerned, by what is wrong.
	kept     map[string]bool
	problems map[ProblemKind]map[string]bool
	hasData  bool
	// trust is a mapping whose approval is still to be stored.
	trust string
}

// Decide brings a page's facts in line with a reading.
func (c *Comparison) Decide(holders Holders) Diff {
	d := &decision{Comparison: c, Diff: c.settleMovers(c.Movers, reason.OK, ""), kept: map[string]bool{}, problems: map[ProblemKind]map[string]bool{}}
	if !c.Unchanged && c.Page.Key != "" && c.Extractor.keepsLessThan(c.Page.Extractor) {
		d.Scrub = c.Next.Address()
	}
	d.decideRecords(holders.Records)
	d.decideOffers(holders.Offers)
	d.decidePages()
	return d.Diff
}

// place puts a fact on the page, as confirmed now. It returns the entry for one
// that comes from a page that has moved here, which leaves under its old address.
func (d *decision) place(f *Fact, published bool, position int, rule string) (left []Change) {
	if d.stored.Moving[f.Page] && !f.Hidden() && published {
		left = []Change{{Kind: Withdrawn, Address: f.Address, Reason: reason.Redirected}}
		if i := slices.IndexFunc(d.Movers, func(mover Page) bool { return mover.Key == f.Page }); i >= 0 {
			left[0].Reason = d.Movers[i].leaves(reason.OK)
		}
	}
	*f = Fact{ID: f.ID, Address: d.Next.Address(), Name: f.Name, Position: position, Rule: rule, ConfirmedAt: f.ConfirmedAt}
	d.hasData = true
	return left
}

// wasOut reports whether a matched fact is in no output, or leaves them on its way here.
func (d *decision) wasOut(f Fact) bool { return f.Hidden() || d.stored.Moving[f.Page] }

// leftOver returns the fate of a stored fact that no item has matched, and false
// if it is not this reading's to decide on.
func (d *decision) leftOver(f *Fact, name string) (fate Fate, ours bool) {
	if d.wasOut(*f) || d.Continues && f.Page != d.Next.Key {
		return Keep, false
	}
	fate, problem := d.lacking(*f, name)
	if fate != Keep {
		return fate, true
	}
	if d.kept[f.Page], d.hasData = true, true; problem != "" {
		d.note(problem, f.Rule)
	}
	changed := !f.Frozen || !f.Missing
	f.Frozen, f.Missing = true, true
	return Keep, changed
}

func (d *decision) note(problem ProblemKind, rule string) {
	if d.problems[problem] == nil {
		d.problems[problem] = map[string]bool{}
	}
	d.problems[problem][rule] = true
}

func (d *decision) decideRecords(holders []Fact) {
	scrub := d.Scrub.Page != ""
	for j, left := range d.stored.Records {
		if d.records.taken[j] {
			continue
		}
		fate, ours := Hide, !d.wasOut(left.Fact)
		if scrub {
			left.Data = ""
		} else {
			fate, ours = d.leftOver(&left.Fact, "")
		}
		if ours && fate == Keep {
			d.Edits = append(d.Edits, Edit{Op: Update, Record: &left})
		} else if ours {
			// A record has no history to keep, and gets the same ID if it returns.
			d.Edits = append(d.Edits, Edit{Op: Delete, Record: &left, Changes: []Change{{Kind: Withdrawn, Address: left.Address, Old: d.forFeed(left.Data)}}})
		}
	}
	used, hidden := inUse(holders, d.stored.Records, d.records.taken)
	for i, found := range d.Records {
		var before Record
		edit := Edit{Op: Update}
		if j := d.records.matched[i]; j != none {
			before = d.stored.Records[j]
		} else {
			before.ID, before.Name, edit.Op = choose(d.records.choices[i], used, d.Now.String()), found.name, Insert
			if _, adopts := hidden[before.ID]; adopts {
				edit.Op = Adopt
			}
		}
		next := Record{before.Fact, joinTypes(found.Types), found.Syntax, found.Credit, found.digest, found.Data}
		edit.Record, edit.Changes = &next, d.place(&next.Fact, true, i, found.Rule)
		change := Change{Kind: Added, Address: next.Address, New: d.forFeed(next.Data)}
		switch {
		case edit.Op != Update || d.wasOut(before.Fact):
			edit.Changes = append(edit.Changes, change)
		case before.Digest != next.Digest:
			if change.Kind = Changed; !scrub {
				change.Old = d.forFeed(before.Data)
			}
			if change.Old != change.New {
				edit.Changes = append(edit.Changes, change)
			}
		case before == next:
			continue
		}
		d.Edits = append(d.Edits, edit)
	}
}

// inUse returns the IDs that a new fact cannot have, and the hidden facts whose
// IDs it can adopt.
func inUse[H, F interface{ fact() Fact }](holders []H, stored []F, taken []bool) (used map[string]bool, hidden map[string]H) {
	used, hidden = map[string]bool{}, map[string]H{}
	for _, holder := range holders {
		if f := holder.fact(); f.adoptable() {
			hidden[f.ID] = holder
		} else {
			used[f.ID] = true
		}
	}
	for j := 0; j < len(stored) && len(hidden) > 0; j++ {
		if taken[j] {
			used[stored[j].fact().ID] = true
		}
	}
	return used, hidden
}

func (d *decision) decidePages() {
	page, before := PageWrite{Page: d.Next, As: Confirmed}, d.Page
	if !d.Unchanged {
		page.As, page.Links, page.HasData, page.Problem = Read, d.Links, d.hasData, d.problem()
		if d.problems[Doubtful] != nil {
			page.RereadAt = d.Now // a 304 would keep those facts for ever
		}
		if !before.Alternate.IsZero() && before.Alternate != page.Alternate {
			d.Withdrawals = append(d.Withdrawals, Withdrawal{Key: page.Key, Reason: reason.Gone, Alternates: true, Except: frontier.Key(page.Alternate)})
		}
		if before.HasData && before.Subject != "" && before.Subject != page.Subject {
			d.Rereads = append(d.Rereads, Reread{Key: page.Key, Copy: true}) // a copy may still have what it drops
		}
		if d.SharesWith != "" {
			d.Alternates = append(d.Alternates, AlternateFlag{Page: d.SharesWith, Shared: true})
		}
		if page.Kind == frontier.Alternate {
			d.Alternates = append(d.Alternates, AlternateFlag{Page: page.Parent, Failed: d.Found == 0})
		}
	}
	if d.Pages = append(d.Pages, page); page.HasData {
		d.Results = append(d.Results, page.Key)
	}
	for _, earlier := range d.stored.Relatives {
		if anchor := page.anchor(); page.Kind == frontier.Interface && earlier.Key != anchor && earlier.Parent != anchor {
			earlier.Parent = anchor // so that this pass takes over or withdraws each of its facts
			d.Pages = append(d.Pages, PageWrite{Page: earlier})
		}
	}
	for _, earlier := range d.replaced {
		if d.kept[earlier.Key] {
			earlier.ETag, earlier.LastModified = nil, nil
			d.Pages = append(d.Pages, PageWrite{Page: earlier})
			continue
		}
		if d.Retired = append(d.Retired, earlier.Key); !earlier.Alternate.IsZero() {
			d.Withdrawals = append(d.Withdrawals, Withdrawal{Key: earlier.Key, Reason: reason.Redirected, Alternates: true})
		}
	}
}

// problem says what a person should look at on the page.
func (d *decision) problem() Problem {
	for _, rule := range d.Expected {
		d.note(RuleUnmatched, rule)
	}
	for _, kind := range []ProblemKind{RuleUnmatched, PriceMissing} {
		if rules := d.problems[kind]; rules != nil {
			return Problem{kind, strings.Join(slices.Sorted(maps.Keys(rules)), ", ")}
		}
	}
	if d.problems[Doubtful] != nil {
		return Problem{Kind: Doubtful}
	}
	return Problem{}
}
