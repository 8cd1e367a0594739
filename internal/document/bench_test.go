package document

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/shareddata"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// realSeeds returns the pages of a folder of the public test data, each as a seed.
func realSeeds(tb testing.TB, folder string) (seeds []Capture) {
	tb.Helper()
	add := func(address string, body []byte) {
		u, err := weburl.Parse(address)
		require.NoError(tb, err)
		header := http.Header{"Content-Type": {"text/html; charset=utf-8"}}
		seeds = append(seeds, Capture{URL: u, Kind: frontier.HTMLPage, Header: header, Body: File(body), Seed: true})
	}
	files, err := filepath.Glob(filepath.Join(shareddata.Path(tb, "data", folder), "*.html"))
	require.NoError(tb, err)
	for _, file := range files {
		body, err := os.ReadFile(file)
		require.NoError(tb, err)
		add("https://site.example/page", body)
	}
	if len(files) == 0 {
		labelled, err := shareddata.ReadPricePages(shareddata.Path(tb, "data", folder))
		require.NoError(tb, err)
		for _, page := range labelled {
			add(page.URL, page.Body)
		}
	}
	return seeds
}

// BenchmarkExtract reads all pages of a folder in each round, so that their mix is always the same.
func BenchmarkExtract(b *testing.B) {
	for _, folder := range []string{"pages", "prices/shops", "prices/plans"} {
		b.Run(filepath.Base(folder), func(b *testing.B) {
			e, seeds := NewExtractor(&profile.Profile{}, profile.Site{}), realSeeds(b, folder)
			b.ReportAllocs()
			for b.Loop() {
				for _, seed := range seeds {
					e.Extract(seed)
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*len(seeds)), "ms/page")
		})
	}
}
