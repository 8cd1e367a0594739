package plans

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/galateo-crawler/galateo/internal/visible"
)

// A name has at most maxName bytes, and the label of a list's item maxLabel.
const maxName, maxLabel = 70, 160

// Scores of a line as a name: the least that counts, and one that needs no better.
const passable, good = 2, 6

// nameOf returns a line without the badges and hidden texts in it.
func (f *finder) nameOf(i int) string {
	p, l := f.page, &f.lines[i]
	holder, at, name := f.node(i), l.start, ""
	for n := max(holder+1, p.NodeAt(l.start)); n < p.Nodes[holder].Next && p.Nodes[n].Start < l.end; n++ {
		node := &p.Nodes[n]
		if node.Start < at || node.End > l.end || node.Start == node.End {
			continue
		}
		names := p.Names(n)
		if (p.Marks(n)&^p.Marks(holder))&(visible.Hidden|visible.ScreenReader) != 0 || styleOfNames(names)&tagged != 0 || hasAny(names, " tooltip ", " material ") ||
			node.Start > l.start && gistOf(p.TextOf(n)).isBadge() {
			name, at = name+p.Text[at:node.Start]+" ", node.End
		}
	}
	if name = trim(oneLine(name + p.Text[at:l.end])); name != "" {
		return name
	}
	return trim(oneLine(f.text(i)))
}

// nameBefore looks for a name in a page that has no element for each plan. It
// stands between the price and the card before.
func (f *finder) nameBefore(c, before, after *card) (line int) {
	const reach = 25
	from := max(0, c.block.first-reach)
	if before != nil {
		from = max(from, before.block.end)
		if before.nameLine >= 0 && before.lines.contains(before.nameLine) {
			from = max(from, min(before.lines.end, c.block.first))
		}
	}
	title, near := -1, -1
	for i := min(c.first().line, c.lines.first) - 1; i >= from && title < 0; i-- {
		switch score := f.score(c, i); {
		case score >= passable && f.isHeading(i) || score > 0 && f.is(i, heading):
			title = i
		case score >= passable && near < 0 && c.block.first-i <= 3:
			near = i
		case f.is(i, heading) && len(f.lines[i].amounts) == 0 && !f.gist(i).has(rubric) && !f.gist(i).qualifiesOnly():
			return near
		}
	}
	if title < 0 {
		return near
	}
	// The line right above the price is its label if it looks like one. Else it describes the title.
	if near >= 0 && near == c.block.first-1 {
		if f.gist(near).isVariant() || strings.HasSuffix(f.text(near), ":") || f.is(near, bold) || f.sharesHeading(c, after) {
			return near
		}
	}
	return title
}

// sharesHeading reports that the next card follows closely, with no heading of its own.
func (f *finder) sharesHeading(c, after *card) bool {
	if after == nil || after.first().line-c.block.end > 2 {
		return false
	}
	for i := c.block.end; i < after.first().line; i++ {
		if f.isHeading(i) {
			return false
		}
	}
	return true
}

// name finds what a card outside a table is called.
func (f *finder) name(c, before, after *card) {
	if p := c.first(); p.label != "" {
		if p.of == "" && !f.is(p.line, heading|titled) && f.hasOwnName(c) {
			c.variant = p.label
			return
		}
		c.name, c.nameLine, c.second = p.label, p.line, ""
		if p.of != "" {
			c.name, c.variant = p.of, p.label
		}
		return
	}
	score := f.nameWithin(c)
	if score >= passable+1.5 || score >= passable && c.nameLine < c.first().line {
		return
	}
	if i := f.nameBefore(c, before, after); i >= 0 && (score < 1 || !c.repeated || f.isHeading(i) && before != nil) {
		c.name, c.nameLine = f.nameOf(i), i
		c.lines.first = min(c.lines.first, i)
		f.extend(c, after)
		return
	}
	if score >= 1 {
		return
	}
	if c.name, c.nameLine = f.pictureName(c), -1; c.name != "" {
		return
	}
	c.weak = true
	if before != nil && before.name != "" && f.linesOf(f.page.Common(before.node, c.node)).len() <= maxCardLines {
		c.name, c.variant, c.heading = before.name, before.variant, before.heading
	}
}

// hasOwnName reports that a card's lines name it better than the words beside its price do.
func (f *finder) hasOwnName(c *card) bool {
	p := c.first()
	if !c.repeated && !p.trailing && !f.is(p.line, priceClass) {
		return false
	}
	score := f.nameWithin(c)
	if c.nameLine < 0 || c.nameLine > p.line || f.gist(c.nameLine).specific == 0 {
		return false
	}
	return score >= good && f.is(c.nameLine, heading|titled) || score > passable+1 && (p.trailing || f.is(p.line, priceClass)) && !gistOf(p.label).has(audience)
}

// pictureName returns the alternative text of a logo that stands for a card's name.
func (f *finder) pictureName(c *card) string {
	for n := c.node; n < c.first().Node && c.repeated; n++ {
		if f.page.Nodes[n].Tag == atom.Img {
			if text, _ := f.page.Attr(n, "alt"); text != "" && len(text) <= maxName {
				return oneLine(text)
			}
		}
	}
	return ""
}

// extend gives a card under a heading the lines up to the next one.
func (f *finder) extend(c, after *card) {
	if !f.isHeading(c.nameLine) {
		return
	}
	end := min(f.linesOf(f.page.Common(f.node(c.nameLine), c.first().Node)).end, c.lines.end+maxCardLines/3)
	if after != nil {
		end = min(end, after.first().line)
	}
	for c.lines.end < end && !f.isHeading(c.lines.end) {
		c.lines.end++
	}
}

// place completes a name with the heading that it stands under: "Erwachsene" under
// "Tageskarten" is a variant of that, and "Sauna" under "Wellness" has it as its variant.
func (f *finder) place(c *card) {
	if c.heading < 0 {
		at := c.first().line
		if c.nameLine >= 0 {
			at = min(at, c.nameLine)
		}
		c.heading = f.headingOver(at)
	}
	// A banner repeats a price that the page lists elsewhere.
	if i := c.nameLine; i >= 0 && !c.repeated && c.cell == nil && (isSentence(f.text(i)) || f.gist(i).has(pitch) || gistOf(c.first().lead).has(leadIn) || f.rank(i) == 1) {
		c.banner = true
	}
	subject := f.subject(c.heading)
	boxed := c.nameLine >= 0 && c.cell == nil && (f.is(c.nameLine, heading|titled) || c.lines.len()-c.block.len() > 3)
	switch {
	case c.name == "":
		c.name, c.weak = subject, true
		if subject == "" && c.heading >= 0 && !isSentence(f.text(c.heading)) && f.gist(c.heading).has(selling|priceNoun) {
			c.name, c.nameless = f.nameOf(c.heading), true
		}
	case subject == "" || c.weak || strings.Contains(strings.ToLower(c.name), strings.ToLower(subject)):
	case gistOf(c.name).isVariant() && !boxed:
		c.name, c.variant = subject, joined(", ", c.name, c.variant)
	case !boxed && (c.cell == nil || !c.cell.grid.byColumn) || gistOf(c.name).isVariant():
		c.variant = joined(", ", subject, c.variant)
	}
}
