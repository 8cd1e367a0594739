package results_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/store"
)

// reading returns the last of the readings with that price.
func (b *bot) reading(price string) (found facts.View) {
	b.Helper()
	for _, o := range b.offers() {
		if o.Price == price {
			found = o
		}
	}
	require.NotEmpty(b, found.ID, "no offer at %s", price)
	return found
}

// on starts a decision on a reading.
func on(v facts.View, approve bool) facts.Review {
	return facts.Review{Offer: v.ID, Reading: v.Reading, By: "staff", Note: "checked on the site", Approve: approve}
}

func (b *bot) decide(review facts.Review) {
	b.Helper()
	_, err := app.Review(b.Context(), b.store, review)
	require.NoError(b, err)
}

func (b *bot) approveHost(wantApproved, wantLeft int) {
	b.Helper()
	approved, left, err := app.ApproveHost(b.Context(), b.store, app.HostApproval{Host: b.site.Host, By: "staff"})
	require.NoError(b, err)
	require.Equal(b, [2]int{wantApproved, wantLeft}, [2]int{approved, left})
}

// feedAgrees requires that whoever follows the feed has what `offers` prints.
func (b *bot) feedAgrees() {
	b.Helper()
	followed, printed := map[string]string{}, map[string]string{}
	for _, c := range b.feed(0) {
		var o offer.Offer
		if c.Subject == "offer" && c.Kind != facts.Withdrawn {
			require.NoError(b, json.Unmarshal(c.New, &o))
			followed[c.ID] = fmt.Sprint(o.Values())
		} else {
			delete(followed, c.ID)
		}
	}
	for _, o := range b.offers() {
		if o.Status == facts.Verified {
			printed[o.ID] = fmt.Sprint(o.Values())
		}
	}
	require.Equal(b, printed, followed)
}

func TestCorrectionAndRetractionLast(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.show(plan("M", "1,015"))
		review := on(b.reading(""), true)
		review.Values = offer.Correction{"price": "10150"}
		_, err := app.Review(b.Context(), b.store, review)
		require.ErrorIs(b, err, facts.ErrUnconfirmed)
		review.Confirmed = true
		b.decide(review)

		mend := on(b.reading("10150.00"), false)
		mend.Values = offer.Correction{"price": "1015"}
		_, err = app.Correct(b.Context(), b.store, mend)
		require.NoError(b, err)
		b.feedAgrees()
		b.show(product("M", `"price":"1,015","priceCurrency":"CHF","availability":"InStock"`))
		b.hasOffers("M 1015.00 verified")
		require.Equal(b, "InStock", b.offers()[0].Availability)
		b.feedAgrees()

		b.news()
		require.Empty(b, b.query(`SELECT 1 FROM price_history WHERE CAST(price AS REAL) > 2000`), "the typo is gone")
		require.Len(b, b.query(`SELECT 1 FROM price_history`), 2)
		_, err = app.Retract(b.Context(), b.store, facts.Review{Offer: mend.Offer, By: "staff"})
		require.ErrorContains(b, err, "a name and a reason")
		_, err = app.Retract(b.Context(), b.store, on(b.offers()[0], false))
		require.NoError(b, err)
		require.Equal(b, []string{"withdrawn offer M retracted"}, b.news())
		require.Empty(b, b.query(`SELECT id FROM current_offers`))
		require.Len(b, b.query(`SELECT 1 FROM price_history`), 1)
		require.Zero(b, b.attention().HeldOffers)
		b.show(plan("M", "1,015"))
		b.hasOffers("M 1015.00 rejected retracted")
		b.show(plan("M neu", "1020.00"))
		b.hasOffers("M neu 1020.00 held retracted")
		b.approveHost(0, 1)
		b.show(plan("M", "1,015"))
		b.approve("M")
		b.hasOffers("M 1015.00 verified")
		b.feedAgrees()

		steps, err := b.store.Offers.History(b.Context(), mend.Offer)
		require.NoError(b, err)
		var decisions []string
		for _, step := range steps {
			if step.By == "staff" {
				decisions = append(decisions, words(step.Price, string(step.Status), string(step.Reason), step.Note))
			}
		}
		require.Equal(b, []string{"10150.00 verified checked on the site", "1015.00 verified corrected checked on the site",
			"1015.00 rejected retracted checked on the site", "1015.00 verified"}, decisions)
	})
}

