package header

import (
	"net/http"
	"slices"
	"strings"
)

// Link is one link of a Link header (RFC 8288).
type Link struct {
	URL  string   // as written, so possibly relative
	Rels []string // in lower case
	Type string   // media type in lower case, without parameters
}

// Has reports whether the link has the relation rel.
func (l Link) Has(rel string) bool { return slices.Contains(l.Rels, strings.ToLower(rel)) }

// Links returns the links of all Link headers. It leaves out malformed ones, and
// those with an anchor, which concern another resource.
func Links(h http.Header) (links []Link) {
	for _, rest := range h.Values("Link") {
		for rest = strings.ToValidUTF8(rest, "\uFFFD"); ; {
			if rest = strings.TrimLeft(rest, " \t,"); rest == "" {
				break
			}
			if rest[0] != '<' {
				_, rest = cutUnquoted(rest, ',')
				continue
			}
			target, after, closed := strings.Cut(rest[1:], ">")
			var parameters string
			parameters, rest = cutUnquoted(after, ',')
			if link, ok := newLink(target, parameters); ok && closed {
				links = append(links, link)
			}
		}
	}
	return links
}

func newLink(target, parameters string) (Link, bool) {
	link := Link{URL: strings.TrimSpace(target)}
	hasRel := false
	for parameters = strings.ToLower(parameters); parameters != ""; {
		var parameter string
		parameter, parameters = cutUnquoted(parameters, ';')
		name, value, _ := strings.Cut(parameter, "=")
		value = strings.Trim(value, " \t\"'")
		switch name = strings.TrimSpace(name); {
		case name == "anchor":
			return Link{}, false
		case name == "rel" && !hasRel:
			link.Rels, hasRel = strings.Fields(value), true
		case name == "type" && link.Type == "":
			mediaType, _, _ := strings.Cut(value, ";")
			link.Type = strings.TrimSpace(mediaType)
		}
	}
	return link, true
}

// cutUnquoted cuts s at the first separator outside a quoted string.
func cutUnquoted(s string, separator byte) (before, after string) {
	quoted := false
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] == '"':
			quoted = !quoted
		case s[i] == '\\' && quoted:
			i++
		case s[i] == separator && !quoted:
			return s[:i], s[i+1:]
		}
	}
	return s, ""
}
