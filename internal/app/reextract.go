package app

import (
	"context"
	"fmt"

	"github.com/galateo-crawler/galateo/internal/document"
	"github.com/galateo-crawler/galateo/internal/entity"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/ledger"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Reextraction counts what came of reading kept pages again.
type Reextraction struct {
	Pages int
	// Changes counts the entries in the feed, and Held the readings that wait for a person.
	Changes, Held int
	// Skipped names the pages that were left as they are, each with the cause.
	Skipped []string
}

// Reextract reads the last kept reading of each page, on one host or all, under the
// profile in force. It sends nothing, and each page keeps its dates.
func Reextract(ctx context.Context, s *store.Store, host string) (Reextraction, error) {
	p, err := s.Settings.Profile(ctx)
	if err != nil {
		return Reextraction{}, err
	}
	r := reextractor{store: s, profile: p, sites: p.IndexSites()}
	pages, err := s.Evidence.Rereadable(ctx, host)
	for i := 0; i < len(pages) && err == nil; i++ {
		const tries = 5
		skipped := busy
		for try := 0; try < tries && skipped == busy && err == nil; try++ {
			skipped, err = r.reread(ctx, pages[i])
		}
		if skipped != "" {
			r.Skipped = append(r.Skipped, pages[i].URL+": "+skipped)
		}
	}
	return r.Reextraction, err
}

const busy = "a crawl is changing its host, so try again later"

type reextractor struct {
	Reextraction
	store   *store.Store
	profile *profile.Profile
	sites   profile.SiteIndex
}

func (r *reextractor) reread(ctx context.Context, a facts.Address) (skipped string, err error) {
	if err := ledger.Finish(ctx, r.store, a.Host); err != nil {
		return "", err
	}
	stored, err := r.store.Evidence.Rereading(ctx, a)
	if err != nil {
		return "", err
	}
	reading, skipped := r.read(stored)
	if skipped != "" {
		return skipped, nil
	}
	diff, err := ledger.Decide(ctx, r.store, reading)
	if err != nil {
		return "", err
	}
	diff.Results = nil // they are a crawl's
	commit := store.Commit{Host: stored.Host, Kept: stored.Kept.Back(diff, stored.Page.Kind)}
	if err := commit.SetFacts(diff, reading); err != nil {
		return "", err
	}
	receipt, err := r.store.Commit(ctx, commit)
	if err != nil {
		return "", err
	}
	if receipt.Stale || receipt.Outdated {
		return busy, nil
	}
	r.count(diff)
	return "", ledger.Finish(ctx, r.store, a.Host)
}

func (r *reextractor) read(stored store.Rereading) (_ facts.Reading, skipped string) {
	page, site := stored.Page, r.sites.For(stored.Page.URL)
	_, optedOut := stored.OptOuts.Covering(page.URL)
	switch verdict := page.Signals.Judge(politeness.Bot(r.profile), stored.Now); {
	case stored.Kept.Zstd == nil || optedOut:
		return facts.Reading{}, "it is no longer kept"
	case politeness.Forbidden(verdict, page.Kind).Reason != "":
		return facts.Reading{}, "its site does not allow the profile's purposes"
	case site.Interface != nil || site.Name == "" && page.Extractor.Site != site.Mark():
		return facts.Reading{}, "the profile no longer reads this page"
	}
	body, err := stored.Kept.Body()
	if err != nil {
		return facts.Reading{}, fmt.Sprintf("its copy is damaged: %v", err)
	}
	capture := document.Capture{URL: page.URL, Kind: page.Kind, Header: stored.Kept.Header, Body: document.File(body), Now: page.CheckedAt,
		Seed: page.Extractor.Seeded, WithoutMarkup: !page.Alternate.IsZero() && !page.AlternateFailed && !page.AlternateShared}
	var before entity.Context
	if entity.Decode(page.Context, &before) == nil && before.SeedVia != "" {
		capture.Via = []string{before.SeedVia}
	}
	if stored.Kept.Rendered {
		capture.Rendered = &document.Rendered{Refused: page.Notes.Refused}
	}
	extractor := document.NewExtractor(r.profile, site)
	x := extractor.Extract(capture)
	if x.Err != nil {
		return facts.Reading{}, x.Err.Error()
	}
	visit := facts.Visit{Item: frontier.Item{URL: page.URL, Kind: page.Kind}, Page: page, CrawlKey: page.CrawlKey, Now: stored.Now, Settings: extractor.Settings}
	visit.Extractor.Seeded = page.Extractor.Seeded
	page.Extractor, page.RereadAt, page.Notes, page.Context = visit.Extractor, x.RereadAt, x.Notes, x.Context
	canonical, _ := weburl.Parse(page.Canonical) // as the crawl cleaned it, or none
	page.Likeness = facts.LikenessOf(page, x.Content, canonical)
	page.Outcome = x.Outcome(capture, politeness.Bot(r.profile)).Reason
	return facts.Reading{Visit: visit, Content: x.Content, Next: page, Links: stored.Links}, ""
}

func (r *Reextraction) count(d facts.Diff) {
	r.Pages++
	for _, edit := range d.Edits {
		if r.Changes += len(edit.Changes); len(edit.Prices) > 0 && edit.Prices[0].Status == facts.Held {
			r.Held++
		}
	}
}
