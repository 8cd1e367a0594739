package evidence

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/galateo-crawler/galateo/internal/document"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Page is a response as evidence.
type Page struct {
	facts.Proof
	URL    weburl.URL
	Header http.Header
	// Zstd is the decoded body, compressed. It is nil unless pages are kept.
	Zstd []byte
	// Proves says that a version of an offer was read from it.
	Proves bool
}

// keptHeaders describe the content. Others may name a session.
var keptHeaders = []string{"Content-Type", "Content-Language", "Date", "Last-Modified"}

// Neither fails without options.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder { e, _ := zstd.NewWriter(nil); return e })
	decoder = sync.OnceValue(func() *zstd.Decoder { d, _ := zstd.NewReader(nil); return d })
)

// Take returns the evidence that a usable capture may be needed as. The body of
// one that cannot be is not even hashed. before is the page as it was stored.
func Take(c document.Capture, status int, x document.Extraction, before facts.Page, keepPages bool) (p Page) {
	priced := len(x.Offers)+len(x.Unpriced) > 0
	mendable := x.Kind == frontier.HTMLPage && (c.Seed || before.HasData || len(x.Records)+len(x.Expected) > 0)
	if !priced && (!keepPages || !mendable) {
		return p
	}
	body, err := c.Body.Bytes(document.MaxFeedSize)
	if err != nil {
		return p
	}
	sum := sha256.Sum256(body)
	p.Proof = facts.Proof{FetchedAt: c.Now, Status: status, SHA256: hex.EncodeToString(sum[:]), Rendered: c.Rendered != nil}
	if keepPages {
		p.URL, p.Header, p.Zstd = c.URL, http.Header{}, encoder().EncodeAll(body, []byte{})
		for _, name := range keptHeaders {
			if values := c.Header.Values(name); len(values) > 0 {
				p.Header[name] = values
			}
		}
	}
	return p
}

// Back gives the page's proof to a diff that was decided on it, and returns the
// page if it is to be kept: as evidence, or as the one to read again with a mended rule.
func (p Page) Back(d facts.Diff, kind frontier.Kind) *Page {
	if p.Proves = d.Prove(p.Proof); p.Zstd == nil || !p.Proves && (kind != frontier.HTMLPage || !d.Original.IsZero()) {
		return nil
	}
	return &p
}

// Body returns the body as it was hashed.
func (p Page) Body() ([]byte, error) { return decoder().DecodeAll(p.Zstd, nil) }
