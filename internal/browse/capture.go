package browse

import (
	"github.com/galateo-crawler/galateo/internal/document"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/render"
	"github.com/galateo-crawler/galateo/internal/subresource"
)

// Served returns a page as its site sent it, for an extractor. It has no
// validators, since a 304 says nothing about the facts of a page that is rendered.
func Served(page subresource.Response, item frontier.Item) document.Capture {
	header := page.Header.Clone()
	header.Del("ETag")
	header.Del("Last-Modified")
	return document.Capture{URL: page.URL, Kind: frontier.HTMLPage, Header: header, Body: document.File(page.Body), Now: page.CheckedAt, Seed: item.Seed}
}

// Capture returns the rendered page for an extractor, given the served one and what that held.
func (r Rendering) Capture(served document.Capture, held document.Extraction) document.Capture {
	served.Header, served.Body = served.Header.Clone(), document.File(r.DOM)
	served.Header.Set("Content-Type", render.DOMContentType)
	served.Rendered = &document.Rendered{Metas: held.Metas, Refused: subresource.Noted(r.Refused)}
	return served
}
