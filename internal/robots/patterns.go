package robots

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/temoto/robotstxt"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

// The library matches a wildcard with a regular expression, which takes
// kilobytes to hold and up to pattern length × path length steps to run. It
// gets the sizes that real sites have; beyond them a pathIndex gives the same
// answers at a bounded cost.
const (
	libraryPatternBytes = 8 << 10 // of all wildcard patterns in a list
	libraryPathBytes    = 256
)

// anchor goes before pattern and path, because the library would let a pattern
// match anywhere. It occurs nowhere else: weburl.MatchForm escapes <.
const anchor = "/<"

var (
	encodeInQuery = strings.NewReplacer(":", "%3A", "/", "%2F")
	decodeInQuery = strings.NewReplacer("%3A", ":", "%2F", "/")
	encodeMarks   = strings.NewReplacer(`\`, "%5C", "^", "%5E", "`", "%60", "{", "%7B", "|", "%7C", "}", "%7D")
	decodeMarks   = strings.NewReplacer("%5C", `\`, "%5E", "^", "%60", "`", "%7B", "{", "%7C", "|", "%7D", "}")
)

// Patterns is a list of robots.txt path patterns: prefixes in which * stands for
// any run of bytes and a final $ for the end. Matching is safe for concurrent use.
type Patterns struct {
	list          []*pattern
	wildcardBytes int
}

type pattern struct {
	text   string   // normalised
	pieces []string // the text between the stars
	toEnd  bool
	// library is set for the wildcard patterns that the library matches.
	library func() (*robotstxt.RobotsData, error)
}

// Add appends a pattern to the list. The empty pattern matches everything.
func (ps *Patterns) Add(text string) { ps.add(compile(text)) }

// Length returns the length of pattern i, by which the most specific is chosen.
func (ps *Patterns) Length(i int) int { return len(ps.list[i].text) }

// Matches yields the index of each pattern that matches a path and query, in order.
func (ps *Patterns) Matches(pathQuery string) iter.Seq[int] {
	return func(yield func(int) bool) {
		if len(ps.list) == 0 {
			return
		}
		paths := spellings(pathQuery)
		for i, p := range ps.list {
			if slices.ContainsFunc(paths, p.matches) && !yield(i) {
				return
			}
		}
	}
}

func (ps *Patterns) add(p *pattern) {
	ps.list = append(ps.list, p)
	if len(p.pieces) == 1 {
		return
	}
	if ps.wildcardBytes += len(p.text); ps.wildcardBytes <= libraryPatternBytes {
		p.library = sync.OnceValues(func() (*robotstxt.RobotsData, error) {
			return robotstxt.FromString("user-agent: *\ndisallow: " + anchor + p.text + "\n")
		})
	}
}

func compile(text string) *pattern {
	text, toEnd := strings.CutSuffix(text, "$")
	pieces := strings.Split(text, "*")
	for i, piece := range pieces {
		pieces[i] = weburl.MatchForm(piece)
	}
	if text = strings.Join(pieces, "*"); toEnd {
		text += "$"
	}
	return &pattern{text: text, pieces: pieces, toEnd: toEnd}
}

func (p *pattern) matches(path *pathIndex) bool {
	switch {
	case !strings.HasPrefix(path.text, p.pieces[0]):
		return false
	case len(p.pieces) == 1:
		return !p.toEnd || len(path.text) == len(p.pieces[0])
	case p.library == nil || len(path.text) > libraryPathBytes:
		return path.fits(p)
	}
	// Most patterns fail here, and so are never compiled.
	for _, piece := range p.pieces[1:] {
		if !strings.Contains(path.text, piece) {
			return false
		}
	}
	matcher, err := p.library()
	if err != nil {
		return path.fits(p)
	}
	return !matcher.TestAgent(anchor+path.text, "*")
}

// spellings returns the path as given and, where they differ, with all : and /
// in its query encoded and decoded. Sites write rules in either way. The same
// goes for marks like |, which weburl escapes in a path and leaves in a query.
func spellings(pathQuery string) []*pathIndex {
	if pathQuery == "" || pathQuery[0] == '?' {
		pathQuery = "/" + pathQuery
	}
	given := weburl.MatchForm(pathQuery)
	paths := []*pathIndex{{text: given}}
	path, _, _ := strings.Cut(given, "?")
	query := given[len(path):]
	for _, other := range []string{
		path + encodeInQuery.Replace(query),
		path + decodeInQuery.Replace(query),
		decodeMarks.Replace(path) + encodeMarks.Replace(query),
	} {
		if other != given {
			paths = append(paths, &pathIndex{text: other})
		}
	}
	return paths
}