func TestEachDoubtfulAmountHasItsOwnField(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.use(seeded + "[[site.rule]]\nname = 'plans'\neach = '.plan'\nfields = { name = 'h2', price = 'b', price_after = 'i', 'fees.Setup' = 'u' }\n")
		b.site.put("/", `<div class=plan><h2>M</h2><b>CHF 900/Mt.</b><i>1,015</i><u>1,200</u></div>`)
		b.crawl()
		review := on(b.reading("900.00"), true)
		review.Values = offer.Correction{"fees.Setup": "1200"}
		_, err := app.Review(b.Context(), b.store, review)
		require.ErrorContains(b, err, `price_after: "1,015" is in doubt`)
		review.Values["price_after"] = "1015"
		b.decide(review)
		require.Equal(b, "then 1015.00, Setup 1200.00", app.Conditions(b.reading("900.00").Offer))

		b.use(seeded + "[[site.rule]]\nname = 'plans'\neach = 'div.plan'\nfields = { name = 'h2', price = 'b', price_after = 'i', 'fees.Setup' = 'u' }\n")
		b.crawl()
		b.hasOffers("M 900.00 verified")
		b.site.put("/", `<div class=plan><h2>M</h2><b>CHF 900/Mt.</b><i>1,015</i><u>1,300</u></div>`)
		b.crawl()
		held := b.reading("900.00")
		require.Equal(b, []offer.Field{"fees.Setup"}, held.Open(), "the later price stays settled")
		review = on(held, true)
		review.Values = offer.Correction{"fees.Setup": "1300"}
		b.decide(review)
		b.feedAgrees()
	})
}

func TestApprovedSourceOverrulesTheOther(t *testing.T) {
	const rule = "[[site.rule]]\nname = 'shown'\neach = '.product'\nfields = { name = 'h1', price = '.price' }\n"
	for name, profile := range map[string]string{"text": seeded, "rule": seeded + rule} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBot(t, map[string]string{"text": "sqlite", "rule": "pgx"}[name])
			b.use(profile)
			show := func(price string) {
				b.site.put("/", markup(product("Kettle", `"price":79,"priceCurrency":"CHF"`))+kettle(price))
				b.crawl()
			}
			show("CHF 79.00")
			show("<del>CHF 79.00</del> CHF 67.15")
			require.Equal(b, 1, b.attention().HeldOffers)
			marked, shown := b.reading("79.00"), b.reading("67.15")
			require.Equal(b, marked.ID, shown.ID)
			_, err := app.Review(b.Context(), b.store, facts.Review{Offer: shown.ID, By: "staff", Approve: true})
			require.ErrorContains(b, err, shown.ID+"@"+shown.Reading)
			b.approveHost(0, 1)

			b.decide(on(marked, false))
			b.hasOffers("Kettle 79.00 rejected", "Kettle 67.15 held sources_disagree")
			b.decide(on(shown, true))
			b.hasOffers("Kettle 67.15 verified")
			for _, price := range []string{"66.15", "65.00"} {
				show("<del>CHF 79.00</del> CHF " + price)
				b.hasOffers("Kettle " + price + " verified")
			}
			show("<del>CHF 79.00</del> CHF 6.50")
			b.hasOffers("Kettle 65.00 verified under review", "Kettle 6.50 held price_jump")
			show("<del>CHF 79.00</del> CHF 70.00")
			show("CHF 79.00")
			b.hasOffers("Kettle 79.00 verified")
			show("<del>CHF 79.00</del> CHF 69.00")
			b.hasOffers("Kettle 69.00 verified")
			require.Equal(b, shown.ID, b.offers()[0].ID)
			b.feedAgrees()
		})
	}
}

