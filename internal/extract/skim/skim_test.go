package skim

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

func TestItemsKeepsOnlyWhatItemsNeed(t *testing.T) {
	for page, want := range map[string]string{
		`<p>No items.<meta property=og:title content=x>`: "",
		`<nav><ul><li>a<li><a href=b>b</a></ul></nav><main class=m id=m>text<div itemscope class=c><p>text</p>` +
			`<b itemprop=name>A<i>!</i></b></div></main><footer><p>text</footer>`: `<body><main id=m><div itemscope><b itemprop=name>A<i>!</i></b></div></main>`,
	} {
		reduced, err := Items([]byte(page), func(*Tag) {}, nil)
		require.NoError(t, err)
		require.Equal(t, want, reduced)
	}
}

func FuzzUnescapeAgreesWithTheParser(f *testing.F) {
	f.Add("?a=1&copy=2&region=3&amp;&lt&ltx&notit;&notin;&semi;&#65&#x41;z&#;&fjlig;&")
	f.Fuzz(func(t *testing.T, value string) {
		if strings.ContainsAny(value, "\"\r\x00") {
			t.Skip()
		}
		tokens := html.NewTokenizer(strings.NewReader(`<a b="` + value + `">`))
		tokens.Next()
		require.Equal(t, tokens.Token().Attr[0].Val, Unescape(value))
	})
}

func FuzzAttributesAgreeWithTheParser(f *testing.F) {
	for _, seed := range []string{`NAME = "a>b" content='c'`, `name=a/ /content=b/`, `=name content=`, `name/content="x"rel=y`, `name=a name=b`, `name="a`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, attributes string) {
		page := "<meta " + attributes + ">"
		if strings.ContainsRune(page, 0) {
			t.Skip()
		}
		tokens := html.NewTokenizer(strings.NewReader(page))
		tokens.Next()
		want, got, first := map[string]string{}, map[string]string{}, true
		for _, attribute := range slices.Backward(tokens.Token().Attr) {
			if attributeRole([]byte(attribute.Key)) != 0 {
				want[attribute.Key] = attribute.Val
			}
		}
		_, _ = Items([]byte(page), func(tag *Tag) {
			for i := 0; first && i < len(tag.attrs); i++ {
				got[string(tag.attrs[i].key)], _ = tag.Attr(string(tag.attrs[i].key))
			}
			first = false
		}, nil)
		require.Equal(t, want, got)
	})
}
