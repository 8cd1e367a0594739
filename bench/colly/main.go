// Command colly is the benchmark's peer: the same job on Colly, keeping no state.
// It reads a file of URLs, obeys robots.txt, sends one request at a time to each
// host, and prints JSON-LD and Microdata as JSON Lines.
package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"log"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/PuerkitoBio/goquery"
	"github.com/gocolly/colly/v2"
)

func main() {
	pace := flag.Duration("pace", 0, "pause between requests to one host")
	flag.Parse()
	seeds, err := os.ReadFile(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	byHost := map[string][]string{}
	for seed := range strings.FieldsSeq(string(seeds)) {
		u, err := url.Parse(seed)
		if err != nil {
			log.Fatal(err)
		}
		byHost[u.Host] = append(byHost[u.Host], seed)
	}

	c := colly.NewCollector(colly.Async(), colly.UserAgent("CollyPeer/1.0"))
	c.IgnoreRobotsTxt = false
	c.DisableCookies()
	c.WithTransport(&http.Transport{MaxIdleConns: len(byHost), MaxIdleConnsPerHost: 1})
	for host := range byHost {
		if err := c.Limit(&colly.LimitRule{DomainGlob: host, Parallelism: 1, Delay: *pace}); err != nil {
			log.Fatal(err)
		}
	}

	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	var printing sync.Mutex
	emit := func(e *colly.HTMLElement, syntax string, data any) {
		line, err := json.Marshal(map[string]any{"url": e.Request.URL.String(), "syntax": syntax, "data": data})
		if err != nil {
			return
		}
		printing.Lock()
		defer printing.Unlock()
		if _, err := out.Write(append(line, '\n')); err != nil {
			log.Fatal(err)
		}
	}
	c.OnHTML(`script[type="application/ld+json"]`, func(e *colly.HTMLElement) {
		var data any
		if json.Unmarshal([]byte(e.Text), &data) == nil {
			emit(e, "json-ld", data)
		}
	})
	c.OnHTML(`[itemscope]:not([itemprop])`, func(e *colly.HTMLElement) { emit(e, "microdata", item(e.DOM)) })
	c.OnError(func(r *colly.Response, err error) { log.Print(r.Request.URL, ": ", err) })

	var queueing sync.WaitGroup
	for _, urls := range byHost {
		queueing.Go(func() {
			for _, u := range urls {
				if err := c.Visit(u); err != nil {
					log.Print(u, ": ", err)
				}
			}
		})
	}
	queueing.Wait()
	c.Wait()
}

func item(scope *goquery.Selection) map[string][]any {
	properties := map[string][]any{"@type": {scope.AttrOr("itemtype", "")}}
	var walk func(int, *goquery.Selection)
	walk = func(_ int, element *goquery.Selection) {
		_, nested := element.Attr("itemscope")
		for name := range strings.FieldsSeq(element.AttrOr("itemprop", "")) {
			if nested {
				properties[name] = append(properties[name], item(element))
			} else {
				properties[name] = append(properties[name], value(element))
			}
		}
		if !nested {
			element.Children().Each(walk)
		}
	}
	scope.Children().Each(walk)
	return properties
}

func value(element *goquery.Selection) string {
	for _, name := range []string{"content", "datetime", "href", "src"} {
		if text, ok := element.Attr(name); ok {
			return text
		}
	}
	return strings.TrimSpace(element.Text())
}
