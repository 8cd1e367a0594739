package gate

import (
	"bytes"
	"net/http"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/secret"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// credentials are an interface's headers and keys. The keys exist only between
// here and the site: everything else has {env:NAME} in their place.
type credentials struct {
	secret.Values
	headers map[string]string
	// send is set for the interface's own origin, unless a redirect led there.
	send bool
}

// credentials fails if a variable that the item's interface names is not set.
func (s *Session) credentials(item frontier.Item) (c credentials, err error) {
	if item.Kind != frontier.Interface || s.SiteOf == nil {
		return c, nil
	}
	site := s.SiteOf(item)
	if start, ok := site.InterfaceURL(); ok {
		c.headers, c.send = site.Interface.Headers, len(item.Via) == 0 && item.URL.Origin() == start.Origin()
		c.Values, err = secret.Load(site.Interface.Secrets()...)
	}
	return c, err
}

func (c credentials) address(u weburl.URL) string {
	if !c.send {
		return u.String()
	}
	return u.Origin() + c.FillURL(u.PathQuery())
}

func (c credentials) addTo(header http.Header) {
	for name, value := range c.headers {
		if c.send {
			header.Set(name, c.Fill(value))
		}
	}
}

// hideInHeader and hideInBody take out the keys that a site echoes, as in the URL of its next page.
func (c credentials) hideInHeader(header http.Header) {
	if c.Empty() {
		return
	}
	for _, values := range header {
		for i, value := range values {
			values[i] = c.Hide(value)
		}
	}
}

func (c credentials) hideInBody(capture *Capture) {
	if c.Empty() || capture.raw == nil {
		return
	}
	// A body that cannot be decoded fails again when it is read, and nothing of it is kept.
	if body, err := capture.Bytes(capture.limit); err == nil {
		capture.raw, capture.decoding = bytes.NewBufferString(c.Hide(string(body))), nil
		capture.Header.Del("Content-Encoding")
		capture.Header.Del("Content-Length")
	}
}
