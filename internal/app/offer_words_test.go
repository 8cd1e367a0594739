package app

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/offer"
)

func TestValuesCanBeTypedAsTheyAreShown(t *testing.T) {
	for _, v := range []offer.Value{
		{Field: "period", Value: "P1M"}, {Field: "period", Value: "P3M"}, {Field: "period", Value: "P1Y"}, {Field: "period", Value: "P1D"},
		{Field: "minimum_term", Value: "P0M"}, {Field: "minimum_term", Value: "P24M"}, {Field: "intro_duration", Value: "P1M"},
		{Field: "intro_duration", Value: "P14D"}, {Field: "vat_included", Value: "false"}, {Field: "from_price", Value: "true"},
	} {
		shown := Value(v.Field, v.Value)
		require.NotEqual(t, v.Value, shown)
		corrected, err := offer.Correction{v.Field: shown}.Apply(offer.Offer{Price: "10.00", Currency: "CHF"})
		require.NoError(t, err)
		require.Contains(t, corrected.Values(), v, shown)
	}
}
