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

// findBlockGrids finds tables that are made of other elements: a row of short
// blocks with prices that have no names, below a row of as many titles.
func (f *finder) findBlockGrids(prices []*price) {
	tried := map[int]bool{}
	for k := 1; k < len(prices); k++ {
		a, b := prices[k-1], prices[k]
		if a.label != "" || b.label != "" || b.added || a.line == b.line || b.line-a.line > 4 || f.cellAround(b.Node) != nil {
			continue
		}
		row := f.page.Common(a.Node, b.Node)
		parent := f.page.Nodes[row].Parent
		if parent < 0 || tried[parent] || tried[row] || !f.namesNothing(f.childOf(row, a.Node)) || !f.namesNothing(f.childOf(row, b.Node)) {
			continue
		}
		tried[row] = true
		if cells := f.shortChildren(row, maxRows); !f.readRowlessGrid(row, cells) && len(cells) >= 2 && len(cells) <= maxColumns {
			tried[parent] = true
			f.readBlockGrid(row, len(cells))
		}
	}
}

// readRowlessGrid reads cells that a style sheet wraps into rows: titles, and
// then twice or more a label with the same number of prices.
func (f *finder) readRowlessGrid(node int, cells []int) bool {
	priced := func(n int) bool { return len(f.page.AmountsIn(n)) > 0 }
	first := slices.IndexFunc(cells, priced)
	width := 1 + slices.IndexFunc(cells[max(first, 0):], func(n int) bool { return !priced(n) })
	if width < 3 || first != width && first != width+1 || (len(cells)-first+1)%width != 0 || len(cells)-first < width || !f.alike(cells[0], cells[first-1]) {
		return false
	}
	f.addFlushGrid(node, slices.AppendSeq([][]int{cells[:first-1]}, slices.Chunk(cells[first-1:], width)))
	return true
}

func (f *finder) namesNothing(n int) bool {
	lines := f.linesOf(n)
	if lines.len() > maxCellLines {
		return false
	}
	for i := lines.first; i < lines.end; i++ {
		if !f.lines[i].priced && !f.qualifies(i) && !f.gist(i).has(action) {
			return false
		}
	}
	return true
}

// shortChildren returns the children of a node that is, or wraps, a row.
func (f *finder) shortChildren(n, most int) (cells []int) {
	const mostLines = 4
	p := f.page
	for n+1 < p.Nodes[n].Next && p.Nodes[n+1].Next == p.Nodes[n].Next {
		n++
	}
	at := p.Nodes[n].Start
	for child := range p.Children(n) {
		node := &p.Nodes[child]
		if node.Start == node.End {
			continue
		}
		if len(cells) == most || f.linesOf(child).len() > mostLines || node.Start > at+1 {
			return nil
		}
		cells, at = append(cells, child), node.End
	}
	return cells
}

func (f *finder) readBlockGrid(priceRow, width int) {
	p := f.page
	parent := p.Nodes[priceRow].Parent
	var rows [][]int
	for row := range p.Children(parent) {
		cells := f.shortChildren(row, maxColumns)
		if len(rows) < maxRows && len(cells) >= 2 && (len(cells) == width || len(cells) == width+1 || len(rows) == 0 && len(cells) == width-1) {
			rows = append(rows, cells)
		}
	}
	hasAmounts := func(cells []int) bool { return len(p.AmountsIn(p.Nodes[cells[0]].Parent)) > 0 }
	if len(rows) > 0 && hasAmounts(rows[0]) && p.Nodes[parent].Start > 1 { // the titles may have a block of their own
		above := p.NodeAt(p.Nodes[parent].Start - 2)
		titles := f.shortChildren(f.childOf(p.Common(above, parent), above), maxColumns)
		if len(titles) >= max(2, width-1) && len(titles) <= width && !p.Contains(above, parent) {
			rows = slices.Insert(rows, 0, titles)
		}
	}
	if len(rows) >= 2 && !hasAmounts(rows[0]) && f.areTitles(rows[0]) {
		f.addFlushGrid(parent, rows)
	}
}

// areTitles tells the titles of columns, which are built alike, from a plan's name and description.
func (f *finder) areTitles(cells []int) bool {
	a, b := cells[len(cells)-2], cells[len(cells)-1]
	first, second := f.linesOf(a), f.linesOf(b)
	if isSentence(f.page.TextOf(b)) || f.page.Nodes[a].Tag != f.page.Nodes[b].Tag || f.gist(second.end-1).isBadge() && second.len() == 1 {
		return false
	}
	return len(cells) > 2 || f.page.Names(a) == f.page.Names(b) && f.page.Nodes[f.node(first.first)].Tag == f.page.Nodes[f.node(second.first)].Tag
}

// addFlushGrid sets short rows flush right, since a blank corner is no node.
func (f *finder) addFlushGrid(node int, rows [][]int) {
	widest := len(slices.MaxFunc(rows, func(a, b []int) int { return len(a) - len(b) }))
	g := f.addGrid(node, rows)
	for r, row := range g.rows {
		if lack := widest - len(row); lack > 0 {
			for _, c := range row {
				c.column += lack
			}
			g.rows[r] = append(make([]*cell, lack), row...)
		}
	}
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
	if labels == nil || labels == c || c.lines.len() < 2 || labels.lines.len() != c.lines.len() || f.is(labels.lines.first, bold|heading) && !f.is(labels.lines.first+1, bold|heading) {
		return -1
	}
	if !f.lines[c.lines.end-1].priced || !f.lines[c.lines.end-2].priced || f.gist(c.lines.end-1).has(timeUnit|adverb) {
		return -1
	}
	return labels.lines.first + i - c.lines.first
}

// titles returns the texts that say what a cell's number is: its column's title, its row's and the corner's.
func (c *cell) titles(f *finder) [3]string {
	g := c.grid
	return [...]string{f.textOf(g.at(0, c.column)), f.textOf(g.at(c.row, 0)), f.textOf(g.at(0, 0))}
}

// saysMoney reports that a cell's titles speak of prices or of those who pay them.
func (c *cell) saysMoney(f *finder) bool {
	for _, title := range c.titles(f) {
		if gistOf(title).has(priceNoun|currency|audience|selling) || hasAny(title, "€", "$", "£") {
			return true
		}
	}
	return false
}

// namesCurrency reports a title such as "Preis in CHF", over the cell or over the whole table.
func (c *cell) namesCurrency(f *finder) bool {
	titles := c.titles(f)
	names := func(title string) bool {
		g := gistOf(title)
		return (g.has(currency) || hasAny(title, "€", "$", "£")) && (g.numbers == 0 || g.naming > 0 || g.has(priceNoun|timeUnit))
	}
	if names(titles[0]) && c.row > 0 || names(titles[1]) {
		return true
	}
	if first := f.linesOf(c.grid.node).first; c.row > 0 && (gistOf(titles[0]).has(audience|priceNoun|timeUnit|adverb) || gistOf(titles[1]).has(audience|priceNoun)) {
		end := f.linesOf(c.grid.node).end
		for _, i := range [...]int{first, first - 1, first - 2, end} {
			if i >= 0 && i < len(f.lines) && len(f.lines[i].amounts) == 0 && names(f.text(i)) {
				return true
			}
		}
	}
	return false
}
