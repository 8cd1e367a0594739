// Package entity makes one entry for each park, attraction or product from the
// records that mention it. Mentions reads a page, and Rebuild decides which
// mentions are of one thing and makes its entry. It does no I/O.
package entity

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/extract"
)

// Context is what holds for all of a page's records and is not in them. It is
// stored with the page.
type Context struct {
	Language string `json:"language,omitempty"`
	// Translations is the same for all pages that name each other as language alternates.
	Translations string `json:"translations,omitempty"`
	// NameLanguages has the tag of each name that carries one.
	NameLanguages map[string]string `json:"name_languages,omitempty"`
	// Site and Zone are the name and time zone of the page's entry in the profile.
	Site string `json:"site,omitempty"`
	Zone string `json:"zone,omitempty"`
	// SeedVia is the digest of the seed that redirects here, if one does.
	SeedVia string `json:"seed_via,omitempty"`
	// Row holds the for_each values of the interface that the page is part of.
	Row map[string]string `json:"row,omitempty"`
}

// ContextOf returns what an HTML page says of its language and translations.
func ContextOf(pageURL string, page extract.Page) Context {
	c := Context{Language: Language(page.Language)}
	own := address(pageURL)
	versions := []string{own}
	for _, link := range page.Links {
		if Language(link.Language) != "" && slices.Contains(link.Rels, "alternate") {
			if versions = append(versions, address(link.Href)); address(link.Href) == own {
				c.Language = cmp.Or(c.Language, Language(link.Language))
			}
		}
	}
	// The whole set counts, since many sites name the other language's home page on every page.
	if slices.Sort(versions); len(slices.Compact(slices.Clone(versions))) > 1 {
		c.Translations = digest.Of(slices.Compact(versions)...)
	}
	for _, record := range page.Records {
		if slices.ContainsFunc(record.Types, func(typ string) bool { return extract.IsA(typ, "WebPage") }) {
			c.Language = cmp.Or(c.Language, Language(text(record.Data["inLanguage"])))
		}
	}
	c.NameLanguages = page.NameLanguages
	return c
}

// Keeping returns c without the names that no entity in records has, which may
// be those of people.
func (c Context) Keeping(records []extract.Record) Context {
	if len(c.NameLanguages) == 0 {
		return c
	}
	kept := map[string]bool{}
	for _, record := range records {
		eachItem(record.Data, func(item map[string]any) {
			for _, name := range texts(item["name"]) {
				kept[name] = kept[name] || familyOf(item).listed()
			}
		})
	}
	c.NameLanguages = maps.Clone(c.NameLanguages)
	maps.DeleteFunc(c.NameLanguages, func(name, _ string) bool { return !kept[name] })
	return c
}

var languageTag = regexp.MustCompile(`^([a-z]{2,3})([-_,;].*)?$`)

// Language returns a tag's language without its region: "de" for de-CH.
func Language(tag string) string {
	if match := languageTag.FindStringSubmatch(strings.ToLower(tag)); match != nil {
		return match[1]
	}
	return ""
}

var languageFolder = regexp.MustCompile(`(?i)^/(de|fr|it|en|es|nl|pt|pl|da|sv)([-_][a-z]{2})?(/|$)`)

// Page is a stored page, as far as entities need it.
type Page struct {
	Context
	URL, Host string
	// Interface says that it is part of an API or file.
	Interface bool
	// Seed holds the further columns of the seed that the page lies under, and
	// IsSeed says that the page is that seed, or where it redirects to.
	Seed    map[string]string
	IsSeed  bool
	Records []Record
	Offers  []Offer
}

// Record is a stored record.
type Record struct {
	ID   string
	Data map[string]any
}

// Offer is as much of a stored offer as tells whose it is. It decodes from an offer's JSON.
type Offer struct{ ID, Name, SKU, Price string }

func (p Page) language() string {
	if u, err := url.Parse(p.URL); err == nil && p.Language == "" {
		if match := languageFolder.FindStringSubmatch(u.Path); match != nil {
			return strings.ToLower(match[1])
		}
	}
	return Language(p.Language)
}
