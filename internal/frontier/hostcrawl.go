package frontier

import (
	"fmt"
	"time"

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
	Yields Yields
}

// Counts is how far a host's crawl has come.
type Counts struct {
	Queued, Settled, Read int64
	// Discovered counts the items that were queued on the budget, and Spent those
	// that were requested. Over says that it has turned one away.
	Discovered, Spent int64
	Over              bool
	// Linked counts those of Discovered that a link led to.
	Linked int64
	// Unread counts the pages left out that have never been read, and TooDeep the noted links past the depth.
	Unread, TooDeep int64
}

// PastPage is a page as earlier crawls left it.
type PastPage struct {
	URL       weburl.URL
	CrawlKey  string
	Depth     int
	Worth     Worth
	HasData   bool
	CheckedAt time.Time
}

// Revisit returns the item for a past page, and whether it is due at this stage.
// Those that the same crawl found last time go first. The host's others use what
// is left of the budget, as do those that have only what every page has, and their
// links are not followed.
func (h HostCrawl) Revisit(page PastPage, crawlKey string) (item Item, due bool) {
	item = Item{URL: page.URL, Kind: HTMLPage, Depth: page.Depth, Priority: KnownPage, Budgeted: true, LastRead: page.CheckedAt, onlyLeads: page.Worth == Leads}
	if page.CrawlKey != crawlKey {
		item.Depth = h.Scope.Depth
	}
	if h.Stage == AllPagesQueued {
		item.Priority, item.onlyLeads = Sunk, page.Worth == Leads && !page.HasData
		return item, !item.onlyLeads
	}
	return item, page.CrawlKey == crawlKey && page.Worth != Nothing
}

// PastDepth returns the one entry that a cut by depth gets in the log.
func (h HostCrawl) PastDepth(first weburl.URL) Refused {
	return Refused{Item{URL: first, Kind: HTMLPage}, reason.TooDeep, fmt.Sprintf("this and any further links past the depth of %d", h.Scope.Depth)}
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
