// Package extract reads a page's bytes into records, links and meta tags. It
// does no I/O, and every function is safe for concurrent use.
package extract

import "github.com/galateo-crawler/galateo/internal/extract/skim"

// Version is raised whenever the same bytes give other records or offers, so that stored
// pages are read in full once more.
const Version = 2

// Syntax names the notation that a record was read from.
type Syntax string

// The syntaxes. The last four come from outside this package: from site rules,
// and from the text that a page shows.
const (
	JSONLD    Syntax = "json-ld"
	Microdata Syntax = "microdata"
	RDFa      Syntax = "rdfa"
	OpenGraph Syntax = "opengraph"
	Selector  Syntax = "selector"
	JSON      Syntax = "json"
	CSV       Syntax = "csv"
	Text      Syntax = "text"
)

// Record is one top-level item, in the same shape whatever its syntax.
type Record struct {
	// Types repeats the item's "@type" as a list.
	Types []string
	// Data holds only string, json.Number, bool, []any and map[string]any.
	// Keys are plain schema.org terms, "@type" and "@id". URLs are absolute,
	// single values are unwrapped, numbers keep their digits, and text is
	// valid UTF-8 without NUL.
	Data   map[string]any
	Syntax Syntax
	// Rule names the site rule that made the record, if one did.
	Rule string
}

// Meta is a <meta> with a name or http-equiv, which Name holds in lower case.
type Meta struct{ Name, Content string }

// Link is a <link> whose rel includes alternate, api-catalog, canonical, license or next.
// Rels
// and Type are in lower case, and Href is absolute.
type Link struct {
	Rels       []string
	Type, Href string
	Language   string // its hreflang, in lower case
}

// Options tells HTML about the response that a page came in.
type Options struct {
	URL         string // the page's address, against which URLs resolve
	ContentType string // the header, for its charset
	Links       bool   // whether to fill Page.Hrefs
	// Watcher, if set, follows the page's elements and text in the same pass.
	Watcher skim.Watcher
}

// Page is what HTML finds.
type Page struct {
	Records []Record
	// Base is the absolute URL that Hrefs are relative to. It honours <base>.
	Base string
	// Hrefs holds the entity-decoded, unresolved href of each <a> and <area>
	// that is not rel=nofollow.
	Hrefs []string
	// Next is the first of them that is rel=next.
	Next  string
	Metas []Meta
	Links []Link
	// InlineLicense says that a <script> holds an RSL licence.
	InlineLicense bool
	// Language is that of <html>, in lower case. NameLanguages has the tag of
	// each name that JSON-LD gives one, since records hold plain text.
	Language      string
	NameLanguages map[string]string
	// Problems names what could not be read, such as a block beyond repair or
	// a limit passed. It never quotes the page, which may hold personal data.
	Problems []string
}
