package crawl

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/reservation"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

var noURL weburl.URL

// link is a URL that a page, sitemap or interface leads to. Links are stored
// before any scope is applied, so that a 304 serves every crawl.
type link struct {
	url      weburl.URL
	kind     store.Kind
	modified time.Time
}

// encodeLinks writes a line for each: the URL, then kind and lastmod unless it
// is a plain page.
func encodeLinks(links []link) string {
	var text strings.Builder
	for _, l := range links {
		text.WriteString(l.url.String())
		if l.kind != store.HTMLPage || !l.modified.IsZero() {
			text.WriteString(" " + string(l.kind) + " " + strconv.FormatInt(l.modified.Unix(), 10))
		}
		text.WriteByte('\n')
	}
	return text.String()
}

func decodeLinks(text string) (links []link) {
	for line := range strings.Lines(text) {
		raw, rest, more := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		u, err := weburl.Parse(raw)
		if err != nil {
			continue
		}
		l := link{url: u, kind: store.HTMLPage}
		if more {
			kind, seconds, _ := strings.Cut(rest, " ")
			unix, _ := strconv.ParseInt(seconds, 10, 64)
			l.kind, l.modified = store.Kind(kind), time.Unix(unix, 0)
		}
		links = append(links, l)
	}
	return links
}

// maxLinkBytes keeps a long <base> from multiplying many short links.
const maxLinkBytes = MaxPageSize

// pageLinks returns a page's links to its own host, each once, and how many it
// had to refuse.
func pageLinks(u weburl.URL, page extract.Page) (links []link, bad int) {
	base, err := weburl.Parse(page.Base)
	if err != nil {
		base = u
	}
	seen, size := map[weburl.URL]bool{u: true}, 0
	for _, href := range page.Hrefs {
		var target weburl.URL
		if base.Host() == u.Host() && len(href) < weburl.MaxLength/2 && !strings.Contains(href, "@") {
			target, _ = base.ResolveOnHost(href)
		} else if target, err = base.Resolve(href); errors.Is(err, weburl.ErrUserInfo) || errors.Is(err, weburl.ErrTooLong) {
			bad++
		}
		if target.IsZero() || target.Host() != u.Host() || seen[target] || target.LooksLikeAsset() {
			continue
		}
		if size += len(target.String()); size > maxLinkBytes {
			return links, bad + 1
		}
		seen[target], links = true, append(links, link{url: target, kind: store.HTMLPage})
	}
	return links, bad
}

// follows reports whether the share goes beyond the URLs it was given.
func (r *reader) follows() bool {
	return r.Share.Scope.Depth > 0 && !r.Share.Scope.Guest && r.site.Interface == nil
}

// patterns compiles a scope's patterns, with the profile's own excludes. They
// were checked when the crawl began and the profile was applied.
func (r *reader) patterns(scope store.Scope) (include, exclude weburl.Patterns) {
	include, _ = weburl.CompilePatterns(scope.Include)
	exclude, _ = weburl.CompilePatterns(slices.Concat(r.Profile.Collect.Exclude, scope.Exclude))
	return include, exclude
}

// inScope says whether the patterns admit a page, and if not, why.
func inScope(u weburl.URL, include, exclude weburl.Patterns) (why string, ok bool) {
	if pattern, excluded := exclude.Match(u); excluded {
		return "matches " + pattern, false
	}
	if _, included := include.Match(u); !included && !include.Empty() {
		return "matches no include pattern", false
	}
	return "", true
}

// discovery is what a visit adds to the frontier.
type discovery struct {
	items    []store.Item
	sitemaps []store.Item
	// excluded is by the detail for the log.
	excluded  map[string][]store.Item
	alternate store.Item
	// continues says that an interface has a further page.
	continues bool
}

// maxExcluded bounds the log entries that one page or sitemap causes.
const maxExcluded = 200

func (d *discovery) exclude(item store.Item, why string) {
	if d.excluded == nil {
		d.excluded = map[string][]store.Item{}
	}
	if len(d.excluded[why]) < maxExcluded {
		d.excluded[why] = append(d.excluded[why], item)
	}
}

