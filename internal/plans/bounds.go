package plans

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// This file finds how much of the page belongs to a card.

// bound gives each card that stands out the largest element that holds no other such card.
func (f *finder) bound(cards []*card) {
	p := f.page
	for k, c := range cards {
		from, to := 0, len(p.Text)
		if k > 0 {
			from = cards[k-1].last().End
		}
		if k+1 < len(cards) {
			to = cards[k+1].first().Start
		}
		c.node, c.block = p.Common(c.first().Node, c.last().Node), span{c.first().line, c.last().line + 1}
		c.lines = c.block
		for n := range p.Ancestors(c.node) {
			node, lines := &p.Nodes[n], f.linesOf(n)
			if n == 0 || node.Tag == atom.Main || node.Start < from || node.End > to || node.End-node.Start > maxCardBytes || lines.len() > maxCardLines {
				break
			}
			c.node, c.lines = n, span{min(lines.first, c.block.first), max(lines.end, c.block.end)}
			if c.cell != nil && n == c.cell.node {
				break
			}
			if c.lines.first < c.block.first && f.hasTwin(n) {
				c.repeated = true
				break
			}
		}
		if k > 0 && f.alike(cards[k-1].node, c.node) {
			cards[k-1].repeated, c.repeated = true, true
		}
	}
}

// hasTwin reports a box with a heading beside another such box, which may have no price.
func (f *finder) hasTwin(n int) bool {
	p := f.page
	parent := p.Nodes[n].Parent
	own := f.openingRank(n)
	if own == 0 || p.Nodes[n].Tag == atom.Section {
		return false
	}
	neighbours := []int{p.Nodes[n].Next}
	if n-1 > parent {
		neighbours = append(neighbours, f.childOf(parent, n-1))
	}
	return slices.ContainsFunc(neighbours, func(other int) bool {
		return other < p.Nodes[parent].Next && f.alike(n, other) && f.openingRank(other) == own
	})
}

// openingRank returns the rank of the heading among the first lines of a box of three or more, or 0.
func (f *finder) openingRank(n int) int {
	lines := f.linesOf(n)
	for i := lines.first; lines.len() >= 3 && i < lines.first+2; i++ {
		if len(f.lines[i].amounts) == 0 && f.is(i, heading|titled) && f.gist(i).specific > 0 {
			return f.rank(i)
		}
	}
	return 0
}

// alike reports whether two siblings are built from one template.
func (f *finder) alike(a, b int) bool {
	p := f.page
	if a == b || p.Nodes[a].Parent != p.Nodes[b].Parent || p.Nodes[a].Tag != p.Nodes[b].Tag {
		return false
	}
	first := func(n int) string {
		name, _, _ := strings.Cut(p.Names(n)[1:], " ")
		return name
	}
	return first(a) == first(b) || first(a) != "" && strings.Contains(p.Names(b), " "+first(a)+" ")
}

// childOf returns the child of parent that holds n, or n if it is the parent.
func (f *finder) childOf(parent, n int) int {
	for n != parent && f.page.Nodes[n].Parent != parent {
		n = f.page.Nodes[n].Parent
	}
	return n
}

func (f *finder) lay(cards []*card) {
	f.bound(cards)
	for k, c := range cards {
		f.gatherQualifiers(c, at(cards, k-1), at(cards, k+1))
		c.lines = span{min(c.lines.first, c.block.first), max(c.lines.end, c.block.end)}
	}
}
