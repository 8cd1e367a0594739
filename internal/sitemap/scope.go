package sitemap

import (
	"strings"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

// InScope reports whether a sitemap may list the page entry: on the same
// origin, in the sitemap's own directory or below.
//
// A sitemap that a robots.txt names speaks for that origin, wherever it is
// kept. Pass the URL of the robots.txt as sitemap then.
func InScope(sitemap, entry weburl.URL) bool {
	path := sitemap.Path()
	directory := path[:strings.LastIndexByte(path, '/')+1]
	return entry.Origin() == sitemap.Origin() && strings.HasPrefix(entry.Path(), directory)
}

// InIndexScope reports whether an index may list the sitemap entry: on the same host.
func InIndexScope(index, entry weburl.URL) bool { return entry.Host() == index.Host() }
