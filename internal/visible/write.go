package visible

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// gap is what stands between two runs of text.
type gap uint8

const (
	noGap     gap = iota
	inlineGap     // only the tags of inline elements
	spaceGap
	lineGap
	cellGap // between the items of a list or table, which no amount spans
)

// writer joins runs of text as a browser lays them out.
type writer struct {
	text    []byte
	gap     gap
	run     []byte // the run in hand, with single spaces
	spaced  bool   // white space follows it
	lastRun int    // where the run before it starts in text
	blank   int    // the first node that has not seen text
	joints  []joint
}

// joint is a gap in the text that may stand between an amount and its cents.
type joint struct {
	at     int
	raised bool
}

// part notes an element's start or end.
func (w *writer) part(tag atom.Atom) { w.gap = max(w.gap, gapAt(tag)) }

func gapAt(tag atom.Atom) gap {
	switch tag {
	case atom.Wbr, atom.Script, atom.Style, atom.Meta, atom.Link:
		return noGap
	case 0, atom.Span, atom.A, atom.B, atom.Strong, atom.I, atom.Em, atom.Sup, atom.Sub, atom.Small, atom.Big, atom.S, atom.Del,
		atom.Strike, atom.Ins, atom.U, atom.Font, atom.Bdi, atom.Bdo, atom.Abbr, atom.Mark, atom.Nobr, atom.Code, atom.Time,
		atom.Data, atom.Cite, atom.Q, atom.Var, atom.Tt, atom.Kbd:
		return inlineGap
	case atom.Img, atom.Svg, atom.Input, atom.Label, atom.Picture, atom.Source:
		return spaceGap
	case atom.Td, atom.Th, atom.Tr, atom.Li, atom.Option, atom.Dt, atom.Dd, atom.Button:
		return cellGap
	}
	return lineGap
}

var isSpace = [256]bool{' ': true, '\t': true, '\n': true, '\f': true, '\r': true}

// isPlain has the bytes that start neither a space nor an unseen character.
var isPlain = func() (plain [256]bool) {
	for c := '!'; c < 256; c++ {
		plain[c] = c != 0xC2 && c != 0xE2 && c != 0xEF
	}
	return plain
}()

// untidiness is 1 for a space and 2 for any other byte that clean must look at, so
// that two neighbours in tidy text add up to less than 2.
var untidiness = func() (table [256]uint8) {
	for c, plain := range isPlain {
		if !plain || c == '&' {
			table[c] = 2
		}
	}
	table[' '] = 1
	return table
}()

// tidyWords cuts the white space off a run's end, and reports whether the rest is clean already.
func tidyWords(raw []byte) (words []byte, ok bool) {
	for len(raw) > 0 && isSpace[raw[len(raw)-1]] {
		raw = raw[:len(raw)-1]
	}
	before := uint8(0)
	for _, c := range raw {
		if before+untidiness[c] >= 2 {
			return nil, false
		}
		before = untidiness[c]
	}
	return raw, true
}

// twiceEncodedEuro mends a € that a site's own software took for Latin-1.
var twiceEncodedEuro = strings.NewReplacer("â\u0082¬", "€", "â‚¬", "€")

// clean decodes a run of text and leaves single spaces between its words only.
func (w *writer) clean(raw []byte) []byte {
	start := 0
	for start < len(raw) && isSpace[raw[start]] {
		start++
	}
	run, spaced := w.run[:0], start > 0
	if raw = raw[start:]; len(raw) == 0 { // most runs only indent the source
		w.gap = max(w.gap, spaceGap)
		return nil
	}
	if words, ok := tidyWords(raw); ok {
		if w.spaced = len(words) < len(raw); spaced {
			w.gap = max(w.gap, spaceGap)
		}
		return words
	}
	if bytes.IndexByte(raw, '&') >= 0 {
		raw = []byte(html.UnescapeString(string(raw)))
	}
	if len(raw) <= 2*maxPiece && bytes.Contains(raw, []byte("¬")) {
		raw = []byte(twiceEncodedEuro.Replace(string(raw)))
	}
	for i := 0; i < len(raw); {
		from := i
		for i < len(raw) && (isPlain[raw[i]] || raw[i] == ' ' && i > from && i+1 < len(raw) && isPlain[raw[i+1]]) {
			i++
		}
		if i == from {
			c, size := utf8.DecodeRune(raw[i:])
			i += size
			if c <= ' ' || unicode.IsSpace(c) {
				spaced = true
				continue
			}
			if unicode.Is(unicode.Cf, c) { // soft hyphens and direction marks
				continue
			}
		}
		if spaced && len(run) == 0 {
			w.gap = max(w.gap, spaceGap)
		} else if spaced {
			run = append(run, ' ')
		}
		run, spaced = append(run, raw[from:i]...), false
	}
	if spaced && len(run) == 0 {
		w.gap = max(w.gap, spaceGap)
	}
	w.run, w.spaced = run, spaced
	return run
}

