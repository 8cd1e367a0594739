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

// score says how much a line looks like the name of a card, whatever its place in it.
func (f *finder) score(c *card, i int) (score float64) {
	const never = -100
	l, text := &f.lines[i], f.text(i)
	if len(l.amounts) > 0 || len(text) > maxLabel {
		return never
	}
	g, prominent := f.gist(i), f.is(i, heading|titled)
	switch {
	case g.words == g.numbers && !prominent, g.words == 0, g.isBadge() && gistOf(f.nameOf(i)).isBadge() && (!f.is(i, heading) || g.specific < 2), f.isAction(c, i):
		return never
	case g.qualifiesOnly() && g.words > g.numbers && (g.has(per|priceNoun|currency|leadIn|former|later) || text[0] == '/' || !prominent && i > c.first().line) && g.words+len(text) > 2 && !isPlainName(text):
		return never
	case g.qualifiesOnly() && !isPlainName(text) && !f.namesDuration(i):
		score -= 2
	case g.specific == 0 && g.has(rubric|priceNoun):
		score -= 6
	}
	for _, rule := range [...]struct {
		applies bool
		points  float64
	}{
		{f.is(i, heading), 4}, {f.is(i, titled), 3}, {f.is(i, heading) && f.is(i, titled), -2}, {f.is(i, bold) && !prominent, 1.5},
		{f.is(i, described), -2}, {f.is(i, tagged), -0.5},
		{i < c.first().line, 2}, {i == c.block.first-1, 0.5},
		{isSentence(text), -2.5}, {g.has(pitch) || g.has(slogan|asking) && g.has(priceNoun|selling), -2}, {g.first&purpose != 0 && g.words > 1 && !g.has(audience), -2},
		{g.words > 5, -0.5}, {len(text) > maxName, -1}, {strings.Contains(text, "%"), -1},
		{strings.HasSuffix(text, ":") && i < c.block.first-1, -3},
		{f.page.Marks(f.node(i))&^f.page.Marks(c.first().Node)&(visible.Hidden|visible.ScreenReader) != 0, -2},
	} {
		if rule.applies {
			score += rule.points
		}
	}
	if item := f.within(f.node(i), atom.Li); item >= 0 && !f.page.Contains(item, c.first().Node) && !prominent && i != c.lines.first {
		score -= 4
	}
	return score
}

// isPlainName recognises the names of plans that are also words of a price: "Plus", "Start", "M".
func isPlainName(text string) bool {
	switch strings.ToLower(trim(text)) {
	case "plus", "start", "solo", "one", "s", "m", "l", "a", "d", "e", "x", "net", "first", "premier", "unique":
		return startsUpper(trim(text))
	}
	return false
}

// isAction recognises a button such as "Jetzt bestellen".
func (f *finder) isAction(c *card, i int) bool {
	g := f.gist(i)
	if f.is(i, heading|titled) && !f.is(i, button) {
		return false
	}
	return g.has(action) && (f.is(i, button|linked) || g.first&action != 0 && g.words <= 4) || f.is(i, button) && i > c.first().line
}

// nameWithin looks for a card's name among its own lines, and returns its score.
func (f *finder) nameWithin(c *card) (best float64) {
	actions := "\n" // a button such as "Choose Pro" repeats the name
	for i := c.lines.first; i < c.lines.end; i++ {
		if f.lines[i].end-f.lines[i].start <= maxName && f.isAction(c, i) {
			actions += " " + strings.ToLower(f.text(i)) + " \n"
		}
	}
	second, opened, pastButton := 0.0, false, false
	for i := c.lines.first; i < c.lines.end; i++ {
		score := f.score(c, i)
		if score < -1 {
			pastButton = pastButton || i > c.first().line && f.isAction(c, i)
			continue
		}
		if !opened && !f.is(i, described) && (c.repeated || c.lines.len() <= 4) {
			score += 1.5
			opened = true
		}
		if !c.repeated {
			score -= f.remoteness(c, i)
		}
		name := f.nameOf(i)
		if lower := strings.ToLower(name); f.gist(i).naming > 0 && !strings.Contains(actions, "\n "+lower+" \n") && (strings.Contains(actions, " "+lower+" ") || strings.Contains(actions, " "+lower+"-")) {
			score += 4
			if f.is(i, described) {
				score += 3.5
			}
		}
		if pastButton {
			score -= 2
		}
		switch {
		case score > best:
			c.second, second = c.name, best
			c.name, c.nameLine, best = name, i, score
		case score > second && name != c.name:
			c.second, second = name, score
		}
	}
	return best
}

// remoteness grows with each element between a line and the price that brings in a heading of its own.
func (f *finder) remoteness(c *card, i int) (points float64) {
	for h := i + 1; h < c.first().line; h++ {
		if len(f.lines[h].amounts) == 0 && f.is(h, heading|titled) && f.score(c, h) >= passable+2 {
			if !f.page.Contains(f.page.Common(f.node(h), c.first().Node), f.node(i)) {
				return 3
			}
		}
	}
	return 0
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
	if title < 0 || near >= 0 && near == c.block.first-1 && (f.gist(near).isVariant() || strings.HasSuffix(f.text(near), ":") || f.is(near, bold) || f.sharesHeading(c, after)) {
		return near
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
