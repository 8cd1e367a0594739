package extract

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// numbered repeats format, with a counter for %[1]d and the next for %[2]d, up to size bytes.
func numbered(format string, size int) string {
	var out strings.Builder
	for i := 0; out.Len() < size; i++ {
		fmt.Fprintf(&out, format+"%.0[3]s", i, i+1, "")
	}
	return out.String()
}

type hostilePage struct {
	name, problem string
	build         func(size int) string
}

func fill(before, unit, after string) func(int) string {
	return func(size int) string { return before + strings.Repeat(unit, size/len(unit)) + after }
}

var longBase = `<base href="/` + strings.Repeat("a", 8000) + `/">`

// hostilePages lists the problem that each must name, or "" if it is just large.
var hostilePages = []hostilePage{
	{"deep elements", "more than 500 deep", fill("<p itemscope>", "<span>", "")},
	{"deep elements without items", "", fill("", "<div>", "<svg><title/></svg>")},
	{"deep items", "64 levels", func(size int) string {
		return strings.Repeat(strings.Repeat("<div itemprop=a itemscope>", 70)+strings.Repeat("</div>", 70), min(size/2300, 100))
	}},
	{"deep RDFa", "64 levels", fill("<p vocab=schema.org>"+strings.Repeat("<i property=a typeof=Zoo>", 70), " ", "")},
	{"deep JSON", "64 levels", fill(`<script type=application/ld+json>`, `{"a":[`, "</script>")},
	{"stray end tags", "tangled", fill("<p itemscope>"+strings.Repeat("<span>", 490), "</x>", "")},
	{"reopened formatting", "tangled", fill("<div itemscope><p>"+numbered("<b itemprop=a%[1]d>", 8000), "<p>x", "")},
	{"nested text", "four times", fill("<p itemscope>"+strings.Repeat("<i itemprop=a>", 400), " ", "")},
	{"many names", "four times", func(size int) string {
		return `<p itemscope><b itemprop="` + strings.Repeat("a ", size/4) + `">` + strings.Repeat("x", size/2)
	}},
	{"doubling itemref", "Microdata: ", func(int) string {
		return "<p itemscope itemref=a0></p>" + numbered(`<p id=a%[1]d itemprop="a b" itemscope itemref=a%[2]d></p>`, 2800)
	}},
	{"shared itemref", "four times", func(size int) string {
		return "<div id=a>" + strings.Repeat("<link itemprop=a>", size/40) + "</div>" + strings.Repeat("<p itemscope itemref=a></p>", size/60)
	}},
	{"many itemrefs", "", fill(`<p itemscope itemref="`, "a ", `">`)},
	{"many attributes", "", func(size int) string { return "<p itemscope " + numbered("a%[1]d ", size) + ">" }},
	{"slashes", "", fill("<p ", "a/", ">")},
	{"many bodies", "", func(size int) string { return numbered("<body itemscope a%[1]d>", size) }},
	{"open comments in scripts", "", fill("", "<script><!--</script>", "")},
	{"ampersands", "", fill(`<a href="`, "&a", `">`)},
	{"many links", "", fill("", "<a href=x></a>", "")},
	{"long base, links", "four times", fill(longBase, "<link rel=license href=x>", "")},
	{"long base, ids", "four times", fill(longBase, script(`{"@id":"x","a":1}`), "")},
	{"long base, RDFa", "four times", fill(longBase+"<p vocab=schema.org typeof=Zoo>", "<br resource=x typeof>", "")},
	{"base of many segments", "four times", fill(`<base href="/`+strings.Repeat("a/", 4000)+`">`, "<link rel=license href=/>", "")},
	{"long references", "", fill("", `<link rel=license href="//`+strings.Repeat("é@", 2500)+`a/">`, "")},
	{"dot segments", "", fill("", `<link rel=license href="`+strings.Repeat("a/", 1600)+strings.Repeat("../", 1600)+`">`, "")},
	{"many names for blank content", "four times", func(size int) string {
		return `<p itemscope><b itemprop="` + strings.Repeat("a ", size/4) + `" content="` + strings.Repeat(" ", size/2) + `">`
	}},
	{"many values", "too many values", fill(`<script type=application/ld+json>{"a":[`, "1,", "1]}</script>")},
	{"many broken blocks", "not listed", fill("", script("{"), "")},
	{"quotes to repair", "beyond repair", fill(`<script type=application/ld+json>{"a":"`, `" x`, "</script>")},
	{"huge context", "JSON-LD block 1: ", func(size int) string {
		return script(`{"@context":{` + numbered(`"t%[1]d":"http://a.example/",`, size) + `"z":"a:b"},"name":"A"}`)
	}},
	{"many contexts", "contexts are too large", func(size int) string {
		return script(`{"@context":{` + numbered(`"t%[1]d":"a:b",`, 6000) + `"z":"a:b"},"a":[` +
			strings.Repeat(`{"@context":{"y":"a:b"}},`, min(size/25, 50_000)) + `1]}`)
	}},
	{"growing prefixes", "contexts are too large", fill("", script(`{"@context":{`+
		numbered(`"t%[2]d":"t%[1]d:`+strings.Repeat("x", 200)+`/",`, 80_000)+`"t0":"http://a.example/"},"name":"A"}`), "")},
}

