package weburl

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// Target is what an opt-out covers: a host and its subdomains, on every scheme
// and port.
type Target struct {
	Host string
	Path string // prefix of path and query; "" is the whole site
}

// ParseTarget reads a target as people write it: example.ch, *.example.ch,
// https://www.Example.CH/ or example.ch/tarife/. A public suffix is refused.
func ParseTarget(s string) (Target, error) {
	s = trimTyped(s)
	if before, after, ok := strings.Cut(s, "*."); ok && (before == "" || before == schemeOf(s)+"://") {
		s = before + after
	}
	u, _, err := parseTyped(strings.TrimPrefix(s, "."))
	if err != nil {
		return Target{}, err
	}
	host := u.Host()
	if isPublicSuffix(host) && host != "localhost" && !isIP(host) {
		return Target{}, fmt.Errorf("%q is a public suffix or a bare word, not one site: give a name such as example.ch", host)
	}
	path, err := ParsePath(u.PathQuery())
	if err != nil {
		return Target{}, err
	}
	return Target{Host: host, Path: path}, nil
}

// ParsePath normalises a path prefix for a Target. "/" gives "", the whole
// site. A final * says what a prefix means anyway and is dropped.
func ParsePath(p string) (string, error) {
	if p = strings.TrimSpace(p); !strings.HasPrefix(p, "/") {
		return "", errors.New("a path must start with /")
	}
	u, err := Parse("http://path.invalid" + p)
	if err != nil {
		return "", err
	}
	path := strings.TrimRight(u.PathQuery(), "*")
	// Read literally, a pattern would cover nothing and nobody would notice.
	if strings.Contains(path, "*") || strings.HasSuffix(path, "$") {
		return "", errors.New("a path is a prefix, not a pattern: leave out * and $, or write them as %2A and %24")
	}
	if strings.Trim(path, "/") == "" {
		return "", nil
	}
	return path, nil
}

// The paths of an origin's rule files.
const (
	RobotsPath = "/robots.txt"
	TDMRepPath = "/.well-known/tdmrep.json"
)

// Covers reports whether the opt-out forbids u. It errs on the side of the
// site: escapes, letter case and doubled slashes make no difference, and
// /tarife/ also covers /tarife and /tarife?x. A path covers a rule file only by
// naming it in full, or /ro would close the whole site by way of /robots.txt.
func (t Target) Covers(u URL) bool {
	if !t.CoversHost(u.Host()) {
		return false
	}
	prefix := looseForm(t.Path)
	if path := u.PathQuery(); t.Path != "" && (path == RobotsPath || path == TDMRepPath) {
		return path == prefix
	}
	return strings.HasPrefix(looseForm(u.PathQuery()), prefix) || looseForm(u.Path())+"/" == prefix
}

// CoversHost reports whether host is the target's host or below it, whatever
// the target's path.
func (t Target) CoversHost(host string) bool {
	sub, ok := strings.CutSuffix(host, t.Host)
	return ok && t.Host != "" && (sub == "" || strings.HasSuffix(sub, "."))
}

// String returns the target in a form that ParseTarget reads back.
func (t Target) String() string {
	if t.Path != "" && strings.Contains(t.Host, ":") {
		return "[" + t.Host + "]" + t.Path
	}
	return t.Host + t.Path
}

func looseForm(path string) string {
	if decoded, err := url.PathUnescape(path); err == nil {
		path = decoded
	}
	for strings.Contains(path, "//") {
		path = strings.ReplaceAll(path, "//", "/")
	}
	return strings.ToLower(path)
}
