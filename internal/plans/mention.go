package plans

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// This file sets aside the prices that a page mentions in passing.

// withoutProse drops the prices in sentences, unless the page states its prices in no other way.
func (f *finder) withoutProse(prices []*price) []*price {
	onlyProse := !slices.ContainsFunc(prices, func(p *price) bool { return !p.prose })
	for _, p := range prices {
		f.lines[p.line].priced = false
	}
	prices = slices.DeleteFunc(prices, func(p *price) bool {
		if f.zone(p.Node)&questions != 0 && p.label != "" && !p.prose && !gistOf(p.label).isVariant() {
			return true
		}
		return p.prose && (!onlyProse && !f.isStatedPrice(p) || !f.gist(p.line).has(costs) || p.label == "")
	})
	for _, p := range prices {
		f.lines[p.line].priced = true
	}
	return prices
}

// isStatedPrice recognises a short sentence such as "Kinder zahlen 5 €".
func (f *finder) isStatedPrice(p *price) bool {
	label := gistOf(p.label)
	return label.has(audience) && label.words <= 6 && !label.has(pitch) && f.zone(p.Node)&questions == 0 && len(f.text(p.line)) <= maxLabel
}

// withoutDetails drops the prices that a plan mentions among its lines, such as that of a further minute.
func (f *finder) withoutDetails(cards []*card) []*card {
	var boxes []*card
	for _, c := range cards {
		if f.standsOut(c.first()) && !f.isListed(c) {
			boxes = append(boxes, &card{prices: c.prices, cell: c.cell})
		}
	}
	if len(boxes) == len(cards) {
		return cards
	}
	f.bound(boxes)
	return slices.DeleteFunc(cards, func(c *card) bool {
		p := c.first()
		for len(boxes) > 0 && boxes[0].lines.end <= p.line {
			boxes = boxes[1:]
		}
		if len(boxes) == 0 || boxes[0].first() == p || !boxes[0].lines.contains(p.line) || !f.isDetail(c, boxes[0]) {
			return false
		}
		f.lines[p.line].priced = p.line == boxes[0].first().line
		return true
	})
}

// isListed reports a price in a short item of a list or table.
func (f *finder) isListed(c *card) bool {
	if c.cell != nil {
		return true
	}
	item := f.within(c.first().Node, atom.Li, atom.Dd)
	if item < 0 {
		return false
	}
	lines := f.linesOf(item)
	if f.linesOf(f.page.Nodes[item].Parent).first+3 <= lines.first && lines.len() == 1 { // far down a list of features
		return true
	}
	return lines.len() <= 3 && (f.page.Nodes[item].Tag == atom.Dd || lines.first < c.first().line && !f.qualifies(lines.first))
}

func (f *finder) isDetail(c, box *card) bool {
	p := c.first()
	label := p.label
	if label == "" && p.line > 0 {
		label = f.text(p.line - 1)
	}
	if g := gistOf(label); g.isVariant() && !g.has(addOn) && !p.added || c.cell != nil && len(c.cell.grid.rows[c.cell.row]) > 2 {
		return false
	}
	if box.name == "" {
		if box.name, box.nameLine = box.first().label, box.first().line; box.name == "" && f.nameWithin(box) < passable+1.5 {
			box.name, box.weak = "?", true
		}
	}
	if box.weak || gistOf(box.name).specific == 0 && !box.repeated || p.line < box.nameLine {
		return false
	}
	h := f.headingOver(p.line)
	for h > box.nameLine && !f.is(h, heading) {
		h = f.headingOver(h)
	}
	return h <= box.nameLine || box.repeated && (f.gist(h).specific == 0 || f.within(p.Node, atom.Li) >= 0) || strings.HasSuffix(f.text(h), ":")
}
