package offer

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func changed(change func(*Offer)) Offer {
	o := Offer{Name: "M", Price: "100.00", PriceAfter: "200.00", Currency: "CHF", Period: "P1M",
		Fees: []Fee{{Name: "setup", Price: "50.00"}}, Sources: []Source{{URL: "https://shop.example/", Text: "100"}}}
	change(&o)
	return o
}

var unchanged = changed(func(*Offer) {})

func TestJudge(t *testing.T) {
	for i, c := range []struct {
		change func(*Offer)
		want   Reason
	}{
		{func(o *Offer) { o.Price = "120.00" }, ""},
		{func(o *Offer) { o.Price = "80.00" }, ""},
		{func(o *Offer) { o.Price = "120.01" }, PriceJump},
		{func(o *Offer) { o.Price = "0.00" }, PriceJump},
		{func(o *Offer) { o.PriceAfter = "300.00" }, PriceJump},
		{func(o *Offer) { o.PriceAfter = "" }, PriceJump},
		{func(o *Offer) { o.Fees = nil }, PriceJump},
		{func(o *Offer) { o.Period, o.Price = "P1Y", "1200.00" }, PeriodChanged},
		{func(o *Offer) { o.Currency, o.Period = "EUR", "" }, CurrencyChanged},
		{func(o *Offer) { o.Currency, o.Doubt = "", NoCurrency }, NoCurrency},
	} {
		next := changed(c.change)
		require.Equal(t, c.want, Judge(&unchanged, next, 0.2), "case %d", i)
		require.Equal(t, next.Doubt, Judge(nil, next, 0.2), "case %d", i)
	}
}

func TestFingerprints(t *testing.T) {
	reworded := changed(func(o *Offer) { o.Sources[0].Text = "100.–" })
	require.Equal(t, unchanged.Fingerprint(), reworded.Fingerprint())

	renamed := changed(func(o *Offer) { o.Name, o.Terms = "M+", map[string]string{"data": "5 GB"} })
	require.NotEqual(t, unchanged.Fingerprint(), renamed.Fingerprint())
	require.Equal(t, unchanged.PriceFingerprint(), renamed.PriceFingerprint())
	require.NotEqual(t, unchanged.PriceFingerprint(), changed(func(o *Offer) { o.Fees[0].Price = "51.00" }).PriceFingerprint())

	unread := func(text string) Offer {
		return changed(func(o *Offer) { o.Price, o.Doubt, o.Sources[0].Text = "", AmbiguousAmount, text })
	}
	require.NotEqual(t, unread("1.015").Fingerprint(), unread("1.016").Fingerprint())
	require.NotEqual(t, unread("1.015").PriceFingerprint(), unread("1.016").PriceFingerprint())
}

func TestRule(t *testing.T) {
	require.Equal(t, "plans", Offer{Sources: []Source{{Rule: "plans"}}}.Rule())
	require.Empty(t, Offer{Sources: []Source{{Rule: "plans"}, {}}}.Rule())
}

func TestValidity(t *testing.T) {
	from, until := Offer{ValidFrom: "2027-01-01T09:00:00+01:00", ValidUntil: "2027-12-31"}.Validity()
	require.Equal(t, time.Date(2027, 1, 1, 8, 0, 0, 0, time.UTC), from.UTC())
	require.Equal(t, time.Date(2028, 1, 1, 0, 0, 0, 0, time.UTC), until)
	from, until = Offer{}.Validity()
	require.True(t, from.IsZero() && until.IsZero())
}
