package plans

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// word is a run of letters, or a number, of a text.
type word struct {
	start, end int
	sense      sense
	unit       bool // it follows "per" or a slash
}

func (w word) is(s sense) bool { return w.sense&s != 0 }

// qualifies reports whether a word may stand beside a price without naming it.
func (w word) qualifies() bool { return w.unit || w.is(qualifying) }

func wordsOf(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		var buffer [48]byte
		unit := false
		for at := 0; at < len(text); {
			w, lower := word{start: at, unit: unit}, buffer[:0]
			for at < len(text) {
				if c := text[at] | 0x20; 'a' <= c && c <= 'z' {
					lower, at = append(lower, c), at+1
					continue
				}
				c, size := utf8.DecodeRuneInString(text[at:])
				if !unicode.IsLetter(c) {
					break
				}
				lower, at = utf8.AppendRune(lower, unicode.ToLower(c)), at+size
			}
			switch {
			case len(lower) > 0:
				w.sense = senseOf(lower)
				// "Pro" is a plan's name far more often than it opens "Pro Person".
				if string(lower) == "pro" && text[w.start] == 'P' && !opensUnit(text[at:]) {
					w.sense = 0
				}
				w.unit = w.unit && (!w.is(audience) || opensPeriod(text[at:]))
				unit = w.is(per)
			case isDigit(text[at]):
				for at < len(text) && isDigit(text[at]) {
					at++
				}
				w.sense = numeral
			default:
				c, size := utf8.DecodeRuneInString(text[at:])
				unit = c == '/' && (at == 0 || text[at-1] == ' ' && !startsUpper(text[min(at+2, len(text)):]) || at+1 < len(text) && !startsUpper(text[at+1:])) || unit && c == ' '
				at += size
				continue
			}
			if w.end = at; !yield(w) {
				return
			}
		}
	}
}

// opensPeriod reports that a period follows, as after the "member" of "per member / month".
func opensPeriod(rest string) bool { return strings.HasPrefix(strings.TrimPrefix(rest, " "), "/") }

func opensUnit(rest string) bool {
	next, _, _ := strings.Cut(strings.TrimPrefix(rest, " "), " ")
	return lexicon.GetLower(next)&(timeUnit|billing) != 0 && !strings.EqualFold(next, "plus")
}

func startsUpper(text string) bool {
	c, _ := utf8.DecodeRuneInString(text)
	return unicode.IsUpper(c)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isAlphanumeric(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }

// gist sums up the words of a text.
type gist struct {
	senses, first sense
	words         int // numbers included
	numbers       int
	naming        int // words that do not merely qualify a price
	specific      int // naming words that no price page could use of itself
}

func (g gist) has(s sense) bool { return g.senses&s != 0 }

// maxGist is how many bytes of a text are summed up.
const maxGist = 300

func gistOf(text string) (g gist) {
	for w := range wordsOf(text[:min(len(text), maxGist)]) {
		if g.words++; g.words == 1 {
			g.first = w.sense
		}
		g.senses |= w.sense
		if w.is(numeral) {
			g.numbers++
		}
		if !w.qualifies() {
			g.naming++
			if !w.is(selling | rubric) {
				g.specific++
			}
		}
	}
	return g
}

// isDuration recognises "12 Monate" and "1 an".
func (g gist) isDuration() bool {
	return g.first&numeral != 0 && g.has(timeUnit) && g.naming == 0
}

// qualifiesOnly reports a text such as "pro Monat" or "inkl. MwSt.".
func (g gist) qualifiesOnly() bool {
	return g.naming == 0 && (g.first&numeral == 0 || g.words == g.numbers || g.has(later|former|leadIn|adverb))
}

// isVariant reports a text that tells for whom or how long, and not what, is sold.
func (g gist) isVariant() bool {
	forWhom := g.first&audience != 0 || g.has(audience|standard) && g.specific == 1
	howLong := g.naming == 0 && g.has(timeUnit|adverb|per|numeral) || g.has(contract) && g.specific <= 2
	howMany := g.first&numeral != 0 && g.has(timeUnit|audience) && g.naming <= 1
	return forWhom || howLong || howMany
}

func (g gist) isBadge() bool {
	return g.has(badge) && g.words <= 4 && (g.specific <= 1 || g.first&(badge|filler) != 0 && g.specific == 2) || g.has(saving) && g.words <= 6 && g.numbers > 0
}

// trim removes the bullets, marks and leaders around a name.
func trim(text string) string {
	text = strings.TrimLeftFunc(text, func(c rune) bool { return !isAlphanumeric(c) && !strings.ContainsRune(`(<>"«„“`, c) })
	text = strings.TrimRightFunc(text, func(c rune) bool { return !isAlphanumeric(c) && !strings.ContainsRune(`)]+%"»“”`, c) })
	if closing := strings.IndexByte(text, ')'); strings.HasPrefix(text, "(") && (closing < 0 || closing == len(text)-1) {
		return strings.TrimSuffix(text[1:], ")")
	}
	return text
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// joined puts the texts that are not empty in a row.
func joined(separator string, texts ...string) string {
	var all string
	for _, text := range texts {
		if all != "" && text != "" {
			all += separator
		}
		all += text
	}
	return all
}

// hasAny reports whether the names of a node contain one of the given parts.
func hasAny(names string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(names, part) {
			return true
		}
	}
	return false
}
