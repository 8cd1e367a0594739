package results_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

func (b *bot) problems() (lines []string) {
	a := b.attention()
	for _, page := range a.BrokenPages {
		lines = append(lines, strings.TrimPrefix(page.URL, b.site.Origin)+": "+page.Problem)
	}
	for _, loss := range a.LostOffers {
		lines = append(lines, fmt.Sprint(loss.Offers, " lost: ", loss.Why))
	}
	for _, rule := range a.UnmatchedRules {
		lines = append(lines, "never matched: "+rule.Rule)
	}
	return lines
}

func (b *bot) hasProblem(part string) {
	b.Helper()
	problems := b.problems()
	require.Len(b, problems, 1)
	require.Contains(b, problems[0], part)
}

// showBlocks has the rule's offers on the home page verified.
func (b *bot) showBlocks(page string, names ...string) (confirmed time.Time) {
	b.use(withRule)
	b.site.put("/", page)
	b.crawl()
	for _, name := range names {
		b.approve(name)
	}
	b.news()
	return b.offers()[0].ConfirmedAt
}

func TestAPageThatFailsToParseKeepsItsOffersAndItsLinksCount(t *testing.T) {
	onBothStores(t, func(b *bot) {
		confirmed := b.showBlocks(block("S", "10"), "S")
		b.site.put("/", links("/more")+strings.Repeat("<div>", 600)+block("S", "10"))
		require.Contains(b, b.crawl(), "/more 404")
		b.hasOffers("S 10.00 verified")
		require.Equal(b, confirmed, b.offers()[0].ConfirmedAt)
		b.hasProblem("/: it could not be read")
		b.site.put("/", block("S", "10"))
		require.Contains(b, b.crawl(), "/ 304")
		require.Empty(b, b.problems())
		require.Empty(b, b.news())
	})
}

func TestACardThatLosesItsPriceKeepsItsOffer(t *testing.T) {
	onBothStores(t, func(b *bot) {
		confirmed := b.showBlocks(block("M", "20")+block("S", "10"), "M", "S")
		b.site.put("/", `<div class=plan><h2>M</h2><i>CHF 20</i></div>`+block("S", "10"))
		for range 2 {
			b.crawl()
			b.hasOffers("M 20.00 verified", "S 10.00 verified")
			b.hasProblem("a block has lost its price")
		}
		require.Contains(b, []time.Time{b.offers()[0].ConfirmedAt, b.offers()[1].ConfirmedAt}, confirmed)
		b.site.put("/", block("S", "10"))
		b.crawl()
		b.hasOffers("S 10.00 verified")
		require.Empty(b, b.problems())
	})
}

func TestARuleThatHasNeverMatchedIsReported(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.site.put("/", markup(ride("Home"))+links("/plans"))
		b.site.put("/plans", markup(ride("Plans")))
		for _, collect := range []string{"[collect]\ndepth = 0\n", ""} {
			b.use(collect + withRule)
			b.crawl()
			b.hasProblem("never matched: plans")
		}
		b.site.put("/plans", block("S", "10"))
		b.crawl()
		require.Empty(b, b.problems())
	})
}

func TestADayOfNoindexIsNoWayRoundThePriceChecks(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.show(plan("M", "19.95"), plan("S", "9"))
		ids, m := b.ids(), b.offers()[0].ID
		b.site.put("/", `<meta name=robots content=noindex>`+markup(plan("M", "19.95"), plan("S", "9")))
		b.crawl()
		b.hasOffers()
		b.hasRecords()
		b.hasProblem("2 lost: marked noindex")
		require.Empty(b, b.history(m))
		require.Empty(b, b.query(`SELECT id FROM current_offers UNION ALL SELECT offer_id FROM price_history UNION ALL SELECT id FROM current_records
			UNION ALL SELECT id FROM change_feed WHERE old_value IS NOT NULL OR new_value IS NOT NULL`))
		b.news()

		b.show(plan("M", "1.95"), plan("S", "9"))
		b.hasOffers("M 1.95 held price_jump", "S 9.00 verified")
		require.Equal(b, ids, b.ids())
		require.Equal(b, []string{"19.95 verified automatic checks", "1.95 held"}, b.history(m))
		require.ElementsMatch(b, []string{"added record M", "added record S", "added offer S"}, b.news())
		require.Empty(b, b.problems())
	})
}

