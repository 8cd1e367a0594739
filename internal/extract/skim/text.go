package skim

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

var (
	endsName = [256]bool{' ': true, '\t': true, '\n': true, '\f': true, '\r': true, '/': true, '>': true}
	endsKey  = [256]bool{' ': true, '\t': true, '\n': true, '\f': true, '\r': true, '/': true, '>': true, '=': true}
)

// nextMarkup returns where the text that starts at from ends.
func nextMarkup(page []byte, from int) int {
	for {
		// Most tags follow another at once.
		if from < len(page) && page[from] == '<' {
			from++
		} else if length := bytes.IndexByte(page[from:], '<'); length >= 0 {
			from += length + 1
		} else {
			return len(page)
		}
		if from == len(page) {
			return from
		}
		if c := page[from]; isLetter(c) || c == '/' && from+1 < len(page) || c == '!' || c == '?' {
			return from - 1
		}
	}
}

// lengthThrough returns the length of b up to the end of mark, or all of it.
func lengthThrough(b []byte, mark string) int {
	if at := bytes.Index(b, []byte(mark)); at >= 0 {
		return at + len(mark)
	}
	return len(b)
}

func commentLength(b []byte) int {
	for end := len("<!--"); ; {
		end += lengthThrough(b[end:], ">")
		if end == len(b) || bytes.HasSuffix(b[:end], []byte("-->")) || bytes.HasSuffix(b[len("<!--"):end], []byte("--!>")) {
			return end
		}
	}
}

// rawTextLength finds the end tag of a raw text element.
func rawTextLength(b []byte, t *Tag) int {
	if t.atom == atom.Plaintext {
		return len(b)
	}
	for at := 0; ; {
		at += lengthThrough(b[at:], "<")
		switch rest := b[at:]; {
		case len(rest) == 0:
			return at
		case startsWithEndTag(rest, t.name):
			return at - 1
		case t.atom == atom.Script && bytes.HasPrefix(rest, []byte("!--")):
			at += scriptCommentLength(rest, t.name)
		}
	}
}

// scriptCommentLength returns how far a "<!--" in a script reaches: to "-->"
// or to the script's end tag. A "<script" in it takes one end tag for itself.
func scriptCommentLength(b, script []byte) int {
	nested := false
	for at, c := range b {
		switch {
		case c == '>' && bytes.HasSuffix(b[:at], []byte("--")):
			return at
		case c != '<':
		case startsWithName(b[at+1:], script):
			nested = true
		case startsWithEndTag(b[at+1:], script):
			if !nested {
				return at
			}
			nested = false
		}
	}
	return len(b)
}

func startsWithEndTag(b, name []byte) bool {
	return len(b) > 0 && b[0] == '/' && startsWithName(b[1:], name)
}

func startsWithName(b, name []byte) bool {
	return len(b) > len(name) && endsName[b[len(name)]] && bytes.EqualFold(b[:len(name)], name)
}
