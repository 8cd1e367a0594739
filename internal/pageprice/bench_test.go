package pageprice

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/shareddata"
	"github.com/galateo-crawler/galateo/internal/visible"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// BenchmarkRealPages gives the time for all of the pages, so that their mix is always the same.
func BenchmarkRealPages(b *testing.B) {
	files, err := filepath.Glob(filepath.Join(shareddata.Path(b, "data", "pages"), "*.html"))
	require.NoError(b, err)
	var pages [][]byte
	for _, file := range files {
		page, err := os.ReadFile(file)
		require.NoError(b, err)
		pages = append(pages, page)
	}
	u, _ := weburl.Parse("https://shop.example/")
	marked := func(page []byte, options extract.Options) []offer.Offer {
		return offer.Read(extract.HTML(page, options).Records, offer.Origin{}).Offers
	}
	for _, step := range []struct {
		name string
		run  func([]byte)
	}{
		{"markup", func(page []byte) { marked(page, extract.Options{}) }},
		{"and text", func(page []byte) {
			r := visible.NewReader()
			marked(page, extract.Options{Watcher: r})
			r.Page().Release()
		}},
		{"and offers", func(page []byte) {
			r := visible.NewReader()
			offers := marked(page, extract.Options{Watcher: r})
			text := r.Page()
			Read(text, u, offers)
			text.Release()
		}},
	} {
		b.Run(step.name, func(b *testing.B) {
			for b.Loop() {
				for _, page := range pages {
					step.run(page)
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*len(pages)), "ms/page")
		})
	}
}

// hostile returns pages of about a size that aim at the loops of the readers.
func hostile(size int) map[string]string {
	fill := func(part string) string { return strings.Repeat(part, size/len(part)) }
	deep := strings.Repeat("<div class=price>", 490)
	marked := markup("A", `{"price":2}`) + markup("B", `{"price":3}`)
	return map[string]string{
		"amounts":    marked + deep + fill("€1 "),
		"nodes":      marked + deep + fill("<b>1</b>"),
		"cents":      fill("<p>€1<sup>99</sup>"),
		"digits":     fill("1.1"),
		"groups":     fill("<i>111</i>."),
		"titles":     "<title>Kettle Alba</title>" + deep + fill("<h1>Kettle Alba</h1>€1"),
		"copies":     "<title>Kettle Alba</title><h1>Kettle Alba</h1>€1<nav>" + deep + fill("<p>Kettle Alba</p>"),
		"long title": "<title>" + fill("ab ") + "</title>€1" + fill("<p>ab ab ab abc</p>"),
		"long link":  `<h1>A</h1><a ` + fill(`b="c" `) + ` href=x>` + fill("<i>€1</i>"),
		"images":     "<h1>A</h1>€1" + fill("<img><td>"),
		"styles":     "<style>" + fill(".a,-through") + "</style><p class=a>€1",
		"currencies": "<h1>A</h1><p class=price>$1</p><script>" + fill(`currency:"ABC"`),
		"offers":     markup("A", "["+strings.Repeat(`{"price":2,"sku":"1"},{"price":0},`, size/400)+"{}]") + "<h1>A</h1>" + fill("<p>2.00"),
	}
}

func BenchmarkHostilePages(b *testing.B) {
	for name, page := range hostile(2 << 20) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(page)))
			for b.Loop() {
				read(b, "https://shop.example/prices", []byte(page))
			}
		})
	}
}
