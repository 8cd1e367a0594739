package mapping

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestJSONIsReadFromAnAssignment(t *testing.T) {
	const state, old = `{"plans": [{"title": "S = {}", "cost": 19.95}]}`, `{"plans": [{"title": "S", "cost": 1}]}`
	rule := Rule{Name: "plans", JSON: "script", Items: "plans",
		Fields: map[string]string{"name": "title", "price": "cost"}, Constants: map[string]string{"currency": "CHF"}}
	for script, read := range map[string]bool{
		`window.__STATE__ = ` + state:                              true,
		`window["state"]=` + state + `;start()`:                    true,
		"var a = 1, b = {c: 2}\nconst state =\n" + state + "\nf()": true,
		`self.a = self.b = ` + state:                               true,
		`url = "https://a.example/"; s = ` + state:                 true,
		"// s = " + old + "\ns = " + state:                         true,
		"/* s = " + old + " */ s = " + state:                       true,
		"t = 's = " + old + "'; s = " + state:                      true,
		"t = `\ns = " + old + "`; s = " + state:                    true,
		`if (s == ` + old + `) f()`:                                false,
		`if (s !== ` + old + `) f()`:                               false,
		`s = ` + old + `.plans.map(double)`:                        false,
		`s = {plans: [{title: "S", cost: 1}]}`:                     false,
		`s = ` + strings.TrimSuffix(old, "}"):                      false,
		strings.Repeat("s=[", 50_000):                              false,
	} {
		records, unmatched := apply(t, rule, "<script>"+script+"</script>")
		if !read {
			require.Equal(t, []string{"plans"}, unmatched, "%.80s", script)
			continue
		}
		offers := offersOf(records)
		require.Len(t, offers, 1, script)
		require.Equal(t, "19.95", offers[0].Price, script)
	}
}
