package frontier

import (
	"fmt"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// The frontier takes more pages than the budget allows, and the budget is spent as
// they are requested. So what the first pages pay decides on the rest.

// Contested reports whether more pages have been found than may be read.
func (h HostCrawl) Contested() bool { return h.Discovered > int64(h.Scope.MaxPages) }

// OnBudget reports whether a request for the item uses up a page of the budget.
func (item Item) OnBudget() bool { return item.Budgeted && item.Attempts == 0 }

// Affords reports whether the budget has room for the item.
func (h HostCrawl) Affords(item Item) bool {
	return !item.OnBudget() || h.Spent < int64(h.Scope.MaxPages)
}

// OverBudget returns the one entry that a used-up budget gets in the log.
func (h HostCrawl) OverBudget(first Item) Refused {
	return Refused{first, reason.OverBudget, fmt.Sprintf("this and all further links: the budget is %d pages", h.Scope.MaxPages)}
}

// hasRoom reports whether the frontier takes a further link. It bounds what an endless
// site can queue, and leaves links their room however much its sitemaps list.
func (h HostCrawl) hasRoom(u weburl.URL) bool {
	budget := int64(h.Scope.MaxPages)
	switch spare := min(budget, 10_000) + 50; {
	case h.Linked < budget+spare:
		return true
	case h.Linked < budget+2*spare:
		return !h.Yields.barren(u, trial)
	default:
		return h.Linked < budget+3*spare && h.Yields.pays(u)
	}
}

// Defer returns the priority that an item sinks to when its turn comes, and false if it
// is read now. No kind of page may take all of a contested budget. known says that
// an earlier crawl has read it.
func (h HostCrawl) Defer(item Item, known bool) (Priority, bool) {
	budget := int64(h.Scope.MaxPages)
	if !item.OnBudget() || item.Kind != HTMLPage || 2*h.Discovered <= budget {
		return 0, false
	}
	if (item.Priority == FreshPage || item.Priority == NewPage) && h.Yields.barren(item.URL, trial) {
		return Sunk, true
	}
	if !h.Contested() {
		return 0, false
	}
	switch item.Priority {
	case ChangedPage:
		return Rotation, 3*h.Spent >= 2*budget
	case KnownPage:
		return Rotation, 2*h.Spent >= budget
	case NewPage:
		share := budget / 2
		if known {
			share /= 2
		}
		return Sunk, int64(h.Yields.Explored) >= share && h.Yields.anyPays() && !h.Yields.pays(item.URL)
	}
	return 0, false
}

// Rotate returns those of the past pages' items that a crawl queues. Where they
// may not all get their turn, those that have waited longest go first.
func (h HostCrawl) Rotate(items []Item) []Item {
	budget := h.Scope.MaxPages
	if 2*len(items) <= budget {
		items = slices.DeleteFunc(items, func(item Item) bool { return item.onlyLeads && item.Budgeted })
		for i := range items {
			items[i].LastRead = time.Time{}
		}
		return items
	}
	slices.SortStableFunc(items, func(a, b Item) int { return a.LastRead.Compare(b.LastRead) })
	room := budget + 1 // one more shows that the budget is contested
	return slices.DeleteFunc(items, func(item Item) bool {
		if item.Budgeted {
			room--
		}
		return item.Budgeted && room < 0
	})
}

// Coverage is how far a crawl came on a host that is larger than its budget.
type Coverage struct {
	CrawlKey string    `json:"crawl_key"`
	Started  time.Time `json:"started"`
	// Interval is the time since the same crawl's run before, or 0.
	Interval time.Duration `json:"interval,omitempty"`
	Site     string        `json:"site,omitempty"`
	Budget   int           `json:"budget"`
	// Pages hold data of their own, and the crawl has confirmed Checked of them.
	Pages   int `json:"pages"`
	Checked int `json:"checked"`
	// Unread counts the pages that it knew of and that have never been read, but for those that sank.
	Unread int `json:"unread"`
	// Priced says that some of the pages have offers.
	Priced bool `json:"priced,omitempty"`
}

// Round returns how many crawls like this one it takes to come to every page, or 0 if they never do.
func (c Coverage) Round() int {
	if c.Checked == 0 {
		return 0
	}
	return (c.Pages + c.Unread + c.Checked - 1) / c.Checked
}

// GoesStale reports whether prices pass maxAge before their page's next turn.
func (c Coverage) GoesStale(maxAge time.Duration) bool {
	return c.Priced && c.Interval > 0 && c.Round() > 1 && float64(c.Round())*c.Interval.Seconds() > maxAge.Seconds()
}
