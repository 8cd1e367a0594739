package plans

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/galateo-crawler/galateo/internal/visible"
)

// line is a piece of text that stands by itself: a line of a block, or one of
// several inline elements that fill their parent, as a style sheet sets them apart.
type line struct {
	start, end int
	amounts    []visible.Amount
	priced     bool // one of its amounts is a price

	// The rest is worked out on demand.
	node   int // the innermost node around all of it, plus one
	gist   gist
	summed bool
	style  style
}

// span is the lines from first up to, and without, end.
type span struct{ first, end int }

func (s span) len() int            { return s.end - s.first }
func (s span) contains(i int) bool { return s.first <= i && i < s.end }

func (f *finder) splitLines() {
	text, amounts, cuts := f.page.Text, f.page.Amounts, f.inlineCuts()
	f.lines = make([]line, 0, strings.Count(text, "\n")+1+len(cuts))
	for start, at, feed := 0, 0, -1; at < len(text); {
		if feed < at {
			feed = len(text)
			if length := strings.IndexByte(text[at:], '\n'); length >= 0 {
				feed = at + length
			}
		}
		end := feed
		for len(cuts) > 0 && cuts[0] <= at {
			cuts = cuts[1:]
		}
		next := end + 1
		if len(cuts) > 0 && cuts[0] < end {
			end, next = cuts[0], cuts[0]
		}
		count := 0
		for count < len(amounts) && amounts[count].Start < end {
			count++
		}
		if at = next; count > 0 && amounts[count-1].End > end && end-start < maxPriceLine {
			continue // an amount and its currency are one line
		}
		f.lines = append(f.lines, line{start: start, end: start + len(strings.TrimRight(text[start:end], " ")), amounts: amounts[:count]})
		start, amounts = next, amounts[count:]
	}
}

// inlineCuts returns the offsets at which one inline element follows another in
// a parent that has no text of its own.
func (f *finder) inlineCuts() (cuts []int) {
	p := f.page
	for parent := range p.Nodes {
		node := &p.Nodes[parent]
		if node.Next-parent < 3 || p.Heading(parent) > 0 || parent > 0 && p.Heading(node.Parent) > 0 {
			continue
		}
		kept, at, afterLink := len(cuts), node.Start, false
		for child := range p.Children(parent) {
			c := &p.Nodes[child]
			if c.Start == c.End {
				continue
			}
			if c.Start > at+1 {
				break
			}
			if at > node.Start && p.Text[c.Start-1] != '\n' && (afterLink && c.End-c.Start > 3 || standsApart(p.Text[:at], p.Text[c.Start:c.End])) {
				cuts = append(cuts, c.Start)
			}
			at, afterLink = c.End, c.Tag == atom.A
		}
		if at < node.End {
			cuts = cuts[:kept]
		}
	}
	sort.Ints(cuts)
	return cuts
}

// standsApart tells a new item from the rest of a phrase.
func standsApart(before, next string) bool {
	const pictographs = 0x2500
	tail := strings.TrimRightFunc(before[max(0, len(before)-8):], func(c rune) bool { return c == ' ' || c > pictographs })
	if strings.HasSuffix(tail, "+") || strings.HasSuffix(tail, "&") {
		return false
	}
	if first, _, _ := strings.Cut(next[:min(len(next), len("from "))], " "); lexicon.Get(first)&leadIn != 0 {
		return true
	}
	c, _ := utf8.DecodeRuneInString(next)
	return unicode.IsUpper(c) || unicode.IsDigit(c) || unicode.In(c, unicode.Sc, unicode.So, unicode.Pd) || c == '•'
}

func (f *finder) text(i int) string { return f.page.Text[f.lines[i].start:f.lines[i].end] }

func (f *finder) gist(i int) gist {
	l := &f.lines[i]
	if !l.summed {
		l.gist, l.summed = gistOf(f.text(i)), true
	}
	return l.gist
}

func (f *finder) node(i int) int {
	l := &f.lines[i]
	if l.node == 0 {
		l.node = 1 + f.page.Common(f.page.NodeAt(l.start), f.page.NodeAt(max(l.start, l.end-1)))
	}
	return l.node - 1
}

// lineAt returns the first line that ends after an offset.
func (f *finder) lineAt(offset int) int {
	return sort.Search(len(f.lines), func(i int) bool { return f.lines[i].end > offset })
}

// linesOf returns the lines that a node has a part in.
func (f *finder) linesOf(n int) span {
	node := &f.page.Nodes[n]
	first := f.lineAt(node.Start)
	if node.Start == node.End {
		return span{first, first}
	}
	return span{first, min(f.lineAt(node.End-1)+1, len(f.lines))}
}

// within returns the nearest of the few nodes around n, n included, that has one of the tags, or -1.
func (f *finder) within(n int, tags ...atom.Atom) int {
	const levels = 8
	for level := 0; n > 0 && level < levels; level, n = level+1, f.page.Nodes[n].Parent {
		for _, tag := range tags {
			if f.page.Nodes[n].Tag == tag {
				return n
			}
		}
	}
	return -1
}
