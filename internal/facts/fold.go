package facts

import (
	"cmp"
	"slices"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/reason"
)

// Of pages with the same data, one holds it and the others are its copies.

// Fold is what follows for a reading from its twins.
type Fold struct {
	// Reading is to be decided on in place of the first, unless the page is a copy.
	Reading Reading
	// Diff is all that follows for a copy, and otherwise what follows for the twins.
	Diff Diff
}

// Reread has a page read again in this crawl, if it has had its turn.
type Reread struct {
	Key string
	// Copy has one of that page's copies read in its place. Otherwise it is marked Disputed, or not.
	Copy, Disputed bool
}

// Copy says which page holds another's data for it.
type Copy struct{ Key, Of string }

// twin is a stored page that may have the reading's data.
type twin struct {
	Page
	offers []Offer
}

// Twins keeps those of the pages from a TwinQuery that Fold must see, with their offers.
func (r Reading) Twins(pages []Page) []Page {
	page := r.Next
	return slices.DeleteFunc(pages, func(t Page) bool {
		moving := slices.ContainsFunc(r.Movers, func(mover Page) bool { return mover.Key == t.anchor() })
		alike := t.Digest == page.Digest || t.Subject != "" && t.Subject == page.Subject || t.Key == page.Canonical && len(r.Offers) > 0
		alike = alike || t.Key == r.Page.CopyOf // its prices are the ones to judge against
		return moving || !alike || t.anchor() == page.anchor() || t.Kind != frontier.HTMLPage || t.Extractor.Site != page.Extractor.Site
	})
}

// Fold settles a reading with its twins. alone is what would follow from it without
// them, and offers are theirs and the page's own.
func (r Reading) Fold(alone Diff, pages []Page, offers []Offer) Fold {
	byPage := map[string][]Offer{}
	for _, o := range offers {
		byPage[o.Page] = append(byPage[o.Page], o)
	}
	f, own := Fold{Reading: r}, twin{r.Page, byPage[r.Next.Key]}
	f.Reading.folded, f.Reading.Movers, f.Reading.Offers = true, slices.Clone(r.Movers), slices.Clone(r.Offers)
	var same, others []twin
	for _, page := range pages {
		if t := (twin{page, byPage[page.Key]}); t.HasData && r.repeats(t) {
			same = append(same, t)
		} else {
			others = append(others, t)
		}
	}
	if len(same) > 0 && alone.losesOffers() {
		// A notice that every page shows for a day must not hide what they lose.
		f.Reading.Next.RereadAt, same = r.Now, nil
	}
	if i := slices.IndexFunc(same, func(t twin) bool { return !r.goesBefore(t, own, alone) }); i >= 0 {
		return Fold{Diff: r.asCopyOf(same[i].Page)}
	}
	for _, t := range same {
		f.takeOver(t.Page)
	}
	for _, t := range others {
		if f.compare(t); t.Key == r.Next.Canonical && t.HasData && !alone.holdsNewPrice() {
			f.leaveTo(t)
		}
	}
	for _, t := range others {
		if r.Page.Disputed && !f.Reading.Next.Disputed && t.Disputed && t.HasData {
			f.Diff.Rereads = append(f.Diff.Rereads, Reread{Key: t.Key})
		}
	}
	return f
}

// linked reports whether the site says that the two are one page.
func (r Reading) linked(t twin) bool {
	return cmp.Or(r.Next.Canonical, r.Next.Key) == cmp.Or(t.Canonical, t.Key) || r.Next.Canonical == t.Key || t.Canonical == r.Next.Key
}

// repeats reports whether the twin has all that the reading has to say.
func (r Reading) repeats(t twin) bool {
	if t.Digest == r.Next.Digest {
		return true
	}
	if t.Subject != r.Next.Subject && barePath(t.URL) != barePath(r.Next.URL) {
		return false
	}
	has := map[string]bool{}
	for _, o := range t.offers {
		if !o.Hidden() && !o.Missing {
			has[cmp.Or(o.HeldFingerprint, o.ShownFingerprint)] = true
		}
	}
	return r.linked(t) && len(r.Offers) > 0 && !slices.ContainsFunc(r.Offers, func(o offer.Offer) bool { return !has[o.Fingerprint()] })
}

// goesBefore reports whether the page holds the data in place of a twin that it repeats.
func (r Reading) goesBefore(t, own twin, alone Diff) bool {
	page := r.Next
	switch {
	case t.Digest != page.Digest && t.Subject != page.Subject: // a view of a part of a list
		return false
	case alone.holdsNewPrice():
		return true
	case t.Parent != "": // it would come back with its redirect
		return false
	case own.HasData && own.published() != t.published():
		return own.published() > t.published()
	case r.Now.Sub(t.CheckedAt) > r.MaxAge/2 && (t.CrawlKey != r.CrawlKey || t.Problem.Kind != ""): // nothing keeps it fresh
		return true
	case page.Parent != "" || slices.ContainsFunc(t.offers, Offer.underReview): // a move would unpublish that
		return false
	case (page.Canonical == "") != (t.Canonical == ""):
		return page.Canonical == ""
	}
	return barePath(page.URL) == barePath(t.URL) && page.Key == barePath(page.URL)
}

