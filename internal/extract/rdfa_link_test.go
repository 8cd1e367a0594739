package extract

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRDFaRel(t *testing.T) {
	const product, price = `<div vocab="https://schema.org/" typeof=Product><b property=name>A</b>`, `<i property=price>5</i>`
	for markup, want := range map[string]string{
		`<p rel=schema:offers typeof=Offer>` + price:                                        `"offers":{"@type":"Offer","price":"5"}`,
		`<div rel=offers><p typeof=Offer>` + price + `<p typeof=Offer about=#b>` + price:    `"offers":[{"@type":"Offer","price":"5"},{"@type":"Offer","@id":"https://park.example/en/rides#b","price":"5"}]`,
		`<p rel=offers>` + price + `<link rel=availability href=http://schema.org/InStock>`: `"offers":{"price":"5","availability":"http://schema.org/InStock"}`,
		`<p rel=offers resource=#o></p><b property=sku>1</b>`:                               `"offers":{"@id":"https://park.example/en/rides#o"},"sku":"1"`,
		`<p property=isRelatedTo typeof=Product about=#b rel=schema:offers><b typeof=Offer>` + price: `"isRelatedTo":{"@type":"Product","@id":"https://park.example/en/rides#b",
			"offers":{"@type":"Offer","price":"5"}}`,
		`<a rel="nofollow author" href=/x><b property=sku>1</b></a><p rel=lightbox><b property=color>red</b>`: `"sku":"1","color":"red"`,
	} {
		page := HTML([]byte(product+markup), Options{URL: pageURL})
		require.Len(t, page.Records, 1, markup)
		require.JSONEq(t, `[{"@type":"Product","name":"A",`+want+`}]`, toJSON(t, page.Records), markup)
	}
	deep := HTML([]byte(product+strings.Repeat("<i rel=offers>", 2*maxNesting)), Options{URL: pageURL})
	require.Contains(t, strings.Join(deep.Problems, " "), errNesting.Error())
}
