// Package weburl normalises URLs and host names, and says what an opt-out or an
// include or exclude pattern covers. It does no I/O.
package weburl

import (
	"errors"
	"fmt"
	"strings"

	whatwgerrors "github.com/nlnwa/whatwg-url/errors"
	whatwg "github.com/nlnwa/whatwg-url/url"
)

// MaxLength is the length of the longest URL, in bytes.
const MaxLength = 8 << 10

// The reasons to refuse a URL. No error repeats the input, which may hold a password.
var (
	ErrUserInfo = errors.New("URL holds a user name or password")
	ErrTooLong  = errors.New("URL is longer than 8 KiB")
	ErrScheme   = errors.New("URL does not start with http:// or https://")
	ErrInvalid  = errors.New("not a valid URL")
)

// URL is a normalised http or https URL without fragment. Two spellings of one
// address compare equal. Its text is ASCII and passes through net/url unchanged,
// so what was checked is what is sent.
type URL struct {
	text      string
	pathStart int
}

// Parse reads an absolute URL as a browser does, and normalises it.
func Parse(raw string) (URL, error) { return URL{}.Resolve(raw) }

// MustParse is Parse for constants. It panics on an error.
func MustParse(raw string) URL {
	u, err := Parse(raw)
	if err != nil {
		panic(err)
	}
	return u
}

// Resolve returns the URL that the link ref means on the page u.
func (u URL) Resolve(ref string) (URL, error) {
	ref = trimReference(ref)
	if scheme := schemeOf(ref); scheme != "" && webScheme(scheme) == "" {
		return URL{}, ErrScheme
	}
	if len(ref) > MaxLength {
		return URL{}, ErrTooLong
	}
	resolved, ok := u.resolvePlain(ref)
	if !ok {
		var err error
		if resolved, err = u.resolveOdd(ref); err != nil {
			return URL{}, err
		}
	}
	if len(resolved.text) > MaxLength {
		return URL{}, ErrTooLong
	}
	return resolved, nil
}

// ResolveOnHost is Resolve for links that stay on u's host. It reports false
// for bad links and for other hosts, mostly without allocating.
func (u URL) ResolveOnHost(ref string) (URL, bool) {
	if u.plainlyForeign(ref) {
		return URL{}, false
	}
	link, err := u.Resolve(ref)
	if err != nil || link.Origin() != u.Origin() && link.Host() != u.Host() {
		return URL{}, false
	}
	return link, true
}

// resolveAny handles every input, by the WHATWG URL standard. It is slow, and
// quadratic in the length of a host name or user info.
func (u URL) resolveAny(ref string) (URL, error) {
	parsed, err := whatwg.ParseRef(u.text, ref)
	switch {
	case err != nil && whatwgerrors.Type(err) == whatwgerrors.MissingSchemeNonRelativeURL:
		return URL{}, ErrScheme
	case err != nil:
		// The library's own text quotes the URL.
		return URL{}, fmt.Errorf("%w: bad host name or port", ErrInvalid)
	case webScheme(parsed.Scheme()) == "":
		return URL{}, ErrScheme
	case parsed.Username() != "" || parsed.Password() != "":
		return URL{}, ErrUserInfo
	case parsed.Port() == "0":
		return URL{}, fmt.Errorf("%w: port 0", ErrInvalid)
	}
	name := strings.TrimSuffix(parsed.Hostname(), ".")
	if !strings.HasPrefix(name, "[") && !validName(name) {
		return URL{}, fmt.Errorf("%w: bad host name", ErrInvalid)
	}
	origin := parsed.Scheme() + "://" + name
	if port := parsed.Port(); port != "" {
		origin += ":" + port
	}
	text := origin + escape(parsed.Pathname(), &keptInPath)
	// Only Href tells an empty query from none, and robots.txt rules do too.
	if _, query, ok := strings.Cut(parsed.Href(true), "?"); ok {
		text += "?" + escape(query, &keptInQuery)
	}
	return URL{text, len(origin)}, nil
}

// trimReference drops surrounding space and the fragment's text. The # stays,
// because a space before it belongs to the URL.
func trimReference(ref string) string {
	for ref != "" && ref[0] <= ' ' {
		ref = ref[1:]
	}
	if i := strings.IndexByte(ref, '#'); i >= 0 {
		return ref[:i+1]
	}
	for ref != "" && ref[len(ref)-1] <= ' ' {
		ref = ref[:len(ref)-1]
	}
	return ref
}

// String returns the whole URL, or "" for the zero URL.
func (u URL) String() string { return u.text }

// IsZero reports whether u is the zero URL.
func (u URL) IsZero() bool { return u.text == "" }

// Origin returns scheme://name, with the port unless it is the default.
func (u URL) Origin() string { return u.text[:u.pathStart] }

// PathQuery returns the path and query, as sent in the request line.
func (u URL) PathQuery() string { return u.text[u.pathStart:] }

// Path returns the path, still escaped, without the query.
func (u URL) Path() string {
	path, _, _ := strings.Cut(u.PathQuery(), "?")
	return path
}

// Scheme returns "http" or "https".
func (u URL) Scheme() string {
	scheme, _, _ := strings.Cut(u.text, ":")
	return scheme
}

// Hostname returns the full name, without port or IPv6 brackets.
func (u URL) Hostname() string {
	name, _ := splitPort(u.authority())
	return strings.Trim(name, "[]")
}

// Address returns name:port, for dialling.
func (u URL) Address() string {
	authority := u.authority()
	if _, port := splitPort(authority); port != "" || u.IsZero() {
		return authority
	}
	return authority + ":" + defaultPort(u.Scheme())
}

// MarshalText implements encoding.TextMarshaler.
func (u URL) MarshalText() ([]byte, error) { return []byte(u.text), nil }

// UnmarshalText implements encoding.TextUnmarshaler. Empty text is the zero URL.
func (u *URL) UnmarshalText(text []byte) (err error) {
	*u = URL{}
	if len(text) > 0 {
		*u, err = Parse(string(text))
	}
	return err
}

func (u URL) authority() string {
	_, authority, _ := strings.Cut(u.Origin(), "://")
	return authority
}

func splitPort(authority string) (name, port string) {
	i := strings.LastIndexByte(authority, ':')
	if i < 0 || strings.HasSuffix(authority, "]") {
		return authority, ""
	}
	return authority[:i], authority[i+1:]
}

func defaultPort(scheme string) string {
	if scheme == "http" {
		return "80"
	}
	return "443"
}
