package frontier

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Worth is what reading a page has paid.
type Worth int

// The degrees.
const (
	Nothing Worth = iota // a copy, a failure, or no more than every page has
	Leads                // it links to pages that look like those with data
	OwnData
)

const (
	// maxFamilies and maxSeen bound Yields, which is stored with each page that is read.
	maxFamilies, maxSeen = 48, 8
	// trial is how many pages of a family are read before it may sink, and patience
	// how many before its paging costs depth.
	trial, patience = 4, 16
	// memory is the count at which a family's are halved, so that it can change.
	memory = 64
)

// Yields is what a host's URL families have paid in this crawl.
type Yields struct {
	// Families counts each one's pages by their Worth.
	Families map[string]yield `json:"families,omitempty"`
	// Seen holds the latest digests of data and of lists. One that comes again is every page's.
	Seen []string `json:"seen,omitempty"`
	// Explored counts the new pages that were read outside the families that pay.
	Explored int `json:"explored,omitempty"`
}

type yield [OwnData + 1]int

func (y yield) read() int { return y[Nothing] + y[Leads] + y[OwnData] }

// poor reports whether less than a fifth of at least so many pages gave anything.
func (y yield) poor(least int) bool { return y.read() >= least && 5*y[Nothing] > 4*y.read() }

func (y yield) pays() bool { return y[OwnData] >= 2 && 5*y[OwnData] >= y.read() }

// pays reports whether u looks like the pages that hold data of their own.
func (y Yields) pays(u weburl.URL) bool {
	family, _ := familyOf(u)
	return y.Families[family].pays()
}

func (y Yields) anyPays() bool {
	for _, family := range y.Families {
		if family.pays() {
			return true
		}
	}
	return false
}

// barren reports whether at least so many pages like u have given next to nothing.
// Filters combine into ever new families, so one that has given nothing goes by all with
// its path. A single parameter, or a page's number, gets one try.
func (y Yields) barren(u weburl.URL, least int) bool {
	family, wider := familyOf(u)
	own := y.Families[family]
	if own.poor(least) || own[Nothing] < own.read() || !y.Families[wider].poor(2*least) {
		return own.poor(least)
	}
	_, number := numbered(u)
	return own.read() > 0 || number == 1 && strings.Contains(u.PathQuery(), "&")
}

// Sample is what a page was found to have.
type Sample struct {
	// Digest stands for its data, and is empty without any.
	Digest string
	// Priced says that it has offers, or leaves its data to an alternate.
	Priced bool
	// View says that it names another query of its own path as its canonical.
	View  bool
	Links []Link
}

// Appraise returns the worth of the page at u, and the yields that remember it.
func (y Yields) Appraise(u weburl.URL, s Sample) (Worth, Yields) {
	if s.Priced || s.Digest != "" && y.isNews(s.Digest) {
		return OwnData, y
	}
	if !y.anyPays() {
		return Nothing, y
	}
	if _, number := numbered(u); s.View && number == 1 {
		return Nothing, y
	}
	var listed []string
	for _, l := range s.Links {
		if clean := l.URL.WithoutTracking(); y.pays(clean) {
			listed = append(listed, clean.String())
		}
	}
	if len(listed) > 0 && y.isNews(digest.Of(listed...)) {
		return Leads, y
	}
	return Nothing, y
}

// isNews reports whether a digest is not among the latest, and makes it the latest.
func (y *Yields) isNews(sum string) bool {
	sum = sum[:min(len(sum), 8)]
	others := slices.DeleteFunc(slices.Clone(y.Seen), func(seen string) bool { return seen == sum })
	news := len(others) == len(y.Seen)
	y.Seen = append(others[max(len(others)-maxSeen+1, 0):], sum)
	return news
}

// With returns the yields after an item has turned out to be worth so much.
func (y Yields) With(item Item, worth Worth) Yields {
	if item.Priority == NewPage && worth != OwnData && !y.pays(item.URL) {
		y.Explored++
	}
	y.Families = maps.Clone(y.Families)
	y.count(item.URL, worth)
	return y
}

func (y *Yields) count(u weburl.URL, worth Worth) {
	if y.Families == nil {
		y.Families = map[string]yield{}
	}
	family, wider := familyOf(u)
	for _, name := range []string{family, wider} {
		counts, known := y.Families[name]
		if name == "" {
			return
		}
		if !known && len(y.Families) >= maxFamilies {
			delete(y.Families, slices.MinFunc(slices.Collect(maps.Keys(y.Families)), func(a, b string) int {
				return cmp.Or(y.Families[a].read()-y.Families[b].read(), cmp.Compare(a, b))
			}))
		}
		if counts[worth]++; counts.read() >= memory {
			counts = yield{counts[Nothing] / 2, counts[Leads] / 2, counts[OwnData] / 2}
		}
		y.Families[name] = counts
	}
}

// YieldsOf returns what a crawl begins with: the families whose pages hold data.
func YieldsOf(pages []PastPage) (y Yields) {
	for _, page := range pages {
		if family, _ := familyOf(page.URL); page.Worth == OwnData && y.Families[family].read() < 2*trial {
			y.count(page.URL, OwnData)
		}
	}
	return y
}
