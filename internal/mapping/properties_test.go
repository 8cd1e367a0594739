package mapping

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestKeysMustBeProperties(t *testing.T) {
	for _, key := range []string{"name", "price", "setup_fee", "geo.latitude", "offers.price", "containedInPlace.@type", "@id", "waitTime", "xQueue", "image[]",
		"offers[].variant", "openingHoursSpecification[].opens", "terms.data", "offers[].fees.SIM card"} {
		require.NoError(t, CheckProperties(map[string]string{key: "b"}, nil), key)
	}
	for key, want := range map[string]string{
		"prise":                    `"prise" is no schema.org property; did you mean "price"?`,
		"geo.lattitude":            `"lattitude" is no schema.org property; did you mean "latitude"?`,
		"offer[].price":            `"offer" is no schema.org property; did you mean "offers"?`,
		"pricecurrency":            `did you mean "priceCurrency"?`,
		"minimumTerm":              `did you mean "minimum_term"?`,
		"queueLengthNow":           `write "xQueueLengthNow"`,
		strings.Repeat("a", 1<<20): `for a value of your own`,
	} {
		err := CheckProperties(nil, map[string]string{key: "b"})
		require.ErrorContains(t, err, "constants."+key+": ")
		require.ErrorContains(t, err, want)
	}
}
