package skim

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// Watcher follows a page's elements and text during the pass. Depth counts the
// elements around them, without <html> and <body>, so a call ends every element
// that was opened at its depth or deeper. Calls stop where the page passes a limit.
type Watcher interface {
	// Begin gives the page, which the spans of the later calls refer to.
	Begin(page []byte)
	// Element is a start tag, written or implied.
	Element(name atom.Atom, tag Span, depth int)
	// Text is text with its character references, or a raw text element's content.
	Text(text Span, depth int)
}

// Span is a part of the page, in bytes.
type Span struct{ Start, End int32 }

// Watch shows page to w, and fails if the page passes a limit before its end.
func Watch(page []byte, w Watcher) error {
	s := scanners.Get().(*scanner)
	defer s.release()
	s.scan(page, false, func(*Tag) {}, w)
	return s.tree.err
}

// span locates a part of the scanner's copy of the page. Anything else is empty.
func (r *tree) span(part []byte) Span {
	if len(part) == 0 {
		return Span{}
	}
	start := cap(r.page) - cap(part)
	return Span{int32(start), int32(start + len(part))} //nolint:gosec // far larger pages are refused before they are read
}

func (r *tree) showElement(t *Tag) {
	if r.watcher == nil {
		return
	}
	name := t.atom
	if name == 0 {
		name = atom.Lookup(t.name)
	}
	r.watcher.Element(name, r.span(t.source), len(r.open)-1)
}

func (r *tree) showText(text []byte) {
	if r.watcher != nil && r.err == nil {
		r.watcher.Text(r.span(text), len(r.open)-1)
	}
}

// Attributes yields the names and undecoded values of a start tag's attributes.
// Names keep the page's letter case.
func Attributes(tag []byte) func(yield func(key, value []byte) bool) {
	return func(yield func(key, value []byte) bool) {
		at := 0
		for at < len(tag) && !endsName[tag[at]] {
			at++
		}
		for at < len(tag) {
			if endsName[tag[at]] {
				at++
				continue
			}
			keyEnd := at + 1
			for keyEnd < len(tag) && !endsKey[tag[keyEnd]] {
				keyEnd++
			}
			key := tag[at:keyEnd]
			var quoted []byte
			quoted, at = readValue(tag, keyEnd)
			if !yield(key, unquote(quoted)) {
				return
			}
		}
	}
}

// readValue reads what follows an attribute's name, and returns its end.
func readValue(page []byte, keyEnd int) (quoted []byte, end int) {
	at := skipSpace(page, keyEnd)
	if at == len(page) || page[at] != '=' {
		return nil, at
	}
	at = skipSpace(page, at+1)
	end = at
	if at < len(page) && (page[at] == '"' || page[at] == '\'') {
		length := bytes.IndexByte(page[at+1:], page[at])
		if length < 0 {
			return nil, len(page)
		}
		end += length + 2
	} else {
		for end < len(page) && (!endsName[page[end]] || page[end] == '/') {
			end++
		}
	}
	return page[at:end], end
}

func unquote(value []byte) []byte {
	if len(value) >= 2 && (value[0] == '"' || value[0] == '\'') {
		return value[1 : len(value)-1]
	}
	return value
}
