package offer

import "strings"

type tokenKind int

const (
	noToken tokenKind = iota
	numberToken
	wordToken
	signToken
)

// token is a number, a word or a single sign of a short text.
type token struct {
	*meaning
	text       string // words in lower case; numbers with ' for each space or apostrophe
	start, end int    // in runes
	clause     int    // counts the commas, brackets and the like before it
	kind       tokenKind
	capital    bool // a word without small letters
	glued      bool // no space stands before it
	whole      bool // a number closed by a dash, as in "49.–"
	used       bool // what it says has been read
}

func (t *token) is(classes class) bool { return t.class&classes != 0 }

// isFiller reports a sign, or a word that says nothing by itself.
func (t *token) isFiller() bool { return t.kind == signToken || t.is(neutral|article) }

func (t *token) hasDecimals() bool { return t.whole || strings.ContainsAny(t.text, ".,") }

type tokens []token

// outside is what at gives outside the list. It is never changed.
var outside = token{meaning: noMeaning, clause: -1}

// at returns an empty token outside the list, so that looking around needs no checks.
func (ts tokens) at(i int) *token {
	if i < 0 || i >= len(ts) {
		return &outside
	}
	return &ts[i]
}

// use notes that the tokens from first to last have been read.
func (ts tokens) use(first, last int) {
	for i := max(first, 0); i <= last && i < len(ts); i++ {
		ts[i].used = true
	}
}

// inClause returns the position of a word of the classes in the clause of i, or -1.
func (ts tokens) inClause(i int, classes class) int {
	for j := range ts {
		if ts[j].clause == ts[i].clause && ts[j].is(classes) {
			return j
		}
	}
	return -1
}

// beside returns the position of the nearest word of the classes before (step -1)
// or after (step 1) i, if only fillers and currencies stand between them, or -1.
func (ts tokens) beside(i, step int, classes class) int {
	for j := i + step; ts.at(j).clause == ts[i].clause; j += step {
		if t := &ts[j]; t.is(classes) {
			return j
		} else if !t.isFiller() && !t.isCurrency {
			break
		}
	}
	return -1
}