func (t twin) published() (n int) {
	for _, o := range t.offers {
		if o.Shown != "" && !o.Hidden() {
			n++
		}
	}
	return n
}

func (o Offer) underReview() bool { return o.Shown != "" && o.Held != "" && !o.Hidden() }

func (d Diff) losesOffers() bool {
	return slices.ContainsFunc(d.Edits, func(e Edit) bool { return e.Offer != nil && (e.Removes() || e.Offer.Missing) })
}

// holdsNewPrice reports whether a price has failed the checks against the one before.
func (d Diff) holdsNewPrice() bool {
	return slices.ContainsFunc(d.Edits, func(e Edit) bool { return e.Offer != nil && e.Offer.underReview() })
}

// asCopyOf stores the page without facts, and without validators, since a 304
// would not say whether the original still has its data.
func (r Reading) asCopyOf(original Page) Diff {
	page := r.Next
	page.Outcome, page.Likeness, page.ETag, page.LastModified, page.Context = reason.Duplicate, Likeness{CopyOf: original.Key}, nil, nil, ""
	d := r.Forbidden(page, r.Links)
	if d.Original = original.URL; original.Disputed && r.Page.Disputed {
		d.Rereads = []Reread{{Key: original.Key}}
	}
	return d
}

// takeOver makes a twin the page's copy. A page without facts goes on with the twin's,
// as after a move: with their IDs, history and reviews.
func (f *Fold) takeOver(t Page) {
	if f.Diff.Copies = append(f.Diff.Copies, Copy{t.Key, f.Reading.Next.Key}); f.Reading.Page.HasData {
		f.Diff.Withdrawals = append(f.Diff.Withdrawals, Withdrawal{Key: t.Key, Reason: reason.Duplicate})
		return
	}
	t.Outcome = reason.Duplicate
	f.Reading.Movers = append(f.Reading.Movers, t)
}

// compare has the reading's offers judged against those of a twin that may be the
// same page. If the site says so and both stand, an offer with two prices is held:
// on both, if they have the same items.
func (f *Fold) compare(t twin) {
	r := &f.Reading
	// One that this crawl has not come to yet may have moved here.
	if !r.linked(t) && r.Page.CopyOf != t.Key && (!t.HasData || !t.CheckedAt.Before(r.CrawlStarted)) {
		return
	}
	theirs := map[[2]string][]Offer{}
	for _, o := range t.offers {
		theirs[[2]string{o.Name, o.Traits}] = append(theirs[[2]string{o.Name, o.Traits}], o)
	}
	if r.precedents == nil {
		r.precedents = map[[2]string]Offer{}
	}
	stands := r.linked(t) && t.HasData && r.Now.Sub(t.CheckedAt) < r.MaxAge
	disputed := false
	for i, o := range r.Offers {
		c := offerClaim(o)
		namesakes := theirs[[2]string{c.name, c.traits}]
		if len(namesakes) != 1 {
			continue
		}
		their := namesakes[0]
		if key := [2]string{c.name, c.traits}; r.precedents[key].lastVerified() == nil {
			r.precedents[key] = their
		}
		latest := decode(cmp.Or(their.Held, their.Shown))
		if stands && !their.Hidden() && latest != nil && latest.Price != o.Price && (their.Held != "" || their.ShownFingerprint != c.digest) {
			r.Offers[i].Doubt, disputed = cmp.Or(o.Doubt, offer.SourcesDisagree), true
		}
	}
	if r.Next.Disputed = r.Next.Disputed || disputed; disputed && !t.Disputed && t.Subject == r.Next.Subject {
		f.Diff.Rereads = append(f.Diff.Rereads, Reread{Key: t.Key, Disputed: true})
	}
}

// leaveTo drops the offers that the page's canonical publishes just so. The rest of its data stays.
func (f *Fold) leaveTo(canonical twin) {
	r, published := &f.Reading, map[string]bool{}
	if r.Now.Sub(canonical.CheckedAt) > r.MaxAge/2 {
		return
	}
	for _, o := range canonical.offers {
		published[o.ShownFingerprint] = o.Shown != "" && !o.Frozen && !o.Hidden()
	}
	r.elsewhere = map[string]bool{}
	r.Offers = slices.DeleteFunc(r.Offers, func(o offer.Offer) bool {
		c := offerClaim(o)
		if published[c.digest] {
			r.elsewhere[c.name], r.Next.RereadAt = true, r.Now // a 304 would not bring it back
		}
		return published[c.digest]
	})
}

// inherit has an offer without a price of its own judged as it would be on the twin.
func (r Reading) inherit(o *Offer, c claim) {
	if their, ok := r.precedents[[2]string{c.name, c.traits}]; ok && o.Shown == "" && o.Baseline == "" {
		o.Baseline, o.Rejected = cmp.Or(their.Shown, their.Baseline), cmp.Or(o.Rejected, their.Rejected)
		o.Standing = cmp.Or(o.Standing, their.Standing)
	}
}

// leaves returns why a page's facts are withdrawn whose move has arrived so.
func (p Page) leaves(arrival reason.Reason) reason.Reason {
	if arrival == reason.Duplicate || p.Outcome == reason.Duplicate && arrival == reason.OK {
		return reason.Duplicate
	}
	return reason.Redirected
}
