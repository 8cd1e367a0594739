package document

import (
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/excerpt"
	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/header"
	"github.com/galateo-crawler/galateo/internal/mapping"
	"github.com/galateo-crawler/galateo/internal/reservation"
	"github.com/galateo-crawler/galateo/internal/visible"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// readHTML reads a page's markup, applies the site's rules, and reads its text for prices.
func (e *Extractor) readHTML(c Capture, x *Extraction) error {
	body, err := c.Body.Bytes(MaxPageSize)
	if err != nil {
		return err
	}
	contentType := c.Header.Get("Content-Type")
	options := extract.Options{URL: c.URL.String(), ContentType: contentType, Links: c.Links}
	var text *visible.Reader
	if e.textPages.has(c) || mayHaveOffers(body) {
		text = visible.NewReader()
		options.Watcher = text
	}
	page := extract.HTML(body, options)
	for _, meta := range page.Metas {
		x.Metas = append(x.Metas, reservation.Meta(meta))
	}
	x.License = license(page)
	for _, l := range header.Links(c.Header) {
		page.Links = append(page.Links, extract.Link{Rels: l.Rels, Type: l.Type, Href: l.URL})
	}
	x.readAnnouncements(c.URL, page.Links)
	x.Canonical = canonical(c.URL, page.Links)
	if x.HasLinks = c.Links; c.Links {
		x.Links, x.BadLinks = frontier.PageLinks(c.URL, page.Base, page.Hrefs)
		x.Links = frontier.MarkNext(c.URL, x.Links, nextOf(c.URL, page))
	}
	if c.markup = &page; c.WithoutMarkup {
		page.Records = nil
	}
	rules, meant := e.rulesFor(c.URL)
	mapped, unmatched, err := mapping.ApplyRules(rules, body, contentType, c.URL.String())
	if err != nil {
		return err
	}
	if x.Content, err = e.keep(c, slices.Concat(page.Records, mapped), "", page.Problems); err != nil {
		return err
	}
	x.readRefresh(c, page, body)
	x.Markup, x.Unmatched, x.Priceless = !c.WithoutMarkup, unmatched, priceless(mapped, x.Content)
	for _, rule := range rules {
		if !slices.Contains(unmatched, rule.Name) {
			x.Matched = append(x.Matched, rule.Name)
		} else if slices.Contains(meant, rule.Name) {
			x.Expected = append(x.Expected, rule.Name)
		}
	}
	if err = e.readText(c, body, text, x); x.Context == "" && len(x.Offers) > 0 {
		x.Context = e.context(c, nil, x.Content)
	}
	return err
}

// rulesFor returns the rules that run on a page, and the names of those that are
// meant for this very one.
func (e *Extractor) rulesFor(u weburl.URL) (rules []mapping.Rule, meant []string) {
	for i, rule := range e.site.Rules {
		_, named := e.rulePages[i].Match(u)
		anywhere := e.rulePages[i].Empty()
		if named || anywhere {
			rules = append(rules, rule)
		}
		if named || anywhere && len(e.site.Seeds) == 1 && e.site.Depth != nil && *e.site.Depth == 0 {
			meant = append(meant, rule.Name)
		}
	}
	return rules, meant
}

// priceless returns the names of the rules' records that gave no offer.
func priceless(mapped []extract.Record, content facts.Content) map[string]bool {
	if len(mapped) == 0 {
		return nil
	}
	names := map[string]bool{}
	for _, record := range mapped {
		if name, ok := record.Data["name"].(string); ok {
			names[name] = true
		}
	}
	for _, o := range content.Offers {
		if o.Rule() != "" {
			delete(names, o.Name)
		}
	}
	return names
}

func canonical(page weburl.URL, links []extract.Link) (named weburl.URL) {
	for _, l := range links {
		if !slices.Contains(l.Rels, "canonical") {
			continue
		}
		u, err := page.Resolve(l.Href)
		if err != nil || !named.IsZero() && u != named {
			return weburl.URL{}
		}
		named = u
	}
	return named
}

// nextOf returns the URL that a page declares as rel=next, if any.
func nextOf(u weburl.URL, page extract.Page) (next weburl.URL) {
	if i := slices.IndexFunc(page.Links, func(l extract.Link) bool { return slices.Contains(l.Rels, "next") }); i >= 0 {
		next, _ = u.Resolve(page.Links[i].Href)
	} else if links, _ := frontier.PageLinks(u, page.Base, []string{page.Next}); page.Next != "" && len(links) > 0 {
		next = links[0].URL
	}
	return next
}

func license(page extract.Page) string {
	for _, l := range page.Links {
		if slices.Contains(l.Rels, "license") && l.Type == reservation.RSLType {
			return excerpt.Of(l.Href, 500)
		}
	}
	if page.InlineLicense {
		return "in the page"
	}
	return ""
}

var feedTypes = []string{"application/rss+xml", "application/atom+xml", "application/feed+json", "application/json", "text/csv"}

func (x *Extraction) readAnnouncements(page weburl.URL, links []extract.Link) {
	for _, l := range links {
		typ, _, _ := strings.Cut(strings.ToLower(l.Type), ";")
		isAlternate, isCatalog := slices.Contains(l.Rels, "alternate"), slices.Contains(l.Rels, "api-catalog")
		if !isCatalog && (!isAlternate || typ != jsonLDType && !slices.Contains(feedTypes, typ)) {
			continue
		}
		switch u, err := page.Resolve(l.Href); {
		case err != nil || u == page:
		case isCatalog:
			x.Announced = append(x.Announced, facts.Announced{Host: page.Host(), URL: u, Kind: "api-catalog"})
		case typ == jsonLDType:
			x.Alternates = append(x.Alternates, u)
		default:
			x.Announced = append(x.Announced, facts.Announced{Host: page.Host(), URL: u, Kind: typ})
		}
	}
}
