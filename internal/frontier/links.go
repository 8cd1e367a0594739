package frontier

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Link is a URL that a page, sitemap or interface leads to. Links are stored
// before any scope is applied, so that a 304 serves every crawl.
type Link struct {
	URL      weburl.URL
	Kind     Kind
	Modified time.Time
	// Next marks the next page of a list.
	Next bool
}

// nextMark stands for the kind of such a link.
const nextMark = "next"

// EncodeLinks writes a line for each: the URL, then kind and lastmod unless it
// is a plain page.
func EncodeLinks(links []Link) string {
	var text strings.Builder
	for _, l := range links {
		text.WriteString(l.URL.String())
		if l.Next {
			text.WriteString(" " + nextMark)
		} else if l.Kind != HTMLPage || !l.Modified.IsZero() {
			text.WriteString(" " + string(l.Kind) + " " + strconv.FormatInt(l.Modified.Unix(), 10))
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// DecodeLinks reads what EncodeLinks wrote.
func DecodeLinks(text string) (links []Link) {
	for line := range strings.Lines(text) {
		raw, rest, more := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		u, err := weburl.Parse(raw)
		if err != nil {
			continue
		}
		l := Link{URL: u, Kind: HTMLPage}
		if l.Next = rest == nextMark; more && !l.Next {
			kind, seconds, _ := strings.Cut(rest, " ")
			unix, _ := strconv.ParseInt(seconds, 10, 64)
			l.Kind, l.Modified = Kind(kind), time.Unix(unix, 0)
		}
		links = append(links, l)
	}
	return links
}

// maxLinkBytes keeps a long <base> from multiplying many short links.
const maxLinkBytes = 10 << 20

// PageLinks returns the links of the page at u to its own host, each once, and
// how many it had to refuse.
func PageLinks(u weburl.URL, declaredBase string, hrefs []string) (links []Link, bad int) {
	base, err := weburl.Parse(declaredBase)
	if err != nil {
		base = u
	}
	seen, size := map[weburl.URL]bool{u: true}, 0
	for _, href := range hrefs {
		var target weburl.URL
		if base.Host() == u.Host() && len(href) < weburl.MaxLength/2 && !strings.Contains(href, "@") {
			target, _ = base.ResolveOnHost(href)
		} else if target, err = base.Resolve(href); errors.Is(err, weburl.ErrUserInfo) || errors.Is(err, weburl.ErrTooLong) {
			bad++
		}
		if target.IsZero() || target.Host() != u.Host() || seen[target] || target.LooksLikeAsset() {
			continue
		}
		if size += len(target.String()); size > maxLinkBytes {
			return links, bad + 1
		}
		seen[target], links = true, append(links, Link{URL: target, Kind: HTMLPage})
	}
	return links, bad
}
