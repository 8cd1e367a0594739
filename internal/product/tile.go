package product

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// maxTile is the most text, in bytes, that one product of a list has.
const maxTile = 600

// inTile reports whether a node is in one of a row of like boxes that each
// have an amount and a link: a list of other products.
func (l *layout) inTile(n int) bool {
	for ; !l.Contains(n, l.title) && l.Nodes[n].End-l.Nodes[n].Start <= maxTile; n = l.Nodes[n].Parent {
		facts := l.facts(n)
		if !facts.tileKnown {
			facts.tileKnown, facts.isTile = true, l.isOneOfRow(n) && l.holdsLink(n)
		}
		if facts.isTile {
			return true
		}
	}
	return false
}

// isOneOfRow reports that a box has a like one beside it, or two if nothing names it a part of a list.
func (l *layout) isOneOfRow(n int) bool {
	parent, missing := l.Nodes[n].Parent, 2
	if (l.facts(n).own|l.facts(parent).own)&(tile|related) != 0 {
		missing = 1
	}
	previous := func(n int) int {
		for n--; n > parent && l.Nodes[n].Parent != parent; {
			n = l.Nodes[n].Parent
		}
		return n
	}
	for _, step := range []func(int) int{previous, func(n int) int { return l.Nodes[n].Next }} {
		for at := step(n); missing > 0 && at != parent && l.Contains(parent, at) && l.areAlike(n, at) && l.holdsLink(at); at = step(at) {
			missing--
		}
	}
	return missing == 0
}

// areAlike compares two boxes by name, and unless that says enough, by size and by how they begin.
func (l *layout) areAlike(a, b int) bool {
	sizeA, sizeB := l.Nodes[a].Next-a, l.Nodes[b].Next-b
	if l.Nodes[a].Tag != l.Nodes[b].Tag || len(l.AmountsIn(b)) == 0 || l.facts(a).path != l.facts(b).path {
		return false
	}
	if l.Names(a) != " " && l.Names(a) == l.Names(b) && l.facts(a).own&(tile|related) != 0 {
		return true
	}
	return max(sizeA, sizeB) <= 2*min(sizeA, sizeB) && l.opening(a) == l.opening(b)
}

// opening returns the tags of a box's first few nodes.
func (l *layout) opening(n int) (tags [4]atom.Atom) {
	for i := range min(len(tags), l.Nodes[n].Next-n) {
		tags[i] = l.Nodes[n+i].Tag
	}
	return tags
}

// holdsLink reports a link to another page around a node's name or picture, unlike "plus shipping".
func (l *layout) holdsLink(n int) bool {
	const most = 100
	for inner := n; inner < min(l.Nodes[n].Next, n+most); inner++ {
		if l.Nodes[inner].Tag == atom.A && l.leadsAway(inner) && senseOf(l.TextOf(inner), 3)&(sideCost|tax) == 0 {
			return true
		}
	}
	return false
}

// isLink reports whether a node stands in a link to another page, or is all one link.
func (l *layout) isLink(n int) bool {
	if inner := n + 1; inner < l.Nodes[n].Next && l.Nodes[inner].Tag == atom.A && l.TextOf(inner) == l.TextOf(n) {
		n = inner
	}
	for at := range l.Ancestors(n) {
		if l.Nodes[at].Tag == atom.A {
			return l.leadsAway(at)
		}
	}
	return false
}

func (l *layout) leadsAway(link int) bool {
	href, _ := l.Attr(link, "href")
	return href != "" && href[0] != '#' && !strings.HasPrefix(href, "javascript")
}
