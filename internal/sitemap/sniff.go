package sitemap

import (
	"bytes"
	"io"
	"mime"
	"slices"
)

// listTypes are the media types under which a list of URLs is served.
var listTypes = []string{"", "text/plain", "text/uri-list", "application/octet-stream"}

// Sniff reports whether a response that starts with head is a sitemap or feed.
// A kilobyte or two is enough. Gzip counts, since only Read can see what is in it.
func Sniff(contentType string, head []byte) bool {
	if bytes.HasPrefix(head, gzipMagic) {
		return true
	}
	text, first, err := open(bytes.NewReader(head))
	if err != nil {
		return false
	}
	if first == '<' {
		_, err := openXML(text)
		return err == nil
	}
	mediaType, _, _ := mime.ParseMediaType(contentType)
	rest, err := io.ReadAll(text)
	if err != nil || !slices.Contains(listTypes, mediaType) {
		return false
	}
	words := bytes.Fields(rest)
	if len(words) > 1 {
		words = words[:len(words)-1] // head may end within it
	}
	return len(words) > 0 && !slices.ContainsFunc(words, func(word []byte) bool { return !isURL(word) })
}
