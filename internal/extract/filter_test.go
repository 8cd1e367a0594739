package extract

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func recordsOf(t *testing.T, document, url string) []Record {
	t.Helper()
	records, err := JSONLDFile([]byte(document), url)
	require.NoError(t, err)
	return records
}

// applied filters a document's records, and checks that they stay unchanged.
func applied(t *testing.T, f Filter, document string) ([]Record, map[string]int) {
	t.Helper()
	records := recordsOf(t, document, pageURL)
	kept, dropped := f.Apply(records)
	require.Equal(t, recordsOf(t, document, pageURL), records)
	requireWellFormed(t, Page{Records: kept})
	return kept, dropped
}

func TestHierarchy(t *testing.T) {
	require.True(t, IsA("AmusementPark", "Place") && IsA("AmusementPark", "Organization") && IsA("ThemePark", "ThemePark"))
	require.False(t, IsA("Place", "AmusementPark") || IsA("ThemePark", "Place"))
	require.True(t, KnownType("Zoo"))
	require.False(t, KnownType("ThemePark") || KnownType("zoo"))
}

func TestTypesFilter(t *testing.T) {
	for name, c := range map[string]struct {
		types, document, want string
		dropped               map[string]int
	}{
		"subtypes, unofficial types and any depth": {"LocalBusiness ThemePark",
			`[{"@type":"WebPage","about":{"hasPart":[{"@type":"AmusementPark","containsPlace":{"@type":"Store"}},{"@type":"Zoo"}]}},
				{"@type":"ThemePark"},{"name":"x"}]`,
			`[{"@type":"AmusementPark","containsPlace":{"@type":"Store"}},{"@type":"ThemePark"}]`,
			map[string]int{"WebPage": 1, Untyped: 1}},
		"references are filled in, through a cycle": {"Product",
			`[{"@type":"Product","@id":"_:p","name":"A","offers":{"@id":"_:o"}},
				{"@type":"Offer","@id":"_:o","price":1,"itemOffered":{"@id":"_:p"},"seller":"_:s"},
				{"@type":"Store","@id":"_:s","makesOffer":{"@id":"_:o"}}]`,
			`[{"@type":"Product","@id":"_:p","name":"A","offers":{"@type":"Offer","@id":"_:o","price":1,"itemOffered":{"@id":"_:p"},
				"seller":{"@type":"Store","@id":"_:s","makesOffer":{"@id":"_:o"}}}}]`, map[string]int{}},
		"a parent that is filled in does not repeat its children": {"Zoo",
			`{"@type":"Resort","@id":"_:r","name":"R","containsPlace":[{"@type":"Zoo","containedInPlace":{"@id":"_:r"}},{"@type":"Zoo","name":"B"}]}`,
			`[{"@type":"Zoo","containedInPlace":{"@type":"Resort","@id":"_:r","name":"R"}},{"@type":"Zoo","name":"B"}]`, map[string]int{}},
		"a page with its product's id is another item": {"Product",
			`[{"@type":"WebPage","@id":"_:p","text":"x"},{"@type":"Product","@id":"_:p","name":"A"}]`,
			`[{"@type":"Product","@id":"_:p","name":"A"}]`, map[string]int{"WebPage": 1}},
		"an offer keeps what names its product": {"Offer",
			`{"@type":"Product","name":"A","sku":"1","description":"x","offers":{"@type":"Offer","price":1}}`,
			`[{"@type":"Offer","price":1,"itemOffered":{"@type":"Product","name":"A","sku":"1"}}]`, map[string]int{"Product": 1}},
	} {
		t.Run(name, func(t *testing.T) {
			kept, dropped := applied(t, Filter{Types: strings.Fields(c.types)}, c.document)
			requireData(t, c.want, kept)
			require.Equal(t, c.dropped, dropped)
		})
	}
}

func TestFillingInIsBounded(t *testing.T) {
	shared := `[{"@id":"_:a","text":"` + strings.Repeat("x", 100_000) + `"}` + strings.Repeat(`,{"@type":"Zoo","about":{"@id":"_:a"}}`, 1000) + `]`
	chain := `[` + numbered(`{"@id":"_:%[1]d","a":{"@id":"_:%[2]d"},"b":{"@id":"_:%[2]d"}},`, 20_000) + `{"@type":"Zoo","a":{"@id":"_:0"}}]`
	for _, document := range []string{shared, chain} {
		kept, _ := applied(t, Filter{Types: []string{"Zoo"}}, document)
		require.Len(t, kept, strings.Count(document, "Zoo"))
		require.Less(t, len(toJSON(t, kept)), 5*len(document)+2*growthSlack)
	}
}

