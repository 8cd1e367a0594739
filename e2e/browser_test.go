package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/render/rendertest"
)

// browserTab is a page in a headless Chromium of its own.
type browserTab struct {
	ctx context.Context
	t   *testing.T
}

func newBrowserTab(t *testing.T, more ...chromedp.ExecAllocatorOption) *browserTab {
	t.Helper()
	ctx, cancel := chromedp.NewContext(context.Background(), chromedp.WithAllocatorOptions(append(more,
		chromedp.ExecPath(rendertest.Chromium(t)), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), rendertest.OnlyLoopback)...))
	t.Cleanup(cancel)
	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(1200, 800)))
	return &browserTab{ctx, t}
}

// in runs an action in a tab, and gives it its own time.
func in[T any](b *browserTab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	require.NoError(b.t, err)
	return value
}

func (b *browserTab) open(url string) {
	b.t.Helper()
	in(b, chromedp.Navigate(url))
}

// follow clicks what leads to another page, and waits for that page.
func (b *browserTab) follow(selector string) {
	b.t.Helper()
	in(b, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.RunResponse(ctx, chromedp.Click(chromedp.CSS(selector)))
		return err
	}))
}

// back goes back to the page with a heading. A page that the browser has kept fires no load event to wait for.
func (b *browserTab) back(heading string) {
	b.t.Helper()
	in(b, chromedp.Evaluate[int](`setTimeout(() => history.back())`))
	eventually(b.t, "the page says "+heading, func() bool {
		there, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](fmt.Sprintf(`RegExp(%q).test(document.querySelector("h1")?.innerText)`, heading)))
		return err == nil && there
	})
}

func (b *browserTab) click(selector string) {
	b.t.Helper()
	in(b, chromedp.Click(chromedp.CSS(selector)))
}

// press clicks the element whose text matches a pattern, on a page that is still
// being built by script and may move or replace it meanwhile.
func (b *browserTab) press(selector, pattern string) {
	b.t.Helper()
	var middle, before []float64
	eventually(b.t, selector+" "+pattern+" can be clicked", func() bool {
		before, middle = middle, in(b, chromedp.Evaluate[[]float64](fmt.Sprintf(`(() => {
			const element = [...document.querySelectorAll(%q)].find(e => RegExp(%q).test(e.innerText));
			if (!element || element.disabled) return [];
			element.scrollIntoViewIfNeeded();
			const box = element.getBoundingClientRect(), middle = [box.x + box.width / 2, box.y + box.height / 2];
			return element.contains(document.elementFromPoint(...middle)) ? middle : [];
		})()`, selector, pattern)))
		return len(middle) > 0 && slices.Equal(middle, before)
	})
	in(b, chromedp.MouseClickXY(middle[0], middle[1]))
}

func (b *browserTab) fill(name, text string) {
	b.t.Helper()
	in(b, chromedp.Focus(chromedp.CSS("[name="+name+"]")))
	in(b, chromedp.Evaluate[bool](`document.execCommand("selectAll")`))
	b.insert(text)
}

// insert types text where the cursor is.
func (b *browserTab) insert(text string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	require.NoError(b.t, err)
}

func (b *browserTab) text(selector string) string {
	b.t.Helper()
	return in(b, chromedp.Text(chromedp.CSS(selector)))
}

func (b *browserTab) count(selector string) int {
	b.t.Helper()
	return in(b, chromedp.Evaluate[int](fmt.Sprintf(`document.querySelectorAll(%q).length`, selector)))
}

func (b *browserTab) title() string {
	b.t.Helper()
	return in(b, chromedp.Title())
}

// illegible lists crushed checkboxes, plots' labels that overlap, and types that are broken mid-word.
const illegible = `(() => {
	const all = selector => [...document.querySelectorAll(selector)], box = e => e.getBoundingClientRect();
	const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
	const lines = node => { const range = new Range(); range.selectNode(node); return range.getClientRects().length };
	return [
		...all('input[type=checkbox]').filter(e => box(e).width < 16),
		...all('.plot text').filter((a, i, labels) => labels.slice(0, i).some(b => overlap(box(a), box(b)))),
		...all('[data-label=Type] div').filter(e => !e.firstChild.textContent.includes(' ') && lines(e.firstChild) > 1),
	].map(e => e.outerHTML);
})()`

// look requires the page to fit a phone and a desktop.
func (b *browserTab) look(name string) {
	b.t.Helper()
	for _, screen := range []struct {
		name  string
		width int64
	}{{"phone", 375}, {"desktop", 1200}} {
		in(b, chromedp.EmulateViewport(screen.width, 800))
		require.LessOrEqual(b.t, in(b, chromedp.Evaluate[int64](`document.documentElement.scrollWidth`)), screen.width, "%s scrolls sideways", name)
		require.Empty(b.t, in(b, chromedp.Evaluate[[]string](illegible)), "%s on a %s", name, screen.name)
		b.save(name + "-" + screen.name)
	}
}

// save puts a picture of the page into the folder GALATEO_SCREENSHOTS, if set.
func (b *browserTab) save(name string) {
	if dir := os.Getenv("GALATEO_SCREENSHOTS"); dir != "" {
		require.NoError(b.t, os.WriteFile(filepath.Join(dir, name+".png"), in(b, chromedp.FullScreenshot(100)), 0o644))
	}
}
