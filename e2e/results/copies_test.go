package results_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

func canonical(path string) string { return `<link rel="canonical" href="SITE` + path + `">` }

// crumbs differ with the way to a page.
func crumbs(name string) string { return `{"@type":"BreadcrumbList","name":"` + name + `"}` }

// offerPages returns the path that each published offer comes from.
func (b *bot) offerPages() []string {
	return b.query(fmt.Sprintf(`SELECT substr(url, %d) FROM current_offers ORDER BY url`, len(b.site.Origin)+1))
}

func (b *bot) offerNews() (lines []string) {
	for _, c := range b.feed(b.cursor) {
		if b.cursor = c.Cursor; c.Subject == "offer" {
			lines = append(lines, words(string(c.Kind), string(c.Reason)))
		}
	}
	return lines
}

func TestSessionIDsInLinksAddNoOffer(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.use("[collect]\ndrop_parameters = ['visit']\n" + seeded)
		b.site.put("/robots.txt", "User-agent: *\nDisallow: /shut$\nDisallow: /*jsessionid")
		for _, name := range []string{"a", "b", "c", "shut"} {
			b.site.put("/"+name, markup(plan(name, "10")))
		}
		for i := range 3 {
			b.site.put("/", links(fmt.Sprint("/a;jsessionid=", i), fmt.Sprint("/b?utm_source=", i), fmt.Sprint("/c?visit=", i), "/shut?gclid=1"))
			require.NotContains(b, fmt.Sprint(b.crawl()), "=")
			require.Equal(b, []string{"/a", "/b", "/c"}, b.offerPages())
		}
	})
}

func TestAPermanentRedirectToASessionIsNoMove(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.site.answer("/", http.StatusMovedPermanently, "Location: /p?utm_source=old")
		for i := range 3 {
			session := fmt.Sprint("/p;jsessionid=", i)
			b.site.answer("/p", http.StatusMovedPermanently, "Location: "+session)
			b.site.put(session, markup(plan("P", "20")))
			b.crawl()
			require.Equal(b, []string{session}, b.offerPages())
		}
		require.Equal(b, []string{"added"}, b.offerNews())
	})
}

func TestCopiesFoldIntoTheirCanonical(t *testing.T) {
	onBothStores(t, func(b *bot) {
		priced := func(price string) {
			for _, path := range []string{"/sale/p", "/p", "/new/p"} {
				b.site.put(path, canonical("/p")+markup(plan("P", price), crumbs(path)))
			}
			b.crawl()
		}
		b.site.put("/", links("/sale/p", "/p?utm_source=a", "/p?utm_source=b", "/new/p"))
		priced("20")
		require.Equal(b, []string{"/p"}, b.offerPages())
		require.Equal(b, []string{"added", "withdrawn duplicate", "added"}, b.offerNews())
		require.Contains(b, b.logged("duplicate"), "/new/p of "+b.site.URL("/p"))
		id := b.offers()[0].ID

		priced("21")
		require.Equal(b, []string{"changed"}, b.offerNews())
		priced("2")
		b.hasOffers("P 21.00 verified under review", "P 2.00 held price_jump")

		b.site.remove("/p")
		b.crawl()
		b.hasOffers("P 2.00 held price_jump")
		require.Equal(b, id, b.offers()[0].ID)
	})
}

func TestAWrongCanonicalLosesNothing(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.site.put("/", markup(plan("A", "10"), ride("Shop"))+links("/a", "/b", "/list", "/list?page=2", "/list?only=c"))
		b.site.put("/a", canonical("/")+markup(plan("A", "10")))
		b.site.put("/b", canonical("/a")+markup(plan("B", "10")))
		b.site.Handle("/list", func(w http.ResponseWriter, r *http.Request) {
			plans := map[string][]string{"": {plan("C", "1"), plan("D", "2")}, "page=2": {plan("E", "3")}, "only=c": {plan("C", "1")}}
			fmt.Fprint(w, `<html><link rel=canonical href=/list>`+markup(plans[r.URL.RawQuery]...))
		})
		for range 2 {
			b.crawl()
			require.Equal(b, []string{"/", "/a", "/b", "/list", "/list", "/list?page=2"}, b.offerPages())
		}
	})
}

func TestAPageWithMoreThanItsCanonicalLeavesItOnlyTheOffer(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.site.put("/", links("/p", "/sale/p"))
		b.site.put("/p", markup(plan("P", "20")))
		b.site.put("/sale/p", markup(plan("P", "20"), ride("More")))
		b.crawl()
		b.offerNews()
		b.site.put("/sale/p", canonical("/p")+markup(plan("P", "20"), ride("More")))
		b.crawl()
		require.Equal(b, []string{"/p"}, b.offerPages())
		require.Equal(b, []string{"withdrawn duplicate"}, b.offerNews())
		require.Empty(b, b.attention().LostOffers)
		b.hasRecords("P", "P", "More")
		b.site.remove("/p")
		b.crawl()
		require.Equal(b, []string{"/sale/p"}, b.offerPages())
	})
}

