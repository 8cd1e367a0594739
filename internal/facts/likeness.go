package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Likeness is what tells a page's copies from other pages.
type Likeness struct {
	// Digest stands for its data, and is empty if it has none that says anything.
	Digest string
	// Subject stands for what its data is about, whatever the prices. Twins are pages
	// with one subject. Without offers, only pages with one canonical have the same.
	Subject string
	// Canonical is the key of the other page that it names as its canonical.
	Canonical string
	// CopyOf is the key of the page that holds its data for it.
	CopyOf string
	// Disputed says that a twin gives another price for the same offer.
	Disputed bool
}

// furniture are the types that describe a page or site, and not what it is about.
var furniture = []string{"BreadcrumbList", "WebPage", "ItemPage", "CollectionPage", "WebSite", "SiteNavigationElement", "WPHeader", "WPFooter"}

// labelOf returns what names a record, wherever it stands, or "".
func labelOf(data map[string]any) string {
	if name, headline, code := data["name"], data["headline"], data["sku"]; name != nil || headline != nil || code != nil {
		return fmt.Sprint(name, headline, code)
	}
	return ""
}

// LikenessOf returns that of a page with this content. canonical may be zero.
func LikenessOf(page Page, content Content, canonical weburl.URL) (l Likeness) {
	if page.Kind != frontier.HTMLPage || !page.Alternate.IsZero() {
		return l
	}
	// Sites name their home page by mistake, on every page.
	if !canonical.IsZero() && canonical != page.URL && canonical.Host() == page.URL.Host() && (canonical.PathQuery() != "/" || page.URL.Path() == "/") {
		l.Canonical = frontier.Key(canonical)
	}
	var data, names []string
	for _, r := range content.Records {
		if !slices.ContainsFunc(r.Types, func(typ string) bool { return slices.Contains(furniture, typ) }) {
			text := withoutURL(withoutURL(r.Data, page.URL), canonical)
			data, names = append(data, digest.Of(text)), append(names, joinTypes(r.Types)+" "+r.label)
		}
	}
	named := false
	for _, o := range content.Offers {
		data, names, named = append(data, o.Fingerprint()), append(names, o.SharedKey()), named || o.Name != "" || o.SKU != ""
	}
	if len(data) == 0 {
		return l
	}
	slices.Sort(data)
	slices.Sort(names)
	if l.Digest = digest.Of(data...); named {
		l.Subject = digest.Of(append(names, page.URL.Host(), page.Extractor.Site)...)
	} else if l.Canonical != "" {
		l.Subject = copiesSubject(l.Canonical, l.Digest)
	}
	return l
}

func copiesSubject(canonical, data string) string { return digest.Of(canonical, data) }

// withoutURL blanks u, with any query and fragment, in a record's JSON.
func withoutURL(data string, u weburl.URL) string {
	if u.IsZero() {
		return data
	}
	own := `"` + barePath(u)
	parts := strings.Split(data, own)
	for i, part := range parts[1:] {
		if end := strings.IndexByte(part, '"'); end >= 0 && strings.IndexByte(`"?#;`, part[0]) >= 0 {
			parts[i+1] = `"` + part[end:]
		} else {
			parts[i+1] = own + part
		}
	}
	return strings.Join(parts, "")
}

// barePath returns u without its query and its path's parameters.
func barePath(u weburl.URL) string {
	path, _, _ := strings.Cut(u.Path(), ";")
	return u.Origin() + path
}

// TwinQuery says which stored pages may be a reading's copies, or its original.
type TwinQuery struct {
	Subject string
	Keys    []string
}

// TwinQuery returns the query, with an empty Subject if nothing need be asked.
func (r Reading) TwinQuery() (q TwinQuery) {
	page := r.Next
	if r.Unchanged || r.folded || page.Digest == "" {
		return q
	}
	q.Subject = cmp.Or(page.Subject, copiesSubject(page.Key, page.Digest))
	q.Keys = slices.DeleteFunc([]string{page.Canonical, r.Page.CopyOf}, func(key string) bool { return key == "" })
	return q
}
