package document

import (
	"cmp"
	"slices"

	"github.com/galateo-crawler/galateo/internal/entity"
	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/facts"
)

// context returns what entities need to know of a page beside its records, or ""
// if it has nothing for them.
func (e *Extractor) context(c Capture, kept []extract.Record, content facts.Content) string {
	if len(content.Offers) == 0 && !slices.ContainsFunc(content.Records, func(r facts.NewRecord) bool { return entity.MayMention(r.Data) }) {
		return ""
	}
	var context entity.Context
	if c.markup != nil {
		context = entity.ContextOf(c.URL.String(), *c.markup).Keeping(kept)
	}
	context.Language = cmp.Or(context.Language, entity.Language(c.Header.Get("Content-Language")))
	if c.markup == nil { // a page is in its own language, whichever was asked for
		context.Language = cmp.Or(context.Language, entity.Language(e.site.AcceptLanguage))
	}
	context.Site, context.Zone, context.Row = e.site.Entry(), e.site.TimeZone, e.site.Row
	if c.Seed && len(c.Via) > 0 {
		context.SeedVia = c.Via[0]
	}
	return entity.Encode(context)
}
