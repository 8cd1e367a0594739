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

func (t *table) hasPlansInColumns() bool {
	for r, row := range t.rows {
		named := 0
		for column, c := range row {
			if c != nil && c.column == column && len(c.cards) > 0 && (!namesPrice(t.columnTitle(r, column)) || r == 0 && !namesPrice(t.label(c))) {
				named++
			}
		}
		if named > 0 && namesPrice(t.labels[r]) && !t.isRole(t.labels[r]) || named > 1 && r == 0 {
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
	if t.isRole(row) && (t.byColumn || rowGist.has(fee|saving)) || !t.byColumn && t.isRoleColumn(c.row, c.column) {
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
			if other != nil && other != c && other.column > 0 && !t.head[r].contains(r) && label != "" && (len(other.cards) == 0 || !namesPrice(label) || t.isRole(label)) {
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
