package console

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/schedule"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

func (d *desk) preview(pasted string) *goquery.Document {
	d.tb.Helper()
	return d.get("/optouts/preview?" + url.Values{"target": {pasted}, "by": {"support"}, "reason": {"email"}}.Encode())
}

// confirm returns the reply.
func (d *desk) confirm(preview *goquery.Document) string {
	d.tb.Helper()
	return d.get(d.send("/optouts", filledIn(preview, "confirm", "yes")).Header().Get("Location")).Find("#reply").Text()
}

// fact returns the value that follows a label.
func fact(page *goquery.Document, label string) string {
	return page.Find(fmt.Sprintf("dt:contains(%q) + dd", label)).Text()
}

func (d *desk) listed(path string) []string { return texts(d.get(path).Find(".name")) }

func redirect(status int, to string) http.HandlerFunc {
	return testsite.Answer(status, "", "Location: "+to)
}

func TestAPastedLinkCoversItsPage(t *testing.T) {
	onBothStores(t, func(t *testing.T, d *desk) {
		site, www := d.site("www.seeland.example")
		shop, shopOrigin := d.site("shop.seeland.example")
		alike, alikeOrigin := d.site("badseeland.example")
		site.Serve("/", testsite.Page("Home", "/preise", "/über-uns/"))
		site.Serve("/preise", plan("Day pass", "20.00"))
		site.Serve("/über-uns/", testsite.Page("About"))
		shop.Serve("/preise", testsite.Page("Shop"))
		alike.Serve("/preise", testsite.Page("Baths"))
		seeds := []string{www, shopOrigin + "/preise", alikeOrigin + "/preise"}
		d.crawl(seeds...)

		link := www + "/preise?utm_source=newsletter&utm_medium=mail"
		preview := d.preview(link)
		require.Equal(t, "seeland.example, shop.seeland.example", fact(preview, "Known hosts"))
		require.Equal(t, "2 records and 1 offer from 2 pages", fact(preview, "Data withdrawn"))
		require.Empty(t, preview.Find(".warning").Nodes)
		require.Contains(t, d.confirm(preview), "/preise on seeland.example and its subdomains. The data it had collected there is withdrawn.")
		require.Contains(t, d.confirm(d.preview(www+"/%C3%BCber-uns/,")), "starting with /über-uns/ on")

		before, shopBefore := len(site.Log()), len(shop.Log())
		d.crawl(seeds...)
		require.Equal(t, []string{"/robots.txt", "/.well-known/tdmrep.json", "/"}, withoutSitemaps(site.Paths()[before:]))
		require.NotContains(t, shop.Paths()[shopBefore:], "/preise")
		require.ElementsMatch(t, []string{"Home", "Baths"}, d.listed("/records"))

		both := []string{"seeland.example/über-uns/", "seeland.example/preise"}
		for search, want := range map[string][]string{
			link: both[1:], shopOrigin + "/preise/kinder).": both[1:], "www.seeland.example/über-uns/team": both[:1], "über": both[:1],
			"info@mail.seeland.example": both, www: both, "seeland": both, www + "/rides": {}, "land.example": {}, alikeOrigin + "/preise": {},
		} {
			require.ElementsMatch(t, want, d.listed("/optouts?q="+url.QueryEscape(search)), search)
		}
	})
}

func withoutSitemaps(paths []string) (others []string) {
	for _, path := range paths {
		if !strings.Contains(path, "sitemap") {
			others = append(others, path)
		}
	}
	return others
}

