package plans

import (
	"slices"

	"golang.org/x/net/html/atom"
)

// A grid is read up to this many rows and columns.
const maxRows, maxColumns = 400, 16

// maxCellLines is how many lines a cell of a price table has at most.
const maxCellLines = 10

// grid is a table, or blocks that are laid out as one.
type grid struct {
	node     int
	rows     [][]*cell // a cell that spans several places is in each
	byColumn bool      // its plans are its columns
}

type cell struct {
	grid        *grid
	node        int
	row, column int
	lines       span
	cards       []*card
}

// cellAround returns the cell of a grid that a node stands in, or nil.
func (f *finder) cellAround(n int) *cell {
	const levels = 10
	for level := 0; n > 0 && level < levels; level, n = level+1, f.page.Nodes[n].Parent {
		c, known := f.cells[n]
		if tag := f.page.Nodes[n].Tag; !known && (tag == atom.Td || tag == atom.Th) {
			if table := f.within(n, atom.Table); table >= 0 {
				if _, read := f.cells[table]; !read {
					f.readTable(table)
				}
			}
			c, known = f.cells[n], true
		}
		if known {
			return c
		}
	}
	return nil
}

func (f *finder) readTable(table int) {
	p := f.page
	f.cells[table] = nil
	var rows [][]int
	for n := table + 1; n < p.Nodes[table].Next && len(rows) < maxRows; n++ {
		switch p.Nodes[n].Tag {
		case atom.Tr:
			rows = append(rows, slices.Collect(p.Children(n)))
			n = p.Nodes[n].Next - 1
		case atom.Table:
			n = p.Nodes[n].Next - 1
		}
	}
	f.addGrid(table, rows)
}

// addGrid lays out rows of nodes. A cell with many lines is a box of the page's layout, and no part of it.
func (f *finder) addGrid(node int, rows [][]int) *grid {
	g := &grid{node: node, rows: make([][]*cell, len(rows))}
	for r, nodes := range rows {
		column := 0
		for _, n := range nodes {
			for column < len(g.rows[r]) && g.rows[r][column] != nil {
				column++
			}
			if column >= maxColumns {
				break
			}
			c := &cell{grid: g, node: n, row: r, column: column, lines: f.linesOf(n)}
			if c.lines.len() <= maxCellLines {
				f.cells[n] = c
			}
			width, height := f.page.Spans(n)
			end := min(column+width, maxColumns)
			for below := r; below < min(r+height, len(rows)); below++ {
				for len(g.rows[below]) < end {
					g.rows[below] = append(g.rows[below], nil)
				}
				for at := column; at < end; at++ {
					g.rows[below][at] = c
				}
			}
			column = end
		}
	}
	return g
}

func (g *grid) at(row, column int) *cell {
	if row < 0 || row >= len(g.rows) || column >= len(g.rows[row]) {
		return nil
	}
	return g.rows[row][column]
}

// textOf returns a cell's lines as one.
func (f *finder) textOf(c *cell) string {
	if c == nil || f.page.Nodes[c.node].End-f.page.Nodes[c.node].Start > maxPriceLine {
		return ""
	}
	return oneLine(f.page.TextOf(c.node))
}

// labelBeside returns the line that stands beside one of a cell's lines, where
// a row holds a list of labels and a list of prices. Otherwise it returns -1.
func (c *cell) labelBeside(f *finder, i int) int {
	labels := c.grid.at(c.row, 0)
	if labels == nil || labels == c || c.lines.len() < 2 || labels.lines.len() != c.lines.len() {
		return -1
	}
	if first := labels.lines.first; f.is(first, bold|heading) && !f.is(first+1, bold|heading) { // a name and its description
		return -1
	}
	if !f.lines[c.lines.end-1].priced || !f.lines[c.lines.end-2].priced || f.gist(c.lines.end-1).has(timeUnit|adverb) {
		return -1
	}
	return labels.lines.first + i - c.lines.first
}
