// Package skim reads an HTML page in one pass, without building a tree. It
// shows each start tag to its caller, and cuts the page down to what Microdata
// and RDFa need, so that only this part has to be parsed into a DOM.
package skim

import (
	"bytes"
	"sync"
)

// Items calls visit for every start tag of page, whatever limit it passes. It
// returns HTML that parses into the same Microdata and RDFa items as the page,
// or "" if there are none. It fails if that would be too costly to parse.
// The watcher may be nil.
func Items(page []byte, visit func(*Tag), watcher Watcher) (string, error) {
	s := scanners.Get().(*scanner)
	defer s.release()
	s.scan(page, false, visit, watcher)
	if !s.tree.hasItems {
		return "", nil
	}
	if s.tree.err != nil {
		return "", s.tree.err
	}
	return string(s.tree.out), nil
}

// Check fails if page would be too costly to parse into a full DOM.
func Check(page []byte) error {
	s := scanners.Get().(*scanner)
	defer s.release()
	s.scan(page, true, func(*Tag) {}, nil)
	return s.tree.err
}

// scanner finds a page's tags and attributes as HTML's tokenizer does. The
// lexers at hand are slower, since they look at text and values byte by byte,
// or depart from HTML in ways that would hide a meta tag (tdewolff/parse skips
// from "<svg/>" or "<!-->" to the end of the page).
type scanner struct {
	page  []byte // a copy, since names are put in lower case in place
	kinds *kindTable
	tag   Tag
	tree  tree
}

var scanners = sync.Pool{New: func() any { return &scanner{kinds: kinds()} }}

func (s *scanner) release() {
	const largestPooled = 4 << 20
	s.tree.watcher = nil
	if cap(s.page) <= largestPooled {
		scanners.Put(s)
	}
}

func (s *scanner) scan(page []byte, whole bool, visit func(*Tag), watcher Watcher) {
	s.page = append(s.page[:0], page...)
	s.tree.reset(s.page, whole, watcher)
	if watcher != nil {
		watcher.Begin(page)
	}

	for at := 0; at < len(s.page); {
		open := nextMarkup(s.page, at)
		if open > at {
			s.tree.text(s.page[at:open])
		}
		if open == len(s.page) {
			return
		}
		at = s.markup(open, visit)
	}
}

// markup reads the tag, comment or declaration at open and returns its end.
func (s *scanner) markup(open int, visit func(*Tag)) int {
	rest := s.page[open:]
	switch {
	case isLetter(rest[1]):
		end, complete := s.readTag(open, open+1)
		if !complete {
			return end
		}
		t := &s.tag
		t.kind = s.kinds.of(t.name)
		if foreign := s.tree.start(t); t.is(rawText) && !foreign {
			t.text = s.page[end : end+rawTextLength(s.page[end:], t)]
			end += len(t.text)
			s.tree.rawText(t)
		}
		visit(t)
		return end
	case rest[1] == '/' && len(rest) > 2 && isLetter(rest[2]):
		end, complete := s.readTag(open, open+2)
		if complete && !s.tree.endCurrent(s.tag.name) {
			s.tree.end(s.tag.name, s.kinds.of(s.tag.name))
		}
		return end
	case bytes.HasPrefix(rest, []byte("<!--")):
		s.tree.comment()
		return open + commentLength(rest)
	case s.tree.err == nil && s.tree.current().foreign && bytes.HasPrefix(rest, []byte("<![CDATA[")):
		length := lengthThrough(rest, "]]>")
		s.tree.text(rest[:length])
		return open + length
	}
	length := lengthThrough(rest, ">")
	s.tree.declaration(rest[:length])
	return open + length
}

// readTag fills s.tag. A tag that the page cuts off is not complete.
func (s *scanner) readTag(open, nameStart int) (end int, complete bool) {
	page, t := s.page, &s.tag
	at := lowerUntil(page, nameStart, &endsName)
	t.name, t.attrs, t.text = page[nameStart:at], t.attrs[:0], nil
	t.roles, t.attrCount, t.selfClosing = 0, 0, false
	for at < len(page) {
		switch c := page[at]; {
		case c == '>':
			t.source = page[open : at+1]
			return at + 1, true
		case endsName[c]:
			at, t.selfClosing = at+1, c == '/'
		default:
			at, t.selfClosing = t.readAttribute(page, at), false
		}
	}
	return len(page), false
}

// readAttribute adds the attribute at start, and returns its end.
func (t *Tag) readAttribute(page []byte, start int) int {
	from := start
	if page[from] == '=' {
		from++ // as the first character it belongs to the name
	}
	keyEnd := lowerUntil(page, from, &endsKey)
	quoted, end := readValue(page, keyEnd)
	t.add(page[start:keyEnd], quoted)
	return end
}

// lowerUntil puts a name in lower case, and returns its end.
func lowerUntil(page []byte, at int, ends *[256]bool) int {
	for ; at < len(page) && !ends[page[at]]; at++ {
		if c := page[at]; 'A' <= c && c <= 'Z' {
			page[at] = c | 0x20
		}
	}
	return at
}

func skipSpace(page []byte, at int) int {
	for at < len(page) && page[at] <= ' ' && endsName[page[at]] {
		at++
	}
	return at
}
