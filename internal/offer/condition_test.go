package offer

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoConditionBecomesEmpty(t *testing.T) {
	for condition, variant := range map[string]string{
		`"validForMemberTier":{"@type":"MemberProgramTier","@id":"https://shop.example/club#gold"}`: "gold",
		`"validForMemberTier":{"@id":"https://shop.example/tiers/gold/"}`:                           "gold",
		`"validForMemberTier":{"@type":"MemberProgramTier","@id":"_:b0"}`:                           "members",
		`"eligibleRegion":{"@type":"DefinedRegion","addressCountry":"LI"}`:                          "LI",
		`"eligibleRegion":{"@type":"GeoShape","box":"1 2 3 4"}`:                                     "some regions",
		`"ineligibleRegion":"CH"`: "not CH",
		`"eligibleCustomerType":"http://purl.org/goodrelations/v1#Business"`:        "Business",
		`"eligibleCustomerType":"Schüler/Studenten"`:                                "Schüler/Studenten",
		`"eligibleCustomerType":{"@type":"Person","name":"A customer"}`:             "some customers",
		`"eligibleQuantity":{"minValue":10,"maxValue":49}`:                          "from 10",
		`"eligibleQuantity":{"maxValue":2}`:                                         "up to 2",
		`"eligibleQuantity":10`:                                                     "from 10",
		`"eligibleTransactionVolume":{"@type":"PriceSpecification","minPrice":100}`: "orders of 100",
	} {
		offers := read(t, recordsOf(jsonLD(product("M", `"priceSpecification":{"price":8,`+condition+`}`))))
		assert.Equal(t, "name:M,variant:"+variant+",price:8.00,currency:CHF", published(offers), condition)
	}
}

// variantsOf reads one product's offers, and prints each one's variant, price and doubt.
func variantsOf(t *testing.T, offers ...string) (lines []string) {
	t.Helper()
	page := jsonLD(`{"@type":"Product","name":"M","offers":[{"priceCurrency":"CHF",` + strings.Join(offers, `},{"priceCurrency":"CHF",`) + `}]}`)
	for _, o := range read(t, recordsOf(page)) {
		lines = append(lines, strings.TrimSpace(o.Variant+" "+o.Price+" "+string(o.Doubt)))
	}
	slices.Sort(lines)
	return lines
}

func TestTwinsAreToldApart(t *testing.T) {
	at := func(link, price string) string { return `"url":"https://shop.example/` + link + `","price":` + price }
	require.Equal(t, []string{"variant=1 10.00", "variant=2 10.00", "variant=3 20.00"},
		variantsOf(t, at("m?variant=1&l=de&_pos=1", "10"), at("m?variant=2&l=de&_pos=2", "10"), at("m?variant=3&l=de", "20")))
	require.Equal(t, []string{"large 20.00", "small 10.00"}, variantsOf(t, at("m/small", "10"), at("m/large", "20")))
	require.Equal(t, []string{"10.00", "xl 20.00"}, variantsOf(t, at("m", "10"), at("m#xl", "20")))
	require.Equal(t, []string{"10.00"}, variantsOf(t, at("m?variant=1", "10"), at("m?variant=2", "10")))
	require.Equal(t, []string{"10.00 sources_disagree", "20.00 sources_disagree"}, variantsOf(t, at("m", "10"), at("m", "20")))
	require.Equal(t, []string{"CH 10.00", "LI 12.00"}, variantsOf(t, `"price":10,"eligibleRegion":"CH"`, `"price":12,"eligibleRegion":"LI"`))
	require.Equal(t, []string{"900.00", "LeaseOut 30.00"},
		variantsOf(t, `"price":900`, `"price":30,"businessFunction":"http://purl.org/goodrelations/v1#LeaseOut"`, `"price":300,"businessFunction":"Buy"`))
}

func TestAnUnknownConditionIsCheckedOnce(t *testing.T) {
	reading := func(price string) Offer { return read(t, recordsOf(microdata("M", price)))[0] }
	approved, err := Correction{}.Apply(reading("19.95 mit Kundenkarte"))
	require.NoError(t, err)
	plain := reading("19.95")
	require.Equal(t, UnknownCondition, Judge(&plain, reading("19.95 mit Kundenkarte"), 0.2))
	require.Empty(t, Judge(&approved, reading("20.95 mit Kundenkarte"), 0.2))
	require.Equal(t, PriceJump, Judge(&approved, reading("29.95 mit Kundenkarte"), 0.2))
	require.Equal(t, UnknownCondition, Judge(&approved, reading("19.95 für Neukunden"), 0.2))
}
