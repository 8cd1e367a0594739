package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

type page struct{ html, gzipped []byte }

func newPage(html []byte) page {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(html) // a buffer takes everything
	writer.Close()
	return page{html, packed.Bytes()}
}

func loadPages(dir string) (pages []page, err error) {
	if dir == "" {
		for n := range 60 {
			pages = append(pages, madeUpPage(n, 600))
		}
		return pages, nil
	}
	names, _ := filepath.Glob(filepath.Join(dir, "*.html"))
	for _, name := range names {
		html, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		pages = append(pages, newPage(html))
	}
	if len(pages) == 0 {
		return nil, errors.New(dir + " has no .html file")
	}
	return pages, nil
}

// madeUpPage returns a product page with JSON-LD, on every second one Microdata,
// and so many blocks of about 400 bytes of menus, scripts and text.
func madeUpPage(n, blocks int) page {
	random := rand.New(rand.NewPCG(uint64(n), 1))
	words := func(count int) string {
		list := make([]string, count)
		for i := range list {
			list[i] = fmt.Sprintf("w%x", random.IntN(1+random.IntN(3000)))
		}
		return strings.Join(list, " ")
	}
	var html bytes.Buffer
	fmt.Fprintf(&html, `<!doctype html><html><head><meta charset="utf-8"><title>Plan %d</title><script type="application/ld+json">
{"@context":"https://schema.org","@type":"Product","name":"Plan %[1]d","description":%q,"offers":{"@type":"Offer","price":"%d.90","priceCurrency":"CHF"}}
</script></head><body>`, n, words(40), 10+n)
	if n%2 == 0 && blocks > 0 {
		html.WriteString(`<ol itemscope itemtype="https://schema.org/BreadcrumbList">`)
		for i := range 4 {
			fmt.Fprintf(&html, `<li itemprop="itemListElement" itemscope itemtype="https://schema.org/ListItem"><a itemprop="item" href="/c/%d"><span itemprop="name">%s</span></a></li>`, i, words(2))
		}
		html.WriteString(`</ol>`)
	}
	for i := range blocks {
		if i%3 == 0 {
			fmt.Fprintf(&html, "<script>window.d%d=%q;</script>\n", i, words(110))
		} else {
			fmt.Fprintf(&html, `<div class="%s"><ul><li><a href="/p/%d" class="%s">%s</a></li></ul><p>%s <b>%s</b></p><img src="/i/%d.jpg" alt="%s"></div>`+"\n",
				words(3), random.IntN(300), words(2), words(3), words(25), words(2), i, words(3))
		}
	}
	return newPage(html.Bytes())
}
