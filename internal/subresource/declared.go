package subresource

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Declared returns the first admitted scripts and style sheets that a page's
// HTML names, each once, so that they can be fetched before a browser is started.
func (p Policy) Declared(page []byte, url weburl.URL, most int) (requests []Request) {
	base, hasBase, templates := url, false, 0
	tokens := html.NewTokenizer(bytes.NewReader(page))
	for len(requests) < most {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			break
		} else if kind == html.TextToken || kind == html.CommentToken {
			continue
		}
		name, _ := tokens.TagName()
		switch tag := atom.Lookup(name); {
		case tag == atom.Template && kind == html.EndTagToken:
			templates = max(0, templates-1)
		case tag == atom.Template:
			templates++
		case templates > 0 || kind == html.EndTagToken:
		case tag == atom.Base && !hasBase:
			var href string
			if href, hasBase = attributes(tokens)["href"]; hasBase {
				if declared, err := url.Resolve(href); err == nil {
					base = declared
				}
			}
		case tag == atom.Script || tag == atom.Link:
			ref, wanted := loads(tag, attributes(tokens))
			if target, err := base.Resolve(ref); err == nil && strings.TrimSpace(ref) != "" {
				request, refusal := p.Admit(Wish{URL: target.String(), Kind: wanted, Method: http.MethodGet})
				if refusal == nil && !slices.Contains(requests, request) {
					requests = append(requests, request)
				}
			}
		}
	}
	return requests
}

// loads returns what a browser of today loads for a script or link element.
func loads(tag atom.Atom, attrs map[string]string) (string, Kind) {
	rels := strings.Fields(strings.ToLower(attrs["rel"]))
	_, legacy := attrs["nomodule"]
	_, disabled := attrs["disabled"]
	switch typ := strings.ToLower(strings.TrimSpace(attrs["type"])); {
	case tag == atom.Script && !legacy && (typ == "" || typ == "module" || strings.HasSuffix(typ, "/javascript")):
		return attrs["src"], Script
	case tag == atom.Link && slices.Contains(rels, "modulepreload"):
		return attrs["href"], Script
	case tag == atom.Link && slices.Contains(rels, "stylesheet") && !disabled:
		return attrs["href"], Style
	}
	return "", Other
}

func attributes(tokens *html.Tokenizer) map[string]string {
	attrs := map[string]string{}
	for more := true; more; {
		var key, value []byte
		key, value, more = tokens.TagAttr()
		if _, repeated := attrs[string(key)]; !repeated {
			attrs[string(key)] = string(value)
		}
	}
	return attrs
}
