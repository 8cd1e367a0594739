package results_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var fullShop = flag.Bool("shop.full", false, "simulate the shop of docs/performance.md, and not a small one")

// shop has a sitemap with lastmod, paged lists with filters, a fresh session in
// every link, a second path to each product, a calendar, and a footer with data.
type shop struct {
	sync.Mutex
	origin   string
	cents    []int
	modified []time.Time
	sessions int
}

const shelves, onShelfPage, inSitemap = 10, 24, 2000

func (s *shop) price(n int) string { return fmt.Sprintf("%d.%02d", s.cents[n]/100, s.cents[n]%100) }

func (s *shop) link(path string) string {
	path, query, _ := strings.Cut(path, "?")
	return links(strings.TrimSuffix(fmt.Sprintf("%s;jsessionid=%d?%s", path, s.sessions, query), "?"))
}

func (s *shop) page(r *http.Request) string {
	s.Lock()
	defer s.Unlock()
	s.sessions++
	r.URL.Path, _, _ = strings.Cut(r.URL.Path, ";")
	folder, last, _ := strings.Cut(r.URL.Path[1:], "/")
	n, _ := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(last, "item-"), ".xml"))
	html := markup(`{"@type":"Organization","name":"Shop"}`) + s.link("/") + s.link("/events?month=0")
	for shelf := range shelves {
		html += s.link(fmt.Sprint("/shelf/", shelf))
	}
	switch folder {
	case "":
		return html
	case "sitemap.xml":
		var files []string
		for file := 0; file*inSitemap < len(s.cents); file++ {
			files = append(files, fmt.Sprintf("%s/sitemaps/%d.xml", s.origin, file))
		}
		return index(files...)
	case "sitemaps":
		var entries []string
		for i := n * inSitemap; i < min((n+1)*inSitemap, len(s.cents)); i++ {
			entries = append(entries, fmt.Sprintf("%s/product/item-%d %s", s.origin, i, s.modified[i].Format(time.DateOnly)))
		}
		return urlset(entries...)
	case "events":
		month, _ := strconv.Atoi(r.FormValue("month"))
		return html + s.link(fmt.Sprint("/events?month=", month-1)) + fmt.Sprintf(`<a rel=next href="/events?month=%d">`, month+1)
	case "shelf":
		page, _ := strconv.Atoi(r.FormValue("page"))
		page = max(page, 1)
		html += fmt.Sprintf(`<link rel=canonical href="/shelf/%d">`, n) + filterLinks(r)
		for i := range onShelfPage {
			if item := ((page-1)*onShelfPage+i)*shelves + n; item < len(s.cents) {
				html += s.link(fmt.Sprint("/product/item-", item)) + s.link(fmt.Sprint("/sale/item-", item, "?utm_source=shelf"))
			}
		}
		if page*onShelfPage*shelves < len(s.cents) {
			html += s.link(fmt.Sprintf("/shelf/%d?page=%d", n, page+1))
		}
		return html
	case "product", "sale":
		return html + fmt.Sprintf(`<link rel=canonical href="/product/item-%d">`, n) + markup(plan(fmt.Sprint(n), s.price(n)), crumbs(folder))
	}
	return ""
}

// change adds and reprices products, and returns them.
func (s *shop) change(random *rand.Rand, added, repriced int, at time.Time) (changed []int) {
	s.Lock()
	defer s.Unlock()
	changed = random.Perm(len(s.cents))[:repriced]
	for range added {
		changed, s.cents, s.modified = append(changed, len(s.cents)), append(s.cents, 1000+random.IntN(9000)), append(s.modified, at)
	}
	for _, n := range changed {
		s.cents[n], s.modified[n] = s.cents[n]+1+random.IntN(50), at
	}
	return changed
}

func TestShopOverDailyCrawls(t *testing.T) {
	products, added, repriced, budget, days, allBy := 400, 2, 4, 100, 8, 7
	if *fullShop {
		products, added, repriced, budget, days, allBy = 5000, 10, 50, 500, 30, 15
	}
	b, random := onSQLite(t), rand.New(rand.NewPCG(1, 2))
	s := &shop{origin: b.site.Origin}
	s.change(random, products, 0, b.now().Add(-100*day))
	b.use(fmt.Sprint(seeded, "max_pages = ", budget))
	b.site.made(s.page)
	for today := 1; today <= days; today++ {
		var changed []int
		if today > 1 {
			changed = s.change(random, added, repriced, b.now().Add(day))
		}
		requests := b.crawl()
		stored, current := map[string]string{}, 0
		for _, o := range b.offers() {
			require.Empty(b, stored[o.Name], "day %d: the offer %s is there twice", today, o.Name)
			if stored[o.Name] = o.Price; o.Status == "verified" {
				current++
			}
		}
		for _, n := range changed {
			require.Equal(b, s.price(n), stored[fmt.Sprint(n)], "day %d: product %d", today, n)
		}
		b.Logf("day %2d: %d requests, %d of them for products; %d of %d products read, %d fresh; all %d changes seen",
			today, len(requests), len(under("/product/", requests)), len(stored), len(s.cents), current, len(changed))
		if today >= allBy {
			require.Len(b, stored, len(s.cents), "day %d", today)
		}
	}
	require.Empty(b, b.attention().LostOffers)
	b.Log(b.attention().Rotations[0].Detail)
}
