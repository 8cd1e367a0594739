package plans

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// table reads the prices of a grid by the titles of their rows and columns.
type table struct {
	*finder
	*grid
	// For each row: the rows of its columns' titles, and the title of its part of the table.
	head    []span
	section []string
	labels  []string
}

// readGrid names the cards of a grid, and returns those that are no plan but a plan's detail.
func (f *finder) readGrid(g *grid) (details []*card) {
	t := table{finder: f, grid: g}
	t.findTitles()
	t.byColumn = t.hasPlansInColumns()
	comparison := !t.byColumn && t.isComparison()
	for r, row := range g.rows {
		for column, c := range row {
			if c == nil || c.row != r || c.column != column {
				continue
			}
			for _, card := range c.cards {
				if comparison || !t.nameCard(card, c) {
					details = append(details, card)
				}
			}
		}
	}
	return details
}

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
	return !isPlainName(title) && (g.qualifiesOnly() && g.words > g.numbers && (g.numbers == 0 || g.has(timeUnit|billing)) || g.has(priceNoun) && g.specific == 0 || g.has(adverb) && g.specific == 0 || g.words == 0)
}

func (t *table) hasPlansInColumns() bool {
	for r, row := range t.rows {
		named := 0
		for column, c := range row {
			if c != nil && c.column == column && len(c.cards) > 0 && (!namesPrice(t.columnTitle(r, column)) || r == 0 && !namesPrice(t.label(c))) {
				named++
			}
		}
		if named > 0 && namesPrice(t.labels[r]) && !gistOf(t.labels[r]).has(former|later) || named > 1 && r == 0 {
			return true
		}
	}
	return false
}

// isComparison recognises a table of features, in which a few cost extra.
func (t *table) isComparison() bool {
	priced, others := 0, 0
	for r, row := range t.rows {
		if slices.ContainsFunc(row, t.hasAmount) {
			priced++
		} else if len(row) > 2 && !t.head[r].contains(r) && t.at(r, 0) != t.at(r, 1) && t.section[r] != t.labels[r] {
			others++
		}
	}
	return others > 3 && others > 2*priced
}

// nameCard reports whether a cell's price is an offer, and names it if so.
func (t *table) nameCard(card *card, c *cell) bool {
	row, column, own := t.labels[c.row], t.columnTitle(c.row, c.column), card.first().label
	if i := c.labelBeside(t.finder, card.first().line); i >= 0 {
		row = t.nameOf(i)
	} else if own == "" && c.lines.first < card.block.first {
		own = t.label(&cell{lines: span{c.lines.first, card.block.first}})
	}
	if column == "" && t.byColumn || strings.EqualFold(own, column) {
		column, own = own, ""
	}
	rowGist, columnGist := gistOf(row), gistOf(column)
	if isRole(rowGist) && (t.byColumn || rowGist.has(fee|saving)) || !t.byColumn && t.isRoleColumn(c.row, c.column) {
		return false
	}
	card.hints = []string{column, row, t.section[c.row], t.columnTitle(c.row, 0)}
	switch {
	case t.byColumn && (namesPrice(row) || c.row == 0):
		card.name, card.hints[0], card.hints[1] = column, row, column
	case t.byColumn && (!rowGist.isVariant() && !rowGist.has(priceNoun) || rowGist.has(addOn)):
		return false
	case namesPrice(row) && namesPrice(column):
		card.variant = strings.TrimSpace(durationOrEmpty(row))
	case namesPrice(column):
		if t.restates(c, columnGist) {
			return false
		}
		card.name = row
	case t.byColumn || row == "" || rowGist.isVariant() && !columnGist.isVariant() && columnGist.first&numeral == 0:
		card.name, card.variant, card.hints[0], card.hints[1] = column, row, row, column
	default:
		card.name, card.variant = row, column
	}
	card.variant = joined(", ", card.variant, own)
	t.addFacts(card, c)
	if section := t.section[c.row]; gistOf(section).specific > 0 && !t.byColumn {
		if gistOf(card.name).isVariant() || card.name == "" {
			card.name, section = section, card.name
		}
		card.variant = joined(", ", section, card.variant)
	}
	if card.name == "" {
		card.name, card.variant = card.variant, ""
	}
	card.heading = t.headingOver(t.linesOf(t.grid.node).first)
	if first := t.linesOf(t.grid.node).first; t.within(t.finder.node(first), atom.Caption) >= 0 {
		card.heading = first
	}
	return true
}

func durationOrEmpty(title string) string {
	if g := gistOf(title); g.has(timeUnit) && (g.numbers > 0 || g.words == 1) {
		return title
	}
	return ""
}

// isRole recognises the title of amounts that are no price of their own.
func isRole(title gist) bool {
	return title.has(fee|saving|restating) && !title.has(denial|audience) && title.words <= 5 || title.has(later|former) && title.specific == 0
}

// isRoleColumn also counts the regular prices beside those of a sale.
func (t *table) isRoleColumn(r, column int) bool {
	title := gistOf(t.columnTitle(r, column))
	return isRole(title) || title.has(standard) && (gistOf(t.columnTitle(r, column+1)).first|gistOf(t.columnTitle(r, max(0, column-1))).first)&leadIn != 0
}

// restates reports a column such as "per player" after the row's price.
func (t *table) restates(c *cell, title gist) bool {
	if title.first&per == 0 || title.has(timeUnit) {
		return false
	}
	left := t.at(c.row, max(0, c.column-1))
	return left != nil && left != c && len(left.cards) > 0 && gistOf(t.columnTitle(c.row, left.column)).has(priceNoun)
}

// addFacts gives a card the rest of its column, or of its row.
func (t *table) addFacts(card *card, c *cell) {
	if t.byColumn || card.name == "" && len(t.rows[c.row]) == 2 {
		for r := range min(len(t.rows), maxCardLines) {
			other, label := t.at(r, c.column), t.labels[r]
			if other != nil && other != c && other.column > 0 && !t.head[r].contains(r) && label != "" && (len(other.cards) == 0 || !namesPrice(label) || isRole(gistOf(label))) {
				card.facts = append(card.facts, fact{label, t.textOf(other)})
			}
		}
		return
	}
	for column, other := range t.rows[c.row] {
		if other == nil || other == c || other.column != column || t.label(other) == t.labels[c.row] && len(other.cards) == 0 {
			continue
		}
		title, text := t.columnTitle(c.row, column), t.textOf(other)
		switch {
		case len(other.cards) > 0 && !t.isRoleColumn(c.row, column):
		case column < c.column && len(text) <= maxName && !t.hasAmount(other) && t.sharesLabel(c.row):
			card.variant = joined(", ", card.variant, t.label(other))
		default:
			card.facts = append(card.facts, fact{title, text})
		}
	}
}

// sharesLabel reports that a row's first cell does not tell it from its neighbours.
func (t *table) sharesLabel(r int) bool {
	return r > 0 && t.labels[r-1] == t.labels[r] || r+1 < len(t.labels) && t.labels[r+1] == t.labels[r]
}
