package offer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// runes is a text that reads as NUL outside its bounds.
type runes []rune

func (r runes) at(i int) rune {
	if i < 0 || i >= len(r) {
		return 0
	}
	return r[i]
}

func (r runes) digitsAt(i int) (count int) {
	for isDigit(r.at(i + count)) {
		count++
	}
	return count
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
func isMark(r rune) bool  { return r == '.' || r == ',' }
func isDash(r rune) bool  { return r == '−' || unicode.Is(unicode.Pd, r) }

func tokenize(text string) tokens { return runesOf(text).tokens() }

func runesOf(text string) runes { return runes(norm.NFC.String(text)) }

func (r runes) tokens() tokens {
	ts := make(tokens, 0, min(len(r)/4+1, 32))
	for i := 0; i < len(r); {
		var t token
		end := i + 1
		switch {
		case unicode.IsSpace(r[i]) || unicode.Is(unicode.Cf, r[i]):
			i++
			continue
		case isDigit(r[i]) || r.startsFraction(i):
			t, end = r.number(i)
		case unicode.IsLetter(r[i]):
			t, end = r.word(i)
		case isDash(r[i]):
			t = lookUp(signToken, []byte("-"))
		default:
			t = lookUp(signToken, utf8.AppendRune(make([]byte, 0, utf8.UTFMax), r[i]))
		}
		t.start, t.end, t.glued = i, end, i > 0 && !unicode.IsSpace(r[i-1])
		ts, i = ts.with(t), end
	}
	ts.countClauses()
	return ts
}

func lookUp(kind tokenKind, text []byte) token {
	if known := lexicon[string(text)]; known != nil {
		return token{kind: kind, text: known.text, meaning: known}
	}
	t := token{kind: kind, text: string(text)}
	t.meaning = compoundMeaning(t.text)
	return t
}

// word reads the word that starts at i, and returns where it ends.
func (r runes) word(i int) (token, int) {
	lower, capital := make([]byte, 0, 32), true
	for ; unicode.IsLetter(r.at(i)); i++ {
		lower, capital = utf8.AppendRune(lower, unicode.ToLower(r[i])), capital && !unicode.IsLower(r[i])
	}
	t := lookUp(wordToken, lower)
	if t.capital = capital; capital && len(t.text) == 3 && !t.isCurrency && isCurrencyCode(t.text) {
		// Most codes count only in capitals, since "all" and "top" are words too.
		asCode := *t.meaning
		asCode.isCurrency, asCode.currency = true, strings.ToUpper(t.text)
		t.meaning = &asCode
	}
	if r.at(i) == '.' { // an abbreviation's point, which is no decimal mark in "Fr.50"
		i++
	}
	return t, i
}

// with appends t, or joins it with the word before it, as in "one-time".
func (ts tokens) with(t token) tokens {
	before := len(ts) - 1
	if ts.at(before).text == "-" && ts[before].glued {
		before--
	}
	if t.kind != wordToken || ts.at(before).kind != wordToken {
		return append(ts, t)
	}
	joined, ok := fixedPhrases[[2]string{ts[before].text, t.text}]
	if !ok {
		return append(ts, t)
	}
	one := lookUp(wordToken, []byte(joined))
	one.start, one.end, one.glued = ts[before].start, t.end, ts[before].glued
	return append(ts[:before], one)
}

// countClauses starts a clause at each separator, and at words such as "danach" and "zzgl.".
func (ts tokens) countClauses() {
	clause := 0
	for i := range ts {
		t := &ts[i]
		separates := t.kind == signToken && (strings.Contains(",;()[]|·•+", t.text) ||
			(t.text == "." && ts.at(i+1).timeUnit == "") || (t.text == "-" && !t.glued && !ts.at(i+1).glued))
		if separates || t.is(afterWord) || (t.is(excluded) && ts.at(i+1).kind != noToken) {
			clause++
		}
		t.clause = clause
	}
}

// startsFraction recognises amounts below one that are written ".50" or "–.50".
func (r runes) startsFraction(i int) bool {
	if isDigit(r.at(i-1)) || unicode.IsLetter(r.at(i-1)) {
		return false
	}
	if isDash(r[i]) {
		i++
	}
	return r.at(i) == '.' && isDigit(r.at(i+1))
}

// number reads the number that starts at i, and returns where it ends.
func (r runes) number(i int) (token, int) {
	if isDash(r[i]) {
		i++
	}
	text := make([]byte, 0, 16)
	marked := false
scan:
	for ; i < len(r); i++ {
		switch c := r[i]; {
		case isDigit(c):
			text = append(text, byte(c))
		case isMark(c) && isDigit(r.at(i+1)):
			text, marked = append(text, byte(c)), true
		case strings.ContainsRune("'’‘`´ʼ", c) && isDigit(r.at(i+1)),
			unicode.IsSpace(c) && !marked && r.digitsAt(i+1) == 3:
			text = append(text, '\'')
		default:
			break scan
		}
	}
	t := token{kind: numberToken, text: string(text), meaning: noMeaning}
	if isMark(r.at(i)) && isDash(r.at(i+1)) && !isDigit(r.at(i+2)) {
		t.whole = true
		for i++; isDash(r.at(i)); {
			i++
		}
	}
	return t, i
}