func TestOfferThatHasAlwaysExpiredCanBePublished(t *testing.T) {
	onBothStores(t, func(b *bot) {
		show := func(price string, days int) {
			b.show(product("M", `"price":`+price+`,"priceCurrency":"CHF","priceValidUntil":"`+b.date(days)+`"`))
		}
		show("10", -1)
		b.hasOffers("M 10.00 stale expired")
		b.approve("M")
		b.hasOffers("M 10.00 verified")
		show("10", -1)
		require.Len(b, b.history(b.offers()[0].ID), 2, "a date that moves along is no news")
		show("11", -1)
		b.hasOffers("M 11.00 verified")
		b.feedAgrees()

		show("11", 2)
		b.store.Advance(2 * day)
		b.crawl()
		b.hasOffers("M 11.00 stale expired")
	})
}

func TestChangedMappingIsHeldAndApprovedAtOnce(t *testing.T) {
	const mapping = "items = 'plans'\nfields = { name = 'name', price = 'price' }\nconstants = { currency = 'CHF', period = 'month' }\n"
	onBothStores(t, func(b *bot) {
		show := func(prices ...int) {
			var rows []string
			for i, price := range prices {
				rows = append(rows, fmt.Sprintf(`{"name":"P%d","price":%d}`, i, price))
			}
			b.site.put("/api", `{"plans":[`+strings.Join(rows, ",")+`]}`)
			b.crawl()
		}
		b.use(withInterface("json", mapping))
		show(3995, 995)
		b.hasOffers("P0 3995.00 held new_rule", "P1 995.00 held new_rule")
		b.use(withInterface("json", mapping+"cents = true\n"))
		show(3995, 995)
		b.approveHost(2, 0)
		show(3995, 1095, 595)
		b.hasOffers("P0 39.95 verified", "P1 10.95 verified", "P2 5.95 verified")

		b.use(withInterface("json", mapping))
		show(3995, 1095, 595)
		b.approveHost(0, 3)
		b.use(withInterface("json", mapping+"cents = true\ncredit = 'Data: Park'\n"))
		show(3995, 1095, 595)
		b.hasOffers("P0 39.95 verified", "P1 10.95 verified", "P2 5.95 verified")

		// As the migration leaves a store whose mappings needed no approval.
		_, err := b.sql.Exec(`DELETE FROM approved_rules; UPDATE offers SET rule_fingerprint = 'trusted', standing = ''`)
		require.NoError(b, err)
		show(3995, 1195, 595, 100)
		show(3995, 1195, 595, 100, 200)
		b.hasOffers("P0 39.95 verified", "P1 11.95 verified", "P2 5.95 verified", "P3 1.00 verified", "P4 2.00 verified")
		b.feedAgrees()
	})
}

func TestOneApprovalDoesForALongFile(t *testing.T) {
	t.Parallel()
	b, rows := newBot(t, "sqlite"), "title,amount\n"
	for i := range 1100 {
		rows += fmt.Sprintf("P%d,CHF 9.90\n", i)
	}
	b.use(withInterface("csv", "fields = { name = 'title', price = 'amount' }\n"))
	b.site.put("/api", rows+"Doubt,CHF 1.015\n")
	b.crawl()
	b.approveHost(1100, 1)
	b.feedAgrees()
}

func TestHeldOffersOfARemovedSiteLeaveTheList(t *testing.T) {
	onBothStores(t, func(b *bot) {
		waiting := func() int {
			found, err := app.FindOffers(b.Context(), b.store, store.OfferFilter{Held: true, InProfile: true})
			require.NoError(b, err)
			require.Len(b, found, b.attention().HeldOffers)
			return len(found)
		}
		b.show(plan("M", "1,015"))
		require.Equal(b, 1, waiting())
		b.use("")
		require.Zero(b, waiting())
		b.hasOffers("M held ambiguous_amount")
	})
}
