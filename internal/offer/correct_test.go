package offer

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// doubtful reads a plan with a later price and a fee, and returns it as it is stored.
func doubtful(t *testing.T, price, later, fee, availability string) (o Offer) {
	t.Helper()
	found := read(t, recordsOf(jsonLD(product("M", `"price":"`+price+`","availability":"`+availability+`","unitCode":"MON","priceSpecification":[
		{"billingStart":"P6M","price":"`+later+`"},{"priceComponentType":"ActivationFee","name":"setup","price":"`+fee+`"}]`))))[0]
	encoded, err := json.Marshal(found)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(encoded, &o))
	o.Doubt = found.Doubt
	return o
}

func TestEachDoubtfulAmountHasItsField(t *testing.T) {
	o := doubtful(t, "39.90", "1.015", "1.200", "InStock")
	require.Equal(t, []Field{"price_after", "fees.setup"}, o.Open())
	require.Equal(t, []string{"39.90", "1.015", "1.200"}, []string{o.SiteText("price"), o.SiteText("price_after"), o.SiteText("fees.setup")})

	_, err := Correction{FieldPrice: "1200"}.Apply(o)
	require.EqualError(t, err, `price_after: "1.015" is in doubt, so the amount must be given`)
	settled, err := Correction{"price_after": "1015", "fees.setup": "1200"}.Apply(o)
	require.NoError(t, err)
	require.Equal(t, "name:M,price:39.90,currency:CHF,period:P1M,intro_duration:P6M,price_after:1015.00,fees:[{name:setup,price:1200.00}],availability:InStock",
		published([]Offer{settled}))
	require.Equal(t, doubtful(t, "39.90", "1.015", "1.200", "InStock"), o, "the reading itself must stay as it was")
}

func TestACorrectionSetsEveryPublishedField(t *testing.T) {
	corrected, err := Correction{
		"name": " Mobile\nM ", "variant": "Duo", "sku": "m1", "provider": "Alp", "price": "9.9", "from_price": "yes", "high_price": "20",
		"regular_price": "30", "currency": "eur", "period": "year", "period_inferred": "yes", "unit": "user", "intro_duration": "12", "price_after": "15",
		"minimum_term": "none", "vat_included": "no", "valid_from": "1.1.2027", "valid_until": "2027-12-31", "availability": "instock",
		"fees.setup": "", "fees.SIM": "40", "terms.data": "5 GB",
	}.Apply(unchanged)
	require.NoError(t, err)
	require.Equal(t, "name:Mobile M,variant:Duo,sku:m1,provider:Alp,price:9.90,from_price:true,high_price:20.00,regular_price:30.00,currency:EUR,"+
		"period:P1Y,period_inferred:true,unit:user,intro_duration:P12M,price_after:15.00,minimum_term:P0M,fees:[{name:SIM,price:40.00}],"+
		"vat_included:false,valid_from:2027-01-01,valid_until:2027-12-31,availability:InStock,terms:{data:5 GB}", published([]Offer{corrected}))

	// A form that is sent back as it was filled gives the same offer.
	same := Correction{}
	for _, v := range corrected.Values() {
		same[v.Field] = v.Value
	}
	again, err := same.Apply(Offer{Sources: corrected.Sources})
	require.NoError(t, err)
	require.Equal(t, corrected, again)
}

func TestFeesOfOneName(t *testing.T) {
	o := changed(func(o *Offer) { o.Fees = []Fee{{Price: "1.00"}, {Name: "SIM"}, {Name: "SIM", Price: "5.00"}} })
	corrected, err := Correction{"fees.fee": "", "fees.SIM": "9", "fees.SIM (2)": "6"}.Apply(o)
	require.NoError(t, err)
	require.Equal(t, []Fee{{"SIM", "6.00"}, {"SIM", "9.00"}}, corrected.Fees)
}

func TestBadCorrectionsNameTheirField(t *testing.T) {
	for _, c := range [][3]string{
		{"price", "1,015", "is not an amount"}, {"price", "-5", "is not an amount"}, {"price", "", "cannot be removed"},
		{"currency", "$", "is not a currency"}, {"period", "often", "is not a period"}, {"minimum_term", "long", "is not a duration"},
		{"vat_included", "maybe", "neither yes nor no"}, {"valid_until", "01/02/2027", "day or the month"}, {"availability", "soon", "InStock"},
		{"high_price", "5", "below the price"}, {"name", "a\x1b[2J", "control characters"}, {"name", strings.Repeat("a", 501), "longer than"},
		{"prise", "5", "is no field"}, {"fees.", "5", "needs a name"}, {"fees.SIM", "", "no such fee"},
	} {
		_, err := Correction{Field(c[0]): c[1]}.Apply(unchanged)
		var fault *FieldError
		require.ErrorAs(t, err, &fault, c)
		assert.Equal(t, Field(c[0]), fault.Field)
		assert.ErrorContains(t, err, c[2])
	}
}

func TestACorrectionStandsUntilTheSiteChangesItsText(t *testing.T) {
	c, was := Correction{"price": "1015", "fees.setup": "1200", "minimum_term": "24"}, doubtful(t, "1.015", "2000", "1.200", "InStock")
	carried := func(later Offer) Offer { return c.Standing(was, later).Carry(later) }
	approved, err := c.Apply(was)
	require.NoError(t, err)

	soldOut := carried(doubtful(t, "1.015", "2000", "1.200", "SoldOut"))
	require.Empty(t, Judge(&approved, soldOut, 0.2))
	require.Equal(t, []Difference{{"availability", "InStock", "SoldOut"}}, Differences(approved, soldOut))

	newFee := carried(doubtful(t, "1.015", "2000", "1.250", "InStock"))
	require.Equal(t, AmbiguousAmount, newFee.Doubt)
	require.Equal(t, []Field{"fees.setup"}, newFee.Open())
	require.Equal(t, []Difference{{"fees.setup", "1200.00", "“1.250”"}}, Differences(approved, newFee))

	require.Equal(t, []Field{"price"}, carried(doubtful(t, "1.016", "2000", "1.200", "InStock")).Open())
	require.Equal(t, "999.00", carried(doubtful(t, "999", "2000", "1.200", "InStock")).Price)
}

func TestDifferences(t *testing.T) {
	require.Empty(t, Differences(unchanged, changed(func(o *Offer) { o.Sources = nil })))
	require.Equal(t, []Difference{{"price_after", "200.00", ""}, {"fees.SIM", "", "490.00"}, {"terms.data", "", "5 GB"}, {"fees.setup", "50.00", ""}},
		Differences(unchanged, changed(func(o *Offer) {
			o.PriceAfter, o.Fees, o.Terms = "", []Fee{{"SIM", "490.00"}}, map[string]string{"data": "5 GB"}
		})))
}
