package subresource

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pquerna/cachecontrol/cacheobject"

	"github.com/galateo-crawler/galateo/internal/header"
)

// Caching says how a response may be used after the crawl that fetched it.
type Caching struct {
	// FreshUntil is when it needs revalidating. It is zero if every crawl must.
	FreshUntil time.Time
	// NoStore forbids keeping it.
	NoStore bool
}

// CachingOf applies RFC 9111 as a private cache does. Pages and data are never fresh,
// whatever their headers say, since a price may change behind them.
func CachingOf(kind Kind, status int, h http.Header, received time.Time) Caching {
	control := strings.Join(h.Values("Cache-Control"), ",")
	directives, err := cacheobject.ParseResponseCacheControl(control)
	if err != nil {
		return Caching{NoStore: strings.Contains(strings.ToLower(control), "no-store")}
	}
	if directives.NoStore || directives.NoCachePresent || kind == Data || kind == Page || strings.Contains(h.Get("Vary"), "*") {
		return Caching{NoStore: directives.NoStore}
	}
	response := cacheobject.Object{CacheIsPrivate: true, RespDirectives: directives, NowUTC: received.UTC()}
	response.RespDateHeader, _ = header.ParseTime(h.Get("Date"))
	response.RespExpiresHeader, _ = header.ParseTime(h.Get("Expires"))
	// A lifetime is guessed only where the site states none, be it an invalid one (section 4.2.2).
	if h.Get("Expires") == "" && slices.Contains([]int{http.StatusOK, http.StatusMovedPermanently, http.StatusPermanentRedirect}, status) {
		response.RespLastModifiedHeader, _ = header.ParseTime(h.Get("Last-Modified"))
	}
	var verdict cacheobject.ObjectResults
	cacheobject.ExpirationObject(&response, &verdict)
	age, _ := strconv.ParseUint(h.Get("Age"), 10, 31)
	until := verdict.OutExpirationTime.Add(-time.Duration(age) * time.Second)
	if !until.After(received) {
		return Caching{}
	}
	return Caching{FreshUntil: received.Add(min(until.Sub(received), CacheLife))}
}

// droppedHeaders describe the transfer, set state, or would have the browser act.
var droppedHeaders = []string{
	"Connection", "Content-Encoding", "Content-Length", "Keep-Alive", "Transfer-Encoding", "Trailer", "Upgrade",
	"Set-Cookie", "Clear-Site-Data", "Www-Authenticate", "Proxy-Authenticate", "Strict-Transport-Security", "Alt-Svc",
	"Nel", "Report-To", "Reporting-Endpoints", "Cross-Origin-Resource-Policy", "Content-Security-Policy",
}

// KeptHeaders returns those of a response's headers that are stored, and that the page sees.
func KeptHeaders(h http.Header) http.Header {
	kept := http.Header{}
	for name, values := range h {
		if name = http.CanonicalHeaderKey(name); !slices.Contains(droppedHeaders, name) && !strings.HasPrefix(name, "Access-Control-") {
			kept[name] = values
		}
	}
	return kept
}
