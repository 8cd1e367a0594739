package document

import (
	"errors"
	"io"
	"slices"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/reservation"
	"github.com/galateo-crawler/galateo/internal/sitemap"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// ErrTooLarge says that a body went on past its limit.
var ErrTooLarge = errors.New("past the size limit")

var errNotHTML = errors.New("not HTML")

// Extraction is what a capture held. With Err it has failed, and its Content
// counts for nothing; its reservations and links still do. Whether one that has
// not failed is whole or doubtful is judged beside the stored page, in facts.
type Extraction struct {
	facts.Content
	Err error
	// Kind is the capture's, unless a page has turned out to be a sitemap.
	Kind  frontier.Kind
	Metas []reservation.Meta
	// Canonical is the address that the page gives as its own, if it gives just one.
	Canonical weburl.URL
	// License is the RSL licence that the page itself names or holds.
	License string
	// Refresh is where the page sends its reader on to, if that is all it does.
	Refresh weburl.URL
	// HasLinks says that Links were looked for, and BadLinks counts the refused ones.
	Links    []frontier.Link
	HasLinks bool
	BadLinks int
	// Alternates are the JSON-LD forms that a page announces of itself.
	Alternates []weburl.URL
	Announced  []facts.Announced

	// textLength is how many bytes of text the page shows, or 0 if that was not read.
	textLength int
}

// Extract reads a capture by its kind and media type.
func (e *Extractor) Extract(c Capture) (x Extraction) {
	x.Kind = c.Kind
	typ := MediaType(c.Header)
	if c.Body != nil && c.Kind == frontier.HTMLPage && !isHTML(typ) && typ != jsonLDType {
		if !isSitemap(typ, c.Body) {
			c.Body = nil
		} else {
			x.Kind = frontier.Sitemap
		}
	}
	switch {
	case c.Body == nil:
		x.Err = errNotHTML
	case x.Kind == frontier.Sitemap:
		x.Err = x.readSitemap(c.Body)
	case x.Kind == frontier.Interface:
		x.Err = e.readInterface(c, &x)
	case x.Kind == frontier.Alternate || typ == jsonLDType:
		x.Err = e.readJSONLD(c, &x)
	default:
		x.Err = e.readHTML(c, &x)
		x.noteScripts(c)
	}
	return x
}

func isSitemap(typ string, body Body) bool {
	stream, err := body.Stream()
	if err != nil {
		return false
	}
	head, _ := io.ReadAll(io.LimitReader(stream, 4096)) // a broken body shows when it is read whole
	return sitemap.Sniff(typ, head)
}

// readSitemap puts the latest changes first. With an error it keeps what came before.
func (x *Extraction) readSitemap(body Body) error {
	stream, err := body.Stream()
	if err != nil {
		return err
	}
	x.HasLinks = true
	err = sitemap.Read(stream, func(entry sitemap.Entry) {
		if u, err := weburl.Parse(entry.URL); err == nil {
			l := frontier.Link{URL: u, Kind: frontier.HTMLPage, Modified: entry.Modified}
			if entry.Index {
				l.Kind = frontier.Sitemap
			}
			x.Links = append(x.Links, l)
		}
	})
	if err == nil && body.Cut() {
		err = sitemap.ErrTooLarge
	}
	slices.SortStableFunc(x.Links, func(a, b frontier.Link) int { return b.Modified.Compare(a.Modified) })
	return err
}

func (e *Extractor) readJSONLD(c Capture, x *Extraction) error {
	body, err := c.Body.Bytes(MaxPageSize)
	if err != nil {
		return err
	}
	records, err := extract.JSONLDFile(body, c.URL.String())
	if err == nil {
		x.Content, err = e.keep(c, records, "", nil)
	}
	return err
}
