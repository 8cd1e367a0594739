package extract

import (
	"fmt"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html/atom"

	"github.com/galateo-crawler/galateo/internal/extract/skim"
)

// HTML reads a page's records, links and meta tags. What it cannot read is
// named in Page.Problems and spoils nothing else: in particular, Page.Metas is
// complete whatever limit the page passes. It neither changes nor keeps body.
func HTML(body []byte, opts Options) Page {
	text := Decode(body, opts.ContentType)
	p := newPageReader(len(text), opts)
	var items *goquery.Document
	p.attempt("Microdata and RDFa", func() error {
		reduced, err := skim.Items(text, func(t *skim.Tag) { p.tag(t.Atom(), t) }, opts.Watcher)
		if reduced != "" {
			items, err = parseDOM(strings.NewReader(reduced))
		}
		return err
	})
	encodeQueries(p.page.Hrefs, body, opts.ContentType)
	return p.finish(items)
}

// tag is an element, as both the streaming pass and a DOM can show it.
type tag interface {
	Attr(name string) (string, bool)
	Text() string
}

// pageReader gathers a page's tags. Their URLs are resolved only at the end,
// because <base> may come last.
type pageReader struct {
	opts      Options
	page      Page
	reading   *reading
	baseHref  *string
	blocks    []string
	links     []Link
	openGraph openGraph
}

func newPageReader(size int, opts Options) *pageReader {
	return &pageReader{opts: opts, reading: newReading(opts.URL, size, maxPageValues), openGraph: openGraph{}}
}

func (p *pageReader) tag(name atom.Atom, t tag) {
	switch name {
	case atom.A, atom.Area:
		if !p.opts.Links {
			return
		}
		if href, ok := t.Attr("href"); ok {
			p.anchor(href, rels(t))
		}
	case atom.Html:
		if p.page.Language == "" {
			p.page.Language = keyword(t, "lang")
		}
	case atom.Meta:
		p.meta(t)
	case atom.Link:
		if rels := rels(t); slices.ContainsFunc(rels, isWantedRel) {
			href, _ := t.Attr("href")
			p.links = append(p.links, Link{Rels: rels, Type: keyword(t, "type"), Href: strings.TrimSpace(href), Language: keyword(t, "hreflang")})
		}
	case atom.Base:
		if href, ok := t.Attr("href"); ok && p.baseHref == nil {
			p.baseHref = new(href)
		}
	case atom.Script:
		if typ := keyword(t, "type"); strings.HasPrefix(typ, "application/ld+json") {
			p.blocks = append(p.blocks, t.Text())
		} else if typ == "application/rsl+xml" {
			p.page.InlineLicense = true
		}
	}
}

func (p *pageReader) anchor(href string, rels []string) {
	if slices.Contains(rels, "nofollow") {
		return
	}
	if p.page.Hrefs = append(p.page.Hrefs, href); p.page.Next == "" && slices.Contains(rels, "next") {
		p.page.Next = href
	}
}

func (p *pageReader) meta(t tag) {
	content, _ := t.Attr("content")
	for _, attr := range [...]string{"name", "http-equiv", "property"} {
		name := keyword(t, attr)
		if name != "" && attr != "property" {
			p.page.Metas = append(p.page.Metas, Meta{Name: name, Content: content})
		}
		p.openGraph.add(name, content)
	}
}

func keyword(t tag, attr string) string {
	value, _ := t.Attr(attr)
	return strings.ToLower(strings.TrimSpace(value))
}

func rels(t tag) []string {
	return strings.Fields(strings.ReplaceAll(keyword(t, "rel"), ",", " "))
}

func isWantedRel(rel string) bool {
	return rel == "alternate" || rel == "api-catalog" || rel == "license" || rel == "canonical" || rel == "next"
}

// finish reads the records. items is nil if the page has no Microdata or RDFa.
func (p *pageReader) finish(items *goquery.Document) Page {
	r := p.reading
	if p.baseHref != nil {
		r.base = r.base.rebased(*p.baseHref)
	}
	p.page.Base = r.base.text
	p.attempt("links", p.resolveLinks)
	for i, block := range p.blocks {
		if r.spent() == nil {
			p.attempt(fmt.Sprintf("JSON-LD block %d", i+1), func() error { return r.jsonLDBlock(block) })
		}
	}
	if items != nil {
		p.attempt("Microdata", func() error { return r.microdata(items) })
		p.attempt("RDFa", func() error { return r.rdfa(items) })
	}
	p.attempt("Open Graph", func() error { return r.openGraphProduct(p.openGraph) })
	p.page.Records, p.page.NameLanguages = r.records, r.nameLanguages
	return p.page
}

func (p *pageReader) resolveLinks() error {
	for _, link := range p.links {
		if link.Href == "" {
			continue
		}
		link.Href = p.reading.resolve(link.Href)
		if err := p.reading.spend(len(link.Href)); err != nil {
			return err
		}
		if hasScheme(link.Href) {
			p.page.Links = append(p.page.Links, link)
		}
	}
	return nil
}

// attempt reads one part of the page, and notes its failure as a problem.
func (p *pageReader) attempt(part string, read func() error) {
	const maxProblems = 20
	switch err := guarded(read); {
	case err == nil || len(p.page.Problems) > maxProblems:
	case len(p.page.Problems) == maxProblems:
		p.page.Problems = append(p.page.Problems, "further problems are not listed")
	default:
		p.page.Problems = append(p.page.Problems, part+": "+err.Error())
	}
}

// guarded turns a panic, which json-gold has for some malformed input, into an
// error. The panic's value is left out, as it may quote the page.
func guarded(read func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errPanic
		}
	}()
	return read()
}
