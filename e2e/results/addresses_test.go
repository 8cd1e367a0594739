package results_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/gate"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// detour redirects a path for now, to one that serves body.
func (s site) detour(path, target, body string, headers ...string) {
	s.answer(path, http.StatusFound, "Location: "+target)
	s.put(target, body, headers...)
}

func TestPageBehindSessionURLsIsOnePage(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.site.put("/", links("/m"))
		b.site.put("/m", markup(plan("M", "19.95"), plan("S", "9")))
		b.crawl()
		b.site.put("/", "no links")
		for i, price := range []string{"1.99", "199"} {
			b.site.detour("/m", fmt.Sprint("/session", i), markup(plan("M", price)))
			require.Equal(b, []string{"/m 302", fmt.Sprint("/session", i)}, b.crawl()[1:])
			require.Equal(b, []string{"1"}, b.query(`SELECT count(*) FROM current_offers WHERE under_review AND CAST(price AS TEXT) = '19.95'`))
			b.hasRecords("M")
		}
		b.site.put("/m", markup(plan("M", "19.95"), plan("S", "9")))
		b.crawl()
		b.hasOffers("M 19.95 verified", "S 9.00 verified")
		b.site.detour("/m", "/session", markup(plan("M", "20")))
		b.crawl()
		require.Equal(b, []string{"/ 304", "/m 302", "/session 304"}, b.crawl())
		b.hasOffers("M 20.00 verified")
		b.site.answer("/m", http.StatusGone)
		b.crawl()
		b.hasOffers()
		b.hasRecords()
		require.Empty(b, b.query(`SELECT id FROM changes WHERE old_value <> '' OR new_value <> ''`))
	})
}

func TestDetourToACommonPageCostsNoPageItsData(t *testing.T) {
	onBothStores(t, func(b *bot) {
		footer := ride("Footer")
		pages := func() {
			b.site.put("/a", markup(footer, plan("A", "10")))
			b.site.put("/b", markup(footer, ride("B")))
			b.crawl()
		}
		b.site.put("/", markup(plan("A", "10"))+links("/a", "/b"))
		b.site.put("/notice", markup(footer))
		pages()
		b.news()
		for _, target := range []string{"/", "/notice"} {
			b.site.answer("/a", http.StatusFound, "Location: "+target)
			b.site.answer("/b", http.StatusTemporaryRedirect, "Location: "+target)
			b.crawl()
			b.crawl()
			pages()
		}
		require.Equal(b, []string{"added record Footer"}, b.news())
		b.site.answer("/a", http.StatusFound, "Location: /")
		b.crawl()
		b.site.remove("/a")
		b.crawl()
		b.hasOffers("A 10.00 verified")
		b.hasRecords("A", "B", "Footer", "Footer")
	})
}

func TestAlternateBehindSignedURLsIsOneFile(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.site.put("/", alternate)
		for i := range 3 {
			b.site.detour("/data", fmt.Sprint("/signed", i), graph(plan("M", fmt.Sprint(20+i))), jsonLD)
			b.crawl()
		}
		b.hasOffers("M 22.00 verified")
		b.site.remove("/data")
		b.crawl()
		b.hasOffers()
	})
}

func TestInterfaceAtANewURLTakesOverFromTheOld(t *testing.T) {
	onBothStores(t, func(b *bot) {
		read := func(path string, plans ...string) {
			b.use(seeded + "[site.interface]\nformat = 'json-ld'\nurl = 'SITE" + path + "'")
			if len(plans) > 0 {
				b.site.put(path, graph(plans...))
			}
			b.crawl()
		}
		read("/v1", plan("M", "20"), plan("S", "9"))
		read("/typo")
		read("/v2", plan("M", "2"))
		require.Equal(b, []string{"1 1"}, b.query(`SELECT count(*), count(*) FILTER (WHERE under_review) FROM current_offers`))
		require.Empty(b, b.attention().BrokenPages)
		read("/v1", plan("M", "20"), plan("S", "9"))
		b.hasOffers("M 20.00 verified", "S 9.00 verified")
		b.use(seeded)
		b.site.put("/", markup(plan("M", "21")))
		b.crawl()
		b.hasOffers("M 21.00 verified")
	})
}

func TestCheckOfAMovedPageWithdrawsNothing(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.site.put("/", markup(plan("M", "20")))
		b.crawl()
		b.site.answer("/", http.StatusMovedPermanently, "Location: /new")
		b.site.put("/new", markup(plan("M", "20")))
		probe, err := app.Check(b.Context(), b.store, gate.New(b.store, ""), weburl.MustParse(b.site.URL("/")), true, nil)
		require.NoError(b, err)
		require.True(b, probe.Allowed)
		b.hasOffers("M 20.00 verified")
	})
}

func TestHistoryOfAGonePageGoesWithAnOptOutOrInTime(t *testing.T) {
	onBothStores(t, func(b *bot) {
		paths := []string{"/a", "/b", "/c"}
		b.site.put("/", links(paths...))
		for _, path := range paths {
			b.site.put(path, markup(plan(path, "20")))
		}
		b.crawl()
		for _, path := range paths {
			b.site.remove(path)
		}
		b.crawl()
		target, err := weburl.ParseTarget(b.site.Host + "/a")
		require.NoError(b, err)
		_, err = app.OptOut(b.Context(), b.store, politeness.OptOut{Target: target})
		require.NoError(b, err)
		b.site.put("/robots.txt", "User-agent: *\nDisallow: /b")
		b.crawl()
		require.Equal(b, []string{b.site.URL("/b"), b.site.URL("/c")}, b.query(`SELECT page FROM prices ORDER BY page`), "only an opt-out erases at once")
		b.waitOutHiding()
		require.Empty(b, b.query(`SELECT page FROM prices`))
	})
}

func TestTooSlowAStoreFailsTheTurnAndLosesNoPage(t *testing.T) {
	t.Parallel()
	b := newBot(t, "pgx")
	b.site.put("/", markup(ride("A")))
	b.query(`CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_sleep(0.45); RETURN NEW; END $$`)
	b.query(`CREATE TRIGGER slow BEFORE INSERT ON log FOR EACH ROW EXECUTE FUNCTION dawdle()`)
	begun, _, err := b.store.Crawls.Begin(b.Context(), store.NewCrawl{Plan: frontier.Spec{AllowPrivate: true, Seeds: b.profile.Sites[0].URLs()}.Plan(&b.profile)})
	require.NoError(b, err)
	for _, entries := range []int{5, 6} {
		require.ErrorContains(b, b.crawler.Drive(b.Context(), begun.ID), "the store is too slow")
		require.Len(b, b.query(`SELECT id FROM log`), entries)
	}
	require.Empty(b, b.site.Log())
	b.query(`DROP TRIGGER slow ON log`)
	require.NoError(b, b.crawler.Drive(b.Context(), begun.ID))
	b.hasRecords("A")
}
