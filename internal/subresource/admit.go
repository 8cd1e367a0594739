// Package subresource holds the rules for what a rendered page loads: which
// requests are admitted, and how long an answer may be used. It does no I/O.
package subresource

import (
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Kind is what a page wants a URL for.
type Kind string

// The kinds that are fetched.
const (
	Script Kind = "script"
	Style  Kind = "style"
	Data   Kind = "data"
)

// The kinds that never are.
const (
	Image      Kind = "image"
	Font       Kind = "font"
	Media      Kind = "media"
	Frame      Kind = "frame"
	Window     Kind = "window"
	Navigation Kind = "navigation"
	Form       Kind = "form"
	Worker     Kind = "worker"
	Socket     Kind = "socket"
	Beacon     Kind = "beacon"
	Prefetch   Kind = "prefetch"
	Other      Kind = "other"
)

// Fetched reports whether requests of this kind can be admitted.
func (k Kind) Fetched() bool { return k == Script || k == Style || k == Data }

// Request is an admitted request. It is sent as a GET with the bot's own
// headers, so nothing else of what the page asked for matters.
type Request struct {
	URL  weburl.URL `json:"url"`
	Kind Kind       `json:"kind"`
}

// Wish is a request as a page's scripts made it.
type Wish struct {
	URL    string
	Kind   Kind
	Method string
	Header http.Header
}

// Refusal is something that a page did not get.
type Refusal struct {
	URL    string        `json:"url"`
	Kind   Kind          `json:"kind"`
	Reason reason.Reason `json:"reason"`
}

// Policy says what one page may load.
type Policy struct {
	// Hosts are the page's own host and its site's render_hosts.
	Hosts []string
	// Exclude is the site's exclude list, which names URLs that act or sign in.
	Exclude weburl.Patterns
}

// Admit returns the request to make for a wish, or why none is made.
func (p Policy) Admit(w Wish) (Request, *Refusal) {
	kind := w.Kind
	if isPrefetch(w.Header) {
		kind = Prefetch
	}
	refuse := func(why reason.Reason) (Request, *Refusal) {
		return Request{}, NewRefusal(w.URL, kind, why)
	}
	if !kind.Fetched() {
		return refuse(reason.UnwantedKind)
	}
	url, err := weburl.Parse(w.URL)
	switch {
	case err != nil:
		return refuse(reason.NotPlainGET)
	case !slices.Contains(p.Hosts, url.Host()):
		return refuse(reason.ThirdParty)
	case w.Method != http.MethodGet, w.Header.Get("Authorization") != "":
		// Sent without its credentials it would earn a 401, and five of those mark a host as blocked.
		return refuse(reason.NotPlainGET)
	}
	if _, excluded := p.Exclude.Match(url); excluded && !isStaticFile(url, kind) {
		return refuse(reason.Excluded)
	}
	return Request{URL: url, Kind: kind}, nil
}

// NewRefusal keeps of a URL what is fit for a log: no password, and at most 500 bytes.
func NewRefusal(url string, kind Kind, why reason.Reason) *Refusal {
	const longest = 500
	url = weburl.Redact(url)
	return &Refusal{URL: strings.ToValidUTF8(url[:min(len(url), longest)], ""), Kind: kind, Reason: why}
}

// isPrefetch recognises a request for a page that the visitor may open next.
// Browsers mark it by Sec-Purpose, and routers by a header of their own.
func isPrefetch(header http.Header) bool {
	for name, values := range header {
		name = strings.ToLower(name)
		if strings.HasSuffix(name, "purpose") {
			name = strings.Join(values, ",")
		}
		if strings.Contains(name, "prefetch") {
			return true
		}
	}
	return false
}

// isStaticFile tells /js/login.js, which a bundle may need on any page, from /login.
func isStaticFile(url weburl.URL, kind Kind) bool {
	extension := path.Ext(url.Path())
	return kind == Script && (extension == ".js" || extension == ".mjs") || kind == Style && extension == ".css"
}
