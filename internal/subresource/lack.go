package subresource

import (
	"cmp"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

// mostNoted bounds the refusals that are remembered of a page.
const mostNoted = 50

// MayMatter reports whether a page can show less for the refusal.
func (r Refusal) MayMatter() bool {
	return r.Kind.Fetched() || r.Kind == Navigation || r.Kind == Worker || r.Kind == Socket
}

// Noted returns what is remembered of a page's refusals: those that may matter
// first, and without their queries, which change from visit to visit. Of the
// others one of each kind is kept.
func Noted(refused []Refusal) []Refusal {
	var noted, others []Refusal
	for _, r := range refused {
		if r.URL = withoutQuery(r.URL); r.MayMatter() {
			noted = append(noted, r)
		} else if !slices.ContainsFunc(others, func(other Refusal) bool { return other.Kind == r.Kind }) {
			others = append(others, r)
		}
	}
	slices.SortFunc(noted, func(a, b Refusal) int {
		return cmp.Or(cmp.Compare(a.URL, b.URL), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Reason, b.Reason))
	})
	noted = append(slices.Compact(noted), others...)
	return noted[:min(len(noted), mostNoted)]
}

// LacksMore reports whether a page now went without something that may matter,
// and that it had before. A tracker that is always refused thus casts no doubt.
func LacksMore(now, before []Refusal) bool {
	return slices.ContainsFunc(now, func(r Refusal) bool {
		return r.MayMatter() && (len(now) == mostNoted || !slices.Contains(before, r))
	})
}

// SameFile reports whether two URLs differ at most in their queries.
func SameFile(a, b weburl.URL) bool { return a.Origin() == b.Origin() && a.Path() == b.Path() }

func withoutQuery(url string) string {
	path, _, _ := strings.Cut(url, "?")
	return path
}
