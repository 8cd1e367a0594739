package plans_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/plans"
	"github.com/galateo-crawler/galateo/internal/visible"
)

// hostile makes pages that repeat one thing n times.
var hostile = map[string]func(n int) string{
	"cards":       repeated("", "<div><h3>Plan #</h3><p>€#/month</p><ul><li>Setup fee €5</li></ul></div>", ""),
	"twins":       repeated("", "<div><h3>Plan</h3><p>€#</p></div>", ""),
	"bare prices": repeated("<h2>Prices</h2>", "<p>€#</p>", ""),
	"one line":    repeated("<p>", "Adults €#, ", ""),
	"spans":       repeated("<div>", "<span>Adults</span><span>€#</span>", ""),
	"currencies":  repeated("", "<div>CHF</div><div>#</div>", ""),
	"rows":        repeated("<table>", "<tr><td>Ticket #<td>€5<td>€6", ""),
	"columns":     repeated("<table><tr>", "<td colspan=100 rowspan=100>€#", ""),
	"tables":      repeated("", "<table><tr><th>Plan<th>CHF<tr><td>A<td rowspan=100 colspan=100>#</table>", ""),
	"numbers":     repeated("<p>CHF</p><table>", "<tr><td>#<td>#<td>#.50", ""),
	"decimals":    repeated("<p>CHF</p>", "<p>Item #.50</p>", ""),
	"headings":    repeated("", "<div><div><h3>Title #</h3></div></div>", strings.Repeat("<p>Adults €5</p>", 500)),
	"deep":        repeated(strings.Repeat("<div>", 480), "<b>Title</b><br><p>€#</p>", ""),
	"deep items": func(n int) string {
		return strings.Repeat(strings.Repeat("<div>", 400)+"<h3>A</h3>€5"+strings.Repeat("</div>", 400), n/100)
	},
	"footnotes": repeated("", "<p>Plan # €5*</p><p>* Then €6.</p>", ""),
	"long title": func(n int) string {
		return repeated("<h1>"+strings.Repeat("word ", 4*n)+"</h1>", "<p>Adults €#</p>", "")(n)
	},
	"long tag": func(n int) string {
		return repeated(`<div `+strings.Repeat("a=b ", 4*n)+`class="x">`, "<span>Adults: €#</span><br>", "")(n)
	},
	"blank cells": repeated("<table><tr><td>Plan<td>€5", "<td>", ""),
	"pictures":    repeated("<div><h3>Plan", "<img>", "</h3>"+strings.Repeat("<p>Adults €5</p>", 500)),
}

func repeated(before, item, after string) func(int) string {
	return func(n int) string {
		var page strings.Builder
		for i := range n {
			page.WriteString(strings.ReplaceAll(item, "#", fmt.Sprint(1+i%900)))
		}
		return before + page.String() + after
	}
}

func TestMemoryIsLinear(t *testing.T) {
	allocated := func(body string) float64 {
		page := visible.Read([]byte(body))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		assert.LessOrEqual(t, len(plans.Find(page, site+"/prices").Offers), 500)
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	for name, page := range hostile {
		assert.Less(t, allocated(page(4000)), 6*allocated(page(1000))+1e5, name)
	}
}

// BenchmarkHostile shows by its MB/s that time is linear: the larger page is no slower.
func BenchmarkHostile(b *testing.B) {
	for name, page := range hostile {
		for _, n := range []int{5_000, 50_000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				body := []byte(page(n))
				b.SetBytes(int64(len(body)))
				for b.Loop() {
					plans.Find(visible.Read(body), site+"/prices")
				}
			})
		}
	}
}

func requireWellFormed(t *testing.T, body string) {
	t.Helper()
	result, keys := find("/prices", body), map[string]bool{}
	require.Equal(t, len(result.Offers) == 0, result.Confidence == plans.None, body)
	for _, o := range result.Offers {
		require.False(t, keys[o.Key] || o.Name == "" || o.Price == "" || len(o.Name)+len(o.Variant) > 1000, "%+v in %s", o, body)
		keys[o.Key] = true
	}
}

func TestScrambledPages(t *testing.T) {
	random, piece := rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`<[^>]*>|[^< ]+ ?| `)
	var pages [][]string
	for _, l := range layouts(t) {
		pages = append(pages, piece.FindAllString(l.body, -1))
	}
	for range 5000 {
		var body strings.Builder
		other := pages[random.IntN(len(pages))]
		for _, piece := range pages[random.IntN(len(pages))] {
			switch random.IntN(12) {
			case 0:
			case 1:
				body.WriteString(other[random.IntN(len(other))])
				fallthrough
			default:
				body.WriteString(piece)
			}
		}
		requireWellFormed(t, body.String())
	}
}

func FuzzFind(f *testing.F) {
	for _, l := range layouts(f) {
		f.Add(l.body)
	}
	f.Fuzz(requireWellFormed)
}
