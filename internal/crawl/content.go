package crawl

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/header"
	"github.com/galateo-crawler/galateo/internal/reservation"
	"github.com/galateo-crawler/galateo/internal/sitemap"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

var errNotHTML = errors.New("not HTML")

// content is what a 200 held.
type content struct {
	Reading
	metas     []reservation.Meta
	links     []link
	hasLinks  bool
	badLinks  int
	alternate weburl.URL
	// sharesWith is the key of the page that announced the same alternate first.
	sharesWith string
	announced  []store.AnnouncedInterface
}

// decode turns the response's body into content, by the item's kind.
func (v *visit) decode(ctx context.Context) (c content, err error) {
	if !v.response.HasBody() {
		return c, errNotHTML
	}
	typ := mediaType(v.response.Header)
	if v.item.Kind == store.HTMLPage && !isHTML(typ) && typ != jsonLDType {
		if !v.isSitemap(typ) {
			return c, errNotHTML
		}
		v.item.Kind = store.Sitemap
	}
	if v.item.Kind == store.Sitemap {
		c.links, err = v.sitemapLinks()
		c.hasLinks = true
		return c, err
	}
	limit := MaxPageSize
	if v.item.Kind == store.Interface {
		limit = MaxFeedSize
	}
	body, err := v.response.Body(limit)
	if err != nil {
		return c, err
	}
	v.turn.probe.keep(body)
	document := Document{URL: v.item.URL, ContentType: v.response.Header.Get("Content-Type"), Body: body, Now: v.now()}
	switch {
	case v.item.Kind == store.Interface:
		return v.decodeInterface(document)
	case v.item.Kind == store.Alternate || typ == jsonLDType:
		c.Reading, err = v.recipe.JSONLD(document)
		return c, err
	}
	return v.decodeHTML(ctx, document)
}

func (v *visit) isSitemap(typ string) bool {
	stream, err := v.response.Stream()
	if err != nil {
		return false
	}
	head, _ := io.ReadAll(io.LimitReader(stream, 4096)) // a broken body shows when it is read whole
	return sitemap.Sniff(typ, head)
}

func (v *visit) decodeHTML(ctx context.Context, document Document) (c content, err error) {
	c.hasLinks = v.wantsLinks()
	page := document.Markup(c.hasLinks)
	for _, meta := range page.Metas {
		c.metas = append(c.metas, reservation.Meta(meta))
	}
	for _, l := range header.Links(v.response.Header) {
		page.Links = append(page.Links, extract.Link{Rels: l.Rels, Type: l.Type, Href: l.URL})
	}
	v.readAnnouncements(page.Links, &c)
	if !c.alternate.IsZero() {
		// If the store fails here, so does the write that follows.
		if owner, taken, _ := v.store.AlternateOwner(ctx, v.Crawl.ID, c.alternate); taken && owner != store.PageKey(v.item.URL) {
			c.alternate, c.sharesWith = noURL, owner
		}
	}
	stored := v.item.Page
	replaced := !c.alternate.IsZero() && (c.alternate != stored.Alternate || !stored.AlternateFailed && !stored.AlternateShared)
	if replaced {
		page.Records = nil
	}
	if c.hasLinks {
		c.links, c.badLinks = pageLinks(v.item.URL, page)
	}
	c.Reading, err = v.recipe.HTML(document, page)
	c.Doubtful = c.Doubtful || !replaced && mayBeIncomplete(c.Reading, stored)
	return c, err
}

// mayBeIncomplete reports whether facts that a reading lacks may still stand. A
// page without any data may be an unmarked block, and a part that has newly
// broken may hold them. One that was broken when they were read does not.
func mayBeIncomplete(reading Reading, stored store.Page) bool {
	problems := len(reading.Notes.Problems)
	return reading.Found == 0 || problems > len(stored.Notes.Problems) || problems > 0 && stored.Problem == dataKept
}

var feedTypes = []string{"application/rss+xml", "application/atom+xml", "application/feed+json", "application/json", "text/csv"}

func (v *visit) readAnnouncements(links []extract.Link, c *content) {
	for _, l := range links {
		typ, _, _ := strings.Cut(strings.ToLower(l.Type), ";")
		isAlternate, isCatalog := slices.Contains(l.Rels, "alternate"), slices.Contains(l.Rels, "api-catalog")
		if !isCatalog && (!isAlternate || typ != jsonLDType && !slices.Contains(feedTypes, typ)) {
			continue
		}
		switch u, err := v.item.URL.Resolve(l.Href); {
		case err != nil || u == v.item.URL:
		case isCatalog:
			c.announced = append(c.announced, store.AnnouncedInterface{Host: v.Host.Name, URL: u, Kind: "api-catalog"})
		case typ == jsonLDType:
			if _, excluded := v.exclude.Match(u); !excluded {
				c.alternate = cmp.Or(c.alternate, u)
			}
		default:
			c.announced = append(c.announced, store.AnnouncedInterface{Host: v.Host.Name, URL: u, Kind: typ})
		}
	}
}

func (v *visit) decodeInterface(document Document) (c content, err error) {
	var next string
	if c.Reading, next, err = v.recipe.Interface(document); err != nil {
		return c, err
	}
	c.hasLinks = true
	c.links, err = v.nextPage(cmp.Or(next, nextInHeader(v.response.Header)))
	return c, err
}

func nextInHeader(h http.Header) string {
	for _, l := range header.Links(h) {
		if l.Has("next") {
			return l.URL
		}
	}
	return ""
}

// nextPage returns the link to an interface's next page. The last page has
// none, or names itself.
func (v *visit) nextPage(ref string) ([]link, error) {
	switch u, onHost := v.item.URL.ResolveOnHost(ref); {
	case ref == "" || u == v.item.URL:
		return nil, nil
	case !onHost:
		return nil, errors.New("its next page is on another host, or is no URL")
	default:
		return []link{{url: u, kind: store.Interface}}, nil
	}
}

// namesOtherNext reports whether an interface's 304 leads elsewhere than its
// stored page did, as when a full last page gets a successor.
func (v *visit) namesOtherNext(stored []link) bool {
	ref := nextInHeader(v.response.Header)
	next, _ := v.nextPage(ref)
	return ref != "" && !slices.EqualFunc(next, stored, func(a, b link) bool { return a.url == b.url })
}
