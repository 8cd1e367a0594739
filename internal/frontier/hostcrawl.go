package frontier

import (
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Stage is how far a host's crawl has come with the pages known from earlier ones.
type Stage int

// The stages, in order.
const (
	Fresh Stage = iota
	OwnPagesQueued
	AllPagesQueued
)

// HostCrawl is one host's part in one crawl.
type HostCrawl struct {
	ID    int64
	Crawl string
	Host  string
	Scope Scope
	Stage Stage
	// GaveUp is why the host gets no further request in this crawl.
	GaveUp reason.Reason
	Counts
}

// Counts is how far a host's crawl has come.
type Counts struct {
	Queued, Settled, Read int64
	// Discovered counts the items on the budget, and Over says that it has turned one away.
	Discovered int64
	Over       bool
}

// PastPage is a page that holds data from earlier crawls.
type PastPage struct {
	URL      weburl.URL
	CrawlKey string
	Depth    int
}

// Revisit returns the item for a past page, and whether it is due at this stage.
// Those that the same crawl found last time go first. The host's others use what
// is left of the budget, and their links are not followed.
func (h HostCrawl) Revisit(page PastPage, crawlKey string) (item Item, due bool) {
	item = Item{URL: page.URL, Kind: HTMLPage, Depth: page.Depth, Priority: KnownPage, Budgeted: true}
	if page.CrawlKey != crawlKey {
		item.Depth = h.Scope.Depth
	}
	return item, page.CrawlKey == crawlKey || h.Stage == AllPagesQueued
}

// LastError returns why a finished crawl of a host needs a person, or "".
// outcomes are those of its items, the most frequent first.
func (h HostCrawl) LastError(outcomes []reason.Reason) reason.Reason {
	if h.GaveUp != "" || h.Read > 0 {
		return h.GaveUp
	}
	for _, outcome := range outcomes {
		if outcome.IsFault() {
			return outcome
		}
	}
	return ""
}