// write adds a run to the text, and returns where it starts.
func (w *writer) write(run []byte, raised bool) (start int) {
	if len(w.text) > 0 && w.gap != noGap && !w.continuesAmount(run, raised) {
		if w.gap != cellGap && isDigit(w.text[len(w.text)-1]) && isCents(run) {
			w.joints = append(w.joints, joint{len(w.text), raised})
		}
		// A space would make one number of "Size 2" and "299 €".
		if w.gap >= lineGap || isDigit(w.text[len(w.text)-1]) && digitsAt(string(run[:min(len(run), 4)]), 0) == 3 {
			w.text = append(w.text, '\n')
		} else if w.gap == spaceGap || !raised && partsWords(w.text, run) || isDigit(run[0]) && isDigit(w.text[len(w.text)-1]) {
			w.text = append(w.text, ' ')
		}
	}
	start = len(w.text)
	if w.gap != noGap {
		w.lastRun = start
	}
	w.text, w.gap = append(w.text, run...), noGap
	w.skip()
	return start
}

// skip passes over the run in hand.
func (w *writer) skip() {
	if w.spaced {
		w.gap = max(w.gap, spaceGap)
	}
}

// partsWords guesses whether two runs with only tags between them are two
// words, as in <span>Price</span><span>CHF</span>, which a style sheet sets apart.
func partsWords(before, after []byte) bool {
	last, _ := utf8.DecodeLastRune(before)
	first, _ := utf8.DecodeRune(after)
	switch {
	case unicode.IsLetter(last) && unicode.IsLetter(first) && bytes.IndexByte(before[max(0, len(before)-len("/monat")):], '/') >= 0:
		return len(after) > 2 // "/mo" and "per user", but not "/month" and "s"
	case unicode.IsLetter(last) && leadsToPrice(after):
		return true
	case unicode.IsLetter(last) && unicode.IsLetter(first):
		// A capital alone is an initial, and small letters go on with a word.
		initial := len(before) < 2 || isSpace[before[len(before)-2]]
		return unicode.IsUpper(last) && !initial || unicode.IsUpper(first) && unicode.IsLower(last)
	case unicode.Is(unicode.Pd, last):
		return unicode.IsDigit(first) && bytes.ContainsAny(before[max(0, len(before)-4):], ".,")
	case unicode.Is(unicode.Sc, last):
		amount := bytes.TrimSuffix(before[:len(before)-utf8.RuneLen(last)], []byte(" "))
		return len(amount) > 0 && isDigit(amount[len(amount)-1]) && last == '€' || unicode.IsLetter(first)
	case unicode.Is(unicode.Sc, first):
		return len(after) > utf8.RuneLen(first) && isDigit(after[utf8.RuneLen(first)]) || unicode.IsLetter(last) && first != '$' ||
			unicode.IsDigit(last) && first != '€'
	}
	return (unicode.IsLetter(last) || unicode.IsDigit(last) || last == '%' || last == '*') && (unicode.IsLetter(first) || unicode.IsDigit(first))
}

func leadsToPrice(run []byte) bool {
	word, _, found := bytes.Cut(run[:min(len(run), len("from "))], []byte(" "))
	return found && (string(word) == "ab" || string(word) == "from" || string(word) == "dès" || string(word) == "à" || string(word) == "nur")
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isMark(c byte) bool  { return c == '.' || c == ',' }