func TestOneProductWithTwoPricesIsHeld(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.site.put("/", links("/p", "/sale/p"))
		b.site.put("/p", markup(plan("P", "20")))
		b.site.put("/sale/p", canonical("/p")+markup(plan("P", "19")))
		for range 2 {
			b.crawl()
			b.hasOffers("P 20.00 verified under review", "P 20.00 held sources_disagree", "P 19.00 held sources_disagree")
		}
		require.Len(b, b.query(`SELECT id FROM prices`), 3)
		b.site.put("/sale/p", canonical("/p")+markup(plan("P", "20")))
		b.crawl()
		b.hasOffers("P 20.00 verified")
		require.Equal(b, []string{"added"}, b.offerNews())
	})
}

func TestANewCanonicalIsNoWayRoundThePriceChecks(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.site.put("/", links("/old"))
		b.site.put("/old", markup(plan("P", "19.95")))
		b.crawl()
		b.use("[[site]]\nname = 'site'\nseeds = ['SITE/new', 'SITE/']\n")
		b.site.put("/old", canonical("/new")+markup(plan("P", "1.95")))
		b.site.put("/new", markup(plan("P", "1.95")))
		for range 2 {
			b.crawl()
			b.hasOffers("P 19.95 verified under review", "P 1.95 held price_jump")
		}
		require.NotContains(b, fmt.Sprint(b.query(`SELECT data FROM prices WHERE status = 'verified'`)), `"1.95"`)
		require.Empty(b, b.attention().LostOffers)
	})
}

func TestAMoveToWhatWasReadAsACopyKeepsTheOffer(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.site.put("/", links("/old"))
		b.site.put("/old", markup(plan("P", "20")))
		b.crawl()
		id := b.offers()[0].ID
		b.use("[[site]]\nname = 'site'\nseeds = ['SITE/new', 'SITE/']\n")
		b.site.answer("/old", http.StatusMovedPermanently, "Location: /new")
		b.site.put("/new", markup(plan("P", "20")))
		b.crawl()
		require.Equal(b, []string{"/new"}, b.offerPages())
		require.Equal(b, id, b.offers()[0].ID)
		require.Empty(b, b.attention().LostOffers)
	})
}

func TestAStoreShedsItsCopies(t *testing.T) {
	onBothStores(t, func(b *bot) {
		paths := []string{"/p?visit=1", "/p?visit=2", "/q", "/mirror/q"}
		b.site.put("/p", markup(plan("P", "20")))
		b.site.put("/q", markup(plan("Q", "30")))
		b.site.put("/mirror/q", markup(plan("Q", "30")))
		for i := range paths {
			b.site.put("/", links(paths[:i+1]...))
			// As a release that knew no copies left them.
			b.query(`UPDATE pages SET subject = '', data_digest = ''`)
			b.crawl()
		}
		require.Len(b, b.offerNews(), 4)
		b.query(`UPDATE pages SET extractor = ''`)
		b.use("[collect]\ndrop_parameters = ['visit']\n" + seeded)
		b.site.put("/p", markup(plan("P", "2")))
		require.NotContains(b, fmt.Sprint(b.crawl()), "visit")
		b.hasOffers("P 2.00 held price_jump", "Q 30.00 verified")
		require.Equal(b, []string{"withdrawn duplicate", "withdrawn duplicate", "withdrawn duplicate"}, b.offerNews())
		require.Empty(b, b.attention().LostOffers)
	})
}

func TestACopyThatPartsFromItsOriginalIsJudgedAgainstIt(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.site.put("/", markup(plan("P", "20"))+links("/copy"))
		b.site.put("/copy", markup(plan("P", "20")))
		b.crawl()
		b.site.put("/", `<meta name=robots content=noindex>`+links("/copy"))
		b.site.put("/copy", markup(plan("P", "2")))
		b.crawl()
		b.hasOffers("P 2.00 held price_jump")
	})
}

func TestACopyTakesOverWhatItsOriginalDrops(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.site.put("/", links("/old"))
		b.site.put("/old", markup(plan("P", "20")))
		b.crawl()
		id := b.offers()[0].ID
		b.use("[[site]]\nname = 'site'\nseeds = ['SITE/new', 'SITE/']\n")
		b.site.put("/old", markup(ride("Notice")))
		b.site.put("/new", markup(plan("P", "20")))
		b.crawl()
		b.hasOffers("P 20.00 verified")
		require.Equal(b, id, b.offers()[0].ID)
		require.Empty(b, b.attention().LostOffers)
	})
}