func TestAPathThatRedirectsOrMatchesNothingSaysSo(t *testing.T) {
	onBothStores(t, func(t *testing.T, d *desk) {
		site, www := d.site("www.seeland.example")
		site.Serve("/", testsite.Page("Home", "/preise", "/rides/", "/deleted"))
		site.Handle("/deleted", redirect(http.StatusMovedPermanently, "/"))
		site.Handle("/preise", redirect(http.StatusMovedPermanently, "/de/preise"))
		site.Handle("/de/preise", redirect(http.StatusMovedPermanently, "/de/tarife/"))
		site.Serve("/de/tarife/", plan("Day pass", "20.00"))
		site.Serve("/rides/", testsite.Page("Rides"))
		d.crawl(www)

		for pasted, offered := range map[string]string{
			"seeland.example/preize": "", "seeland.example/rides/?ref=mail": "/rides/ on", "seeland.example/rides/index.html": "/rides/ on",
			"mail.seeland.example": "all of seeland.example", "seeland.example/preise?ref=mail": "/de/tarife/ on",
			"https://filter.example/?url=" + url.QueryEscape(www+"/rides/"): "/rides/ on",
		} {
			preview := d.preview(pasted)
			require.Regexp(t, "matches no page|crawls no host", preview.Find(".warning").Text(), pasted)
			require.Contains(t, preview.Find(".warning a").Text(), offered, pasted)
			require.Equal(t, offered == "", len(preview.Find(".warning a").Nodes) == 0, pasted)
		}
		require.NotContains(t, d.confirm(d.preview("seeland.example/preize")), "withdrawn")
		deleted := d.preview("seeland.example/deleted").Find(".warning")
		require.Contains(t, deleted.Text(), "redirects to "+www+"/,")
		require.Empty(t, deleted.Find("a").Nodes)

		preview := d.preview("seeland.example/preise")
		require.Contains(t, preview.Find(".warning").Text(), www+"/preise redirects to "+www+"/de/tarife/")
		reply := d.confirm(preview)
		require.NotContains(t, reply, "withdrawn")
		require.Contains(t, reply, "redirects to "+www+"/de/tarife/, which this opt-out does not cover")
		require.Equal(t, []string{"Day pass"}, d.listed("/offers"))

		require.Contains(t, d.confirm(d.get(preview.Find(".warning a").AttrOr("href", ""))), "is withdrawn")
		require.Empty(t, d.listed("/offers"))
		require.NotContains(t, d.confirm(preview), "redirects")
	})
}

func TestAPageWithACopyOffersTheOther(t *testing.T) {
	onBothStores(t, func(t *testing.T, d *desk) {
		site, www := d.site("www.seeland.example")
		site.Serve("/", testsite.Page("Home", "/preise", "/tickets"))
		site.Serve("/preise", plan("Day pass", "20.00"))
		site.Serve("/tickets", plan("Day pass", "20.00"))
		d.crawl(www)
		require.Contains(t, d.preview("seeland.example/preise").Find(".warning a").Text(), "/tickets on")
		require.Contains(t, d.preview("seeland.example/tickets").Find(".warning a").Text(), "/preise on")
	})
}

func TestALinkLosesTheParametersThatTheProfileDrops(t *testing.T) {
	d, p := newDesk(t, "sqlite", ""), profile.Default()
	p.Collect.DropParameters = []string{"ref"}
	require.NoError(t, d.store.Settings.ApplyProfile(t.Context(), p, false))
	require.Contains(t, d.confirm(d.preview("seeland.example/p?ref=mail&id=5")), "starting with /p?id=5 on")
}

func TestASiteThatHasMovedOffersItsNewName(t *testing.T) {
	onBothStores(t, func(t *testing.T, d *desk) {
		old, oldOrigin := d.site("seeland.example")
		moved, movedOrigin := d.site("www.seeland-park.example")
		old.Handle("/", redirect(http.StatusMovedPermanently, movedOrigin))
		moved.Serve("/", testsite.Page("Home"))
		d.crawl(oldOrigin, movedOrigin)
		require.Contains(t, d.preview("www.seeland.example").Find(".warning a").Text(), "all of seeland-park.example")
	})
}

