package document

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/header"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

func (e *Extractor) readInterface(c Capture, x *Extraction) error {
	body, err := c.Body.Bytes(MaxFeedSize)
	if err != nil {
		return err
	}
	result, err := e.site.Interface.Read(body, c.Header.Get("Content-Type"), c.URL.String())
	if err != nil {
		return err
	}
	if x.Content, err = e.keep(c, result.Records, e.site.Interface.Credit, result.Problems); err != nil {
		return err
	}
	if x.Cut {
		return errOffersCut // a pass that went on would withdraw them
	}
	x.HasLinks = true
	x.Links, err = nextPage(c.URL, cmp.Or(result.Next, nextInHeader(c.Header)))
	return err
}

func nextInHeader(h http.Header) string {
	for _, l := range header.Links(h) {
		if l.Has("next") {
			return l.URL
		}
	}
	return ""
}

// nextPage returns the link to an interface's next page. The last page has none,
// or names itself.
func nextPage(page weburl.URL, ref string) ([]frontier.Link, error) {
	switch u, onHost := page.ResolveOnHost(ref); {
	case ref == "" || u == page:
		return nil, nil
	case !onHost:
		return nil, errors.New("its next page is on another host, or is no URL")
	default:
		return []frontier.Link{{URL: u, Kind: frontier.Interface}}, nil
	}
}

// NamesOtherNext reports whether an interface's 304 leads elsewhere than its
// stored page did, as when a full last page gets a successor.
func NamesOtherNext(page weburl.URL, h http.Header, stored []frontier.Link) bool {
	ref := nextInHeader(h)
	next, _ := nextPage(page, ref)
	return ref != "" && (len(next) != len(stored) || len(next) > 0 && next[0].URL != stored[0].URL)
}
