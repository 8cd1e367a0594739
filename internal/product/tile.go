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
			facts.tileKnown, facts.isTile = true, l.hasLikeSibling(n) && l.holdsLink(n)
		}
		if facts.isTile {
			return true
		}
	}
	return false
}

func (l *layout) hasLikeSibling(n int) bool {
	parent, previous := l.Nodes[n].Parent, n-1
	for previous > parent && l.Nodes[previous].Parent != parent {
		previous = l.Nodes[previous].Parent
	}
	for _, sibling := range [...]int{previous, l.Nodes[n].Next} {
		if sibling != parent && l.Contains(parent, sibling) && l.Nodes[sibling].Tag == l.Nodes[n].Tag && len(l.AmountsIn(sibling)) > 0 &&
			l.facts(sibling).path == l.facts(n).path && l.holdsLink(sibling) {
			return true
		}
	}
	return false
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
