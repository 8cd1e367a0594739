package public

import (
	"fmt"
	"io"

	"github.com/galateo-crawler/galateo/internal/botauth"
	"github.com/galateo-crawler/galateo/internal/profile"
)

// Format is the markup that a page is written in.
type Format string

// The formats of WritePage.
const (
	HTML     Format = "html"
	Markdown Format = "markdown"
)

// WritePage writes the bot's page for the operator's own site, in "en", "de",
// "fr" or "it". Without keys, the page names no thumbprints.
func WritePage(w io.Writer, p profile.Profile, keys *botauth.Keyring, lang string, format Format) error {
	page, err := compose(p, keys, lang, false)
	if err != nil {
		return err
	}
	switch format {
	case HTML:
		return writeHTML(w, page)
	case Markdown:
		return writeMarkdown(w, page)
	}
	return fmt.Errorf("format %q is neither %q nor %q", format, HTML, Markdown)
}

// page is the one source of both formats. It holds plain text only, and each
// format escapes all of it.
type page struct {
	Lang, Title string
	// Languages is the language switch, which only a served page has.
	Languages []languageChoice
	Lead      []line
	Sections  []section
}

type languageChoice struct{ Code, Name string }

type section struct {
	ID, Heading string
	Blocks      []block
}

// block is a paragraph, a list or lines of code: one of its fields is set.
type block struct {
	Paragraph line
	List      []line
	Code      string
}

type line []span

type span struct {
	Text string
	// Link is an http, https or mailto URL, or a path.
	Link string
	Code bool
	// Lang is set where the text is not in the page's language.
	Lang string
}

func text(s string) line      { return line{{Text: s}} }
func code(s string) line      { return line{{Text: s, Code: true}} }
func link(s, url string) line { return line{{Text: s, Link: url}} }
