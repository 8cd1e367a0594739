package plans

import (
	"slices"

	"golang.org/x/net/html/atom"
)

// This file reads the titles of a table's rows and columns.

func (t *table) findTitles() {
	var head span
	section, priced := "", false
	for r, row := range t.rows {
		filled := t.filled(r)
		switch hasPrice := slices.ContainsFunc(row, t.hasAmount); {
		case hasPrice:
			priced = true
		case len(filled) == 1 && (filled[0].column == 0 || head.len() > 0 && head.end < r) && (len(row) < 2 || t.at(r, 1) == filled[0] || t.isTitle(filled[0]) || r == 0):
			section = t.label(filled[0])
		case len(filled) == 0:
		case head.len() == 0 && !priced && (len(row) > 2 || t.isTitle(filled[len(filled)-1]) || gistOf(t.textOf(row[len(row)-1])).has(priceNoun|currency)):
			head = span{r, r + 1}
		case !slices.ContainsFunc(filled, func(c *cell) bool { return !t.isTitle(c) }) && filled[len(filled)-1].column > 0:
			if head.end != r || head.len() > 2 {
				head.first = r
			}
			head.end = r + 1
		}
		t.head, t.section, t.labels = append(t.head, head), append(t.section, section), append(t.labels, t.rowLabel(r))
	}
}

func (t *table) hasAmount(c *cell) bool {
	if c == nil {
		return false
	}
	for i := c.lines.first; i < min(c.lines.end, c.lines.first+maxCellLines); i++ {
		if l := &t.lines[i]; l.priced || len(l.amounts) > 0 && l.amounts[0].Sign != "" {
			return true
		}
	}
	return false
}

// filled returns the cells with text that start in a row.
func (t *table) filled(r int) (cells []*cell) {
	for column, c := range t.rows[r] {
		if c != nil && c.row == r && c.column == column && c.lines.len() > 0 {
			cells = append(cells, c)
		}
	}
	return cells
}

func (t *table) isTitle(c *cell) bool {
	return t.page.Nodes[c.node].Tag == atom.Th || t.within(c.node, atom.Thead) >= 0 || c.lines.len() > 0 && t.is(c.lines.first, bold|heading)
}

// label returns what a cell is called, without the description below it.
func (t *table) label(c *cell) string {
	if c == nil {
		return ""
	}
	var label string
	for i := c.lines.first; i < min(c.lines.end, c.lines.first+4); i++ {
		g, text := t.gist(i), t.text(i)
		if t.lines[i].priced || len(text) > maxLabel || g.isBadge() && c.lines.len() > 1 || g.has(action) && t.is(i, button|linked) {
			continue
		}
		if label != "" && (len(label)+len(text) > maxName/2+10 || t.is(i-1, heading|titled) || g.first&purpose != 0) {
			break
		}
		label = joined(" ", label, t.nameOf(i))
	}
	return label
}

// rowLabel returns the first text of a row that is no price. A blank first cell repeats the one above.
func (t *table) rowLabel(r int) string {
	for column, c := range t.rows[r] {
		if c == nil {
			continue
		}
		if len(c.cards) > 0 && column+1 < len(t.rows[r]) && t.hasAmount(t.rows[r][column+1]) {
			return ""
		}
		if label := t.label(c); len(c.cards) == 0 && gistOf(label).words > 0 && (len(label) > 2 || !isDigit(label[0]) || len(t.rows[r]) < 4) {
			return label
		}
	}
	return ""
}

func (t *table) columnTitle(r, column int) string {
	var title string
	for h := t.head[r].first; h < t.head[r].end; h++ {
		if c := t.at(h, column); c != nil && c.row == h {
			title = joined(" ", title, t.label(c))
		}
	}
	if title == "" && r > 0 { // the first row may hold each plan's name and its price
		if c := t.at(0, column); c != nil && len(c.cards) > 0 && t.byColumn {
			return t.label(c)
		}
	}
	return title
}

// namesPrice recognises a title such as "Preis pro Monat", which says nothing of what is sold.
func namesPrice(title string) bool {
	g := gistOf(title)
	qualifies := g.qualifiesOnly() && g.words > g.numbers && (g.numbers == 0 || g.has(timeUnit|billing))
	return g.words == 0 || !isPlainName(title) && (qualifies || g.has(priceNoun|adverb) && g.specific == 0)
}

// isRole recognises the title of amounts that are no price of their own.
func (t *table) isRole(title string) bool {
	g := gistOf(title)
	if g.has(fee | saving | restating) {
		return !g.has(denial|audience) && g.words <= 5
	}
	return g.specific == 0 && g.has(later|former) || t.opensLaterPrice(title)
}

// isRoleColumn also counts the regular prices beside those of a sale.
func (t *table) isRoleColumn(r, column int) bool {
	title := t.columnTitle(r, column)
	return t.isRole(title) || gistOf(title).has(standard) && (gistOf(t.columnTitle(r, column+1)).first|gistOf(t.columnTitle(r, max(0, column-1))).first)&leadIn != 0
}
