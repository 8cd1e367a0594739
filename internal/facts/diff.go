package facts

import (
	"slices"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Diff is all that follows for the store from what came of one URL.
type Diff struct {
	Edits []Edit
	Pages []PageWrite
	// Withdrawals take whole pages out of the outputs.
	Withdrawals []Withdrawal
	// Retired are the keys of addresses whose facts have passed to another.
	Retired    []string
	Alternates []AlternateFlag
	// Original is set if the page is a copy of that one. Copies are the pages that have become so.
	Original weburl.URL
	Copies   []Copy
	Rereads  []Reread
	// Aliases are pages under a spelling that is no longer requested. Each moves to the page that it is a copy of.
	Aliases []Copy
	// Scrub names a page whose earlier values leave the feed, since the profile no
	// longer allows them.
	Scrub Address
	// Results are the keys of the pages whose records the crawl prints.
	Results []string
}

// Edit is what happens to one record or offer.
type Edit struct {
	Op     Op
	Record *Record
	Offer  *Offer
	// Changes go into the feed, and Prices into an offer's history.
	Changes []Change
	Prices  []Price
	// TrustRule is the fingerprint of a rule or mapping that is approved from now on.
	TrustRule string
	// Proof is that of Prices, unless a person decided them.
	Proof Proof
}

// Op is how a fact's row is written.
type Op int

// The operations.
const (
	Insert Op = iota
	Adopt     // an Insert that takes the ID of a hidden fact
	Update
	Delete
)

// Fact returns the record's or offer's common part.
func (e Edit) Fact() *Fact {
	if e.Record != nil {
		return &e.Record.Fact
	}
	return &e.Offer.Fact
}

// Appears reports whether the edit shows a fact that was in no output.
func (e Edit) Appears() bool {
	return e.Op == Insert || e.Op == Adopt || len(e.Changes) > 0 && e.Changes[0].Kind == Added
}

// Removes reports whether the edit takes its fact out of the outputs.
func (e Edit) Removes() bool { return e.Op == Delete || e.Fact().Hidden() }

// ChangeKind is what happened to a record or offer.
type ChangeKind string

// The kinds.
const (
	Added     ChangeKind = "added"
	Changed   ChangeKind = "changed"
	Withdrawn ChangeKind = "withdrawn"
)

// Change is an entry for the feed.
type Change struct {
	Kind ChangeKind
	Address
	Reason   reason.Reason
	Old, New string
}

// PageWrite is a page's next state.
type PageWrite struct {
	Page
	As Seen
	// Links is stored with a page that was Read and HasLinks.
	Links string
}

// Seen is how much was learnt of a page.
type Seen int

// The degrees.
const (
	Noted     Seen = iota // its content was not seen, so its facts keep their date
	Confirmed             // a 304
	Read
)

// Withdrawal takes a page out of every output, the feed's earlier values
// included, along with its alternate, stand-ins and further pages.
type Withdrawal struct {
	Key    string
	Reason reason.Reason
	// Alternates spares all but the page's alternates, and of those the one at Except.
	Alternates bool
	Except     string
	// IfAt, if set, withdraws nothing unless the page's data comes from that URL's path.
	IfAt weburl.URL
}

// Meets reports whether one of the addresses that hold the page's data is under the path of IfAt.
func (w Withdrawal) Meets(addresses []weburl.URL) bool {
	return slices.ContainsFunc(addresses, func(u weburl.URL) bool { return u != w.IfAt && barePath(u) == barePath(w.IfAt) })
}

// AlternateFlag says something of a page's alternate. If that is news, the page
// is read again in this crawl, to use or drop its own markup.
type AlternateFlag struct {
	Page string
	// Shared says that another page announces it too. Otherwise Failed counts.
	Shared, Failed bool
}

// DropInterface withdraws the pages of an interface that its site no longer has.
func DropInterface(keys []string) (d Diff) {
	for _, key := range keys {
		d.Withdrawals = append(d.Withdrawals, Withdrawal{Key: key, Reason: reason.Excluded})
	}
	return d
}

// KeepsUnconfirmed reports whether a reading may have left facts in place that it did not confirm.
func (d Diff) KeepsUnconfirmed() bool {
	return slices.ContainsFunc(d.Pages, func(p PageWrite) bool { return p.Problem.Kind != "" })
}

// ForEntities returns the keys of the pages on which what is said of an entity may have changed.
func (d Diff) ForEntities() []string {
	// The steps of an import have no pages, and its last one stands for its updates.
	keys, isStep := slices.Clone(d.Retired), len(d.Pages) == 0
	for _, p := range d.Pages {
		// The facts of a file's page or a stand-in may have passed to another.
		if p.As != Confirmed && (p.Context != "" || p.Parent != "" || p.Kind == frontier.Interface) {
			keys = append(keys, p.Key)
		}
	}
	for _, e := range d.Edits {
		if page := e.Fact().Page; e.Record != nil && (e.Op == Delete || e.Op == Update && !isStep) && (len(keys) == 0 || keys[len(keys)-1] != page) {
			keys = append(keys, page)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Add appends another diff that has no edits.
func (d *Diff) Add(other Diff) {
	d.Pages, d.Withdrawals = append(d.Pages, other.Pages...), append(d.Withdrawals, other.Withdrawals...)
	d.Alternates, d.Results = append(d.Alternates, other.Alternates...), append(d.Results, other.Results...)
	d.Copies, d.Rereads = append(d.Copies, other.Copies...), append(d.Rereads, other.Rereads...)
}
