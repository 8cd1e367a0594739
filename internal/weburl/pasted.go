package weburl

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

const (
	openingMarks = `<([{"'“„‘‚«»‹›` + "`"
	closingMarks = `>}"'”“’‘«»‹›.,;:!?…。、` + "`"
)

// trimPasted drops what a sentence puts around an address: brackets, quotes and
// the punctuation after it. Brackets that belong to the address stay.
func trimPasted(s string) string {
	s = trimTyped(s)
	if _, link, isMarkdown := strings.Cut(s, "]("); isMarkdown && strings.HasPrefix(s, "[") {
		s = link
	}
	s = strings.TrimLeftFunc(s, func(r rune) bool {
		return strings.ContainsRune(openingMarks, r) && (r != '[' || !bracketedAddress.MatchString(strings.TrimLeft(s, `<("'`)))
	})
	unopened := map[rune]int{')': strings.Count(s, ")") - strings.Count(s, "("), ']': strings.Count(s, "]") - strings.Count(s, "[")}
	for {
		last, size := utf8.DecodeLastRuneInString(s)
		if unopened[last] <= 0 && !strings.ContainsRune(closingMarks, last) && !isBlank(last) || endsInMeaningfulMark(s) {
			return s
		}
		s = s[:len(s)-size]
		unopened[last]--
	}
}

var bracketedAddress = regexp.MustCompile(`^\[[0-9a-fA-F.]*:[0-9a-fA-F:.]*\]`)

// endsInMeaningfulMark spares the address 2001:db8::, and example.ch/?, which
// without its mark would be the whole site.
func endsInMeaningfulMark(s string) bool {
	if before, found := strings.CutSuffix(s, "/?"); found {
		return !strings.Contains(strings.Replace(before, "://", "", 1), "/")
	}
	return strings.HasSuffix(s, "::")
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

// HostIn returns the host in what is pasted from a message, or "": a URL, a name
// or a mail address, bare or as in "Name <address>". isName says that the text
// is no more than a name, and so may be the start or end of a longer one.
func HostIn(text string) (host string, isName bool) {
	if start := strings.LastIndex(text, "<"); start >= 0 {
		text, _, _ = strings.Cut(text[start+1:], ">")
	}
	text = trimPasted(text)
	isName = !strings.ContainsAny(text, "@/")
	if !strings.Contains(text, "/") {
		text, _, _ = strings.Cut(text[strings.LastIndex(text, "@")+1:], "?")
	}
	if host, _ = ParseHost(text); !strings.ContainsAny(text, ".:") {
		return "", isName
	}
	return host, isName
}

// ReadableHost returns an international name as people write it.
func ReadableHost(host string) string {
	if name, err := idna.Display.ToUnicode(host); err == nil && strings.Contains(host, "xn--") {
		return name
	}
	return host
}

var escapedNonASCII = regexp.MustCompile(`(%[89A-F][0-9A-F])+`)

// ReadablePath unescapes the letters in a path or URL. What could hide or reorder text stays escaped.
func ReadablePath(path string) string {
	return escapedNonASCII.ReplaceAllStringFunc(path, func(escaped string) string {
		text, _ := url.PathUnescape(escaped)
		if strings.ContainsFunc(text, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }) {
			return escaped
		}
		return text
	})
}
