package mapping

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// ownText stands in place of an attribute, for an element's text without that of its children.
const ownText = "owntext"

var attributeSuffix = regexp.MustCompile(`\s*@([A-Za-z_][\w:.-]*)$`)

// selector is a compiled "css", "css@attribute", "@attribute" or ".".
type selector struct {
	css       cascadia.Selector // nil for the block itself
	attribute string
}

// selectors holds a rule's selectors by the way they are written.
type selectors map[string]selector

func (all selectors) add(written string) error {
	var s selector
	css := strings.TrimSpace(written)
	if match := attributeSuffix.FindStringSubmatch(css); match != nil {
		css, s.attribute = strings.TrimSuffix(css, match[0]), strings.ToLower(match[1])
	}
	if css != "" && css != "." {
		var err error
		if s.css, err = cascadia.Compile(css); err != nil {
			return fmt.Errorf("%q is not a CSS selector: %w", css, err)
		}
	}
	all[written] = s
	return nil
}

// find returns the matches that hold no other match. They do not overlap, so
// reading them all is linear in the page.
func (s selector) find(within *goquery.Selection) *goquery.Selection {
	if s.css == nil {
		return within
	}
	root := within.Nodes[0]
	var matches []*html.Node
	var search func(n *html.Node)
	search = func(n *html.Node) {
		before := len(matches)
		for child := range n.ChildNodes() {
			search(child)
		}
		if len(matches) == before && n != root && s.css.Match(n) {
			matches = append(matches, n)
		}
	}
	search(root)
	return &goquery.Selection{Nodes: matches}
}

// block is an element of a page, read by CSS selectors.
type block struct {
	element   *goquery.Selection
	selectors selectors
}

func (b block) each(source string) (items []item) {
	for _, element := range b.selectors[source].find(b.element).EachIter() {
		items = append(items, block{element: element, selectors: b.selectors})
	}
	return items
}

func (b block) values(source string, all bool) (values []any) {
	s := b.selectors[source]
	for _, element := range s.find(b.element).EachIter() {
		var value string
		switch n := element.Nodes[0]; s.attribute {
		case "":
			value = visibleText(n)
		case ownText:
			value = directText(n)
		default:
			value = element.AttrOr(s.attribute, "")
		}
		if value = clean(value); value != "" {
			if values = append(values, value); !all {
				break
			}
		}
	}
	return values
}
