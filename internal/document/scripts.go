package document

import (
	"slices"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/subresource"
)

// largestShell keeps the search for shells from slowing a crawl. Seeds may be larger.
const largestShell = 32 << 10

// noteScripts adds what is known of a page's scripts: what they lacked, or that they were not run and may be needed.
func (x *Extraction) noteScripts(c Capture) {
	if c.Rendered != nil {
		x.Metas, x.Notes.Refused = append(x.Metas, c.Rendered.Metas...), c.Rendered.Refused
		return
	}
	// Even a shell has tags for link previews.
	hasData := len(x.Offers) > 0 || slices.ContainsFunc(x.Records, func(r facts.NewRecord) bool { return r.Syntax != extract.OpenGraph })
	// The length counts the spaces between elements, which IsShell does not.
	if x.Err == nil && !hasData && !c.WithoutMarkup && x.textLength <= 2*subresource.MaxShellText {
		body, _ := c.Body.Bytes(MaxPageSize)
		x.Notes.Shell = (c.Seed || len(body) <= largestShell) && subresource.IsShell(body)
	}
}

// RunsScripts reports whether a page that was served so may be rendered.
func (o Outcome) RunsScripts() bool { return o.Reason.Read() && !o.Reason.Forbids() }
