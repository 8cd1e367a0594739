package plans

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// maxLookBack is how many lines, or boxes with a price, may stand between a price and its heading.
const maxLookBack = 100

// maxWrappers is how many elements may wrap a heading apart from what it heads.
const maxWrappers = 20

// headingOver returns the line of the heading that a line stands under, or -1.
func (f *finder) headingOver(i int) int {
	rank := 7
	if f.is(i, heading) && len(f.lines[i].amounts) == 0 {
		rank = f.rank(i)
	}
	for h, looked := i-1, 0; h >= 0 && looked < maxLookBack; h, looked = h-1, looked+1 {
		l := &f.lines[h]
		if l.priced { // a heading in another price's box holds for that alone
			if common := f.page.Common(f.node(h), f.node(i)); common != f.node(h) {
				h = min(h, f.linesOf(f.childOf(common, f.node(h))).first)
			}
			continue
		}
		if len(l.amounts) > 0 || l.end-l.start > maxLabel || f.isMenuItem(h) || !f.isHeading(h) || f.rank(h) >= rank || f.gist(h).words == 0 {
			continue
		}
		if f.reaches(h, i) {
			return h
		}
	}
	return -1
}

// reaches reports that a heading holds for a later line. Its reach ends with a
// block that has much text of its own.
func (f *finder) reaches(h, i int) bool {
	p, block := f.page, f.node(h)
	for range maxWrappers {
		if p.Contains(block, f.node(i)) {
			return true
		}
		if p.Nodes[block].End-f.lines[h].end > maxPriceLine || f.isItem(block) {
			return false
		}
		block = p.Nodes[block].Parent
	}
	return false
}

// isMenuItem spares reading the classes of a page's many links.
func (f *finder) isMenuItem(i int) bool {
	node := &f.page.Nodes[f.node(i)]
	return node.Tag == atom.Option || f.within(f.node(i), atom.A) >= 0 && f.within(f.node(i), atom.Li) >= 0 && f.rank(i) == 6
}

// isItem reports a block with a list in it, as a plan without a price has.
func (f *finder) isItem(n int) bool { return f.linesOf(n).len() > 5 }

// isHeading also counts what is only styled as one: a title by its class, or a paragraph all in bold.
func (f *finder) isHeading(i int) bool {
	if f.is(i, heading) {
		return true
	}
	if f.opensList(i) {
		return true
	}
	if !f.is(i, titled|bold) || f.is(i, described|tagged) || f.gist(i).naming == 0 {
		return false
	}
	tag := f.page.Nodes[f.node(i)].Tag
	if f.is(i, titled) {
		return f.within(f.node(i), atom.Td, atom.Th) < 0
	}
	return (tag == atom.B || tag == atom.Strong) && f.within(f.node(i), atom.Li, atom.Td, atom.Th, atom.Dt) < 0
}

// opensList reports a plain line over labelled prices: one with a colon, or an item with a list in it.
func (f *finder) opensList(i int) bool {
	if i+1 == len(f.lines) || !f.lines[i+1].priced || f.lines[i+1].amounts[0].Start-f.lines[i+1].start < 4 || f.gist(i+1).naming == 0 {
		return false
	}
	item, inner := f.within(f.node(i), atom.Li), f.within(f.node(i+1), atom.Li)
	return strings.HasSuffix(f.text(i), ":") || item >= 0 && inner != item && f.page.Contains(item, inner)
}

// rank is 1 to 6 for a heading element, and 6 for what is styled as one.
func (f *finder) rank(i int) int {
	if h := f.within(f.node(i), atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6); h >= 0 {
		return f.page.Heading(h)
	}
	return 6
}

// subject returns a heading if it says what is sold, as "Tageskarten" does and
// "Unsere Preise" and "Choose your plan" do not.
func (f *finder) subject(h int) string {
	const mostWords = 7
	if h < 0 {
		return ""
	}
	g, text := f.gist(h), f.text(h)
	if g.words > mostWords || g.has(pitch|asking) || g.has(slogan) && g.has(priceNoun|selling) || g.isBadge() || isSentence(text) {
		return ""
	}
	if g.specific > 0 {
		return f.nameOf(h)
	}
	for w := range wordsOf(text) {
		// A compound such as "Tageskarten" says more than its ending.
		word := strings.ToLower(text[w.start:w.end])
		if _, listed := lexicon.Find(word); w.is(selling) && !listed && g.naming == 1 && !hasAny(word, "preise", "tarife") {
			return text[w.start:w.end]
		}
	}
	return ""
}

func isSentence(text string) bool {
	return strings.HasSuffix(text, "?") || strings.HasSuffix(text, "!") || strings.HasSuffix(text, ".") && len(text)-strings.LastIndexByte(text, ' ') > 6
}