func TestLostOffersNeedAGlanceAndAreErasedInTime(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.show(plan("L", "50"), plan("M", "20"), plan("S", "9"))
		b.show(plan("S", "9"))
		b.hasProblem("2 lost: most of a page's offers")
		dismissed, err := app.DismissLost(b.Context(), b.store, b.site.Host, "staff")
		require.NoError(b, err)
		require.Equal(b, 2, dismissed)
		require.Empty(b, b.problems())

		b.site.put("/robots.txt", "User-agent: *\nDisallow: /")
		b.crawl()
		b.hasProblem("1 lost: forbidden by robots.txt")
		b.store.Advance(facts.HiddenFor - 2*day)
		require.NoError(b, b.store.Prune(b.Context()))
		require.Len(b, b.query(`SELECT id FROM prices`), 3)
		b.waitOutHiding()
		require.Empty(b, b.query(`SELECT id FROM records UNION ALL SELECT id FROM offers UNION ALL SELECT offer FROM prices UNION ALL SELECT key FROM pages`))
	})
}

func TestARenamedPlanIsJudgedAgainstItsOldPrice(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.show(plan("Mobile M", "24.90"))
		b.show(plan("Mobile M Aktion", "2.49"))
		b.hasOffers("Mobile M Aktion 2.49 held price_jump")
		require.Equal(b, "24.90", b.offers()[0].LastVerifiedPrice)
		require.Empty(b, b.problems())
	})
}

func TestAMoveThatArrivesNowhereWithdrawsNothing(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.show(plan("M", "20"))
		confirmed, id := b.offers()[0].ConfirmedAt, b.offers()[0].ID
		b.news()
		b.site.answer("/", http.StatusMovedPermanently, "Location: /a")
		b.site.answer("/a", http.StatusMovedPermanently, "Location: /b")
		for _, end := range []struct {
			status int
			to     string
		}{{301, "/"}, {301, "/a"}, {500, ""}, {302, "/login"}} {
			b.site.answer("/b", end.status, "Location: "+end.to)
			b.crawl()
			b.hasOffers("M 20.00 verified")
			require.Equal(b, confirmed, b.offers()[0].ConfirmedAt)
			b.hasProblem("/: it has moved, but")
		}
		require.Empty(b, b.news())
		b.site.put("/b", markup(plan("M", "21")))
		b.crawl()
		b.hasOffers("M 21.00 verified")
		require.Equal(b, id, b.offers()[0].ID)
		require.Equal(b, []string{"withdrawn record redirected", "added record M", "withdrawn offer redirected", "added offer M"}, b.news())
		require.Empty(b, b.problems())
	})
}

func TestAForgottenHostIsErasedAndMayBeCrawledAgain(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.show(plan("Secret", "20"))
		b.news()
		require.ErrorIs(b, app.Forget(b.Context(), b.store, b.site.Host, "ops", " "), app.ErrUnsigned)
		b.hasOffers("Secret 20.00 verified")
		require.NoError(b, app.Forget(b.Context(), b.store, b.site.Host, "ops", "no longer compared"))
		require.Equal(b, []string{"withdrawn record forgotten", "withdrawn offer forgotten"}, b.news())
		require.NotContains(b, b.dump(), "Secret")
		require.Contains(b, b.dump(), "by ops: no longer compared")
		require.Empty(b, b.problems())
		b.show(plan("Secret", "2"))
		b.hasOffers("Secret 2.00 verified")
	})
}

func TestAReviewWhileAPageIsInFlightIsNotLost(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.show(plan("M", "10"))
		b.show(plan("M", "20"))
		b.site.Handle("/", func(w http.ResponseWriter, r *http.Request) {
			assert.NoError(b, b.review("M", facts.Review{Approve: true}))
			testsite.Answer(200, markup(plan("M", "21")))(w, r)
		})
		require.Equal(b, []string{"/"}, b.crawl())
		b.hasOffers("M 21.00 verified")
	})
}
