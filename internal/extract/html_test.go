package extract

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func script(block string) string { return `<script type="application/ld+json">` + block + `</script>` }

func TestRecords(t *testing.T) {
	const park = `<div itemscope itemtype="https://schema.org/Park">`
	for name, c := range map[string]struct{ page, want string }{
		"digits, entities, URLs and single values": {
			script(`{"@context":"http://schema.org/","@type":["Offer"],"@id":"#o","price":19.90,"name":["A &amp; B"],"gone":null,
				"url":"buy?a=1&copy=2","image":{"@id":"/i"},"license":"CC BY 4.0","isFamilyFriendly":false,"size":1e999999}`),
			`[{"@type":"Offer","@id":"https://park.example/en/rides#o","price":19.90,"name":"A & B","size":"1e999999","isFamilyFriendly":false,
				"url":"https://park.example/en/buy?a=1&copy=2","image":{"@id":"https://park.example/i"},"license":"CC BY 4.0"}]`},
		"NUL": {script(`{"@type":"Park","na\u0000me":"A\u0000B"}`) + park + "<b itemprop=name>A\x00B",
			`[{"@type":"Park","name":"AB"},{"@type":"Park","name":"AB"}]`},
		"graph, list and value objects": {
			script(`{"@graph":[{"@type":"Park","name":{"@value":"A","@language":"de"}},{"@type":"Zoo","keywords":{"@list":["a","b"]}}]}`),
			`[{"@type":"Park","name":"A"},{"@type":"Zoo","keywords":["a","b"]}]`},
		"own context": {
			script(`{"@context":["https://schema.org",{"@version":1.1,"@base":"/x/","@import":"https://schema.org","titel":"s:name",
				"s":"https://schema.org/","ex":"https://ex.example/"}],"@type":"s:Park","titel":"A","ex:size":3,"url":"y"}`) +
				script(`{"@type":"Zoo","titel":"B","url":"y"}`),
			`[{"@type":"Park","name":"A","https://ex.example/size":3,"url":"https://park.example/x/y"},
				{"@type":"Zoo","titel":"B","url":"https://park.example/en/y"}]`},
		"odd ids and types": {script(`{"type":"product","id":7,"brand":{"@type":null,"@id":"","id":{},"name":"B"}}`),
			`[{"@type":"Product","@id":"https://park.example/en/7","brand":{"name":"B"}}]`},
		"sloppy URLs": {script(`{"image":["/100%.jpg","/a\nb","/a b","//cdn.example/i"]}`),
			`[{"image":["https://park.example/100%25.jpg","https://park.example/ab","https://park.example/a%20b","https://cdn.example/i"]}]`},
		"late base": {script(`{"@type":"Park","url":"a"}`) + `<base href="/b/"><base href="/c/">`,
			`[{"@type":"Park","url":"https://park.example/b/a"}]`},
		"content before text": {park + `<span itemprop=price content="1290.00">1’290.–</span>`, `[{"@type":"Park","price":"1290.00"}]`},
		"values by element": {
			park + `<time itemprop=a datetime=2030-01-01>x</time><img itemprop="b c" src=i><img itemprop=d><data itemprop=e value=1>x</data>
				<p itemprop=f> one<br>t<b>wo</b><script>no</script></p><i itemprop=@type>Person</i>`,
			`[{"@type":"Park","a":"2030-01-01","b":"https://park.example/en/i","c":"https://park.example/en/i","e":"1","f":"one two"}]`},
		"itemref and itemid": {
			`<p id=a><b itemprop=name>A</b></p><div itemscope itemid=#x itemref="a a none in"><i id=in itemprop=b>B</i></div>`,
			`[{"@id":"https://park.example/en/rides#x","name":"A","b":"B"}]`},
		"item named by its text": {park + `<p itemprop=brand itemscope> <b>Acme</b></p>`, `[{"@type":"Park","brand":{"name":"Acme"}}]`},
		"itemref cycle":          {park + `<div id=a><p itemprop=x itemscope itemref=a><b itemprop=y>1</b></p></div>`, `[{"@type":"Park","x":{"y":"1"}}]`},
		"property of no item":    {`<p itemprop=mainEntity itemscope itemtype=http://schema.org/Zoo>`, `[{"@type":"Zoo"}]`},
		"RDFa": {
			`<meta property=og:title content=no><div vocab="https://schema.org" typeof=Product resource=#p><b property=name>A</b>
				<div property=offers typeof=Offer><span property=price content=5.00>5</span><a property=seller resource=#s>x</a></div></div>
				<p about=#p property=schema:color>red</p><img typeof=foaf:Image src=i>`,
			`[{"@type":"Product","@id":"https://park.example/en/rides#p","name":"A","color":"red",
				"offers":{"@type":"Offer","price":"5.00","seller":{"@id":"https://park.example/en/rides#s"}}}]`},
		"RDFa prefix":                {`<html prefix="s: http://schema.org/"><p typeof=s:Zoo><b property=s:name>A`, `[{"@type":"Zoo","name":"A"}]`},
		"Open Graph without a price": {`<meta property=og:type content=product><meta property=og:title content=A>`, `[]`},
		"Open Graph price": {
			`<meta property=og:title content=A><meta name=og:price:amount content=9.90><meta property=og:price:currency content=CHF>
				<meta property=product:sale_price:amount content=0.00>`,
			`[{"@type":"Product","name":"A","offers":{"@type":"Offer","price":"9.90","priceCurrency":"CHF"}}]`},
		"Open Graph sale": {
			`<meta property=product:price:amount content=9><meta property=product:sale_price:amount content=7>`,
			`[{"@type":"Product","offers":{"@type":"Offer","price":"7","priceSpecification":
				{"@type":"UnitPriceSpecification","priceType":"https://schema.org/StrikethroughPrice","price":"9"}}}]`},
		"Open Graph sale with dates": {
			`<meta property=product:price:amount content=9><meta property=product:sale_price:amount content=7>
				<meta property=product:sale_price_dates:end content=2030-01-01>`,
			`[{"@type":"Product","offers":{"@type":"Offer","priceSpecification":[
				{"@type":"UnitPriceSpecification","priceType":"https://schema.org/RegularPrice","price":"9"},
				{"@type":"UnitPriceSpecification","priceType":"https://schema.org/SalePrice","price":"7","validThrough":"2030-01-01"}]}}]`},
	} {
		t.Run(name, func(t *testing.T) {
			page := readBothWays(t, []byte(c.page), pageURL)
			require.Empty(t, page.Problems)
			requireData(t, c.want, page.Records)
		})
	}
}

