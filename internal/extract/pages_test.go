package extract

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/shareddata"
)

const pageURL = "https://park.example/en/rides"

type savedPage struct {
	name, url string
	body      []byte
}

func readFile(tb testing.TB, elem ...string) []byte {
	tb.Helper()
	body, err := os.ReadFile(shareddata.Path(tb, "data", filepath.Join(elem...)))
	require.NoError(tb, err)
	return body
}

// readTable returns the rows of a TSV file, each by column name.
func readTable(tb testing.TB, elem ...string) (rows []map[string]string) {
	tb.Helper()
	reader := csv.NewReader(strings.NewReader(string(readFile(tb, elem...))))
	reader.Comma, reader.LazyQuotes = '\t', true
	lines, err := reader.ReadAll()
	require.NoError(tb, err)
	for _, line := range lines[1:] {
		row := map[string]string{}
		for i, column := range lines[0] {
			row[column] = line[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func readLines[T any](tb testing.TB, elem ...string) (rows []T) {
	tb.Helper()
	for line := range strings.Lines(string(readFile(tb, elem...))) {
		var row T
		require.NoError(tb, json.Unmarshal([]byte(line), &row))
		rows = append(rows, row)
	}
	return rows
}

func realPages(tb testing.TB) (pages []savedPage) {
	tb.Helper()
	for _, row := range readTable(tb, "pages", "manifest.tsv") {
		pages = append(pages, savedPage{row["file"], row["url"], readFile(tb, "pages", row["file"])})
	}
	return pages
}

// plainHTML is HTML without the streaming pass: everything from a full DOM.
func plainHTML(tb testing.TB, body []byte, opts Options) Page {
	tb.Helper()
	document, err := Document(body, opts.ContentType)
	require.NoError(tb, err)
	p := newPageReader(len(Decode(body, opts.ContentType)), opts)
	document.Find("*").Each(func(_ int, s *goquery.Selection) {
		if n := s.Get(0); n.Namespace == "" || n.Data != "script" {
			p.tag(n.DataAtom, s)
		}
	})
	encodeQueries(p.page.Hrefs, body, opts.ContentType)
	return p.finish(document)
}

// readBothWays returns what HTML finds, having checked it against a full DOM.
func readBothWays(tb testing.TB, body []byte, url string) Page {
	tb.Helper()
	opts := Options{URL: url, Links: true}
	fast, plain := HTML(body, opts), plainHTML(tb, body, opts)
	got := fast
	// A DOM repeats a link that was left open, and moves what strays in a table.
	got.Hrefs = slices.Compact(slices.Sorted(slices.Values(got.Hrefs)))
	plain.Hrefs = slices.Compact(slices.Sorted(slices.Values(plain.Hrefs)))
	require.Equal(tb, plain, got, "%.400s", body)
	requireWellFormed(tb, fast)
	return fast
}

func requireWellFormed(tb testing.TB, page Page) {
	tb.Helper()
	var check func(value any)
	check = func(value any) {
		switch v := value.(type) {
		case string:
			require.True(tb, utf8.ValidString(v) && !strings.Contains(v, "\x00"), "%q", v)
		case json.Number, bool:
		case []any:
			require.Greater(tb, len(v), 1)
			for _, member := range v {
				check(member)
			}
		case map[string]any:
			for key, member := range v {
				check(key)
				check(member)
			}
		default:
			require.Failf(tb, "value of another type", "%T", v)
		}
	}
	for _, r := range page.Records {
		check(r.Data)
		require.Equal(tb, typesOf(r.Data), r.Types)
		require.LessOrEqual(tb, depthOf(r.Data), maxNesting)
	}
	for _, meta := range page.Metas {
		check(meta.Name + meta.Content)
	}
	check(strings.Join(page.Hrefs, " "))
}

func TestRealPages(t *testing.T) {
	// Its one bad block is a few words of plain text.
	beyondRepair := map[string][]string{"web-blog.teufel.de.html": {"JSON-LD block 2: not JSON, and beyond repair"}}
	for _, saved := range realPages(t) {
		t.Run(saved.name, func(t *testing.T) {
			before := slices.Clone(saved.body)
			page := readBothWays(t, saved.body, saved.url)
			require.Equal(t, beyondRepair[saved.name], page.Problems)
			require.Equal(t, before, saved.body)

			if utf8.Valid(saved.body) {
				declared := HTML(saved.body, Options{URL: saved.url, ContentType: "text/html; charset=utf-8", Links: true})
				require.Equal(t, declared, page, "a UTF-8 page needs no declaration")
			}

			kept, _ := Filter{DropPersonal: true}.Apply(page.Records)
			requireWellFormed(t, Page{Records: kept})
			require.NotContains(t, toJSON(t, kept), `"Person"`)
		})
	}
}

func toJSON(tb testing.TB, records []Record) string {
	tb.Helper()
	data := []any{}
	for _, r := range records {
		data = append(data, r.Data)
	}
	text, err := json.Marshal(data)
	require.NoError(tb, err)
	return string(text)
}

// BenchmarkHTML reads one real page an operation. Tune on the even pages, and
// check on the odd ones.
func BenchmarkHTML(b *testing.B) {
	pages := realPages(b)
	for half, name := range []string{"even", "odd"} {
		for _, links := range []bool{false, true} {
			b.Run(name+map[bool]string{true: "+links"}[links], func(b *testing.B) {
				b.ReportAllocs()
				for i := 0; b.Loop(); i++ {
					page := pages[i%(len(pages)/2)*2+half]
					HTML(page.body, Options{URL: page.url, Links: links})
				}
			})
		}
	}
}

func BenchmarkFilter(b *testing.B) {
	var pages [][]Record
	for _, page := range realPages(b) {
		pages = append(pages, HTML(page.body, Options{URL: page.url}).Records)
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		kept, _ := Filter{DropPersonal: true}.Apply(pages[i%len(pages)])
		for _, r := range kept {
			r.Key(pageURL)
		}
	}
}
