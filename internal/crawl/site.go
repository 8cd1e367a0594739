package crawl

import (
	"cmp"
	"slices"

	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// siteAt returns the entry that u falls to, whichever entry's crawl came there.
// The share's counts only on a host without any.
func (r *reader) siteAt(u weburl.URL) profile.Site {
	if r.sites == nil {
		r.sites = r.Profile.IndexSites()
	}
	if site := r.sites.For(u); site.Name != "" {
		return site
	}
	return r.site
}

// siteOf returns the entry by whose rules an item is read. A file goes by what
// it belongs to, wherever it lies.
func (r *reader) siteOf(item store.Item) profile.Site {
	switch item.Kind {
	case store.HTMLPage:
		return r.siteAt(item.URL)
	case store.Sitemap:
		return r.site
	}
	key := cmp.Or(item.Parent, store.PageKey(item.URL))
	start, _ := r.site.InterfaceURL()
	owner, err := weburl.Parse(key)
	if err != nil || key == store.PageKey(start) {
		return r.site
	}
	return r.siteAt(owner)
}

// hasInterface reports whether an interface is read in place of the item.
func (r *reader) hasInterface(item store.Item) bool {
	return item.Kind != store.Interface && r.turn.probe == nil && r.siteOf(item).Interface != nil
}

func (r *reader) recipeFor(site profile.Site) Recipe {
	recipe, ok := r.recipes[site.Name]
	if !ok {
		recipe = NewRecipe(r.Profile, site)
		r.recipes[site.Name] = recipe
	}
	return recipe
}

// withoutOthers drops the pages that their own entry reads in this crawl, unless
// the share's patterns ask for them.
func (r *reader) withoutOthers(t *store.Tx, items []store.Item) []store.Item {
	if len(r.sites[r.Host.Name]) < 2 || !r.include.Empty() {
		return items
	}
	return slices.DeleteFunc(slices.Clone(items), func(item store.Item) bool {
		site := r.siteOf(item).Name
		return site != r.site.Name && t.SiteHas(r.Share, site, item.URL)
	})
}