// requireData compares digit for digit, which JSONEq does not.
func requireData(t *testing.T, want string, records []Record) {
	t.Helper()
	expected, err := decodeJSON(want)
	require.NoError(t, err)
	actual, err := decodeJSON(toJSON(t, records))
	require.NoError(t, err)
	require.Equal(t, expected, actual)
}

func TestContextSpellings(t *testing.T) {
	for _, context := range []string{
		`"http://schema.org"`, `"https://www.schema.org/"`, `"schema.org"`, `null`, `7`, `{"@vocab":"http://schema.org"}`,
		`["https://unfetched.example/context",{"@language":"de"}]`, `{"bad":7}`,
	} {
		page := HTML([]byte(script(`{"@context":`+context+`,"@type":"Park","name":"A"}`)), Options{URL: pageURL})
		require.Equal(t, []Record{{Types: []string{"Park"}, Data: map[string]any{"@type": "Park", "name": "A"}, Syntax: JSONLD}}, page.Records, context)
	}
}

func TestBadBlockSpoilsNoOtherAndIsNotQuoted(t *testing.T) {
	page := HTML([]byte(script(`{"name":"Secret","price":19`)+script(`{"name":{"@value":["Secret"]}}`)+
		script("{\"name\":\"A\nB\",};")+script(`{"name":"C"}`)), Options{URL: pageURL})
	requireData(t, `[{"name":"A\nB"},{"name":"C"}]`, page.Records)
	require.Equal(t, []string{
		"JSON-LD block 1: not JSON, and beyond repair",
		"JSON-LD block 2: not valid JSON-LD: invalid value object value",
	}, page.Problems)
}

