package offer

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

type tokenKind int

const (
	noToken tokenKind = iota
	numberToken
	wordToken
	signToken
)

// token is a number, a word or a single sign of a short text.
type token struct {
	kind    tokenKind
	text    string // words in lower case; numbers with ' for each space or apostrophe
	capital bool   // a word without small letters
	glued   bool   // no space stands before it
	whole   bool   // a number closed by a dash, as in "49.–"
}

type tokens []token

// at returns the zero token outside the list, so that looking around needs no checks.
func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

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

func tokenize(text string) tokens {
	r := runes(norm.NFC.String(text))
	ts := make(tokens, 0, 4)
	for i := 0; i < len(r); {
		t, end := token{kind: signToken}, i+1
		switch {
		case unicode.IsSpace(r[i]) || unicode.Is(unicode.Cf, r[i]):
			i++
			continue
		case isDigit(r[i]) || r.startsFraction(i):
			t, end = r.number(i)
		case unicode.IsLetter(r[i]):
			for unicode.IsLetter(r.at(end)) {
				end++
			}
			word := string(r[i:end])
			t = token{kind: wordToken, text: strings.ToLower(word), capital: word == strings.ToUpper(word)}
			if r.at(end) == '.' { // an abbreviation's point, which is no decimal mark in "Fr.50"
				end++
			}
		case isDash(r[i]):
			t.text = "-"
		default:
			t.text = string(r[i])
		}
		t.glued = i > 0 && !unicode.IsSpace(r[i-1])
		ts, i = append(ts, t), end
	}
	return ts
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
	var text []byte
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
	t := token{kind: numberToken, text: string(text)}
	if isMark(r.at(i)) && isDash(r.at(i+1)) && !isDigit(r.at(i+2)) {
		t.whole = true
		for i++; isDash(r.at(i)); {
			i++
		}
	}
	return t, i
}
