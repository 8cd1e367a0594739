package weburl

import "github.com/galateo-crawler/galateo/internal/digest"

// longestShortHost leaves room for a prefix within Temporal's 255 bytes for an ID.
const longestShortHost = 250

// ShortHost returns the host or, for one of the very longest, a name that only it has.
func ShortHost(host string) string {
	if len(host) <= longestShortHost {
		return host
	}
	mark := "~" + digest.Of(host)
	return host[:longestShortHost-len(mark)] + mark
}