func TestThePreviewCountsWhatGoes(t *testing.T) {
	onBothStores(t, func(t *testing.T, d *desk) {
		site, www := d.site("www.seeland.example")
		shop, shopOrigin := d.site("shop.seeland.example")
		tickets, ticketsOrigin := d.site("tickets.example")
		site.Serve("/", testsite.Page("Home", "/today"))
		site.Handle("/today", redirect(http.StatusFound, "/days/1"))
		site.Serve("/days/1", plan("Day pass", "20.00"))
		site.Handle("/shop", redirect(http.StatusFound, shopOrigin+"/a"))
		shop.Serve("/a", plan("Cap", "9.00"))
		site.Handle("/buy", redirect(http.StatusFound, ticketsOrigin+"/a"))
		site.Handle("/gift", redirect(http.StatusFound, ticketsOrigin+"/b"))
		tickets.Serve("/a", plan("Year pass", "90.00"))
		tickets.Serve("/b", plan("Voucher", "50.00"))
		d.crawl(www, www+"/shop", www+"/buy", www+"/gift", shopOrigin, ticketsOrigin)

		for _, c := range []struct {
			target        string
			pages, offers int
		}{{"seeland.example/today", 1, 1}, {"seeland.example/buy", 1, 1}, {"seeland.example", 3, 2}} {
			records, offers, preview := len(d.listed("/records")), len(d.listed("/offers")), d.preview(c.target)
			require.Equal(t, app.Count(c.pages, "record")+" and "+app.Count(c.offers, "offer")+" from "+app.Count(c.pages, "page"), fact(preview, "Data withdrawn"))
			require.Contains(t, d.confirm(preview), "is withdrawn")
			require.Len(t, d.listed("/records"), records-c.pages, c.target)
			require.Len(t, d.listed("/offers"), offers-c.offers, c.target)
		}
	})
}

func TestThePreviewSaysThatAScheduleEnds(t *testing.T) {
	onBothStores(t, func(t *testing.T, d *desk) {
		site, www := d.site("www.seeland.example", "shop.seeland.example")
		shop := d.names.URL("shop.seeland.example", "")
		site.Serve("/de/", testsite.Page("Home"))
		d.crawl(www+"/de/", shop+"/de/")
		only, mixed := schedule.Of(specOf(www+"/de/"), time.Hour), schedule.Of(specOf(shop+"/de/", shop+"/fr/"), time.Hour)
		_, err := d.store.Settings.SetUp(t.Context(), store.Setup{Request: schedule.Request{Schedules: []schedule.Schedule{only, mixed}}})
		require.NoError(t, err)

		preview := d.preview("seeland.example/de/")
		require.Equal(t, only.ID, fact(preview, "Schedules that end"))
		require.Equal(t, "seeland.example", fact(preview, "No longer crawled"))
		require.Equal(t, "shop.seeland.example", fact(preview, "Still crawled"))
		d.confirm(preview)
		left, err := d.store.Schedules.List(t.Context())
		require.NoError(t, err)
		require.Len(t, left, 1)
		require.Equal(t, mixed.ID, left[0].ID)
	})
}

func TestASecondOptOutAddsNothing(t *testing.T) {
	onBothStores(t, func(t *testing.T, d *desk) {
		site, www := d.site("www.seeland.example")
		site.Serve("/", testsite.Page("Home"))
		d.crawl(www)
		first, second := d.preview(www), d.preview("seeland.example")
		require.Equal(t, d.confirm(first), d.confirm(second))
		for _, again := range []string{"seeland.example", "shop.seeland.example/a"} {
			preview := d.preview(again)
			require.Equal(t, "Already opted out", preview.Find("h1").Text())
			require.NotContains(t, preview.Text(), "spelling")
			require.Contains(t, d.get(preview.Find("#entry").AttrOr("href", "")).Find("#reply").Text(), "all of seeland.example")
		}
		require.Equal(t, []string{"seeland.example"}, d.listed("/optouts"))
	})
}
