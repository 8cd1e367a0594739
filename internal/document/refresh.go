package document

import (
	"bytes"
	"time"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/header"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// maxRefresh is the longest delay of a refresh that is a redirect. A longer one
// ends a session, or turns a slide.
const maxRefresh = 10 * time.Second

// readRefresh finds where a page sends its reader on to. A page with data is read
// all the same if a browser shows it: for a while, or whenever it runs scripts.
func (x *Extraction) readRefresh(c Capture, page extract.Page, body []byte) {
	values := c.Header.Values("Refresh")
	inHeader := len(values)
	for _, meta := range page.Metas {
		if meta.Name == "refresh" {
			values = append(values[:len(values):len(values)], meta.Content)
		}
	}
	for i, value := range values {
		ref, after, ok := header.Refresh(value)
		base, err := weburl.Parse(page.Base)
		if err != nil || i < inHeader {
			base = c.URL
		}
		target, err := base.Resolve(ref)
		if !ok || err != nil {
			continue
		}
		shown := after > 0 || i >= inHeader && bytes.Contains(bytes.ToLower(body), []byte("<noscript"))
		hasData := len(x.Records)+len(x.Offers) > 0 || len(x.Alternates) > 0
		if target != c.URL && after <= maxRefresh && (!shown || !hasData) {
			x.Refresh = target
		}
		return
	}
}
