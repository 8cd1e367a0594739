package frontier

import (
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// maxSitemaps is how many sitemap files a host gets in one crawl, unless its
// page budget is very large.
func (s Scope) maxSitemaps() int { return max(100, s.MaxPages/100) }

// Refused is an item that is logged and not requested.
type Refused struct {
	Item
	Reason reason.Reason
	Detail string
}

// Key keeps a refusal apart from the URL's own entry, since the same URL may
// still be queued for another cause, such as a redirect.
func (r Refused) Key() string { return "-" + r.Item.Key() }

// Candidates are offered to a host's crawl.
type Candidates struct {
	Items   []Item
	Refused []Refused
	// Beyond are links past the depth. They are noted, to be named if no shorter way turns up.
	Beyond []Item
	// Left counts the pages that a sitemap has no room for, and that have never been read.
	Left int
}

// beyondKey is that of a link's note.
func beyondKey(item Item) string { return "+" + item.Key() }

// Empty reports whether nothing is offered.
func (c Candidates) Empty() bool { return len(c.Items)+len(c.Refused)+len(c.Beyond)+c.Left == 0 }

// Add appends others.
func (c *Candidates) Add(others Candidates) {
	c.Items, c.Refused = append(c.Items, others.Items...), append(c.Refused, others.Refused...)
	c.Beyond, c.Left = append(c.Beyond, others.Beyond...), c.Left+others.Left
}

// Keys returns those of the entries that Admit must know.
func (c Candidates) Keys() []string {
	keys := make([]string, 0, len(c.Items)+len(c.Refused))
	for _, item := range c.Items {
		keys = append(keys, item.Key())
	}
	for _, refused := range c.Refused {
		keys = append(keys, refused.Key())
	}
	for _, item := range c.Beyond {
		keys = append(keys, item.Key(), beyondKey(item))
	}
	return keys
}

// Entry is an item as it stands in the frontier.
type Entry struct {
	Item
	Key   string
	Place int64
	// Outcome is empty while it waits.
	Outcome reason.Reason
}

// Queue is what Admit must know of a host's crawl.
type Queue struct {
	HostCrawl
	// Known holds the entries among the candidates' keys.
	Known map[string]Entry
	// Rotating holds the keys among them of the past pages that the crawl takes in
	// turn. It is needed only on a contested budget.
	Rotating map[string]bool
	// Sitemaps counts the sitemap files among all its entries.
	Sitemaps int
	// OptedOut returns the opt-out that covers a URL.
	OptedOut func(weburl.URL) (target string, covered bool)
}

// Admission is what comes of some candidates.
type Admission struct {
	Counts
	// Added are new entries, refusals among them. Promoted replace earlier ones.
	Added, Promoted []Entry
	Log             []Refused
	// Counted says that Counts are the crawl's, which they are once anything was offered.
	Counted bool
	// Queued counts the added entries that wait.
	Queued int
}

// Admit takes the candidates that the crawl does not have yet, as far as it
// has room, and logs each refusal once.
func Admit(q Queue, candidates Candidates) Admission {
	a, met := Admission{Counts: q.Counts, Counted: true}, map[string]bool{}
	refuse := func(r Refused) {
		if _, known := q.Known[r.Key()]; !known && !met[r.Key()] {
			met[r.Key()], a.Log = true, append(a.Log, r)
			a.Added = append(a.Added, Entry{Item: Item{URL: r.URL, Kind: r.Kind}, Key: r.Key(), Outcome: r.Reason})
		}
	}
	for _, refused := range candidates.Refused {
		refuse(refused)
	}
	for _, item := range candidates.Beyond {
		_, queued := q.Known[item.Key()]
		if _, noted := q.Known[beyondKey(item)]; !queued && !noted && a.TooDeep < MaxRefused {
			a.TooDeep++
			a.Added = append(a.Added, Entry{Item: Item{URL: item.URL, Kind: item.Kind}, Key: beyondKey(item), Outcome: reason.TooDeep})
		}
	}
	a.Unread += int64(candidates.Left)
	sitemapRoom := q.Scope.maxSitemaps() - q.Sitemaps
	for _, item := range candidates.Items {
		key := item.Key()
		if met[key] {
			continue
		}
		met[key] = true
		if entry, known := q.Known[key]; known {
			if better, changed := promote(entry, item); changed {
				a.Promoted = append(a.Promoted, better)
			}
		} else if target, covered := q.OptedOut(item.URL); covered {
			refuse(Refused{item, reason.OptedOut, target})
		} else if item.Priority == SitemapFile && sitemapRoom <= 0 {
			if sitemapRoom--; sitemapRoom == -1 {
				refuse(Refused{item, reason.OverBudget, "this and all further sitemaps: the host has too many"})
			}
		} else if !q.Affords(item) {
			if !a.Over {
				a.Log = append(a.Log, q.OverBudget(item))
			}
			a.Over = true
		} else if q.Counts = a.Counts; !item.linked || !item.Budgeted || !q.Rotating[key] && q.hasRoom(item.URL) {
			a.add(item, key)
			if item.Priority == SitemapFile {
				sitemapRoom--
			}
		}
	}
	return a
}

func (a *Admission) add(item Item, key string) {
	if item.Budgeted {
		a.Discovered++
	}
	if item.Budgeted && item.linked {
		a.Linked++
	}
	a.Counts.Queued++
	a.Queued++
	a.Added = append(a.Added, Entry{Item: item, Key: key, Place: item.place(a.Counts.Queued)})
}

// promote gives an entry the better depth, turn or trail that a new mention earns it.
func promote(entry Entry, item Item) (better Entry, changed bool) {
	better = entry
	better.Depth = min(entry.Depth, item.Depth)
	waiting := entry.Outcome == ""
	if waiting && entry.Attempts == 0 && item.Priority < KnownPage && item.Priority != Seed {
		better.Place, better.Budgeted = min(entry.Place, item.place(0)), entry.Budgeted && item.Budgeted
	}
	if waiting && item.Priority == Rotation && PriorityAt(entry.Place) == KnownPage { // its sitemap says that it is unchanged
		better.Place = item.place(0)
	}
	if waiting && item.Family != "" && entry.isPlain() {
		better.Trail = item.Trail
	}
	if better.StandsIn() && entry.Parent != item.Parent {
		better.Parent = "" // two ways lead here, so it is a page in its own right
	}
	return better, better.Depth != entry.Depth || better.Place != entry.Place || better.Family != entry.Family || better.Parent != entry.Parent
}

func (t Trail) isPlain() bool {
	return !t.Seed && len(t.Via) == 0 && t.Family == "" && t.Parent == "" && t.Owner == 0 && t.Failed == ""
}
