package plans

import "slices"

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
