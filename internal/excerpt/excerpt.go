// Package excerpt makes foreign text fit to be quoted in a log or a message.
package excerpt

import (
	"strings"
	"unicode"
)

// Of returns s as one line of valid UTF-8 without control characters. Text
// beyond limit bytes is replaced by an ellipsis.
func Of(s string, limit int) string {
	if len(s) > limit {
		s = strings.ToValidUTF8(s[:limit], "") + "…"
	}
	return strings.Clone(strings.Map(func(r rune) rune {
		if Steers(r) {
			return ' '
		}
		return r
	}, s))
}

// Steers reports whether a character makes a terminal act, or reorder text.
func Steers(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
}
