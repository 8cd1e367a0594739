package mapping

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFieldTakesThePartThatItsExpressionMatches(t *testing.T) {
	rule := Rule{
		Name: "park", Type: "AmusementPark",
		Fields:    map[string]string{"name": "h1", "openingHours": "p", "keywords[]": "p", "telephone": "p"},
		Match:     map[string]string{"openingHours": `Geöffnet: (.*) \(`, "keywords[]": `#\w+`, "telephone": `\+41[ \d]+`},
		Constants: map[string]string{"telephone": "none"},
	}
	records, _, err := ApplyRules([]Rule{rule}, []byte(`<h1>See</h1><p>#lake #sun<p>Geöffnet: Mo-Fr 9-18 (Kasse bis 17)`), "", "https://a.example/")
	require.NoError(t, err)
	assert.Equal(t, object{"@type": "AmusementPark", "name": "See", "openingHours": "Mo-Fr 9-18", "keywords": []any{"#lake", "#sun"}, "telephone": "none"}, records[0].Data)

	for want, match := range map[string]map[string]string{
		"match.name: error parsing": {"name": "("}, "match.name: may have one group": {"name": "(a)(b)"}, "match.url: needs a key in fields": {"url": "a"},
	} {
		rule.Match = match
		assert.ErrorContains(t, rule.Validate(), want)
	}
}
