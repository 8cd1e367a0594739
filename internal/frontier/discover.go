package frontier

import (
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// MaxRefused bounds the log entries that one page or sitemap causes for one cause.
const MaxRefused = 200

// discovery gathers candidates.
type discovery struct {
	Candidates
	excluded map[string]int
}

func (d *discovery) exclude(item Item, why string) {
	if d.excluded == nil {
		d.excluded = map[string]int{}
	}
	if d.excluded[why]++; d.excluded[why] <= MaxRefused {
		d.Refused = append(d.Refused, Refused{item, reason.Excluded, why})
	}
}

// Mentions holds the least depth at which each link was offered to the frontier,
// to spare the store the menus that every page repeats.
type Mentions map[weburl.URL]int

// OnPage applies the scope to the links of a page at the given depth. A list's next
// page lies as deep as the list, unless that has long given nothing, like a calendar.
func (h HostCrawl) OnPage(links []Link, pageDepth int, filter Filter, mentions Mentions) Candidates {
	var d discovery
	for _, l := range links {
		item := Item{URL: filter.Clean(l.URL), Kind: HTMLPage, Depth: pageDepth + 1, Priority: NewPage, Budgeted: true, linked: true}
		if item.paging = l.Next && !h.Yields.barren(item.URL, patience); item.paging {
			item.Depth--
		}
		tooDeep := item.Depth > h.Scope.Depth
		if least, ok := mentions[item.URL]; ok && least <= item.Depth || tooDeep && h.TooDeep >= MaxRefused {
			continue
		}
		if !tooDeep && !item.paging && !h.hasRoom(item.URL) {
			continue // which spares the store the question
		}
		mentions[item.URL] = item.Depth
		switch why, ok := filter.Admits(item.URL); {
		case ok && tooDeep:
			d.Beyond = append(d.Beyond, item)
		case ok:
			d.Items = append(d.Items, item)
		case !tooDeep:
			d.exclude(item, why)
		}
	}
	return d.Candidates
}

// CleanLinks drops the tracking and session parameters of a sitemap's pages.
func (f Filter) CleanLinks(links []Link) []Link {
	clean := make([]Link, len(links))
	for i, l := range links {
		if clean[i] = l; l.Kind == HTMLPage {
			clean[i].URL = f.Clean(l.URL)
		}
	}
	return clean
}
