package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/shareddata"
)

// browserTab is a page in a headless Chromium of its own.
type browserTab struct {
	*rod.Page
	t *testing.T
}

func newBrowserTab(t *testing.T) *browserTab {
	t.Helper()
	binary, err := exec.LookPath("chromium")
	if err != nil {
		shareddata.Missing(t, "chromium on PATH")
	}
	chromium := launcher.New().Bin(binary).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("no-first-run").
		Set("disable-background-networking").Set("disable-component-update").Set("disable-sync").
		// No name resolves, so the browser reaches nothing but the test's own servers.
		Set("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.*")
	address, err := chromium.Launch()
	require.NoError(t, err)
	t.Cleanup(func() {
		chromium.Kill()
		chromium.Cleanup()
	})
	browser := rod.New().ControlURL(address).NoDefaultDevice().WithPanic(func(failure any) {
		require.FailNow(t, fmt.Sprint(failure)) // its trace names the step
	})
	require.NoError(t, browser.Connect())
	tab := &browserTab{browser.MustPage().Timeout(patience), t}
	tab.MustSetViewport(1200, 800, 1, false)
	return tab
}

func (b *browserTab) open(url string) {
	b.t.Helper()
	b.leaveBy(func() { b.MustNavigate(url) })
}

// follow clicks what leads to another page, and waits for that page.
func (b *browserTab) follow(selector string) {
	b.t.Helper()
	b.leaveBy(func() { b.MustElement(selector).MustClick() })
}

func (b *browserTab) leaveBy(action func()) {
	b.Page = b.CancelTimeout().Timeout(patience) // each page gets its own time
	loaded := b.WaitEvent(&proto.PageLoadEventFired{})
	action()
	loaded()
}

// press clicks the element with that text, on a page that is still being built
// by script and may replace it meanwhile.
func (b *browserTab) press(selector, text string) {
	b.t.Helper()
	eventually(b.t, selector+" "+text+" can be clicked", func() bool {
		element, err := b.Context(b.t.Context()).Timeout(5*time.Second).ElementR(selector, text)
		return err == nil && element.Click(proto.InputMouseButtonLeft, 1) == nil
	})
}

func (b *browserTab) fill(name, text string) {
	b.t.Helper()
	b.MustElement("[name=" + name + "]").MustSelectAllText().MustInput(text)
}

func (b *browserTab) text(selector string) string {
	b.t.Helper()
	return b.MustElement(selector).MustText()
}

// look requires the page to fit a phone and a desktop.
func (b *browserTab) look(name string) {
	b.t.Helper()
	for _, screen := range []struct {
		name  string
		width int
	}{{"phone", 375}, {"desktop", 1200}} {
		b.MustSetViewport(screen.width, 800, 1, false)
		require.LessOrEqual(b.t, b.MustEval(`() => document.documentElement.scrollWidth`).Int(), screen.width, "%s scrolls sideways", name)
		b.save(name + "-" + screen.name)
	}
}

// save puts a picture of the page into the folder GALATEO_SCREENSHOTS, if set.
func (b *browserTab) save(name string) {
	if dir := os.Getenv("GALATEO_SCREENSHOTS"); dir != "" {
		b.MustScreenshotFullPage(filepath.Join(dir, name+".png"))
	}
}