func TestMetasAndLinks(t *testing.T) {
	body := []byte(`<META NAME=" Robots " content="noai"><meta http-equiv=TDM-Reservation content=1><meta property=x content=y>
		<base href="//cdn.example/a/"><link rel="Alternate feed" type="Application/LD+JSON" href="d.json"><link rel=stylesheet href=s>
		<a href="x?a=1&amp;b=2&copy=3&notit;">x</a><a rel="ugc NoFollow" href=no></a><a name=x></a><area href='y'><meta name=late>`)
	page := readBothWays(t, body, pageURL)
	require.Empty(t, HTML(body, Options{URL: pageURL}).Hrefs)
	clear(body)
	HTML([]byte(strings.Repeat("-", len(body))), Options{}) // overwrites the pooled copy
	require.Equal(t, Page{
		Base:  "https://cdn.example/a/",
		Hrefs: []string{"x?a=1&b=2&copy=3&notit;", "y"},
		Metas: []Meta{{"robots", "noai"}, {"tdm-reservation", "1"}, {"late", ""}},
		Links: []Link{{[]string{"alternate", "feed"}, "application/ld+json", "https://cdn.example/a/d.json", ""}},
	}, page)
	require.Equal(t, pageURL, HTML([]byte(`<base href="javascript:x">`), Options{URL: pageURL}).Base)
}

func TestCharsets(t *testing.T) {
	padding := "<!--" + strings.Repeat(" ", 2000) + "-->"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("<meta name=a content=Zürich>")
	require.NoError(t, err)
	for _, c := range []struct{ header, body, want string }{
		{"text/html", "<meta charset=windows-1252><meta name=a content=Z\xFCrich>", "Zürich"},
		{"", "<meta name=a content=Z\xFCrich>", "Zürich"},
		{"", padding + "<meta name=a content=Zürich>", "Zürich"},
		{"", "<meta charset=iso-8859-1><meta name=a content=Zürich>", "Zürich"},
		{"", padding + "<meta charset=utf-8>\xFF<meta name=a content=Zürich>", "Zürich"},
		{"", padding + "<meta charset=windows-1251><meta name=a content=\xC4\xE0>", "Да"},
		{"text/html; charset=windows-1251", "<meta charset=utf-8><meta name=a content=\xC4\xE0>", "Да"},
		{"text/html; charset=utf-8", "<meta name=a content=Z\xFCrich>", "Z\ufffdrich"},
		{"text/html; charset=iso-8859-1", "\ufeff<meta name=a content=Zürich>", "Zürich"},
		{"", utf16, "Zürich"},
	} {
		require.Equal(t, []Meta{{"a", c.want}}, HTML([]byte(c.body), Options{ContentType: c.header}).Metas)
		document, err := Document([]byte(c.body), c.header)
		require.NoError(t, err)
		require.Equal(t, c.want, document.Find("meta[name]").AttrOr("content", ""))
	}
}

