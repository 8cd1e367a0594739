package weburl

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/publicsuffix"
)

// ErrEmail refuses an e-mail address given in place of a site.
var ErrEmail = errors.New("this is an e-mail address: give the site's name or URL")

var errNoSiteName = fmt.Errorf("%w: expected a name such as example.ch, or a URL with http:// or https://", ErrInvalid)

// localTLDs are in use without being in the public suffix list.
var localTLDs = []string{"example", "test", "invalid", "localhost", "local", "internal", "lan", "home", "corp"}

// ParseTyped reads a URL as people type or paste it. No scheme means https, or
// http for localhost and for loopback and private addresses. Without a scheme,
// words, numbers and file names are refused.
func ParseTyped(s string) (URL, error) {
	u, typedName, err := parseTyped(s)
	if err != nil {
		return URL{}, err
	}
	if typedName != "" && !looksLikeSite(u.Hostname()) {
		return URL{}, errNoSiteName
	}
	return u, nil
}

// ParseHost returns the host of a typed name or URL. It accepts every result
// of URL.Host, so also a name without a dot.
func ParseHost(s string) (string, error) {
	u, _, err := parseTyped(trimPasted(s))
	return u.Host(), err
}

// parseTyped also returns the name as typed, if s had no scheme.
func parseTyped(s string) (u URL, typedName string, err error) {
	s = trimTyped(s)
	if ip, err := netip.ParseAddr(s); err == nil && ip.Is6() {
		s = "[" + s + "]"
	}
	if strings.ContainsFunc(s, unicode.IsSpace) {
		return URL{}, "", fmt.Errorf("%w: it holds a space (within a URL, write %%20)", ErrInvalid)
	}
	scheme := schemeOf(s)
	if webScheme(scheme) != "" || scheme != "" && strings.HasPrefix(s[len(scheme):], "://") {
		if u, err = Parse(s); webScheme(u.Hostname()) != "" {
			return URL{}, "", fmt.Errorf("%w: it has two schemes", ErrInvalid)
		}
		return u, "", err
	}

	s = strings.TrimPrefix(s, "//")
	authority := s[:strings.IndexAny(s+"/", `/\?#`)]
	typedName, port := splitPort(authority)
	user, _, hasUser := strings.Cut(authority, "@")
	switch {
	case hasUser && (!strings.Contains(user, ":") || strings.EqualFold(scheme, "mailto")):
		return URL{}, "", ErrEmail
	case hasUser:
		return URL{}, "", ErrUserInfo
	case typedName == "":
		return URL{}, "", errNoSiteName
	case scheme != "" && !strings.Contains(scheme, ".") && strings.Trim(port, digits) != "":
		return URL{}, "", ErrScheme
	}
	if u, err = Parse("https://" + s); err != nil {
		return URL{}, "", err
	}
	if name := u.Hostname(); isIP(name) && typedName[0] != '[' && typedName != name {
		return URL{}, "", errNoSiteName // browsers read 19.95 as the address 19.0.0.95
	}
	if isLocal(u.Host()) {
		u, err = Parse("http://" + s)
	}
	return u, typedName, err
}

// trimTyped drops the space, invisible marks, quotes and angle brackets that
// come along when a URL is copied from a message.
func trimTyped(s string) string {
	s = strings.TrimFunc(s, isBlank)
	for _, pair := range [][2]string{{"<", ">"}, {`"`, `"`}, {"'", "'"}, {"“", "”"}, {"«", "»"}} {
		if inner, ok := strings.CutPrefix(s, pair[0]); ok && strings.HasSuffix(inner, pair[1]) {
			return strings.TrimSpace(strings.TrimSuffix(inner, pair[1]))
		}
	}
	return s
}

func isLocal(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsPrivate()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// looksLikeSite tells example.ch from "Website" and "parks.csv".
func looksLikeSite(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 {
		return name == "localhost" || isIP(name)
	}
	suffix, listed := publicsuffix.PublicSuffix(name)
	return listed || strings.Contains(suffix, ".") || slices.Contains(localTLDs, name[dot+1:]) || isIP(name)
}

// userInfo finds what stands before an @: after //, or from a name and colon on.
// A password as typed may hold anything, slashes and spaces too.
var userInfo = regexp.MustCompile(`(//)[^/]*@|(//)[^/:]*:.*@|[^/\s:,;]*:[^/].*@`)

// Redact hides the user names and passwords of any URLs in text, so that
// refused input can be shown.
func Redact(text string) string { return userInfo.ReplaceAllString(text, "${1}${2}***@") }
