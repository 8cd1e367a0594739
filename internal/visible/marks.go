package visible

import (
	"bytes"
	"iter"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/galateo-crawler/galateo/internal/extract/skim"
	"github.com/galateo-crawler/galateo/internal/wordmap"
)

// Marks say how a node is shown. A node has those of the nodes around it too.
type Marks uint8

const (
	// Struck is a former price: by element, inline style, a rule in one of the
	// page's <style> elements, or a class such as "old-price".
	Struck Marks = 1 << iota
	// Hidden is not shown until a script shows it, as behind a toggle.
	Hidden
	// ScreenReader is read aloud but not shown.
	ScreenReader
	// AriaHidden is shown but not read aloud: often a copy, or a closed dialog.
	AriaHidden
)

// Marks returns how a node is shown.
func (p *Page) Marks(n int) Marks {
	if !p.Nodes[n].marked {
		p.mark(n)
	}
	return p.Nodes[n].marks
}

// Names returns the words of a node's class, id, itemprop and test ID in lower
// case, each between spaces: " product price old " for "productPrice--old".
func (p *Page) Names(n int) string { return p.describe(n).names }

// Words yields the words of what Names returns.
func Words(names string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start, at := 1, 1; at < len(names); at++ {
			if names[at] == ' ' {
				if !yield(names[start:at]) {
					return
				}
				start = at + 1
			}
		}
	}
}

// maxNames is how many bytes of an attribute are read for names.
const maxNames = 400

func (p *Page) describe(n int) *Node {
	node := &p.Nodes[n]
	if node.known {
		return node
	}
	node.known = true
	var buffer [128]byte
	names := append(buffer[:0], ' ')
	for key, value := range skim.Attributes(p.source(node.source)) {
		value = value[:min(len(value), maxNames)]
		switch string(key) {
		case "class", "CLASS":
			node.marks |= p.classMarks(value)
			names = appendWords(names, value)
		case "id", "ID", "itemprop", "data-testid", "data-test-id", "data-test", "data-qa", "data-price-type":
			names = appendWords(names, value)
		case "style", "STYLE":
			node.marks |= styleMarks(value)
		case "hidden":
			node.marks |= Hidden
		case "aria-hidden":
			if string(value) == "true" {
				node.marks |= AriaHidden
			}
		}
	}
	node.names = string(names)
	return node
}

// mark adds the marks that a node has by its tag, its text and the nodes around it.
func (p *Page) mark(n int) {
	node := p.describe(n)
	node.marked = true
	switch node.Tag {
	case atom.Del, atom.S, atom.Strike:
		node.marks |= Struck
	case atom.Noscript:
		node.marks |= Hidden
	}
	if node.marks&Struck == 0 && node.End-node.Start <= maxFormerPrice && namesFormerPrice(node.names) && p.hasOneValue(n) {
		node.marks |= Struck
	}
	// A page that is hidden as a whole is waiting for its scripts.
	if 2*(node.End-node.Start) > len(p.Text) && len(p.Text) > 1000 || n == 0 {
		node.marks = 0
	}
	if n > 0 {
		node.marks |= p.Marks(node.Parent)
	}
}

// maxFormerPrice is the most text that an element for a former price holds.
const maxFormerPrice = 80

// hasOneValue tells a former price from a box that is named for having one.
func (p *Page) hasOneValue(n int) bool {
	amounts := p.AmountsIn(n)
	for i := range amounts {
		if amounts[i].Value != amounts[0].Value {
			return false
		}
	}
	return true
}

func appendWords(names, value []byte) []byte {
	for i, c := range value {
		lower := c | 0x20
		isLetter := 'a' <= lower && lower <= 'z'
		if starts := !isLetter || c != lower && i > 0 && value[i-1] >= 'a'; starts && names[len(names)-1] != ' ' {
			names = append(names, ' ')
		}
		if isLetter {
			names = append(names, lower)
		}
	}
	if names[len(names)-1] != ' ' {
		names = append(names, ' ')
	}
	return names
}

var (
	struckNames = wordmap.Set(`strike striked strikethrough strikeout struck linethrough through crossed crossedout barre barrato durchgestrichen
		streichpreis stattpreis statt oldprice priceold wasprice listprice rrp msrp uvp`)
	formerNames = wordmap.Set("old was former previous prev before original compare compared list ancien vecchio alter")
	denialNames = wordmap.Set("no not without has with")
)

