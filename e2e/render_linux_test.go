package e2e

import (
	"context"
	"fmt"
	"path"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/galateo-crawler/galateo/internal/render/rendertest"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

// BenchmarkRendering compares the CPU of a whole crawl, Temporal included, with
// that of the same driver loading the same pages directly. Run it with -benchtime 1x.
func BenchmarkRendering(b *testing.B) {
	const pages, ownScripts = 100, 13
	require.NoError(b, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)) // or a killed browser's processes would go uncounted
	site, scripts := testsite.New(b), rendertest.Frameworks(b)
	var tags string
	for i := range ownScripts {
		name := fmt.Sprintf("/part%d.js", i)
		for function := range 300 {
			scripts[name] += fmt.Sprintf("function f%d_%d(list) { return list.map(item => item.price * %[2]d).join() }\n", i, function)
		}
		tags += `<script src="` + name + `"></script>`
	}
	for name, script := range scripts {
		site.Serve(name, script, "Content-Type: text/javascript", "Cache-Control: max-age=3600")
	}
	var urls []string
	for i := range pages {
		data := fmt.Sprintf("/plans%d.json", i)
		site.Serve(data, fmt.Sprintf(`[{"name": "Mobile %d", "price": "19.95"}]`, i), `ETag: "1"`)
		site.Serve(fmt.Sprint("/", i), strings.Replace(rendertest.ReactPage, "/api/plans", data, 1)+tags, `ETag: "1"`)
		urls = append(urls, site.URL(fmt.Sprint("/", i)))
	}
	bot := newBot(b)
	program(b, "starter")
	file := bot.file("bot.toml", `[[site]]
		seeds = ["`+strings.Join(urls, `", "`)+`"]
		render = true
		rule = [{name = "plans", each = ".plan", fields = {name = "h2", price = ".price"}}]`)

	crawl := func(scriptRequests int) func() {
		return func() {
			seen := len(site.Log())
			p := bot.start("starter", crawlArgs("--profile", file)...)
			<-p.exited
			require.Len(b, p.rows(), pages)
			requests := map[string]int{}
			for _, requested := range site.Paths()[seen:] {
				requests[path.Ext(requested)]++
			}
			// The .txt and one .json are the rule files.
			require.Equal(b, []int{pages, pages + 1, scriptRequests, 1}, []int{requests[""], requests[".json"], requests[".js"], requests[".txt"]})
		}
	}
	direct := func(options ...chromedp.ContextOption) func() {
		return func() {
			browser, quit := chromedp.NewContext(context.Background(), chromedp.WithAllocatorOptions(
				chromedp.ExecPath(rendertest.Chromium(b)), chromedp.DisableGPU, rendertest.OnlyLoopback))
			defer quit()
			require.NoError(b, chromedp.Do(browser))
			for _, url := range urls {
				tab, closeTab := browser, func() {}
				if options != nil {
					tab, closeTab = chromedp.NewContext(browser, options...)
				}
				require.NoError(b, chromedp.Do(tab, chromedp.Navigate(url), chromedp.WaitReady(chromedp.CSS(".plan"))))
				_, err := chromedp.Run(tab, chromedp.OuterHTML(chromedp.CSS("html")))
				require.NoError(b, err)
				closeTab()
			}
		}
	}
	for _, way := range []struct {
		name string
		load func()
	}{
		{"crawl", crawl(ownScripts + 2)},
		{"revisit", crawl(0)},
		{"direct, a tab each", direct(chromedp.WithNewWindow(false))},
		{"direct, a context each", direct(chromedp.WithNewBrowserContext())},
		{"direct, in one tab", direct()},
	} {
		b.Run(way.name, func(b *testing.B) {
			before := cpuSoFar()
			way.load()
			b.ReportMetric(float64((cpuSoFar()-before).Milliseconds())/pages, "cpu-ms/page")
		})
	}
}

// cpuSoFar returns the CPU time of this process and of all below it that have ended.
func cpuSoFar() (total time.Duration) {
	time.Sleep(500 * time.Millisecond)
	for pid := 1; pid > 0; {
		pid, _ = syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
	}
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage)
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}
