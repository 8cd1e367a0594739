package offer

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func plan(text string) Offer {
	return Keyed([]Offer{ReadPhrase("CHF "+text, "").Offer("M", Source{})})[0]
}

func TestCostOver(t *testing.T) {
	for _, c := range []struct {
		plan   string
		months int
		want   string
	}{
		{"19.95/Mt.", 24, "478.80"},
		{"19.95/Mt. für 12 Monate, danach 59.–, Aktivierung 49.–", 24, "996.40"},
		{"19.95/Mt. für 12 Monate, danach 59.–", 6, "119.70"},
		{"0.–/Mt. für 30 Tage, danach 10.–", 12, "110.00"},
		{"100/Jahr im ersten Jahr, danach 150", 24, "250.00"},
		{"100/Jahr", 18, "200.00"},
		{"1/Woche", 12, "53.00"},
		{"1/Tag", 12, "365.00"},
		{"10/Mt., 24 Monate Mindestlaufzeit", 12, "120.00"},
		{"10/Mt. für 12 Monate", 12, "120.00"},
		{"10/Mt. für 12 Monate", 24, string(UnknownPriceAfter)},
		{"10/Mt., danach 20", 24, string(UnknownIntroDuration)},
		{"10/Mt. für 6 Monate, danach 1.015", 24, string(UnreadAmount)},
		{"10/Mt., Aktivierung 1.015", 24, string(UnreadAmount)},
		{"1.015/Mt.", 24, string(UnreadAmount)},
		{"10", 24, string(NoPeriod)},
		{"10/Stunde", 24, string(NoPeriod)},
		{"10/Mt.", 0, string(BadMonths)},
		{"10/Mt.", MaxCostMonths + 1, string(BadMonths)},
	} {
		total, why := plan(c.plan).CostOver(c.months)
		assert.Equal(t, c.want, total+string(why), "%s over %d", c.plan, c.months)
	}
	_, why := Offer{Price: "39.90", Period: "P2Y", PeriodInferred: true}.CostOver(24)
	require.Equal(t, NoPeriod, why)
	_, why = Offer{Price: "39.90", Period: "P1M", Terms: map[string]string{"intro_duration": "bis Ostern"}}.CostOver(24)
	require.Equal(t, UnknownIntroDuration, why)
}

func TestCostIsTheSumOfTheMonths(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 500 {
		first, second, months := 1+random.IntN(12), 13+random.IntN(12), 1+random.IntN(40)
		o := Offer{Price: "1.00", PriceAfter: "100.00", Period: "P1M", IntroDuration: "P" + strconv.Itoa(first) + "M",
			Terms: map[string]string{"price_after_P" + strconv.Itoa(second) + "M": "10000.00"}}
		want := min(months, first) + 100*max(min(months, second)-first, 0) + 10000*max(months-second, 0)
		total, _ := o.CostOver(months)
		require.Equal(t, strconv.Itoa(want)+".00", total)
	}
}

func TestTheJumpLimitCoversTheCost(t *testing.T) {
	for _, c := range []struct {
		last, next string
		want       Reason
	}{
		{"19.95/Mt. für 12 Monate, danach 59.–", "19.95/Mt. für 1 Monat, danach 59.–", PriceJump},
		{"19.95/Mt. für 12 Monate, danach 21.–", "19.95/Mt. für 1 Monat, danach 21.–", ""},
		{"19.95/Mt. für 3 Monate, danach 39.–", "19.95/Mt. für 2 Monate, danach 39.–", ""},
		{"19.95/Mt. für 12 Monate, danach 59.–", "19.95/Mt., danach 59.–", PriceJump},
		{"19.95/Mt., danach 59.–", "19.95/Mt. für 12 Monate, danach 59.–", ""},
		{"19.95/Mt., danach 59.–", "20.95/Mt., danach 59.–", ""},
		{"19.95/Mt. für 6 Monate", "19.95/Mt. für 1 Monat", PriceJump},
		{"19.95/Mt., 12 Monate Laufzeit", "19.95/Mt., 24 Monate Laufzeit", PriceJump},
		{"19.95/Mt., 12 Monate Laufzeit", "19.95/Mt., 13 Monate Laufzeit", ""},
		{"19.95/Mt., keine Laufzeit", "19.95/Mt., 12 Monate Laufzeit", PriceJump},
		{"19.95/Mt.", "19.95/Mt., monatlich kündbar", ""},
		{"19.95, 12 Monate Laufzeit", "19.95, 24 Monate Laufzeit", PriceJump},
		{"100.–", "120.–", ""},
	} {
		last := plan(c.last)
		assert.Equal(t, c.want, Judge(&last, plan(c.next), 0.2), "%s to %s", c.last, c.next)
	}
}
