package weburl

import (
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"
)

type byteSet [256]bool

const (
	lowerCase       = "abcdefghijklmnopqrstuvwxyz"
	upperCase       = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits          = "0123456789"
	unreservedChars = lowerCase + upperCase + digits + "-._~"
)

var (
	letters     = setOf(lowerCase + upperCase)
	schemeBytes = setOf(lowerCase + upperCase + digits + "+-.")
	labelBytes  = setOf(lowerCase + digits + "-_")
	unreserved  = setOf(unreservedChars)

	// What both browsers and net/url leave unescaped.
	keptInPath  = setOf(unreservedChars + "!$&'()*+,;=:@/[]")
	keptInQuery = setOf(unreservedChars + "!$&()*+,;=:@/[]?\\^`{|}")
	// The delimiters, which mean something else once escaped.
	keptInPatterns = setOf(unreservedChars + "!&()+,;=:@/?")
	// Those, and the marks that search engines do not equate with their escapes.
	keptInMatch = setOf(unreservedChars + "!&()+,;=:@/?\\^`{|}")
)

func setOf(members string) (set byteSet) {
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

func (set *byteSet) holdsAll(s string) bool {
	for i := range len(s) {
		if !set[s[i]] {
			return false
		}
	}
	return true
}

// MatchForm spells a path and query, or a literal part of a pattern, in the one
// way in which the two are compared (RFC 9309, section 2.2.2). Unreserved
// characters are bare, delimiters and \^`{|} stay as written, and all else is
// escaped in upper case, including * and $.
func MatchForm(s string) string { return escape(s, &keptInMatch) }

// EscapeBytes escapes each byte beyond ASCII, as browsers do in a Location header,
// whose encoding nobody knows.
func EscapeBytes(s string) string {
	var text strings.Builder
	for i := range len(s) {
		if s[i] < utf8.RuneSelf {
			text.WriteByte(s[i])
		} else {
			fmt.Fprintf(&text, "%%%02X", s[i])
		}
	}
	return text.String()
}

func escape(s string, kept *byteSet) string {
	if kept.holdsAll(s) {
		return s
	}
	return string(appendEscaped(make([]byte, 0, len(s)+16), s, kept))
}

// appendEscaped escapes the bytes that are not kept, a stray % among them, and
// normalises the escapes that are there.
func appendEscaped(dst []byte, s string, kept *byteSet) []byte {
	const upperHex = "0123456789ABCDEF"
	for i := 0; i < len(s); i++ {
		c := s[i]
		bare := kept[c]
		if c == '%' {
			if decoded, ok := escapeAt(s, i); ok {
				c, bare = decoded, unreserved[decoded]
				i += 2
			}
		}
		if bare {
			dst = append(dst, c)
		} else {
			dst = append(dst, '%', upperHex[c>>4], upperHex[c&15])
		}
	}
	return dst
}

// escapeAt decodes the escape at s[i], if there is one.
func escapeAt(s string, i int) (byte, bool) {
	if s[i] != '%' || i+2 >= len(s) {
		return 0, false
	}
	var decoded [1]byte
	_, err := hex.Decode(decoded[:], []byte{s[i+1], s[i+2]})
	return decoded[0], err == nil
}
