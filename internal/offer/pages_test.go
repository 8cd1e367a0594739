package offer

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/shareddata"
)

func readShared(tb testing.TB, elem ...string) []byte {
	tb.Helper()
	body, err := os.ReadFile(shareddata.Path(tb, "data", filepath.Join(elem...)))
	require.NoError(tb, err)
	return body
}

func savedPage(tb testing.TB, name string) []extract.Record {
	tb.Helper()
	return extract.HTML(readShared(tb, "pages", name), extract.Options{URL: origin.URL, ContentType: "text/html; charset=utf-8"}).Records
}

func TestAnnotatedPricesOfRealProductPages(t *testing.T) {
	var annotations map[string]struct{ Price []string }
	require.NoError(t, json.Unmarshal(readShared(t, "pages", "product-ground-truth.json"), &annotations))
	require.Len(t, annotations, 46)
	var found, held int
	for name, annotation := range annotations {
		// One annotation is "23.450" for 23,450 rupees, so either reading counts.
		annotated := readings(strings.TrimSpace(annotation.Price[0]), false, "")
		offers := read(t, savedPage(t, name))
		at := slices.IndexFunc(offers, func(o Offer) bool { return slices.Contains(annotated, o.Price) })
		if at < 0 {
			t.Logf("%s: %v is not among %d offers", name, annotated, len(offers))
			continue
		}
		if found++; offers[at].Doubt != "" {
			held++
		}
	}
	t.Logf("found on %d of %d pages, %d of them held", found, len(annotations), held)
	require.GreaterOrEqual(t, found, 42)
}

func TestSchemaOrgExamples(t *testing.T) {
	offers := 0
	for line := range strings.Lines(string(readShared(t, "markup", "schemaorg-examples.jsonl"))) {
		var example struct{ Microdata, RDFa, JSONLD string }
		require.NoError(t, json.Unmarshal([]byte(line), &example))
		offers += len(read(t, recordsOf(example.Microdata+example.RDFa+example.JSONLD)))
	}
	require.Greater(t, offers, 40)
}

func BenchmarkRead(b *testing.B) {
	for _, kind := range []string{"product", "recipe"} {
		names, err := filepath.Glob(filepath.Join(shareddata.Path(b, "data", "pages"), kind+"-*.html"))
		require.NoError(b, err)
		var pages [][]extract.Record
		for _, name := range names {
			pages = append(pages, savedPage(b, filepath.Base(name)))
		}
		b.Run(kind, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				Read(pages[i%len(pages)], origin)
			}
		})
	}
}
