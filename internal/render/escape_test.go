package render

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/render/rendertest"
	"github.com/galateo-crawler/galateo/internal/subresource"
	"github.com/galateo-crawler/galateo/internal/testsite"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

func TestEveryWayOutIsRefusedByName(t *testing.T) {
	trap := rendertest.NewTrap(t)
	escaping := pageOf(trap.Page())
	// On loopback, lest Chromium's own rules for mixed content and local networks do the work.
	site := testsite.New(t)
	escaping.URL, escaping.Policy.Hosts = weburl.MustParse(site.URL("/")), []string{site.Host}
	result, err := pool(t).Render(t.Context(), escaping, files{"/away": "->" + trap.URL("/redirect")}.lookup)
	require.NoError(t, err)
	require.Empty(t, result.Failure)
	require.Empty(t, result.Missing)
	require.Contains(t, string(result.DOM), "<title>tried</title>")
	require.Len(t, result.Used, 1)

	for _, want := range []subresource.Refusal{
		{URL: escaping.URL.Origin() + "/order", Kind: subresource.Data, Reason: reason.NotPlainGET},
		{URL: escaping.URL.Origin() + "/private/data", Kind: subresource.Data, Reason: reason.Disallowed},
		{URL: trap.URL("/redirect"), Kind: subresource.Data, Reason: reason.ThirdParty},
		{URL: trap.URL("/script"), Kind: subresource.Script, Reason: reason.ThirdParty},
	} {
		require.Contains(t, result.Refused, want)
	}
	var kinds []subresource.Kind
	for _, refusal := range result.Refused {
		kinds = append(kinds, refusal.Kind)
	}
	require.Subset(t, kinds, []subresource.Kind{
		subresource.Image, subresource.Frame, subresource.Beacon, subresource.Socket, subresource.Worker,
		subresource.Prefetch, subresource.Window, subresource.Navigation, subresource.Form,
	})
	require.Zero(t, trap.Connections.Load())
	require.Zero(t, trap.Datagrams.Load())
	require.Empty(t, site.Log())
}

// Interception and the security policy are left out here, so the flags stand alone.
func TestTheBrowserHasNoNetwork(t *testing.T) {
	try := func(flags ...chromedp.ExecAllocatorOption) *rendertest.Trap {
		trap := rendertest.NewTrap(t)
		file := filepath.Join(t.TempDir(), "page.html")
		staying := strings.Replace(trap.Page(), "location.href =", "window.next =", 1)
		require.NoError(t, os.WriteFile(file, []byte(staying), 0o644))
		b, err := launch(t.Context(), rendertest.Chromium(t), flags...)
		require.NoError(t, err)
		t.Cleanup(b.close)
		_, err = chromedp.Call(b.ctx, page.Navigate, page.NavigateParams{URL: "file://" + file})
		require.NoError(t, err)
		require.Eventually(t, func() bool {
			next, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`window.next`))
			return next != ""
		}, 30*time.Second, 50*time.Millisecond)
		return trap
	}
	closed := try(noNetwork...)
	// A browser that may reach loopback starts later, and shows that the traps work.
	open := try(rendertest.OnlyLoopback)
	require.Eventually(t, func() bool { return open.Connections.Load() > 0 && open.Datagrams.Load() > 0 }, 30*time.Second, 50*time.Millisecond)
	require.Zero(t, closed.Connections.Load())
	require.Zero(t, closed.Datagrams.Load())
}
