package subresource

import (
	"cmp"
	"maps"
	"slices"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Tally sums up the refusals of many pages. The zero value is empty.
type Tally struct{ groups map[Group]Group }

// Group is the refusals of one kind and reason on one host. Its URL is an example.
type Group struct {
	Refusal
	// Host is empty for the kinds that no host may give.
	Host  string
	Pages int
}

// Add counts one page's refusals.
func (t *Tally) Add(refused []Refusal) {
	counted := map[Group]bool{}
	for _, r := range refused {
		key := Group{Refusal: Refusal{Kind: r.Kind, Reason: r.Reason}}
		if u, err := weburl.Parse(r.URL); err == nil && r.Kind.Fetched() {
			key.Host = u.Host()
		}
		if t.groups == nil {
			t.groups = map[Group]Group{}
		}
		if !counted[key] {
			counted[key], t.groups[key] = true, Group{r, key.Host, t.groups[key].Pages + 1}
		}
	}
}

// Groups returns those that may matter first, and of these the most frequent.
func (t Tally) Groups() []Group {
	rank := map[bool]int{true: -1}
	return slices.SortedFunc(maps.Values(t.groups), func(a, b Group) int {
		return cmp.Or(rank[a.MayMatter()]-rank[b.MayMatter()], b.Pages-a.Pages, cmp.Compare(a.URL, b.URL), cmp.Compare(a.Kind, b.Kind))
	})
}
