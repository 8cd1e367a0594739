package crawl

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/mapping"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

var errOffersCut = errors.New("offers are missing: their references expand past the limit")

// Recipe turns a site's documents into what the profile keeps of them.
type Recipe struct {
	site       profile.Site
	filter     extract.Filter
	offersOnly bool
	maxJump    float64
	rulePages  []weburl.Patterns
	rulePrints map[string]string
	// print differs whenever the same bytes could give other facts. Its first two
	// letters say whether personal data, and more than offers, are kept.
	print string
}

// NewRecipe returns the recipe for a site, which may be the empty one.
func NewRecipe(p *profile.Profile, site profile.Site) Recipe {
	r := Recipe{
		site:       site,
		filter:     extract.Filter{Types: p.Collect.Types, DropPersonal: p.Collect.PersonalData == profile.Drop},
		offersOnly: p.Collect.OffersOnly,
		maxJump:    float64(p.Offers.MaxJumpPercent) / 100,
		rulePrints: map[string]string{},
	}
	if len(site.Types) > 0 {
		r.filter.Types = site.Types
	}
	for _, rule := range site.Rules {
		pages, _ := weburl.CompilePatterns(rule.Pages) // checked with the profile
		r.rulePages, r.rulePrints[rule.Name] = append(r.rulePages, pages), store.Digest(site.Name, rule.Fingerprint())
	}
	settings, _ := json.Marshal([]any{r.filter, site.Rules, site.Interface, site.Provider, site.AcceptLanguage, p.Bot.Token, p.Bot.Purposes})
	keeps := []byte("PA")
	if r.filter.DropPersonal {
		keeps[0] = '-'
	}
	if r.offersOnly {
		keeps[1] = '-'
	}
	r.print = string(keeps) + store.Digest(strconv.Itoa(extract.Version), string(settings)) + store.SiteMark(site.Name)
	return r
}

// keepsLessThan reports whether the recipe with that print kept things that
// this one must not.
func (r Recipe) keepsLessThan(print string) bool {
	return strings.HasPrefix(print, "P") && r.filter.DropPersonal || len(print) > 1 && print[1] == 'A' && r.offersOnly
}

// Document is a response's body, or a saved file.
type Document struct {
	URL         weburl.URL
	ContentType string
	Body        []byte
	Now         time.Time
}

// Markup reads the document as HTML.
func (d Document) Markup(links bool) extract.Page {
	return extract.HTML(d.Body, extract.Options{URL: d.URL.String(), ContentType: d.ContentType, Links: links})
}

// Reading is what a recipe keeps of a document.
type Reading struct {
	store.Content
	Notes store.Notes
	// Found counts the records before the profile's filter.
	Found int
	// Expected are the unmatched rules that are meant for this very page.
	Expected []string
	// RereadAt is when an offer next starts or ends.
	RereadAt time.Time
}

// HTML reads a page's markup, and applies the site's rules.
func (r Recipe) HTML(d Document, page extract.Page) (Reading, error) {
	var rules []mapping.Rule
	var meant []string
	for i, rule := range r.site.Rules {
		_, named := r.rulePages[i].Match(d.URL)
		if named || r.rulePages[i].Empty() {
			rules = append(rules, rule)
		}
		onlySeeds := r.rulePages[i].Empty() && len(r.site.Seeds) == 1 && r.site.Depth != nil && *r.site.Depth == 0
		if named || onlySeeds {
			meant = append(meant, rule.Name)
		}
	}
	records := page.Records
	var unmatched []string
	if len(rules) > 0 {
		mapped, missing, err := mapping.ApplyRules(rules, d.Body, d.ContentType, d.URL.String())
		if err != nil {
			return Reading{}, err
		}
		records, unmatched = slices.Concat(records, mapped), missing
	}
	reading, err := r.keep(d, records, "", page.Problems)
	reading.Unmatched = unmatched
	reading.Expected = slices.DeleteFunc(meant, func(name string) bool { return !slices.Contains(unmatched, name) })
	return reading, err
}

// JSONLD reads a stand-alone JSON-LD document.
func (r Recipe) JSONLD(d Document) (Reading, error) {
	records, err := extract.JSONLDFile(d.Body, d.URL.String())
	if err != nil {
		return Reading{}, err
	}
	return r.keep(d, records, "", nil)
}

// Interface reads a page of the site's interface, and returns the next one's
// address if the document names it.
func (r Recipe) Interface(d Document) (reading Reading, next string, err error) {
	result, err := r.site.Interface.Read(d.Body, d.ContentType, d.URL.String())
	if err != nil {
		return Reading{}, "", err
	}
	reading, err = r.keep(d, result.Records, r.site.Interface.Credit, result.Problems)
	if err == nil && reading.Doubtful {
		err = errOffersCut // a pass that went on would withdraw them
	}
	return reading, result.Next, err
}

func (r Recipe) keep(d Document, found []extract.Record, credit string, problems []string) (reading Reading, err error) {
	reading.Found, reading.MaxJump, reading.RulePrints = len(found), r.maxJump, r.rulePrints
	reading.Notes.Problems = slices.Clone(problems[:min(len(problems), 10)])
	kept, dropped := r.filter.Apply(found)
	offers := offer.Read(kept, offer.Origin{URL: d.URL.String(), Provider: r.site.Provider, Credit: credit, Now: d.Now})
	reading.Offers, reading.Unpriced, reading.RereadAt = offers.Offers, offers.Unpriced, offers.NextChange
	if offers.Cut {
		reading.Notes.Problems = append(reading.Notes.Problems, errOffersCut.Error())
		reading.Doubtful = true
	}
	if r.offersOnly {
		trimmed := offer.Trim(kept)
		dropped = countTrimmed(dropped, kept, trimmed)
		kept = trimmed
	}
	reading.Notes.Dropped = dropped
	reading.Records, err = store.PrepareRecords(kept, d.URL.String(), credit)
	return reading, err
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
