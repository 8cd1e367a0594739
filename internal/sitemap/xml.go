package sitemap

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/galateo-crawler/galateo/internal/excerpt"
	"github.com/galateo-crawler/galateo/internal/header"
)

// format says where a kind of document keeps its entries.
type format struct {
	entry     string // the element of one entry
	depth     int    // of that element; the root has 1
	url       string // the child with the URL
	modified  string
	published string // used where there is no modified
	index     bool
}

// formats goes by the root element.
var formats = map[string]format{
	"urlset":       {entry: "url", depth: 2, url: "loc", modified: "lastmod"},
	"sitemapindex": {entry: "sitemap", depth: 2, url: "loc", modified: "lastmod", index: true},
	"rss":          {entry: "item", depth: 3, url: "link", modified: "pubDate"},
	"feed":         {entry: "entry", depth: 2, url: "link", modified: "updated", published: "published"},
}

// document walks raw tokens with a stack of its own, because the decoder's
// stack of elements and namespaces has no bound.
type document struct {
	format
	decoder *xml.Decoder
	part    *limitedReader
	open    []xml.Name
}

// openXML reads up to the root element.
func openXML(text io.Reader) (*document, error) {
	doc := &document{part: &limitedReader{r: text, tooLarge: errPartTooLarge}}
	doc.decoder = xml.NewDecoder(doc.part)
	doc.decoder.Strict = false // a bare & in a URL is the commonest fault
	doc.decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return input, nil // the declaration was readable, so it is decoded already
		}
		return charset.NewReaderLabel(label, input)
	}
	for {
		token, err := doc.next()
		if errors.Is(err, io.EOF) || errors.As(err, new(*xml.SyntaxError)) {
			return nil, ErrNotSitemap
		}
		if err != nil {
			return nil, fmt.Errorf("sitemap XML: %w", err)
		}
		if root, ok := token.(xml.StartElement); ok {
			if doc.format, ok = formats[root.Name.Local]; !ok {
				return nil, fmt.Errorf("%w: it starts with <%s>", ErrNotSitemap, excerpt.Of(root.Name.Local, 40))
			}
			doc.open = []xml.Name{root.Name}
			return doc, nil
		}
	}
}

func (doc *document) next() (xml.Token, error) {
	doc.part.left = maxPartSize
	return doc.decoder.RawToken()
}

// at reports whether the open element at depth has the name local, and the
// root's prefix: image:loc and atom:link are not page URLs.
func (doc *document) at(depth int, local string) bool {
	return len(doc.open) >= depth && doc.open[depth-1] == xml.Name{Space: doc.open[0].Space, Local: local}
}

// inField reports whether the innermost element is the entry's child local.
func (doc *document) inField(local string) bool {
	return len(doc.open) == doc.depth+1 && doc.at(doc.depth, doc.entry) && doc.at(doc.depth+1, local)
}

func readXML(text io.Reader, emit func(Entry) error) error {
	doc, err := openXML(text)
	if err != nil {
		return err
	}
	var entry Entry
	var field []byte
	for len(doc.open) > 0 {
		token, err := doc.next()
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return fmt.Errorf("sitemap XML: %w", err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if doc.open = append(doc.open, token.Name); len(doc.open) > maxDepth {
				return fmt.Errorf("%w: nested over %d deep", ErrNotSitemap, maxDepth)
			}
			if field = field[:0]; doc.inField(doc.url) {
				field = append(field, alternateHref(token)...)
			}
		case xml.CharData:
			if field = append(field, token...); len(field) > maxPartSize {
				return errPartTooLarge
			}
		case xml.EndElement:
			doc.take(field, &entry)
			field = field[:0]
			wasInEntry := doc.at(doc.depth, doc.entry)
			doc.close(token.Name)
			if wasInEntry && len(doc.open) < doc.depth {
				if entry.Index = doc.index; entry.URL != "" {
					if err := emit(entry); err != nil {
						return err
					}
				}
				entry = Entry{}
			}
		}
	}
	return nil
}

// take puts the text of the innermost element into entry, if it belongs there.
func (doc *document) take(text []byte, entry *Entry) {
	switch {
	case doc.inField(doc.url) && entry.URL == "":
		entry.URL = strings.TrimSpace(string(text))
	case doc.inField(doc.modified), doc.inField(doc.published) && entry.Modified.IsZero():
		entry.Modified, _ = header.ParseTime(string(text))
	}
}

// close ends the element name and any left open within it, such as a <br> in
// a feed's description. A stray end tag is ignored.
func (doc *document) close(name xml.Name) {
	for i, open := range slices.Backward(doc.open) {
		if open == name {
			doc.open = doc.open[:i]
			return
		}
	}
}

// alternateHref returns the target of an Atom link to the entry's own page.
func alternateHref(link xml.StartElement) (href string) {
	for _, attr := range link.Attr {
		switch {
		case attr.Name.Local == "rel" && attr.Value != "alternate":
			return ""
		case attr.Name.Local == "href":
			href = attr.Value
		}
	}
	return href
}
