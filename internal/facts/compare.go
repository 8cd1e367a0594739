package facts

import (
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/reason"
)

// Comparison is a reading whose items are matched with stored facts.
type Comparison struct {
	Reading
	stored Stored
	// replaced are the other addresses whose facts the reading takes over.
	replaced []Page
	// extracted are the offers, the unpriced ones last.
	extracted       []offer.Offer
	records, offers matching
	// disputes has all readings of the extracted offers on which sources disagree.
	disputes map[int]dispute
}

// matching is how the items of one kind meet the stored facts.
type matching struct {
	claims []claim
	// matched has a stored fact's index for each claim, or none. Then choices has its IDs.
	matched []int
	choices [][2]string
	taken   []bool
}

// Compare matches a reading's items with what Needs asked for.
func Compare(r Reading, stored Stored) *Comparison {
	c := &Comparison{Reading: r, stored: stored}
	c.Offers, c.disputes = joinDisputes(r.Offers)
	c.extracted = slices.Concat(c.Offers, r.Unpriced)
	for _, record := range r.Records {
		c.records.claims = append(c.records.claims, record.claim)
	}
	for _, o := range c.extracted {
		c.offers.claims = append(c.offers.claims, offerClaim(o))
	}
	c.claimVerified()
	untouched := map[string]bool{}
	for _, earlier := range stored.Relatives {
		if !stored.Moving[earlier.Key] && c.replaces(earlier) {
			c.replaced = append(c.replaced, earlier)
		} else {
			untouched[earlier.Key] = r.Next.Kind != frontier.Interface && !stored.Moving[earlier.Key]
		}
	}
	if len(untouched) > 0 {
		c.stored.Records = slices.DeleteFunc(slices.Clone(stored.Records), func(f Record) bool { return untouched[f.Page] })
		c.stored.Offers = slices.DeleteFunc(slices.Clone(stored.Offers), func(f Offer) bool { return untouched[f.Page] })
	}
	// What a page had before it became a copy must not go before what its original has now.
	if wasCopy := func(f Offer) bool { return f.WithdrawnWhy == reason.Duplicate }; slices.ContainsFunc(c.stored.Offers, wasCopy) {
		c.stored.Offers = slices.DeleteFunc(slices.Clone(c.stored.Offers), wasCopy)
	}
	records, offers := make([]claim, len(c.stored.Records)), make([]claim, len(c.stored.Offers))
	for j, f := range c.stored.Records {
		records[j] = claim{name: f.Name, digest: f.Digest}
	}
	for j, f := range c.stored.Offers {
		offers[j] = claim{name: f.Name, digest: f.ShownFingerprint, traits: f.Traits}
	}
	c.records.match(records, recordIDs, r.Next)
	c.offers.match(offers, offerIDs, r.Next)
	return c
}

// claimVerified lets each dispute go on with the stored offer that one of its readings is.
func (c *Comparison) claimVerified() {
	if len(c.disputes) == 0 {
		return
	}
	shown := map[string]bool{}
	for _, o := range c.stored.Offers {
		shown[o.ShownFingerprint] = true
	}
	for i, d := range c.disputes {
		if fingerprint := d.verifiedAs(shown); fingerprint != "" {
			c.offers.claims[i].digest = fingerprint
		}
	}
}

func (m *matching) match(stored []claim, kind string, page Page) {
	if m.matched, m.taken = pair(m.claims, stored); !slices.Contains(m.matched, none) {
		return
	}
	namer := namerOf(page)
	m.choices = make([][2]string, len(m.claims))
	for i, c := range m.claims {
		if m.matched[i] == none {
			m.choices[i] = namer.choices(kind, c)
		}
	}
}

// WantedIDs returns the IDs that new records and offers would like to have.
func (c *Comparison) WantedIDs() (records, offers []string) {
	wanted := func(m matching) (ids []string) {
		for _, choices := range m.choices {
			if choices[0] != "" {
				ids = append(ids, choices[0], choices[1])
			}
		}
		return ids
	}
	return wanted(c.records), wanted(c.offers)
}

// replaces tells an earlier page's new address from a notice, such as one of
// maintenance, which has at most a footer in common with it. An interface's pages
// are replaced once a whole pass has not reached them.
func (c *Comparison) replaces(earlier Page) bool {
	page := c.Next
	switch {
	case page.Kind == frontier.Interface:
		return !c.Continues && earlier.CheckedAt.Before(c.CrawlStarted)
	case page.Kind == frontier.Alternate || page.Parent == "":
		return true
	case c.Now.Sub(earlier.CheckedAt) > c.MaxAge && len(c.Records)+len(c.extracted) > 0:
		return true
	case !earlier.HasData:
		return earlier.Alternate.IsZero() || !page.Alternate.IsZero()
	}
	if same, all := inCommon(c.stored.Offers, earlier, c.offers.claims); all > 0 {
		return same > 0 || len(c.extracted) > 0 && withoutQuery(page.Key) == withoutQuery(earlier.Key)
	}
	same, all := inCommon(c.stored.Records, earlier, c.records.claims)
	return 2*same > all
}

func withoutQuery(key string) string {
	path, _, _ := strings.Cut(key, "?")
	return path
}

func (f Fact) fact() Fact { return f }

// inCommon counts the facts of a page that the claims name, and all of them.
func inCommon[F interface{ fact() Fact }](stored []F, page Page, claims []claim) (same, all int) {
	named := map[string]bool{}
	for _, c := range claims {
		named[c.name] = true
	}
	for _, each := range stored {
		if f := each.fact(); f.Page == page.Key && !f.Hidden() {
			if all++; named[f.Name] {
				same++
			}
		}
	}
	return same, all
}
