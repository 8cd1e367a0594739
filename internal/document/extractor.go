// Package document turns a response, or a saved file, into what the profile keeps
// of it. It does no I/O and reads no clock.
package document

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/mapping"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

var errOffersCut = errors.New("offers are missing: their references expand past the limit")

// Extractor reads the documents of one site.
type Extractor struct {
	facts.Settings
	site      profile.Site
	filter    extract.Filter
	rulePages []weburl.Patterns
	textPages textPages
}

// NewExtractor returns the extractor for a site, which may be the empty one.
func NewExtractor(p *profile.Profile, site profile.Site) *Extractor {
	e := &Extractor{site: site, filter: extract.Filter{Types: p.Collect.Types, DropPersonal: p.Collect.PersonalData == profile.Drop}}
	if len(site.Types) > 0 {
		e.filter.Types = site.Types
	}
	e.textPages = newTextPages(site, e.filter.Types, p.Collect.OffersOnly)
	e.MaxJump, e.MaxAge, e.Rules = float64(p.Offers.MaxJumpPercent)/100, p.Offers.MaxAge.Std(), map[string]string{}
	if site.Interface != nil {
		e.Volatile = site.Interface.Volatile
	}
	for _, rule := range site.Rules {
		pages, _ := weburl.CompilePatterns(rule.Pages) // checked with the profile
		e.rulePages, e.Rules[rule.Name] = append(e.rulePages, pages), RuleFingerprint(site, rule)
	}
	if m := site.Interface; m != nil && (len(m.Fields) > 0 || m.Cents) {
		values, _ := json.Marshal([]any{m.Format, m.Items, m.Fields, m.Match, site.WrittenConstants(), m.DecimalMark, m.Cents})
		e.Mapping = digest.Of(site.Entry(), string(values))
	}
	settings, _ := json.Marshal([]any{e.filter, site.Rules, site.PricePages, site.Interface, site.Provider, site.AcceptLanguage, site.TimeZone, p.Bot.Token, p.Bot.Purposes})
	if p.Evidence.Pages {
		settings = append(settings, "kept"...) // so that each page is read in full once
	}
	e.Extractor = facts.Extractor{
		Fingerprint: digest.Of(strconv.Itoa(extract.Version), string(settings)), Site: site.Mark(),
		KeepsPersonal: !e.filter.DropPersonal, KeepsAll: !p.Collect.OffersOnly,
	}
	return e
}

// RuleFingerprint stands for one version of a site's rule.
func RuleFingerprint(site profile.Site, rule mapping.Rule) string {
	return digest.Of(site.Name, rule.Fingerprint())
}

// keep applies the profile's filter to what was found, and reads its offers.
func (e *Extractor) keep(c Capture, found []extract.Record, credit string, problems []string) (content facts.Content, err error) {
	content.Found, content.Notes.Problems = len(found), slices.Clone(problems[:min(len(problems), 10)])
	kept, dropped := e.filter.Apply(found)
	offers := offer.Read(kept, offer.Origin{URL: c.URL.String(), Provider: e.site.Provider, Credit: credit, Now: c.Now})
	content.Offers, content.Unpriced, content.RereadAt, content.Cut = offers.Offers, offers.Unpriced, offers.NextChange, offers.Cut
	if offers.Cut {
		content.Notes.Problems = append(content.Notes.Problems, errOffersCut.Error())
	}
	if !e.Extractor.KeepsAll {
		trimmed := offer.Trim(kept)
		kept, dropped = trimmed, countTrimmed(dropped, kept, trimmed)
	}
	content.Notes.Dropped = dropped
	content.Records, err = facts.NewRecords(kept, c.URL.String(), credit)
	content.Context = e.context(c, kept, content)
	return content, err
}

func countTrimmed(dropped map[string]int, before, after []extract.Record) map[string]int {
	if dropped == nil {
		dropped = map[string]int{}
	}
	survivors := map[string]int{}
	for _, record := range after {
		survivors[strings.Join(record.Types, " ")]++
	}
	for _, record := range before {
		if types := strings.Join(record.Types, " "); survivors[types] > 0 {
			survivors[types]--
		} else if types != "" {
			dropped[types]++
		}
	}
	return dropped
}
