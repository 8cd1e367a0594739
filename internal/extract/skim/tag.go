package skim

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Tag is a start tag. It is valid only during the call that it is passed to;
// the strings that its methods return are copies.
type Tag struct {
	kind
	name        []byte
	source      []byte
	attrs       []attribute // those that attributeRole knows, first of each name
	roles       role
	attrCount   int
	selfClosing bool
	text        []byte
}

type attribute struct {
	key    []byte
	quoted []byte // as in the page
}

// role says why an attribute is kept.
type role uint8

const (
	plainAttr   role = 1 << iota
	contentAttr      // gives a property's value in place of the text
	itemScope
	itemProp
	rdfaType
	rdfaProperty
	rdfaContext
	rdfaLink
)

func attributeRole(key []byte) role {
	switch string(key) {
	case "id", "href", "src", "data", "value", "datetime", "type", "name", "http-equiv", "required", "lang", "hreflang",
		"itemtype", "itemid", "itemref":
		return plainAttr
	case "content":
		return contentAttr
	case "itemscope":
		return itemScope
	case "itemprop":
		return itemProp
	case "typeof":
		return rdfaType
	case "property":
		return rdfaProperty
	case "vocab", "prefix", "resource", "about":
		return rdfaContext
	case "rel":
		return rdfaLink
	}
	return 0
}

// Atom returns the tag's name.
func (t *Tag) Atom() atom.Atom { return t.atom }

// Source returns the tag as the page spells it, apart from letter case.
func (t *Tag) Source() string { return string(t.source) }

// Text returns the content of a raw text element such as <script>.
func (t *Tag) Text() string { return withLineFeeds(t.text) }

// Attr returns the decoded value of href, name, content, rel, type, http-equiv, lang,
// hreflang or an attribute of Microdata or RDFa. Other attributes are not kept.
func (t *Tag) Attr(key string) (value string, ok bool) {
	raw, ok := t.quoted(key)
	if !ok {
		return "", false
	}
	return Unescape(withLineFeeds(unquote(raw))), true
}

// withLineFeeds ends lines as an HTML parser does.
func withLineFeeds(text []byte) string {
	if bytes.IndexByte(text, '\r') < 0 {
		return string(text)
	}
	return strings.ReplaceAll(strings.ReplaceAll(string(text), "\r\n", "\n"), "\r", "\n")
}

func (t *Tag) quoted(key string) ([]byte, bool) {
	for i := range t.attrs {
		if string(t.attrs[i].key) == key {
			return t.attrs[i].quoted, true
		}
	}
	return nil, false
}

func (t *Tag) add(key, quoted []byte) {
	t.attrCount++
	if role := attributeRole(key); role != 0 {
		if _, repeated := t.quoted(string(key)); !repeated {
			t.attrs = append(t.attrs, attribute{key, quoted})
			t.roles |= role
		}
	}
}

// Unescape decodes character references as HTML does in attribute values.
// Unlike html.UnescapeString, it leaves "?a=1&copy=2&region=3" alone.
func Unescape(s string) string {
	at := strings.IndexByte(s, '&')
	if at < 0 {
		return s
	}
	var out strings.Builder
	out.Grow(len(s))
	for ; at >= 0; at = strings.IndexByte(s, '&') {
		out.WriteString(s[:at])
		end := at + 1
		for end < len(s) && (isAlphanumeric(s[end]) || s[end] == '#' && end == at+1) {
			end++
		}
		beforeEquals := end < len(s) && s[end] == '='
		if end < len(s) && s[end] == ';' {
			end++
		}
		out.WriteString(unescapeReference(s[at:end], beforeEquals))
		s = s[end:]
	}
	out.WriteString(s)
	return out.String()
}

func unescapeReference(reference string, beforeEquals bool) string {
	switch {
	case reference == "&amp;":
		return "&"
	case strings.HasPrefix(reference, "&#"):
		return html.UnescapeString(reference)
	case beforeEquals:
		return reference
	}
	decoded := html.UnescapeString(reference)
	if last := len(decoded) - 1; last > 0 && decoded[last] == reference[len(reference)-1] {
		return reference // only the start of the name is an entity
	}
	return decoded
}

func isLetter(c byte) bool       { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isAlphanumeric(c byte) bool { return isLetter(c) || '0' <= c && c <= '9' }
