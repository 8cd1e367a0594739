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

// PastedTarget reads a target that is copied from a message, without the
// sentence's punctuation and the link's tracking parameters.
func PastedTarget(s string) (Target, error) { return parseTarget(trimPasted(s), untracked) }

// PastedPath is PastedTarget for a path alone.
func PastedPath(p string) (string, error) {
	// Trimming must not turn a path into the whole site.
	if trimmed := trimPasted(p); trimmed != "/" {
		p = trimmed
	}
	return parsePath(p, untracked)
}

// Without returns the target without further parameters that do not choose the content.
func (t Target) Without(parameters []string) Target {
	if path, err := parsePath(t.Path, func(u URL) URL { return u.WithoutTracking(parameters...) }); err == nil {
		t.Path = path
	}
	return t
}

func untracked(u URL) URL { return u.WithoutTracking() }

func asWritten(u URL) URL { return u }

// ParseTarget reads a target to the letter: example.ch, *.example.ch,
// https://www.Example.CH/ or example.ch/tarife/. A public suffix is refused.
func ParseTarget(s string) (Target, error) { return parseTarget(s, asWritten) }

func parseTarget(s string, clean func(URL) URL) (Target, error) {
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
	path, err := parsePath(u.PathQuery(), clean)
	if err != nil {
		return Target{}, err
	}
	return Target{Host: host, Path: path}, nil
}

// ParsePath normalises a path prefix for a Target. "/" gives "", the whole
// site. A final * says what a prefix means anyway and is dropped.
func ParsePath(p string) (string, error) { return parsePath(p, asWritten) }

func parsePath(p string, clean func(URL) URL) (string, error) {
	if p = strings.TrimSpace(p); !strings.HasPrefix(p, "/") {
		return "", errors.New("a path must start with /")
	}
	u, err := Parse("http://path.invalid" + p)
	if err != nil {
		return "", err
	}
	path := strings.TrimRight(clean(u).PathQuery(), "*")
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
// site: escapes, letter case, doubled slashes and tracking parameters make no
// difference, and /tarife/ also covers /tarife and /tarife?x. A path covers a rule
// file only by naming it in full, or /ro would close the whole site by way of /robots.txt.
func (t Target) Covers(u URL) bool {
	if !t.CoversHost(u.Host()) {
		return false
	}
	prefix := looseForm(t.Path)
	if path := u.PathQuery(); t.Path != "" && isRuleFile(path) {
		return path == prefix
	}
	return strings.HasPrefix(looseForm(u.PathQuery()), prefix) || looseForm(u.Path())+"/" == prefix ||
		strings.Contains(prefix, "?") && strings.HasPrefix(looseForm(u.WithoutTracking().PathQuery()), prefix)
}

func isRuleFile(path string) bool { return path == RobotsPath || path == TDMRepPath }

// Includes reports whether t covers all that other does.
func (t Target) Includes(other Target) bool {
	prefix, path := looseForm(t.Path), looseForm(other.Path)
	return t.CoversHost(other.Host) && strings.HasPrefix(path, prefix) && (prefix == "" || prefix == path || !isRuleFile(path))
}

// Names reports whether u is the very address that the target was made from, or the site's home page.
func (t Target) Names(u URL) bool {
	bare := func(path string) string { return strings.TrimSuffix(looseForm(path), "/") }
	return u.Host() == t.Host && bare(u.WithoutTracking().PathQuery()) == bare(t.Path)
}

// Readable returns the target as people write it.
func (t Target) Readable() string { return Target{ReadableHost(t.Host), ReadablePath(t.Path)}.String() }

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