func namesFormerPrice(names string) bool {
	former, before := false, ""
	for word := range Words(names) {
		if !denialNames.Get(before) {
			if struckNames.Get(word) {
				return true
			}
			// "price-list" and "product-list-price" are no list prices.
			former = former || formerNames.Get(word) && (word != "list" || strings.Contains(names, " list price ") && (before == "" || before == "price"))
		}
		before = word
	}
	return former && (strings.Contains(names, "pri") || strings.Contains(names, "preis") || strings.Contains(names, "prezzo") || strings.Count(names, " ") == 2)
}

func (p *Page) classMarks(classes []byte) (marks Marks) {
	shownWhenWide := false
	for class := range bytes.FieldsSeq(classes) {
		switch string(class) {
		case "hidden", "hide", "d-none", "is-hidden", "u-hidden", "u-hide", "invisible", "ng-hide", "aok-hidden", "a-hidden", "uk-hidden", "w-condition-invisible":
			marks |= Hidden
		case "sr-only", "visually-hidden", "visuallyhidden", "u-visually-hidden", "screen-reader-text", "screen-reader-only", "screenreader",
			"show-for-sr", "offscreen", "a-offscreen", "is-sr-only", "u-sr-only", "element-invisible", "a11y-hidden":
			marks |= ScreenReader
		default:
			// "hidden md:block" and "d-none d-lg-flex" hide on phones only.
			shownWhenWide = shownWhenWide || (bytes.IndexByte(class, ':') == 2 || bytes.HasPrefix(class, []byte("d-"))) &&
				(bytes.HasSuffix(class, []byte("block")) || bytes.HasSuffix(class, []byte("flex")) || bytes.HasSuffix(class, []byte("grid")) ||
					bytes.HasSuffix(class, []byte("inline")) || bytes.Contains(class, []byte("table")))
			if p.struckClasses()[string(class)] {
				marks |= Struck
			}
		}
	}
	if shownWhenWide {
		marks &^= Hidden
	}
	return marks
}

func styleMarks(style []byte) (marks Marks) {
	style = bytes.ToLower(bytes.ReplaceAll(style, []byte(" "), nil))
	if bytes.Contains(style, []byte("line-through")) {
		marks |= Struck
	}
	if bytes.Contains(style, []byte("display:none")) || bytes.Contains(style, []byte("visibility:hidden")) {
		marks |= Hidden
	}
	return marks
}

// struckClasses finds the rules that strike one class through wherever it stands.
func (p *Page) struckClasses() map[string]bool {
	if p.struckClass != nil {
		return p.struckClass
	}
	p.struckClass = map[string]bool{}
	for _, style := range p.styles {
		for sheet := p.source(style); ; {
			before, after, found := cutAt(sheet, "-through", 'u')
			if sheet = after; !found {
				break
			}
			selectors := before[:max(0, bytes.LastIndexByte(before, '{'))]
			selectors = selectors[bytes.LastIndexAny(selectors, "{}/")+1:]
			for selector := range bytes.SplitSeq(selectors, []byte(",")) {
				if class, ok := bytes.CutPrefix(bytes.TrimSpace(selector), []byte(".")); ok && !bytes.ContainsAny(class, " .:[>+~") {
					p.struckClass[string(class)] = true
				}
			}
		}
	}
	return p.struckClass
}

// Shown returns a node's text on one line, without the nodes inside it that
// have one of the given marks. Marks that the node itself has do not count.
func (p *Page) Shown(n int, without Marks) string {
	without &^= p.Marks(n)
	var text strings.Builder
	at := p.Nodes[n].Start
	for inner := n + 1; inner < p.Nodes[n].Next; inner++ {
		if node := &p.Nodes[inner]; node.Start < node.End && p.Marks(inner)&without != 0 {
			text.WriteString(p.Text[at:node.Start])
			text.WriteByte(' ')
			at, inner = node.End, node.Next-1
		}
	}
	text.WriteString(p.Text[at:p.Nodes[n].End])
	return strings.Join(strings.Fields(text.String()), " ")
}
