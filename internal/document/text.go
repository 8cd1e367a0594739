package document

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/pageprice"
	"github.com/galateo-crawler/galateo/internal/product"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/visible"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

var errText = errors.New("the page's text is malformed in a way that its reader does not expect")

// textPages says which of a site's pages give offers from their text.
type textPages struct {
	keepsOffers bool
	seeds       map[string]bool // by frontier.Key
	patterns    weburl.Patterns
}

func newTextPages(site profile.Site, types []string, offersOnly bool) textPages {
	t := textPages{keepsOffers: offersOnly || len(types) == 0 || slices.ContainsFunc(types, isSold), seeds: map[string]bool{}}
	t.patterns, _ = weburl.CompilePatterns(site.PricePages) // checked with the profile
	for _, seed := range site.SeedURLs() {
		t.seeds[frontier.Key(seed)] = true
	}
	return t
}

func isSold(typ string) bool {
	return slices.ContainsFunc([]string{"Offer", "Product", "Service"}, func(sold string) bool {
		return extract.IsA(sold, typ) || extract.IsA(typ, sold)
	})
}

// has counts a site's seeds however a crawl comes to them. A page that leaves its
// markup to an alternate would only repeat that one's offers.
func (t textPages) has(c Capture) bool {
	if !t.keepsOffers || c.WithoutMarkup {
		return false
	}
	_, named := t.patterns.Match(c.URL)
	return c.Seed || named || len(t.seeds) > 0 && t.seeds[frontier.Key(c.URL)]
}

// mayHaveOffers guesses, at far less than the cost of reading a page's text,
// whether that will be needed.
func mayHaveOffers(body []byte) bool { return bytes.Contains(body, []byte(`Offer"`)) }

// readText checks the offers of a page's markup against its text, and adds those
// that the text may give. reader is nil if it has not followed the pass over the page.
func (e *Extractor) readText(c Capture, body []byte, reader *visible.Reader, x *Extraction) (err error) {
	// A fault in reading one odd page must not end the worker, nor leave prices unchecked.
	defer func() {
		if recover() != nil {
			err = errText
		}
	}()
	content, read := &x.Content, pageprice.Check
	if ruled := len(content.Matched)+len(content.Expected) > 0; !ruled && e.textPages.has(c) {
		read = pageprice.Read
	} else if !slices.ContainsFunc(content.Offers, product.IsMarkup) {
		return nil
	}
	var text *visible.Page
	if reader != nil {
		text = reader.Page()
	} else {
		text = visible.Read(extract.Decode(body, c.Header.Get("Content-Type")))
	}
	defer text.Release()
	content.Offers, x.textLength = read(text, c.URL, content.Offers), text.ScriptedLength()
	for i := range content.Offers {
		if o := &content.Offers[i]; o.Sources[0].Syntax == extract.Text {
			o.Provider = cmp.Or(e.site.Provider, o.Provider)
			content.Found++
		}
	}
	return nil
}
