package plans

import (
	"slices"
	"sort"
	"strings"

	"github.com/galateo-crawler/galateo/internal/offer"
)

// markOf returns the "*" or "1" that opens a footnote, or "".
func (f *finder) markOf(i int) string {
	text := f.text(i)
	if stars := len(text) - len(strings.TrimLeft(text, "*")); stars > 0 {
		return text[:stars]
	}
	if len(text) > 3 && isDigit(text[0]) && !isDigit(text[1]) && (text[1] == ')' || f.page.Nodes[f.page.NodeAt(f.lines[i].start)].Tag.String() == "sup") {
		return text[:1]
	}
	return ""
}

// footnotesOf returns the notes that the marks beside a card's prices point to.
func (f *finder) footnotesOf(c *card) (facts []fact) {
	from, to := f.lines[c.block.first].start, f.lines[c.block.end-1].end
	var marks []string
	all := f.page.Footnotes
	for k := sort.Search(len(all), func(k int) bool { return all[k].At >= from }); k < len(all) && all[k].At <= to && len(marks) < 3; k++ {
		marks = append(marks, strings.Trim(all[k].Mark, "()[] "))
	}
	if at := strings.IndexByte(f.page.Text[from:to], '*'); at > 0 {
		rest := f.page.Text[from+at : to]
		marks = append(marks, rest[:len(rest)-len(strings.TrimLeft(rest, "*"))])
	}
	if len(marks) > 0 && f.footnotes == nil {
		f.footnotes = map[string][]int{}
		for i := range f.lines {
			if mark := f.markOf(i); mark != "" {
				f.footnotes[mark] = append(f.footnotes[mark], i)
			}
		}
	}
	for _, mark := range slices.Compact(marks) {
		lines := f.footnotes[mark]
		if k, _ := slices.BinarySearch(lines, c.block.end); k < len(lines) && len(f.text(lines[k])) <= maxTerm {
			for sentence := range sentences(strings.TrimLeft(f.text(lines[k])[len(mark):], ") ")) {
				facts = append(facts, fact{offer.PriceCondition, sentence})
			}
		}
	}
	return facts
}
