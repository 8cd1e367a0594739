// Package jsonrepair mends the mistakes that page templates make in JSON.
//
// It takes linear time and never completes text that is cut off: a price that
// ends after "19" may have been 199.
package jsonrepair

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Repair returns text as a JSON array of its top-level values. The result is
// not valid JSON if text was beyond repair.
func Repair(text string) string {
	if !strings.Contains(text, `"`) {
		text = strings.ReplaceAll(text, "&quot;", `"`)
	}
	r := repairer{rest: text, out: append(make([]byte, 0, len(text)+16), '[')}
	for r.skipFiller(); r.rest != ""; r.skipFiller() {
		switch c := r.rest[0]; {
		case c == '{' || c == '[':
			r.separate()
			r.open = append(r.open, c)
			r.copyByte()
		case len(r.open) == 0:
			if c != ';' && c != ',' && c != '}' && c != ']' {
				return ""
			}
			r.rest = r.rest[1:]
		case c == '}' || c == ']':
			r.fillMissingValue()
			r.open = r.open[:len(r.open)-1]
			r.copyByte()
		case c == ',':
			r.fillMissingValue()
			r.rest = r.rest[1:] // separate puts commas where they belong
		case c == ':':
			r.copyByte()
		case c == '"' || c == '\'':
			r.separate()
			r.quoted()
		default:
			r.separate()
			r.bare()
		}
	}
	if len(r.open) > 0 {
		return string(r.out)
	}
	return string(append(r.out, ']'))
}

type repairer struct {
	rest string
	out  []byte
	open []byte // the brackets not yet closed
}

const space = " \t\r\n"

func (r *repairer) last() byte { return r.out[len(r.out)-1] }

func (r *repairer) copyByte() {
	r.out, r.rest = append(r.out, r.rest[0]), r.rest[1:]
}

func (r *repairer) separate() {
	if c := r.last(); c != '[' && c != '{' && c != ':' {
		r.out = append(r.out, ',')
	}
}

func (r *repairer) fillMissingValue() {
	if r.last() == ':' {
		r.out = append(r.out, "null"...)
	}
}

// skipFiller passes white space, comments, and CDATA or comment wrappers.
func (r *repairer) skipFiller() {
	for before := -1; before != len(r.rest); {
		before = len(r.rest)
		r.rest = strings.TrimLeftFunc(r.rest, func(c rune) bool { return c <= ' ' || c == '\u00a0' || c == '\ufeff' })
		if len(r.open) == 0 {
			for _, wrapper := range [...]string{"<![CDATA[", "]]>", "-->"} {
				r.rest = strings.TrimPrefix(r.rest, wrapper)
			}
		}
		if comment, ok := strings.CutPrefix(r.rest, "<!--"); ok {
			if r.rest = strings.TrimLeft(comment, space); !startsWithAny(r.rest, "{[") {
				_, r.rest, _ = strings.Cut(comment, "-->")
			}
		} else if comment, ok := strings.CutPrefix(r.rest, "/*"); ok {
			_, r.rest, _ = strings.Cut(comment, "*/")
		} else if comment, ok := strings.CutPrefix(r.rest, "//"); ok {
			if r.rest = strings.TrimLeft(comment, space); !strings.HasPrefix(r.rest, "<![CDATA[") {
				_, r.rest, _ = strings.Cut(comment, "\n")
			}
		}
	}
}

func (r *repairer) inObject() bool { return r.open[len(r.open)-1] == '{' }
func (r *repairer) atKey() bool    { return r.inObject() && r.last() != ':' }

// quoted copies a string, escaping what should have been escaped.
func (r *repairer) quoted() {
	quote, isKey := r.rest[0], r.atKey()
	r.out = append(r.out, '"')
	for r.rest = r.rest[1:]; r.rest != ""; r.rest = r.rest[1:] {
		switch c, next := r.rest[0], r.rest[1:]; {
		case c == quote && (isKey || r.endsValue(next)):
			r.out, r.rest = append(r.out, '"'), next
			return
		case c == '\\' && isEscape(next):
			r.copyByte()
			r.out = append(r.out, next[0])
		case c == '\\' && startsWithAny(next, "'"):
			r.out, r.rest = append(r.out, '\''), next
		case c == '\\' || c == '"':
			r.out = append(r.out, '\\', c)
		case c < ' ':
			r.out = fmt.Appendf(r.out, `\u%04x`, c)
		default:
			r.out = append(r.out, c)
		}
	}
}

func isEscape(s string) bool {
	return startsWithAny(s, `"\/bfnrt`) || len(s) > 4 && s[0] == 'u' && strings.Trim(s[1:5], "0123456789abcdefABCDEF") == ""
}

// endsValue tells a closing quote from one inside the text by what follows it.
func (r *repairer) endsValue(after string) bool {
	next := strings.TrimLeft(after, space)
	onNewLine := strings.Contains(after[:len(after)-len(next)], "\n")
	next, comma := strings.CutPrefix(next, ",")
	next = strings.TrimLeft(next, space+",")
	switch {
	case next == "" || startsWithAny(next, "}]"):
		return true
	case strings.HasPrefix(next, "/*") || strings.HasPrefix(next, "<!--"):
		return true
	case strings.HasPrefix(next, "//"):
		return comma || startsWithAny(after, space)
	case r.inObject():
		return startsWithKey(next) && (comma || onNewLine || next[0] == '"')
	}
	return (comma || onNewLine) && startsWithAny(next, `"'{[-0123456789`) ||
		comma && (strings.HasPrefix(next, "null") || strings.HasPrefix(next, "true") || strings.HasPrefix(next, "false"))
}

// startsWithKey looks a short way ahead for a name and a colon.
func startsWithKey(s string) bool {
	const longestKey = 100
	s = s[:min(len(s), longestKey)]
	if startsWithAny(s, `"'`) {
		key, rest, _ := strings.Cut(s[1:], s[:1])
		return !strings.Contains(key, ",") && startsWithAny(strings.TrimLeft(rest, space), ":")
	}
	key, _, found := strings.Cut(s, ":")
	return found && !strings.ContainsAny(strings.TrimRight(key, space), space+`"',`)
}

// bare copies a number or literal, and puts any other unquoted text in quotes.
func (r *repairer) bare() {
	isKey := r.atKey()
	end := 1
	for ; end < len(r.rest); end++ {
		c, next := r.rest[end], r.rest[end+1:]
		if c == ',' && !isKey && r.inObject() && startsWithAny(next, "0123456789") {
			continue // a decimal comma: 19,90 must not become 19
		}
		if strings.IndexByte(",}]\n\"", c) >= 0 || isKey && c == ':' ||
			c == ' ' && (strings.HasPrefix(next, "//") || strings.HasPrefix(next, "/*")) {
			break
		}
	}
	word := []byte(strings.TrimSpace(r.rest[:end]))
	r.rest = r.rest[end:]
	if string(word) == "undefined" {
		word = []byte("null")
	}
	if isKey || !json.Valid(word) {
		word, _ = json.Marshal(string(word)) // a string always marshals
	}
	r.out = append(r.out, word...)
}

func startsWithAny(s, chars string) bool { return s != "" && strings.IndexByte(chars, s[0]) >= 0 }
