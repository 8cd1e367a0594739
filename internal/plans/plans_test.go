package plans_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/plans"
	"github.com/galateo-crawler/galateo/internal/visible"
)

const site = "https://provider.example"

func find(path, body string) plans.Result {
	return plans.Find(visible.Read([]byte(body)), site+path)
}

type layout struct{ title, path, body, want string }

func layouts(tb testing.TB) (all []layout) {
	tb.Helper()
	files, err := filepath.Glob("testdata/*.txt")
	require.NoError(tb, err)
	require.NotEmpty(tb, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(tb, err)
		for _, written := range strings.Split(string(text), "\n== ")[1:] {
			head, rest, _ := strings.Cut(written, "\n")
			title, path, _ := strings.Cut(head, ", /")
			body, want, found := strings.Cut(rest, "\n--\n")
			require.True(tb, found, title)
			all = append(all, layout{title, "/" + path, body, strings.TrimSpace(want)})
		}
	}
	return all
}

func TestLayouts(t *testing.T) {
	for _, l := range layouts(t) {
		t.Run(l.title, func(t *testing.T) {
			var got []string
			for _, o := range find(l.path, l.body).Offers {
				got = append(got, show(o))
			}
			assert.Equal(t, l.want, strings.Join(got, "\n"))
		})
	}
}

// show prints an offer without its terms, as the fixtures spell it.
func show(o offer.Offer) string {
	parts := []string{o.Name}
	if o.Variant != "" {
		parts = append(parts, "["+o.Variant+"]")
	}
	parts = append(parts, "=")
	if o.FromPrice {
		parts = append(parts, "from")
	}
	parts = append(parts, o.Price, o.Currency, o.Period)
	for _, field := range [][2]string{
		{"to", o.HighPrice}, {"per", o.Unit}, {"was", o.RegularPrice}, {"for", o.IntroDuration}, {"then", o.PriceAfter}, {"term", o.MinimumTerm},
	} {
		if field[1] != "" {
			parts = append(parts, field[0]+":"+field[1])
		}
	}
	for _, fee := range o.Fees {
		parts = append(parts, "fee:"+fee.Price)
	}
	if o.VATIncluded != nil {
		parts = append(parts, fmt.Sprint("vat:", *o.VATIncluded))
	}
	if o.Doubt != "" {
		parts = append(parts, "?"+string(o.Doubt))
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}
