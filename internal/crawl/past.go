package crawl

import (
	"context"
	"slices"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/store"
)

// queuePastPages queues the pages that hold data, so that they are revisited even
// when nothing links to them any more. Where an interface has taken over, they
// come up to be withdrawn.
func (r *run) queuePastPages(ctx context.Context, stage frontier.Stage) (err error) {
	var pages []frontier.PastPage
	var dropped []string
	if r.HostCrawl.Stage = stage; r.follows() && !r.HostCrawl.Over || r.site.Interface != nil {
		pages, err = r.store.Pages.Past(ctx, r.Host.Name)
	}
	if err == nil && stage == frontier.OwnPagesQueued && r.site.Name != "" && r.site.Leads() {
		entry, _ := r.Profile.Site(r.site.Entry())
		dropped, err = r.store.Pages.OfOtherInterfaces(ctx, entry)
	}
	var items []frontier.Item
	var aliases []facts.Copy
	for _, page := range pages {
		if clean := r.filter.Clean(page.URL); clean != page.URL && page.Depth > 0 && r.follows() { // a seed stands as it was given
			aliases, page.URL = append(aliases, facts.Copy{Key: frontier.Key(page.URL), Of: frontier.Key(clean)}), clean
		}
		item, due := r.HostCrawl.Revisit(page, r.Crawl.Key)
		if _, ok := r.filter.Admits(page.URL); ok && (due || r.site.Interface != nil) && r.siteAt(page.URL).Name == r.site.Name {
			items = append(items, item)
		}
	}
	for chunk := range slices.Chunk(aliases, queueChunk) {
		if err == nil && !r.over {
			err = r.commit(ctx, store.Commit{Facts: facts.Diff{Aliases: chunk}})
		}
	}
	for chunk := range slices.Chunk(r.HostCrawl.Rotate(r.spareBudget(items, len(items))), queueChunk) {
		if err == nil && !r.over {
			err = r.commit(ctx, store.Commit{Advance: store.Advance{Candidates: frontier.Candidates{Items: chunk}}})
		}
	}
	if err != nil || r.over {
		return err
	}
	advance := store.Advance{NewStage: true}
	if stage == frontier.OwnPagesQueued && len(pages) > 0 {
		advance.Yields = new(frontier.YieldsOf(pages))
	}
	return r.commit(ctx, store.Commit{Advance: advance, Facts: facts.DropInterface(dropped)})
}

// queueChunk keeps a host with many known pages from holding up other writers.
const queueChunk = 2000