func TestDropPersonal(t *testing.T) {
	const document = `[
		{"@type":"Person","@id":"/Secret","name":"Secret"},
		{"@type":["Organization","patient"],"name":"Secret"},
		{"@type":"http://xmlns.com/foaf/0.1/Person","name":"Secret"},
		{"@id":"#u","name":"Secret"},
		{"@type":"Organization","@id":"_:org","name":"Org","founder":"Secret","employee":[{"name":"Secret"}]},
		{"@type":"Article","author":["Secret",{"@id":"#u"},{"@id":"_:org"},{"@type":"Thing","name":"Secret"}],"dc:creator":"Secret",
			"about":{"@id":"/Secret"},"mentions":["https://park.example/Secret",{"givenName":"Secret","email":"Secret"}],"publisher":"Press"},
		{"@type":"Product","offers":{"seller":"Shop","offeredBy":{"@type":"Person","name":"Secret"}},
			"review":[{"Author":{"@type":"Organization","name":"Secret"},"reviewBody":"good"},{"@type":"Review","author":"Secret"}]},
		{"@type":"Answer","creator":{"@type":"Organization","name":"Secret"},"text":"yes"}]`
	kept, dropped := applied(t, Filter{DropPersonal: true}, document)
	requireData(t, `[
		{"@type":"Organization","@id":"_:org","name":"Org"},
		{"@type":"Article","author":{"@id":"_:org"},"publisher":"Press"},
		{"@type":"Product","offers":{"seller":"Shop"},"review":[{"reviewBody":"good"},{"@type":"Review"}]},
		{"@type":"Answer","text":"yes"}]`, kept)
	require.Equal(t, map[string]int{"Person": 1, "Organization": 1, "http://xmlns.com/foaf/0.1/Person": 1, Untyped: 1}, dropped)

	kept, _ = applied(t, Filter{Types: []string{"Thing", "Person"}, DropPersonal: true}, document)
	require.Len(t, kept, 4)
	require.NotContains(t, toJSON(t, kept), "Secret")
}

func TestKey(t *testing.T) {
	key := func(properties, url string) string {
		return recordsOf(t, `{"@type":"Event",`+properties+`}`, url)[0].Key(url)
	}
	const moved = "https://www.park.example/de/bahnen/?ref=1"
	for _, same := range [][2]string{
		{`"@id":"#a","name":"A"`, `"@id":"#a","name":"B"`},
		{`"@id":"/#a"`, `"@id":"/#a"`},
		{`"@id":"_:b1","sku":7,"offers":{"price":1}`, `"@id":"_:b2","sku":"7","offers":{"price":2}`},
		{`"@id":"#item-1","name":"A"`, `"@id":"#item-2","name":"A"`},
		{`"@id":"#p-5f3a9c01be77","name":"A"`, `"@id":"#p-0b1d22e4c9aa","name":"A"`},
		{`"@id":"urn:uuid:0b1d22e4-c9aa-4000-8000-000000000001","name":"A"`, `"name":"A"`},
		{`"url":"/en/rides"`, `"url":"/de/bahnen/"`},
		{`"url":"/e/1","name":"A"`, `"url":"/e/1","name":"B"`},
		{`"name":["A","B"]`, `"name":["B","A"]`},
		{`"itemOffered":{"name":"A"},"price":1`, `"itemOffered":{"name":"A"},"price":2`},
	} {
		require.NotEmpty(t, key(same[0], pageURL), same)
		require.Equal(t, key(same[0], pageURL), key(same[1], moved), same)
	}
	for _, different := range [][2]string{
		{`"@id":"/a#e"`, `"@id":"/b#e"`},
		{`"url":"/en/rides","name":"A"`, `"url":"/en/rides","name":"B"`},
		{`"url":"/e/1","startDate":"2030-01-01"`, `"url":"/e/1","startDate":"2030-01-02"`},
		{`"name":"A","address":{"postalCode":1}`, `"name":"A","address":{"postalCode":2}`},
		{`"identifier":{"value":1}`, `"identifier":{"value":2}`},
	} {
		require.NotEqual(t, key(different[0], pageURL), key(different[1], pageURL), different)
	}
	require.Empty(t, key(`"@id":"_:b","position":1,"price":2`, pageURL))
}