func (v *visit) discover(ctx context.Context, links []link, alternate weburl.URL, page store.Page, verdict reservation.Verdict) (d discovery) {
	if !alternate.IsZero() {
		d.alternate = store.Item{URL: alternate, Kind: store.Alternate, Priority: store.FollowUp, Trail: store.Trail{Parent: page.Key}}
	}
	d.continues = page.Kind == store.Interface && len(links) > 0
	switch {
	case verdict.Reserved:
	case page.Kind == store.Sitemap:
		v.discoverInSitemap(ctx, links, &d)
	case verdict.NoFollow:
	case d.continues:
		trail := store.Trail{Family: page.Family, Parent: cmp.Or(page.Parent, page.Key)}
		d.items = []store.Item{{URL: links[0].url, Kind: store.Interface, Trail: trail, Priority: store.FollowUp, Budgeted: true}}
	case v.wantsLinks() && !v.Share.Over:
		depth := v.item.Depth + 1
		for _, l := range links {
			if least, ok := v.mentioned[l.url]; ok && least <= depth {
				continue
			}
			v.mentioned[l.url] = depth
			item := store.Item{URL: l.url, Kind: store.HTMLPage, Depth: depth, Priority: store.NewPage, Budgeted: true}
			if why, ok := inScope(l.url, v.include, v.exclude); ok {
				d.items = append(d.items, item)
			} else {
				d.exclude(item, why)
			}
		}
	}
	d.items = v.spareBudget(d.items, maxExcluded)
	return d
}

func (v *visit) queue(t *store.Tx, d discovery) {
	for why, items := range d.excluded {
		t.Refuse(v.owner, items, reason.Excluded, why)
	}
	if v.owner.ID != v.Share.ID {
		t.EnqueueAndWake(v.owner, d.items)
	} else if t.Enqueue(v.Share, v.withoutOthers(t, d.items)) > 0 && (v.item.Kind != store.HTMLPage || v.item.Page.Key != "") {
		// A new page's links queue behind everything that is loaded.
		v.reordered = true
	} else if d.continues && len(d.items) > 0 {
		item := v.item
		item.Page.Key = store.PageKey(item.URL)
		t.FlagPage(item, v.recipe.print, "the interface is not read to its end: the next page came before, is opted out or is past max_pages")
	}
	// With the budget spent, judging further links would be work for nothing.
	v.Share.Over = v.Share.Over || len(d.items) > 0 && t.IsOver(v.Share)
	v.queueFiles(t, slices.DeleteFunc(append(slices.Clone(d.sitemaps), d.alternate), func(item store.Item) bool { return item.URL.IsZero() }))
}

// queueFiles queues sitemaps and alternates, which may lie on other hosts.
func (r *reader) queueFiles(t *store.Tx, items []store.Item) {
	room := maxSitemaps
	if len(items) > 0 && items[0].Kind == store.Sitemap {
		room = max(maxSitemaps, r.Share.Scope.MaxPages/100) - t.Sitemaps(r.Share)
	}
	for i, item := range items {
		switch {
		case i >= room:
			t.Refuse(r.Share, items[i:i+1], reason.OverBudget, "this and all further sitemaps: the host has too many")
			return
		case item.URL.Host() != r.Host.Name:
			t.HandOver(r.Share, item, false)
		case t.Enqueue(r.Share, items[i:i+1]) > 0:
			r.reordered = true
		}
	}
}

// queuePastPages queues the pages that hold data, so that they are revisited
// even when nothing links to them any more. Those that this same crawl found
// last time go first; the host's others use what is left of the budget.
func (r *reader) queuePastPages(ctx context.Context, stage store.Stage) error {
	var items []store.Item
	if r.follows() || r.site.Interface != nil && r.turn.probe == nil {
		pages, err := r.store.PastPages(ctx, r.Host.Name)
		if err != nil {
			return err
		}
		for _, page := range pages {
			item := store.Item{URL: page.URL, Kind: store.HTMLPage, Depth: page.Depth, Priority: store.KnownPage, Budgeted: true}
			if page.CrawlKey != r.Crawl.Key {
				item.Depth = r.Share.Scope.Depth
			}
			// Where an interface has taken over, the pages come up to be withdrawn.
			due := page.CrawlKey == r.Crawl.Key || stage == store.AllPagesQueued || r.site.Interface != nil
			if _, ok := inScope(page.URL, r.include, r.exclude); ok && due && page.HasData && r.siteAt(page.URL).Name == r.site.Name {
				items = append(items, item)
			}
		}
	}
	r.Share.Stage, items = stage, r.spareBudget(items, len(items))
	return r.update(ctx, func(t *store.Tx) {
		if stage == store.OwnPagesQueued && r.site.Name != "" && r.site.Interface == nil && r.turn.probe == nil {
			t.DropInterface(r.Host.Name, r.site.Name)
		}
		t.Enqueue(r.Share, items)
		t.SetStage(r.Share, stage)
	})
}
