package facts

import (
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/frontier"
)

// Reading is a visit that saw its page's content, or had it confirmed by a 304.
type Reading struct {
	Visit
	Content
	// Next is the page as it now stands, but for what follows from its facts.
	Next  Page
	Links string
	// Unchanged marks a 304, which has no Content.
	Unchanged bool
	// Continues says that an interface has a further page.
	Continues bool
	// SharesWith is the key of the page that announced the same alternate first.
	SharesWith string

	// folded says that its twins have been seen, and precedents holds their offers by name and traits.
	folded     bool
	precedents map[[2]string]Offer
	// elsewhere holds the names of the offers that it leaves to its canonical.
	elsewhere map[string]bool
}

// Needs says which stored rows a reading must be compared with.
type Needs struct {
	// Own asks for the page's facts, and Relatives for the other pages of its kind
	// under Anchor, with theirs.
	Own, Relatives bool
	Anchor         string
	// Site, if set, counts all interface pages of that site as relatives.
	Site string
	// Unconfirmed keeps to the facts that this pass over an interface has not met
	// yet, and Names, if set, to those so named.
	Unconfirmed bool
	Names       []string
	// Movers asks for the facts of these pages, and of those that fall with them.
	Movers []string
	// Rules asks which of these fingerprints are approved.
	Rules []string
}

// Stored is what Needs asked for. Hidden facts are among it.
type Stored struct {
	Relatives []Page
	// Twins are what the TwinQuery finds, if Own is asked for.
	Twins []Page
	// Moving holds the keys of the pages whose facts came for Needs.Movers.
	Moving  map[string]bool
	Records []Record
	Offers  []Offer
	// Confirmed counts the verified offers that Unconfirmed left out.
	Confirmed int
	Approved  map[string]bool
}

// Needs returns what must be loaded before Compare.
func (r Reading) Needs() Needs {
	page := r.Next
	needs := Needs{Anchor: page.anchor()}
	if page.Kind == frontier.Interface {
		needs.Relatives, needs.Unconfirmed = !r.Unchanged || !r.Continues, true
		if r.Item.Seed && !r.Unchanged {
			needs.Site = r.Extractor.Site // the first page takes over from earlier URLs
		}
	}
	if r.Unchanged {
		return needs
	}
	needs.Own = r.Page.Key != ""
	needs.Relatives = needs.Relatives || page.Kind != frontier.Sitemap && (needs.Own || page.Parent != "")
	if r.Continues {
		needs.Names = r.names()
	}
	for _, mover := range r.Movers {
		needs.Movers = append(needs.Movers, mover.Key)
	}
	if page.Kind == frontier.Interface && r.Mapping != "" && len(r.Offers) > 0 {
		needs.Rules = append(needs.Rules, r.Mapping)
	}
	for _, rule := range r.Matched {
		needs.Rules = append(needs.Rules, r.Rules[rule])
	}
	return needs
}

func (r Reading) names() []string {
	names := []string{}
	for _, record := range r.Records {
		names = append(names, record.name)
	}
	for _, o := range slices.Concat(r.Offers, r.Unpriced) {
		names = append(names, offerClaim(o).name)
	}
	return names
}

// BeginImport returns what is stored at once of a diff that is too large for one
// commit. The page keeps its date until the rest is.
func (r Reading) BeginImport(whole Diff) Diff {
	page := r.Page
	if page.Key == "" {
		page = r.NewPage(r.Next.Outcome)
	}
	page.ETag, page.LastModified, page.WithdrawnAt = nil, nil, time.Time{}
	return Diff{Pages: []PageWrite{{Page: page}}, Scrub: whole.Scrub}
}
