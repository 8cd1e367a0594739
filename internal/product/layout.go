package product

import (
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/galateo-crawler/galateo/internal/visible"
)

// layout is a page with the parts that its amounts are judged by.
type layout struct {
	*visible.Page
	title   int   // the node that names the product, or 0
	buttons []int // those that buy something, in the page's order
	nodes   []nodeFacts
}

type nodeFacts struct {
	own   sense  // of its names and tag
	path  uint32 // a hash of its tag and first name
	known bool

	isTile, tileKnown bool
}

func newLayout(p *visible.Page) *layout {
	l := &layout{Page: p, nodes: make([]nodeFacts, len(p.Nodes))}
	l.title = l.findTitle()
	if len(p.Amounts) > 0 {
		l.findButtons()
	}
	return l
}

func (l *layout) facts(n int) *nodeFacts {
	facts := &l.nodes[n]
	if facts.known {
		return facts
	}
	names, tag := l.Names(n), l.Nodes[n].Tag
	facts.known, facts.path = true, uint32(tag)
	before := ""
	for word := range visible.Words(names) {
		s := nameSenses.Get(word)
		switch before {
		case "col", "hidden", "visible", "d", "no", "has", "with", "without": // "col-lg-6", "has-reviews"
			s = 0
		}
		before = word
		if hasPriceStem(word) {
			s |= price
		}
		facts.own |= s
	}
	for i := range min(len(names), 16) {
		facts.path = facts.path*31 + uint32(names[i])
	}
	switch tag {
	case atom.Nav, atom.Footer, atom.Aside:
		facts.own |= frame
	case atom.Dialog:
		facts.own |= overlay
	case atom.Option, atom.Label:
		facts.own |= choice
	case atom.Li:
		facts.own |= tile
	case atom.H1, atom.H2, atom.H3, atom.Strong, atom.B, atom.Big:
		facts.own |= large
	case atom.Small, atom.Sub:
		facts.own |= small
	case atom.Ins:
		facts.own |= current
	}
	return facts
}

// maxName is the length in bytes of the longest text that is taken for a name.
const maxName = 300

// findTitle looks for the product's name: a heading, or else any short element,
// that the page's <title> repeats.
func (l *layout) findTitle() (best int) {
	title := wordSet(l.Title)
	bestScore, tried := 0.0, 0
	consider := func(n int, bonus float64) {
		text := l.TextOf(n)
		if tried++; len(text) < 2 || len(text) > maxName || tried > 400 {
			return
		}
		shared, all := overlap(text, title)
		score := bonus + 2*float64(shared)/float64(max(all, 1)) + 2*float64(shared)/float64(max(len(title), shared, 1))
		if score+1 <= bestScore || shared == 0 && bonus < 2 {
			return
		}
		if l.facts(n).own&naming != 0 || strings.Contains(l.Names(n), "product") {
			score += 0.5
		}
		if l.Marks(n)&^visible.AriaHidden != 0 {
			score -= 0.7
		}
		if l.isLink(n) || strings.Contains(l.Names(n), "logo") || l.around(n, 0)&(frame|related) != 0 {
			score -= 1.2
		}
		if score > bestScore {
			best, bestScore = n, score
		}
	}
	for n := range l.Nodes {
		if l.Nodes[n].Tag == atom.H1 {
			consider(n, 2)
		}
	}
	if bestScore >= 3.5 {
		return best
	}
	for n := range l.Nodes {
		switch node := &l.Nodes[n]; {
		case node.Tag == atom.H2, node.Tag == atom.H3:
			consider(n, 0.5)
		case node.Next == n+1 && node.End-node.Start >= 8 && node.Tag != atom.H1 && strings.Contains(l.Title, l.TextOf(n)):
			consider(n, 0)
		}
	}
	if bestScore < 1.2 {
		return 0
	}
	return best
}

// titleCopies returns the title and a few elements that repeat it, as pages do
// for phones and for a bar that stays in view.
func (l *layout) titleCopies() (titles []int) {
	const most = 6
	if l.title == 0 {
		return nil
	}
	titles = []int{l.title}
	for n, text := 1, l.TextOf(l.title); n < len(l.Nodes) && len(titles) < most; n++ {
		if l.Nodes[n].Next == n+1 && l.TextOf(n) == text && !l.Contains(l.title, n) && !l.isLink(n) && l.around(n, l.title)&(frame|related|basket) == 0 {
			titles = append(titles, n)
		}
	}
	return titles
}

// around returns the senses of a node and of those around it that do not hold other.
func (l *layout) around(n, other int) (s sense) {
	for ; !l.Contains(n, other); n = l.Nodes[n].Parent {
		// What holds most of the page is named for the page: "has-sidebar".
		if node := &l.Nodes[n]; 2*(node.End-node.Start) < len(l.Text) {
			s |= l.facts(n).own
		}
	}
	return s
}

// findButtons looks near the title, since a page's menus hold thousands of links.
func (l *layout) findButtons() {
	const before, after, longest, most = 300, 1500, 60, 30
	for n := max(0, l.title-before); n < min(len(l.Nodes), l.title+after) && len(l.buttons) < most; n++ {
		var label string
		switch node := &l.Nodes[n]; node.Tag {
		case atom.Input:
			if kind, _ := l.Attr(n, "type"); kind != "submit" && kind != "image" && kind != "button" {
				continue
			}
			label, _ = l.Attr(n, "value")
		case atom.Button:
			label = l.TextOf(n)
		case atom.A, atom.Div, atom.Span:
			if label = l.TextOf(n); len(label) > longest || !hasBuyVerb(label) {
				continue
			}
		default:
			continue
		}
		if len(label) <= longest && saysBuy(strings.ToLower(label)) || namesBuy(l.Names(n)) {
			l.buttons, n = append(l.buttons, n), l.Nodes[n].Next-1
		}
	}
}

// hasBuyVerb is a quick test of how a link's label starts.
func hasBuyVerb(label string) bool {
	if len(label) < 6 {
		return false
	}
	switch string([]byte{label[0] | 0x20, label[1] | 0x20, label[2] | 0x20}) {
	case "add", "buy", "in ", "jet", "kau", "ajo", "ach", "agg", "acq", "com", "sof", "ord", "out", "sol", "aus", "ada", "dod", "do ":
		return true
	}
	return false
}

func saysBuy(label string) bool {
	for _, phrase := range buyPhrases {
		if strings.Contains(label, phrase) {
			return true
		}
	}
	return false
}

func namesBuy(names string) bool {
	return strings.Contains(names, "add") && (strings.Contains(names, "cart") || strings.Contains(names, "basket") || strings.Contains(names, "bag"))
}

func isNoLetter(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }

func wordSet(text string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text[:min(len(text), maxName)]), isNoLetter) {
		words[word] = true
	}
	return words
}

// overlap counts a text's words, and those of them that are in a set.
func overlap(text string, words map[string]bool) (shared, all int) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text[:min(len(text), maxName)]), isNoLetter) {
		if all++; words[word] {
			shared++
		}
	}
	return shared, all
}
