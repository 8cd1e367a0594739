package plans

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/galateo-crawler/galateo/internal/visible"
)

// This file picks the line of a card that looks most like its name.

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
	case g.qualifiesOnly() && !isPlainName(text) && !f.namesDuration(i):
		// "Monthly" may be a name. "Per month" is none.
		if g.has(per|priceNoun|currency|leadIn|former|later) && len(text) > 1 || text[0] == '/' || !prominent && i > c.first().line {
			return never
		}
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
	var actions []string
	for i := c.lines.first; i < c.lines.end; i++ {
		if f.lines[i].end-f.lines[i].start <= maxName && f.isAction(c, i) {
			actions = append(actions, f.text(i))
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
		if f.gist(i).naming > 0 && slices.ContainsFunc(actions, func(action string) bool { return repeats(action, name) }) {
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

// repeats recognises the name in a button such as "Choose Pro" or "Profi-Paket buchen".
func repeats(action, name string) bool {
	if len(action) <= len(name) {
		return false
	}
	action, name = " "+strings.ToLower(action)+" ", " "+strings.ToLower(name)
	return hasAny(action, name+" ", name+"-")
}

// remoteness counts against a line outside the box in which the price has a heading of its own.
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
