package facts

import (
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/reservation"
	"github.com/galateo-crawler/galateo/internal/subresource"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Page is what is remembered of a URL between crawls. Its body is not.
type Page struct {
	Key  string
	URL  weburl.URL
	Kind frontier.Kind
	// Family is the key of the page's first address, or its interface's start.
	Family string
	// Parent is the key of the page that this one's data stands and falls with.
	Parent string
	// CrawlKey and Depth say where the last crawl found the page.
	CrawlKey string
	Depth    int
	Outcome  reason.Reason
	HasData  bool
	HasLinks bool
	Worth    frontier.Worth

	ETag, LastModified []byte
	Extractor          Extractor
	// RereadAt is when the same bytes would give other offers.
	RereadAt time.Time
	Signals  reservation.Signals
	Notes    Notes
	Problem  Problem
	// Context is the JSON of an entity.Context, if the page has an offer or mentions an entity.
	Context string

	Alternate       weburl.URL
	AlternateFailed bool
	// AlternateShared says that other pages announce it too, so it does not replace this one's markup.
	AlternateShared bool
	Likeness
	// MovedTo is the key of the URL that its permanent redirect leads to, until that arrives.
	MovedTo string

	FetchedAt, CheckedAt, WithdrawnAt time.Time
}

// anchor returns the key of the page that this one is a further address of, or its own.
func (p Page) anchor() string {
	if p.Parent != "" {
		return p.Parent
	}
	return p.Key
}

// Extractor stands for the code and settings that a page was read with.
type Extractor struct {
	// Fingerprint differs whenever the same bytes could give other facts.
	Fingerprint string
	// Site is the digest of the site entry's name.
	Site                    string
	KeepsPersonal, KeepsAll bool
	// Seeded says that the page has been a seed. Its text is read for prices from
	// then on, so that those do not go when a later crawl comes by a link.
	Seeded bool
}

// SitesOf returns each Extractor.Site that a profile reads with, that of no entry included.
func SitesOf(p *profile.Profile) []string {
	sites := []string{digest.Of("")}
	for _, site := range p.Sites {
		sites = append(sites, site.Marks()...)
	}
	return sites
}

// keepsLessThan reports whether the other kept things that this one must not.
func (e Extractor) keepsLessThan(other Extractor) bool {
	return other.KeepsPersonal && !e.KeepsPersonal || other.KeepsAll && !e.KeepsAll
}

// Notes are what a crawl's summary says about a page.
type Notes struct {
	Dropped  map[string]int `json:"dropped,omitempty"`
	Problems []string       `json:"problems,omitempty"`
	// Shell says that the page's scripts were not run, and that it looks empty for that.
	Shell bool `json:"shell,omitempty"`
	// Refused is what a rendered page did not get.
	Refused []subresource.Refusal `json:"refused,omitempty"`
}

// Problem is something about a page that needs a person.
type Problem struct {
	Kind   ProblemKind
	Detail string
}

// ProblemKind says what a Problem's Detail holds.
type ProblemKind string

// The kinds.
const (
	RuleUnmatched ProblemKind = "rule"     // the rules' names
	PriceMissing  ProblemKind = "price"    // the names of the rules whose blocks lost a price
	Doubtful      ProblemKind = "doubtful" // nothing
	Failed        ProblemKind = "failed"   // how the request or the extraction ended
	MoveFailed    ProblemKind = "move"     // how its permanent redirect ended
	Unfinished    ProblemKind = "paging"   // nothing
)

// passes reports whether a 304 ends the problem, since it did not lie in the page's bytes.
func (k ProblemKind) passes() bool { return k == Failed || k == MoveFailed || k == Unfinished }

// Announced is a feed or API catalogue that a site points to.
type Announced struct {
	Host string     `json:"host"`
	URL  weburl.URL `json:"url"`
	Kind string     `json:"kind"`
}

// DealtWith reports whether a site entry maps, seeds or dismisses the interface.
func (a Announced) DealtWith(p *profile.Profile) bool {
	return slices.ContainsFunc(p.Sites, func(site profile.Site) bool {
		urls := site.URLs()
		if !slices.ContainsFunc(urls, func(u weburl.URL) bool { return u.Host() == a.Host }) {
			return false
		}
		dismissed, _ := weburl.CompilePatterns(site.Dismiss)
		_, matches := dismissed.Match(a.URL)
		return matches || site.Interface != nil || slices.Contains(urls, a.URL)
	})
}