// trickyMarkup is what a streaming pass is apt to read otherwise than a DOM.
var trickyMarkup = []string{
	`<p itemscope><b itemprop=a>1</b><div></div><b itemprop=b>2</b>`,
	`<p itemscope><span><div></div><b itemprop=b>2</b></span></p>`,
	`<ul><li itemscope><b itemprop=a>1</b><li>x<li><b itemprop=b>2</b></ul>`,
	`<dl itemscope><dt itemprop=a>1<dd itemprop=b>2<dt>3</dl>`,
	`<table itemscope><tr itemprop=r itemscope><td itemprop=a>1<td>2<tr><td itemprop=b>3</table><b itemprop=c>4</b>`,
	`<table itemscope><div itemprop=a>1</div><tr><td itemprop=b>2</td></tr></table>`,
	`<p itemscope><table><tr><td itemprop=a>1</table>`,
	`<!doctype html><p itemscope><table><tr><td itemprop=a>1</table>`,
	`<div itemscope><td itemprop=a>1</td></div>`,
	`<div itemscope><a itemprop=a href=x><div>1</a>2</div></div>`,
	`<div itemscope><p><b itemprop=a>1</p><p>2</p></div>`,
	`<div itemscope><span itemprop=a>1<div></span>2</div>3</span>4</div>`,
	`<div itemscope><form><span itemprop=a>1<form>2</form>3</span></div>`,
	`<div itemscope><select itemprop=a><option>1<option>2</select></div>`,
	`<div itemscope><div/><b itemprop=a>1</b></div><b itemprop=b>2</b>`,
	`<svg/>`, `<svg><title/><style/><path d="M0"/><a href=in-svg>5"</a></svg>`, `<div><svg><g></div>`, `<svg><p>`,
	`<svg><foreignObject><p itemscope><b itemprop=a>1</b></p></foreignObject></svg>`,
	`<svg><![CDATA[ > <meta name=no> ]]></svg>`, `<![CDATA[ > <meta name=yes> ]]>`, `<math><mi>x</mi></math>`, `<xml>`,
	`<noscript><meta name=in-noscript><img src=x></noscript>`,
	`<template><tr itemscope><td itemprop=a>1</template>`,
	`<!-- <meta name=no> -->`, `<!-->`, `<!--->`, `<!-- a --!>`, `<!--!> <meta name=no> -->`, `<?php x ?>`, `</ x>`, `</>`, `a < b <3`,
	`<script>"<meta name=no></scripts>"</SCRIPT >`, `<script><!-- <script></script> <meta name=no> --></script>`,
	`<script><!-- </script>`, `<script><!--><script></script>`, `<script src=x /><meta name=no></script>`,
	`<title><meta name=no></title><textarea><a href=no></textarea><iframe><a href=no></iframe>`,
	`<html itemscope><title itemprop=a>1 &amp; <b></title><body><b itemprop=b>2</b>`,
	`<head itemscope><meta itemprop=a content=1>text<meta itemprop=b content=2>`,
	`<head><meta itemprop=a content=1><img><meta itemprop=b content=2></head><body itemscope><b itemprop=c>3</b>`,
	`<body><b itemprop=a>1</b></body><html itemscope>`,
	`<div itemscope><b itemprop=a>&am<!---->p; <<!---->i></b></div>`,
	"<meta/name='a'/content=b/ name=c><meta name = \"x>y\"\ncontent='1\r\n2'><div/itemscope/itemid=x><b itemprop=a>1</b></div>",
	`<a href="&#x41;&#66&lt&ltx&lt=&semi;&amp;amp;&"></a x=">" <meta name=no>`,
}

func TestTrickyMarkup(t *testing.T) {
	for _, markup := range trickyMarkup {
		page := readBothWays(t, []byte(markup+`<meta name=robots content=noai>`), pageURL)
		require.Contains(t, page.Metas, Meta{"robots", "noai"}, markup)
		require.NotContains(t, page.Metas, Meta{"no", ""}, markup)
		for cut := range len(markup) {
			readBothWays(t, []byte(markup[:cut]), pageURL)
		}
	}
}

// sloppyPage nests elements at random, and drops or adds an end tag here and there.
func sloppyPage(random *rand.Rand, page *strings.Builder, depth int) {
	names := strings.Fields("div div div span span p a b li ul table tr td h1 h2 section button dd form svg select option")
	marks := []string{"", "", "", "", "", " itemscope", " itemprop=a", " itemprop=b itemscope itemtype=T", " itemprop=c content=1"}
	for range random.IntN(4) {
		name := names[random.IntN(len(names))]
		fmt.Fprintf(page, "<%s%s>%d", name, marks[random.IntN(len(marks))], random.IntN(100))
		if depth > 0 {
			sloppyPage(random, page, depth-1)
		}
		switch random.IntN(20) {
		case 0:
		case 1:
			fmt.Fprintf(page, "</%s></%s>", names[random.IntN(len(names))], name)
		default:
			fmt.Fprintf(page, "</%s>", name)
		}
	}
}

func TestSloppyPagesReadAsInAFullDOM(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var page strings.Builder
		page.WriteString("<div itemscope>")
		sloppyPage(random, &page, 3)
		readBothWays(t, []byte(page.String()), pageURL)
	}
}

func FuzzHTML(f *testing.F) {
	for _, markup := range trickyMarkup {
		f.Add([]byte(markup))
	}
	f.Add([]byte(`<p vocab=schema.org typeof=Zoo resource=#z><b property=name>A</b></p>` + script(`{'@type':'Person',name:A,}`)))
	f.Fuzz(func(t *testing.T, body []byte) {
		page := HTML(body, Options{URL: pageURL, Links: true})
		requireWellFormed(t, page)
		require.NotContains(t, page.Problems, "Microdata and RDFa: "+errPanic.Error())
		kept, _ := Filter{Types: []string{"Thing"}, DropPersonal: true}.Apply(page.Records)
		requireWellFormed(t, Page{Records: kept})
	})
}
