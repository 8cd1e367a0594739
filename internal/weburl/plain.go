package weburl

import (
	"net/netip"
	"strconv"
	"strings"
	"unicode/utf8"
)

// resolvePlain is the fast path of Resolve, for the links that nearly all pages
// have. It either gives the result of resolveAny or reports false.
func (u URL) resolvePlain(ref string) (URL, bool) {
	ref = strings.TrimSuffix(ref, "#")
	beforeQuery, _, _ := strings.Cut(ref, "?")
	if !keptInQuery.holdsAll(ref) && strings.ContainsAny(ref, "\t\n\r") || !utf8.ValidString(ref) ||
		strings.IndexByte(beforeQuery, '\\') >= 0 {
		return URL{}, false
	}
	var stack [256]byte
	text := stack[:0]
	scheme, authority, rest, absolute := u.splitAuthority(ref)
	switch {
	case !absolute && (u.IsZero() || schemeOf(ref) != ""):
		return URL{}, false
	case ref == "":
		return u, true
	case !absolute || scheme == u.Scheme() && authority == u.authority():
		text = append(text, u.Origin()...)
	default:
		var ok bool
		if text, ok = appendOrigin(text, scheme, authority); !ok {
			return URL{}, false
		}
	}

	pathStart := len(text)
	path, query, hasQuery := strings.Cut(rest, "?")
	switch {
	case strings.HasPrefix(path, "/"):
	case absolute:
		path = "/"
	case path == "":
		text = append(text, u.Path()...)
	default:
		base := u.Path()
		text = append(text, base[:strings.LastIndexByte(base, '/')+1]...)
	}
	text = appendEscaped(text, path, &keptInPath)
	text = text[:pathStart+removeDotSegments(text[pathStart:])]
	if hasQuery {
		text = appendEscaped(append(text, '?'), query, &keptInQuery)
	}
	return URL{string(text), pathStart}, true
}

// plainlyForeign reports whether ref names an ordinary host that cannot be u's.
func (u URL) plainlyForeign(ref string) bool {
	_, authority, _, absolute := u.splitAuthority(ref)
	name, _ := splitPort(authority)
	return absolute && plainName(name) && !strings.Contains(authority, "@") &&
		trimWWW(name) != trimWWW(u.Hostname())
}

// splitAuthority takes apart a link that starts with http://, https:// or //.
// Any other link is returned whole, as rest.
func (u URL) splitAuthority(ref string) (scheme, authority, rest string, ok bool) {
	if written := schemeOf(ref); written != "" {
		scheme, rest = webScheme(written), ref[len(written)+1:]
	} else {
		scheme, rest = u.Scheme(), ref
	}
	if rest, ok = strings.CutPrefix(rest, "//"); !ok || scheme == "" {
		return "", "", ref, false
	}
	end := 0
	for end < len(rest) && rest[end] != '/' && rest[end] != '?' && rest[end] != '#' {
		end++
	}
	return scheme, rest[:end], rest[end:], true
}

// appendOrigin appends scheme://authority if the authority is in normal form.
func appendOrigin(text []byte, scheme, authority string) ([]byte, bool) {
	name, port := splitPort(authority)
	if !plainName(name) {
		if ip, err := netip.ParseAddr(name); err != nil || !ip.Is4() {
			return nil, false
		}
	}
	if port == "" || port == defaultPort(scheme) {
		authority = name
	} else if _, err := strconv.ParseUint(port, 10, 16); err != nil || port[0] == '0' {
		return nil, false
	}
	return append(append(append(text, scheme...), "://"...), authority...), true
}

// plainName reports whether name is a domain name that needs no conversion: no
// punycode to verify, and no final number that would make it an IPv4 address.
func plainName(name string) bool {
	return validName(name) && !strings.Contains(name, "xn--") &&
		letters[name[strings.LastIndexByte(name, '.')+1]]
}

// removeDotSegments resolves /./ and /../ in place and returns the new length.
func removeDotSegments(path []byte) int {
	var length, end int
	for start := 0; start < len(path); start = end {
		for end = start + 1; end < len(path) && path[end] != '/'; {
			end++
		}
		switch segment := path[start:end]; string(segment) {
		case "/..":
			for length > 0 {
				if length--; path[length] == '/' {
					break
				}
			}
		case "/.":
		default:
			length += copy(path[length:], segment)
			continue
		}
		if end == len(path) {
			path[length] = '/'
			length++
		}
	}
	return length
}

// schemeOf returns the scheme that ref starts with, as written, or "".
func schemeOf(ref string) string {
	if ref == "" || !letters[ref[0]] {
		return ""
	}
	for i := range len(ref) {
		if ref[i] == ':' {
			return ref[:i]
		}
		if !schemeBytes[ref[i]] {
			break
		}
	}
	return ""
}

// webScheme returns "http" or "https" for those in any letter case, else "".
func webScheme(scheme string) string {
	if scheme = strings.ToLower(scheme); scheme == "http" || scheme == "https" {
		return scheme
	}
	return ""
}
