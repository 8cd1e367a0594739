package results_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/store"
)

// show crawls the home page with those items on it.
func (b *bot) show(items ...string) {
	b.Helper()
	b.site.put("/", markup(items...))
	b.crawl()
}

func (b *bot) history(id string) (steps []string) {
	prices, err := b.store.Offers.History(b.Context(), id)
	require.NoError(b, err)
	for _, p := range prices {
		steps = append(steps, words(p.Price, string(p.Status), p.By))
	}
	return steps
}

func TestEveryReasonToHoldAnOffer(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.show(plan("Step", "10"), plan("Jump", "10"), plan("Currency", "10"), plan("Period", "10/Mt."), plan("Words", "10"))
		b.news()
		b.show(plan("Step", "12"), plan("Jump", "12.05"), product("Currency", `"price":10,"priceCurrency":"EUR"`), plan("Period", "10 pro Jahr"),
			plan("Words", "n/a"), plan("Never priced", "on request"), plan("Ambiguous", "1,015"), product("Bare", `"price":10`),
			plan("Two", "10"), plan("Two", "11"))
		b.hasOffers("Step 12.00 verified",
			"Jump 10.00 verified under review", "Jump 12.05 held price_jump",
			"Currency 10.00 verified under review", "Currency 10.00 held currency_changed",
			"Period 10.00 verified under review", "Period 10.00 held period_changed",
			"Words 10.00 verified under review", "Words held ambiguous_amount",
			"Ambiguous held ambiguous_amount", "Bare 10.00 held no_currency",
			"Two 10.00 held sources_disagree", "Two 11.00 held sources_disagree")
		require.Equal(b, 8, b.attention().HeldOffers)
		require.Equal(b, []string{"changed Step"}, b.query(`SELECT kind, new_value->>'name' FROM change_feed WHERE subject = 'offer' AND kind <> 'added'`))

		require.ErrorIs(b, b.review("Step", facts.Review{Approve: true}), facts.ErrReview, "it is not held")
		require.ErrorIs(b, b.review("Ambiguous", facts.Review{Approve: true}), facts.ErrReview, "it needs a price")
		require.ErrorIs(b, b.review("Jump", facts.Review{Approve: true, Reading: "an earlier one"}), facts.ErrReview)
		require.ErrorIs(b, b.review("Unknown", facts.Review{}), store.ErrNotFound)
	})
}

func TestApprovalAndCorrectionLast(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.show(plan("M", "10"), plan("L", "1,015"))
		b.show(plan("M", "20"), plan("L", "1,015"))
		b.news()
		b.approve("M")
		require.NoError(b, b.review("L", facts.Review{Approve: true, Values: offer.Correction{"price": "1015"}}))
		require.Equal(b, []string{"changed offer M", "added offer L"}, b.news())
		b.show(plan("L", "1,015"), plan("M", "20"))
		b.hasOffers("M 20.00 verified", "L 1015.00 verified")
		require.Empty(b, b.news())
		require.Equal(b, []string{"10.00 verified automatic checks", "20.00 held", "20.00 verified staff"}, b.history(b.offers()[1].ID))
	})
}

func TestRejectedPriceStaysRejected(t *testing.T) {
	onBothStores(t, func(b *bot) {
		for _, wrong := range []string{"99.00", "1,015"} {
			b.show(plan("M", "10"))
			b.hasOffers("M 10.00 verified")
			b.show(plan("M", wrong))
			b.reject("M")
			b.reject("M")
			b.show(plan("M", "10"))
			b.show(plan("M", wrong))
			require.Equal(b, facts.Rejected, b.offers()[1].Status, wrong)
		}
		b.store.Advance(7 * day)
		b.hasOffers("M 10.00 stale unconfirmed under review", "M rejected")
		require.Zero(b, b.attention().HeldOffers+b.attention().StaleOffers, "a person has decided")
	})
}

func TestPriceUnderReviewKeepsItsDateAndAges(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.show(plan("M", "10"))
		confirmed := b.offers()[0].ConfirmedAt
		for range 6 {
			b.show(plan("M", "50"))
		}
		b.hasOffers("M 10.00 verified under review", "M 50.00 held price_jump")
		require.Equal(b, confirmed, b.offers()[0].ConfirmedAt)
		b.crawl()
		b.hasOffers("M 10.00 stale unconfirmed under review", "M 50.00 held price_jump")
		b.approve("M")
		b.hasOffers("M 50.00 verified")
	})
}

func (b *bot) date(daysAhead int) string {
	return b.now().AddDate(0, 0, daysAhead).Format(time.DateOnly)
}

