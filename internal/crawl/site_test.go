package crawl_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

func TestAPageIsReadByItsOwnEntry(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	r.apply(fmt.Sprintf(`
[[site]]
name = "mobile"
seeds = ["%[1]s/mobile/"]
accept_language = "fr"
[[site]]
name = "tv"
seeds = ["%[1]s/tv/"]
types = ["Product"]
[[site]]
name = "shop"
seeds = ["%[1]s/shop/"]
interface = { url = "%[1]s/shop/offers.csv", format = "csv" }`, site.Origin))
	site.Serve("/mobile/", testsite.Page("Mobile", "/tv/"))
	site.Serve("/tv/", testsite.Page("TV", "/mobile/", "/shop/a"))
	r.crawl(site.URL("/mobile/"), site.URL("/tv/"))
	require.ElementsMatch(t, []string{"/mobile/", "/tv/"}, pagesOf(site))
	r.crawl(site.URL("/tv/"))
	r.ended(site.URL("/mobile/"), reason.OK)
	r.ended(site.URL("/shop/a"), reason.HasInterface)
	require.Equal(t, []string{site.URL("/mobile/")}, r.sources())
	require.Equal(t, "fr", site.Log()[len(site.Log())-1].Header.Get("Accept-Language"))
}

func TestForbiddenLinksCostNoBudget(t *testing.T) {
	r, site := newRig(t, ""), parkSite(t)
	site.Serve(robotsTxt, "User-agent: *\nDisallow: /no\nSitemap: "+site.URL("/map.txt"))
	site.Serve(tdmJSON, `[{"location":"/reserved","tdm-reservation":1}]`)
	site.Serve("/map.txt", site.URL("/no/listed")+"\n"+site.URL("/c"), "Content-Type: text/plain")
	links := []string{"/reserved"}
	for i := range 300 {
		links = append(links, fmt.Sprint("/no/", i))
	}
	site.Serve("/", testsite.Page("Home", append(links, "/a", "/b")...))
	r.order.MaxPages = new(3)
	r.crawl(site.URL("/"))
	require.Len(t, r.sources(), 4)
	r.ended(site.URL("/reserved"), reason.TDMReserved)
	r.ended(site.URL("/no/0"), reason.Disallowed)
	require.Empty(t, r.entries(site.URL("/no/299")))
}