func TestHostilePages(t *testing.T) {
	for _, h := range hostilePages {
		t.Run(h.name, func(t *testing.T) {
			body := h.build(1<<20) + `<meta name=robots content=noai>`
			page := HTML([]byte(body), Options{URL: pageURL, Links: true})
			require.Equal(t, []Meta{{"robots", "noai"}}, page.Metas)
			if h.problem == "" {
				require.Empty(t, page.Problems)
			} else {
				require.Contains(t, strings.Join(page.Problems, "\n"), h.problem)
			}
			require.Less(t, len(toJSON(t, page.Records)), 5*len(body)+2*growthSlack)
		})
	}
}

func TestNestingLimitIsExact(t *testing.T) {
	for depth, records := range map[int]int{maxNesting: 3, maxNesting + 1: 0} {
		page := HTML([]byte(script(strings.Repeat(`{"a":`, depth)+"1"+strings.Repeat("}", depth))+
			"<p vocab=schema.org>"+strings.Repeat("<span itemprop=a itemscope itemtype=Zoo property=a typeof=Zoo>", depth)), Options{})
		require.Len(t, page.Records, records)
		require.Len(t, page.Problems, 3-records)
	}
}

func TestDocumentRefusesCostlyPages(t *testing.T) {
	for page, cause := range map[string]string{
		strings.Repeat("<div>", 600):                                           "500 deep",
		"<p " + numbered("a%[1]d ", 10_000) + ">":                              "1,000 attributes",
		numbered("<body a%[1]d>", 20_000):                                      "1,000 attributes",
		"<p>" + numbered("<b c=%[1]d>", 4000) + strings.Repeat("<p>x", 10_000): "tangled",
	} {
		_, err := Document([]byte(page), "")
		require.ErrorContains(t, err, cause)
	}
}

func TestJSONLDFile(t *testing.T) {
	records, err := JSONLDFile([]byte("\ufeff"+`{"@graph":[{"@type":"Offer","price":19.90,"url":"m"}]}`+"\r\n"), pageURL)
	require.NoError(t, err)
	requireData(t, `[{"@type":"Offer","price":19.90,"url":"https://park.example/en/m"}]`, records)

	for file, cause := range map[string]string{
		" \n":                        "empty",
		`[{"price":1},{"price":19`:   "cut off",
		"{\n\"price\":19,90}":        "not valid JSON at line 2",
		"{}\n{}":                     "not valid JSON at line",
		"<!doctype html>":            "not valid JSON at line 1",
		`"text"`:                     "neither an object nor an array",
		`[{"a":1},{"@reverse":"x"}]`: "not valid JSON-LD",
		strings.Repeat("[", 100):     "64 levels",
	} {
		records, err := JSONLDFile([]byte(file), pageURL)
		require.ErrorContains(t, err, cause, file)
		require.Empty(t, records)
	}
}

func FuzzJSONLDFile(f *testing.F) {
	f.Add([]byte(`{"@context":{"a":{"@id":"name","@container":"@list"}},"@graph":[{"@id":"#a","a":[1,"b"],"@reverse":{"b":{"type":"Zoo"}}}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		records, _ := JSONLDFile(body, pageURL)
		requireWellFormed(t, Page{Records: records})
	})
}

// BenchmarkHostile reads each hostile page at the largest size that is fetched.
func BenchmarkHostile(b *testing.B) {
	for _, h := range hostilePages {
		b.Run(h.name, func(b *testing.B) {
			body := []byte(h.build(10 << 20))
			b.ReportAllocs()
			for b.Loop() {
				HTML(body, Options{URL: pageURL, Links: true})
			}
		})
	}
}