func TestStalenessIsJudgedWhenRead(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.show(plan("M", "10"), product("Promo", `"price":5,"priceCurrency":"CHF","priceValidUntil":"`+b.date(2)+`"`))
		b.hasOffers("M 10.00 verified", "Promo 5.00 verified")
		b.store.Advance(2 * day)
		b.hasOffers("M 10.00 verified", "Promo 5.00 stale expired")
		b.site.answer("/", http.StatusInternalServerError)
		b.crawl()
		b.hasOffers("M 10.00 verified", "Promo 5.00 stale expired")
		b.store.Advance(4 * day)
		b.hasOffers("M 10.00 stale unconfirmed", "Promo 5.00 stale expired")
		require.Equal(b, 2, b.attention().StaleOffers)
		b.reject("M")
		b.reject("Promo")
		require.Zero(b, b.attention().StaleOffers, "a person has seen them")
		b.show(plan("M", "10"))
		b.hasOffers("M 10.00 verified")
		require.ErrorIs(b, b.review("M", facts.Review{}), facts.ErrReview)
		b.store.Advance(7 * day)
		require.Equal(b, 1, b.attention().StaleOffers)
	})
}

func TestSaleStartsAndEndsOnAnUnchangedPage(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.show(product("M", `"priceCurrency":"CHF","priceSpecification":[{"price":10,"priceType":"RegularPrice"},
			{"price":9,"priceType":"SalePrice","validFrom":"`+b.date(3)+`","validThrough":"`+b.date(4)+`"}]`))
		for _, want := range [][2]string{{"/ 304", "10.00"}, {"/", "9.00"}, {"/ 304", "9.00"}, {"/", "10.00"}, {"/ 304", "10.00"}} {
			require.Equal(b, want[:1], b.crawl())
			b.hasOffers("M " + want[1] + " verified")
		}
	})
}

func TestTwinKeepsItsIdentityWhenTheOtherGoes(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.show(plan("M", "10/Mt."), plan("M", "100 pro Jahr"))
		yearly := b.offers()[1]
		require.Equal(b, "P1Y", yearly.Period)
		b.show(plan("M", "110 pro Jahr"))
		b.hasOffers("M 110.00 verified")
		require.Equal(b, yearly.ID, b.offers()[0].ID)
		b.show(plan("M", "110 pro Jahr"), plan("M", "11/Mt."))
		b.hasOffers("M 110.00 verified", "M 11.00 verified")
		require.Equal(b, yearly.ID, b.offers()[1].ID)
	})
}

const withRule = seeded + "[[site.rule]]\nname = 'plans'\neach = '.plan'\nfields = { name = 'h2', price = 'b' }\n"

func block(name, price string) string {
	return `<div class=plan><h2>` + name + `</h2><b>CHF ` + price + `</b></div>`
}

func TestRuleIsTrustedOnlyOnceApproved(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.use(withRule)
		b.site.put("/", block("S", "10")+block("M", "1,015"))
		b.crawl()
		b.hasOffers("S 10.00 held new_rule", "M held ambiguous_amount")
		b.reject("S")
		b.site.put("/", block("S", "11")+block("M", "20"))
		b.crawl()
		b.hasOffers("S 11.00 held new_rule", "M 20.00 held new_rule")
		b.approve("S")
		b.approve("M")
		b.site.put("/", block("S", "12")+block("M", "20")+block("L", "30"))
		b.crawl()
		b.site.put("/", block("S", "12")+block("L", "30"))
		b.crawl()
		b.hasOffers("S 12.00 verified", "L 30.00 verified")

		b.use(withRule + "decimal_mark = '.'\n")
		require.Equal(b, []string{"/"}, b.crawl(), "a changed rule needs the page in full")
		b.hasOffers("S 12.00 verified", "L 30.00 verified")
		b.site.put("/", block("S", "13")+block("L", "30")+block("XL", "40"))
		b.crawl()
		b.hasOffers("S 13.00 verified", "L 30.00 verified", "XL 40.00 held new_rule")

		b.use(withRule + "constants = { minimum_term = '12 months' }\n")
		b.crawl()
		b.hasOffers("S 13.00 verified under review", "S 13.00 held new_rule", "L 30.00 verified under review", "L 30.00 held new_rule", "XL 40.00 held new_rule")
	})
}

func TestBrokenRuleIsReportedAndWithdrawsNothing(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.use(withRule)
		b.site.put("/", block("S", "10"))
		b.crawl()
		b.approve("S")
		b.news()
		b.site.put("/", `<div class=card>S CHF 10</div>`)
		for range 9 {
			b.crawl()
			require.Equal(b, []app.PageProblem{{URL: b.site.URL("/"), Problem: "rule matches nothing: plans"}}, b.attention().BrokenPages)
		}
		b.hasOffers("S 10.00 stale unconfirmed")
		b.use("")
		require.Empty(b, b.attention().BrokenPages, "the site has left the profile")
		b.use(withRule)
		require.Len(b, b.attention().BrokenPages, 1)
		b.site.put("/", block("S", "10"))
		b.crawl()
		b.hasOffers("S 10.00 verified")
		require.Empty(b, b.attention().BrokenPages)
		require.Empty(b, b.news())

		b.use(seeded)
		b.site.put("/", "<p>Its text has no price to read in the rule's place.")
		b.crawl()
		b.hasOffers()
	})
}
