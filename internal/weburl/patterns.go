package weburl

import (
	"errors"
	"fmt"
	"strings"
)

// Patterns is a list of include or exclude patterns. The zero value matches nothing.
//
// As in robots.txt, * stands for anything and a final $ for the end of the URL.
// A final ^ stands for the end of a word: the end of the URL or one of / ? & ; = and the dot.
// A pattern that starts with / is matched from the start of the path, one that
// starts with http:// or https:// against the whole URL, and any other anywhere
// in path and query. Letter case is ignored.
type Patterns struct {
	list []pattern
}

type pattern struct {
	text     string
	wholeURL bool
	pieces   []string // the text between the stars; the first is "" if it may start anywhere
	end      byte     // '$', '^' or 0
}

// CompilePatterns prepares patterns for matching. An error names the pattern.
func CompilePatterns(texts []string) (Patterns, error) {
	var patterns Patterns
	for _, text := range texts {
		p, err := compilePattern(text)
		if err != nil {
			return Patterns{}, fmt.Errorf("pattern %q: %w", Redact(text), err)
		}
		patterns.list = append(patterns.list, p)
	}
	return patterns, nil
}

func compilePattern(text string) (pattern, error) {
	p := pattern{text: text}
	body := strings.TrimSpace(text)
	if strings.HasSuffix(body, "$") || strings.HasSuffix(body, "^") {
		body, p.end = body[:len(body)-1], body[len(body)-1]
	}
	scheme, authority, rest, absolute := URL{}.splitAuthority(body)
	switch {
	case body == "":
		return p, errors.New("it is empty")
	case len(body) > MaxLength:
		return p, ErrTooLong
	case strings.ContainsAny(body, `^\`):
		return p, errors.New("patterns are not regular expressions: use * for anything and a final $ for the end")
	case strings.Contains(body, "#"):
		return p, errors.New("URLs are matched without their #fragment")
	case absolute && strings.Contains(authority, "*"):
		p.wholeURL = true
	case absolute:
		origin, err := Parse(scheme + "://" + authority)
		if err != nil {
			return p, err
		}
		p.wholeURL, body = true, origin.String()+strings.TrimPrefix(rest, "/")
	case body[0] != '/':
		body = "*" + body
	}
	for piece := range strings.SplitSeq(body, "*") {
		p.pieces = append(p.pieces, foldCase(piece))
	}
	return p, nil
}

// Empty reports whether there are no patterns.
func (ps Patterns) Empty() bool { return len(ps.list) == 0 }

// Match returns the first pattern that matches u, as it was written.
func (ps Patterns) Match(u URL) (pattern string, ok bool) {
	if ps.Empty() {
		return "", false
	}
	pathQuery := foldCase(u.PathQuery())
	for i := range ps.list {
		p, subject := &ps.list[i], pathQuery
		if p.wholeURL {
			subject = foldCase(u.Origin()) + pathQuery
		}
		if p.matches(subject) {
			return p.text, true
		}
	}
	return "", false
}

func (p *pattern) matches(s string) bool {
	s, ok := strings.CutPrefix(s, p.pieces[0])
	last := len(p.pieces) - 1
	if !ok || last == 0 {
		return ok && p.mayEndBefore(s)
	}
	for _, piece := range p.pieces[1:last] {
		if _, s, ok = strings.Cut(s, piece); !ok {
			return false
		}
	}
	for piece := p.pieces[last]; ; {
		i := strings.Index(s, piece)
		if i < 0 || p.mayEndBefore(s[i+len(piece):]) {
			return i >= 0
		}
		s = s[i+1:]
	}
}

func (p *pattern) mayEndBefore(rest string) bool {
	return p.end == 0 || rest == "" || p.end == '^' && strings.IndexByte("/?&;=.", rest[0]) >= 0
}

// foldCase normalises escapes and lowers the case. Letters beyond ASCII are
// decoded, so that they are lowered too.
func foldCase(s string) string {
	if s = escape(s, &keptInPatterns); !strings.Contains(s, "%") {
		return strings.ToLower(s)
	}
	decoded := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c := s[i]
		if escaped, ok := escapeAt(s, i); ok && escaped >= 0x80 {
			c = escaped
			i += 2
		}
		decoded = append(decoded, c)
	}
	return strings.ToLower(string(decoded))
}
