package weburl

import (
	"fmt"
	"strings"
)

// maxAuthority is twice what DNS can hold, as room for letters beyond ASCII.
const maxAuthority = 512

var ignoredInLinks = strings.NewReplacer("\t", "", "\n", "", "\r", "")

// resolveOdd gives the result of resolveAny for links that resolvePlain turns
// down. It respells the link and shows the library only its origin: given whole
// links, the library takes minutes over a hostile page of 10 MiB.
func (u URL) resolveOdd(ref string) (URL, error) {
	// Each invalid byte becomes U+FFFD, before a dropped tab could join two.
	path, query, hasQuery := strings.Cut(ignoredInLinks.Replace(string([]rune(ref))), "?")
	if ref = strings.ReplaceAll(path, `\`, "/"); hasQuery {
		ref += "?" + query
	}
	scheme := u.Scheme()
	if written := schemeOf(ref); written != "" {
		scheme, ref = webScheme(written), ref[len(written)+1:]
	}
	if scheme == "" {
		return URL{}, ErrScheme
	}
	base := u
	if scheme != u.Scheme() || strings.HasPrefix(ref, "//") {
		_, authority, rest, _ := u.splitAuthority(scheme + "://" + strings.TrimLeft(ref, "/"))
		var err error
		if base, err = parseOrigin(scheme, authority); err != nil {
			return URL{}, err
		}
		ref = base.Origin() + rest
	} else if schemeOf(ref) != "" {
		ref = "./" + ref
	}
	resolved, ok := base.resolvePlain(ref)
	if !ok {
		return URL{}, ErrInvalid
	}
	return resolved, nil
}

func parseOrigin(scheme, authority string) (URL, error) {
	at := strings.LastIndexByte(authority, '@')
	if userInfo := authority[:max(at, 0)]; userInfo != "" && userInfo != ":" {
		return URL{}, ErrUserInfo
	}
	if len(authority) > maxAuthority {
		return URL{}, fmt.Errorf("%w: bad host name", ErrInvalid)
	}
	return URL{}.resolveAny(scheme + "://" + authority + "/")
}
