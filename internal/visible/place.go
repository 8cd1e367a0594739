package visible

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"golang.org/x/net/html/atom"
)

// Place returns a short hash of where a node stands, for offer.Source: the
// landmarks around it, such as <main>, <aside> or <table>, and the tag and first
// class of the three nearest blocks. Positions, digits, further classes and
// inline elements do not count, since order, sales and states change those.
func (p *Page) Place(n int) string {
	const blocks = 3
	hash, named := sha256.New(), 0
	for at := range p.Ancestors(n) {
		tag := p.Nodes[at].Tag
		switch {
		case gapAt(tag) < lineGap:
		case named < blocks && at > 0:
			named++
			class, _ := p.Attr(at, "class")
			first, _, _ := strings.Cut(strings.TrimSpace(class), " ")
			hash.Write(appendWords([]byte("<"+tag.String()+" "), []byte(stem(first))))
		case tag == atom.Main, tag == atom.Aside, tag == atom.Nav, tag == atom.Header, tag == atom.Footer, tag == atom.Table, tag == atom.Dialog:
			hash.Write([]byte("<" + tag.String()))
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
}

// stem cuts a class's modifier off, and the hash that a build tool gave it.
func stem(class string) string {
	class, _, _ = strings.Cut(class, "--")
	if digit := strings.IndexAny(class, "0123456789"); digit >= 0 {
		return class[:max(0, strings.LastIndexAny(class[:digit], "-_"))]
	}
	return class
}
