// Package skim reads an HTML page in one pass, without building a tree. It
// shows each start tag to its caller, and cuts the page down to what Microdata
// and RDFa need, so that only this part has to be parsed into a DOM.
package skim

import (
	"bytes"
	"sync"

	"github.com/tdewolff/parse/v2"
	lex "github.com/tdewolff/parse/v2/html"
)

// Items calls visit for every start tag of page, whatever limit it passes. It
// returns HTML that parses into the same Microdata and RDFa items as the page,
// or "" if there are none. It fails if that would be too costly to parse.
func Items(page []byte, visit func(*Tag)) (string, error) {
	s := scanners.Get().(*scanner)
	defer s.release()
	s.scan(page, false, visit)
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
	s.scan(page, true, func(*Tag) {})
	return s.tree.err
}

// scanner finds a page's tags. The lexer reads their attributes. It is not
// left to find the tags too, because it departs from HTML in ways that would
// hide a meta tag (it skips from "<svg/>" or "<!-->" to the end of the page),
// and because bytes.IndexByte crosses text and scripts many times faster.
type scanner struct {
	page  []byte // a copy, since names are put in lower case in place
	input *parse.Input
	inTag lex.Lexer // a lexer that has just read a tag's name
	kinds map[string]kind
	tag   Tag
	tree  tree
}

var scanners = sync.Pool{New: func() any { return &scanner{kinds: kinds()} }}

func (s *scanner) release() {
	const largestPooled = 4 << 20
	if cap(s.page) <= largestPooled {
		scanners.Put(s)
	}
}

func (s *scanner) scan(page []byte, whole bool, visit func(*Tag)) {
	const primer = "<a "
	s.page = append(append(append(s.page[:0], primer...), page...), 0)
	s.page = s.page[:len(s.page)-1] // the lexer wants room for a closing NUL
	s.input = parse.NewInputBytes(s.page)
	s.inTag = *lex.NewLexer(s.input)
	s.inTag.Next()
	s.tree.reset(len(page), whole)

	for at := len(primer); at < len(s.page); {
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
		t.kind = s.kinds[string(t.name)]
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
			s.tree.end(s.tag.name, s.kinds[string(s.tag.name)])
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
	page := s.page
	for end = nameStart; end < len(page) && !endsName[page[end]]; end++ {
		if c := page[end]; 'A' <= c && c <= 'Z' {
			page[end] = c | 0x20
		}
	}
	t := &s.tag
	t.name, t.attrs, t.text = page[nameStart:end], t.attrs[:0], nil
	t.roles, t.attrCount, t.selfClosing = 0, 0, false
	if end < len(page) && page[end] == '>' {
		t.source = page[open : end+1]
		return end + 1, true
	}

	s.input.Move(end - s.input.Offset())
	s.input.Skip()
	lexer := s.inTag
	for {
		switch token, _ := lexer.Next(); token {
		case lex.AttributeToken:
			// In HTML a slash parts attributes as a space does.
			key := lexer.AttrKey()
			for slash := bytes.IndexByte(key, '/'); slash >= 0; slash = bytes.IndexByte(key, '/') {
				t.add(key[:slash], nil)
				key = key[slash+1:]
			}
			t.add(key, lexer.AttrVal())
		case lex.StartTagCloseToken, lex.StartTagVoidToken:
			t.selfClosing = token == lex.StartTagVoidToken
			t.source = page[open:s.input.Offset()]
			return s.input.Offset(), true
		default:
			return len(page), false
		}
	}
}
