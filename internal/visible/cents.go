package visible

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// This file mends amounts that a page sets in several elements, and tells
// raised cents from footnote marks.

// maxPiece is the length in bytes of the longest run that is a piece of an amount.
const maxPiece = 24

// isCents reports whether a run is two digits, with at most a currency, a
// period or a sign after them.
func isCents(run []byte) bool {
	if len(run) < 2 || len(run) > maxPiece || !isDigit(run[0]) || !isDigit(run[1]) {
		return false
	}
	rest := string(bytes.TrimLeft(run[2:], " *"))
	_, isCurrency := signAfter(rest, 0)
	return rest == "" || rest[0] == '/' || isCurrency && !bytes.ContainsAny(run[2:], "0123456789")
}

// continuesAmount reports that a run belongs to the number before it, whatever
// stands between them: "19" and ".95", "19." and "95", or "19€" and a raised "95".
func (w *writer) continuesAmount(run []byte, raised bool) bool {
	text := w.text
	last := text[len(text)-1]
	switch {
	case w.gap == cellGap:
		return false
	case isDigit(last) && isMark(run[0]):
		return len(run) == 1 || isCents(run[1:]) || dashAt(string(run[1:min(len(run), 4)]), 0) > 0
	case isMark(last) && len(text) > 1 && isDigit(text[len(text)-2]):
		return len(text)-w.lastRun <= maxPiece && (isCents(run) || dashAt(string(run[:min(len(run), 4)]), 0) == len(run))
	case isDigit(last) && bytes.HasPrefix(run, []byte("€")):
		return w.endsWithWhole() && isCents(run[len("€"):]) && (raised || w.gap == inlineGap)
	}
	return w.endsWithEuros() && isCents(run) && (raised || len(run) == 2 && w.gap == inlineGap)
}

// endsWithWhole reports that the text ends with a number without decimals.
func (w *writer) endsWithWhole() bool {
	start := wholeBefore(w.text, len(w.text))
	return start >= 0 && !endsName(w.text[:start])
}

// endsName reports that a number after the text is the end of a name or a time, as in "P100" and "23:00".
func endsName(text []byte) bool {
	before := string(text[max(0, len(text)-maxPiece):])
	if _, isCurrency := signBefore(before, len(before)); isCurrency {
		return false
	}
	return letterBefore(before, len(before)) > 0 || len(before) > 1 && before[len(before)-1] == ':' && isDigit(before[len(before)-2])
}

func (w *writer) endsWithEuros() bool {
	text, ok := bytes.CutSuffix(w.text, []byte("€"))
	return ok && wholeBefore(text, len(bytes.TrimSuffix(text, []byte(" ")))) >= 0
}

// wholeBefore returns the start of the number without decimals that ends at end, or -1.
func wholeBefore(text []byte, end int) int {
	for at, limit := end, max(0, end-maxPiece); ; at-- {
		groupEnd := at
		for at > limit && isDigit(text[at-1]) {
			at--
		}
		if at == groupEnd {
			return -1
		}
		grouped := at > 1 && isDigit(text[at-2]) && (isMark(text[at-1]) || text[at-1] == '\'')
		if !grouped {
			return at
		}
		if groupEnd-at != 3 {
			return -1
		}
	}
}

// joinCents puts a decimal mark between a whole number and two digits in the
// next element, if they are raised or a currency stands beside them.
func (w *writer) joinCents() {
	for _, j := range w.joints {
		joint := j.at
		start := wholeBefore(w.text, joint)
		if start < 0 || endsName(w.text[:start]) {
			continue
		}
		before, after := string(w.text[max(0, start-maxPiece):start]), string(w.text[joint+3:min(len(w.text), joint+3+maxPiece)])
		_, leads := signBefore(before, len(before))
		_, follows := signAfter(after, 0)
		// Two prices, as in "€ 39" and "49 €" are not one.
		if leads == follows && !j.raised {
			continue
		}
		mark := byte('.')
		if bytes.IndexByte(w.text[start:joint], '.') >= 0 {
			mark = ','
		}
		w.text[joint] = mark
	}
}

// isFootnote reports whether a raised run is a footnote's mark. One that starts
// a line opens the note itself, and stays.
func (w *writer) isFootnote(run []byte) bool {
	const longest = 8
	if len(w.text) == 0 || w.gap >= lineGap || len(run) > longest {
		return false
	}
	last := w.text[len(w.text)-1]
	if w.continuesAmount(run, true) || isCents(run) && w.endsWithWhole() || last == 'm' && len(run) == 1 && (run[0] == '2' || run[0] == '3') {
		return false
	}
	digits := 0
	for rest := run; len(rest) > 0; {
		c, size := utf8.DecodeRune(rest)
		if rest, digits = rest[size:], digits+1; !unicode.IsDigit(c) {
			digits = 0
		}
		if digits > 2 || digits == 0 && !bytes.ContainsRune([]byte("*†‡°()[], ¹²³"), c) {
			return false
		}
	}
	return true
}
