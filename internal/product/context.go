package product

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/galateo-crawler/galateo/internal/visible"
)

// maxCandidates bounds how many amounts around the title are judged.
const maxCandidates = 120

// candidate is an amount with what stands around it.
type candidate struct {
	*visible.Amount
	value         float64
	marks         visible.Marks
	own, near     sense // of the elements that hold this amount alone, and of the next three
	region        sense // of all that hold it but not the title
	before, after sense // of the words beside it
	words         int   // how many bytes of other text its line has
	wordsEnd      int   // where the words after it end
	box           int   // the largest element around it that holds little text
	path          uint32

	partner     float64 // the other amount of what looks like a sale, or 0
	percentFits bool    // a percentage beside the two is their difference

	features []Feature
	chance   float64
}

func (l *layout) candidates() []candidate {
	first := max(0, l.AmountsFrom(l.Nodes[l.title].Start)-maxCandidates/4)
	all := make([]candidate, min(len(l.Amounts)-first, maxCandidates))
	for i := range all {
		all[i] = l.candidate(first + i)
	}
	l.pairUp(all)
	return all
}

func (l *layout) candidate(i int) candidate {
	const boxText, pathLength = 120, 5
	a := &l.Amounts[i]
	c := candidate{Amount: a, marks: l.Marks(a.Node) &^ l.Marks(l.title), region: l.around(a.Node, l.title), box: a.Node}
	c.value, _ = strconv.ParseFloat(a.Value, 64)
	outer, depth := 0, 0
	for n := a.Node; n > 0 && (outer < 3 || depth < pathLength); n, depth = l.Nodes[n].Parent, depth+1 {
		node, facts := &l.Nodes[n], l.facts(n)
		if depth < pathLength {
			c.path = c.path*16777619 ^ facts.path
		}
		length := node.End - node.Start
		if length <= a.End-a.Start+16 && l.holdsOnly(node, i) {
			c.own |= facts.own
		} else if outer++; outer <= 3 && length <= 4*boxText {
			c.near |= facts.own
		}
	}
	for n := a.Node; n > 0 && l.Nodes[n].End-l.Nodes[n].Start <= boxText; n = l.Nodes[n].Parent {
		c.box = n
	}
	l.readWords(&c, i)
	return c
}

// holdsOnly reports that the amounts beside the i-th are outside a node, or copies of it.
func (l *layout) holdsOnly(node *visible.Node, i int) bool {
	for _, other := range l.Amounts[max(0, i-1):min(len(l.Amounts), i+2)] {
		if other.Value != l.Amounts[i].Value && node.Start <= other.Digits && other.Digits < node.End {
			return false
		}
	}
	return true
}

// readWords reads the few words on each side of an amount, up to the next one.
// An amount that opens its line has the short line before it for a label.
func (l *layout) readWords(c *candidate, i int) {
	const reach, label = 100, 32
	from, to := l.Line(c.Start, c.End, reach)
	c.words = to - from
	for _, other := range l.Amounts[max(0, i-3):min(len(l.Amounts), i+4)] {
		if from <= other.Digits && other.Digits < to {
			c.words -= other.End - other.Start + 1
		}
	}
	// Inline elements often are blocks by their style, so a node of its own is as good as a line.
	if node := &l.Nodes[c.Node]; node.End-node.Start <= c.End-c.Start+2 && node.Tag != atom.B && node.Tag != atom.Strong {
		c.words /= 4
	}
	if from == c.Start && from > 0 {
		start, _ := l.Line(from-1, from-1, reach)
		box := &l.Nodes[c.box]
		if from-start <= label && (l.Text[from-2] == ':' || start >= box.Start && (i == 0 || l.Amounts[i-1].End <= start) && !l.followsAmount(start, i)) {
			from = start
		}
	}
	if i > 0 {
		from = min(max(from, l.Amounts[i-1].End), c.Start)
	}
	if i+1 < len(l.Amounts) && l.Amounts[i+1].Start < to {
		to = max(l.Amounts[i+1].Start, c.End)
	}
	c.wordsEnd = to
	c.before, c.after = senseOf(l.Text[from:c.Start], -4), senseOf(l.Text[c.End:to], 3)
	if c.after&tax != 0 { // the small print of a price is no prose
		c.words /= 4
	}
	if after := strings.TrimLeft(l.Text[c.End:to], " *"); !strings.HasPrefix(after, "/") && !strings.HasPrefix(after, "p") && !strings.HasPrefix(after, "je") {
		c.after &^= perUnit
	} else if count := strings.TrimLeft(after, "/ "); count != "" && unicode.IsDigit(rune(count[0])) { // "/ 100 g"
		c.after |= perUnit
	}
	if before := l.Text[from:c.Start]; strings.HasSuffix(before, "-") || strings.HasSuffix(before, "−") {
		c.before |= saving
	} else if strings.HasSuffix(strings.TrimSpace(before), "+") {
		c.before |= extra
	} else if strings.HasSuffix(before, " x ") || strings.HasSuffix(before, "x ") && len(before) < 5 {
		c.before |= instalment
	}
}

// followsAmount reports that the line at start ends an earlier amount's label, as "incl. VAT" does.
func (l *layout) followsAmount(start, i int) bool {
	return i > 0 && l.Amounts[i-1].End+1 >= start && senseOf(l.Text[start:l.Amounts[i].Start], 4)&(tax|untaxed) != 0
}

// senseOf returns the senses of a text's first words, or of its last if count is negative.
func senseOf(text string, count int) (s sense) {
	var buffer [32]string
	words := buffer[:0]
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return !unicode.IsLetter(c) }) {
		words = append(words, word)
	}
	if count < 0 {
		words = words[max(0, len(words)+count):]
	} else {
		words = words[:min(len(words), count)]
	}
	for _, word := range words {
		s |= textSenses.GetLower(word)
	}
	return s
}
