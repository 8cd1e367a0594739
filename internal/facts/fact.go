package facts

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/reason"
)

// Fact is what a stored record and a stored offer have in common.
type Fact struct {
	ID string
	Address
	// Name finds it among its page's facts, whatever its place and values.
	Name     string
	Position int
	Rule     string
	// ConfirmedAt is when the site last showed it. Unless it is Frozen, that is
	// when its page was last checked.
	ConfirmedAt time.Time
	Frozen      bool
	// Missing says that the last extraction of its page lacked it.
	Missing bool
	// WithdrawnWhy is empty for a fact that a whole extraction lacked.
	WithdrawnAt  time.Time
	WithdrawnWhy reason.Reason
}

// Address is a page as facts and the feed name it.
type Address struct{ Page, Host, URL string }

// Address returns the page's.
func (p Page) Address() Address { return Address{p.Key, p.URL.Host(), p.URL.String()} }

// Hidden reports whether the fact is withdrawn, and not yet erased.
func (f Fact) Hidden() bool { return !f.WithdrawnAt.IsZero() }

// Record is a stored record. A hidden one keeps its identity, and no Data.
type Record struct {
	Fact
	Types                string
	Syntax               extract.Syntax
	Credit, Digest, Data string
}

// Content is what an extraction gives.
type Content struct {
	Records []NewRecord
	Offers  []offer.Offer
	// Unpriced offers are held if they had a price before, and else ignored.
	Unpriced []offer.Offer
	// Priceless holds the names in the blocks where a rule found no price.
	Priceless map[string]bool
	// Matched and Unmatched name the rules that ran. Expected are the unmatched
	// ones that are meant for this very page.
	Matched, Unmatched, Expected []string
	// Found counts what was read before the profile's filter.
	Found int
	// Markup says that it is a page's own, which a block page may stand in for.
	Markup bool
	// Cut says that offers are missing, for a limit.
	Cut   bool
	Notes Notes
	// Context is for the Page.
	Context string
	// RereadAt is when an offer next starts or ends.
	RereadAt time.Time
}

// NewRecord is an extracted record, encoded and named.
type NewRecord struct {
	claim
	label              string
	Types              []string
	Syntax             extract.Syntax
	Rule, Credit, Data string
}

// NewRecords encodes and names a page's records. One that the page repeats to
// the letter is kept once.
func NewRecords(records []extract.Record, pageURL, credit string) ([]NewRecord, error) {
	prepared := make([]NewRecord, 0, len(records))
	seen, twins := make(map[string]bool, len(records)), make(map[string]int, len(records))
	for _, record := range records {
		var data strings.Builder
		encoder := json.NewEncoder(&data)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(record.Data); err != nil {
			return nil, err
		}
		r := NewRecord{Types: record.Types, Syntax: record.Syntax, Rule: record.Rule, Credit: credit, Data: strings.TrimSuffix(data.String(), "\n")}
		if r.digest = digest.Of(r.Data); seen[r.digest+string(r.Syntax)] {
			continue
		}
		seen[r.digest+string(r.Syntax)] = true
		r.name = digest.Of(string(r.Syntax), cmp.Or(record.Key(pageURL), joinTypes(r.Types)))
		// A key such as "#product" says nothing beyond its page; a name or code does.
		if name, code := record.Data["name"], record.Data["sku"]; name != nil || code != nil {
			r.anchor = digest.Of(r.name, fmt.Sprint(name, code))
		}
		r.twin, r.label = strconv.Itoa(twins[r.name]), labelOf(record.Data)
		twins[r.name]++
		prepared = append(prepared, r)
	}
	return prepared, nil
}

// joinTypes is bounded, since the result has to fit an index.
func joinTypes(types []string) string {
	joined := strings.Join(types, " ")
	return joined[:min(len(joined), 1000)]
}
