package render

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// ProgramVariable names the environment variable that names Chromium, or a wrapper around it.
const ProgramVariable = "GALATEO_CHROMIUM"

// ErrNotInstalled says that no program is named and none of the usual ones is there.
var ErrNotInstalled = errors.New("rendering needs Chromium: install it, or name the program in " + ProgramVariable)

// ErrNoStart says that the program did not come up as a browser.
var ErrNoStart = errors.New("Chromium does not start") //nolint:staticcheck // a name

// FindProgram returns the path of Chromium.
func FindProgram() (string, error) {
	if named := os.Getenv(ProgramVariable); named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("%s: %w", ProgramVariable, err)
		}
		return path, nil
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "chromium-headless-shell"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", ErrNotInstalled
}

// noNetwork closes the ways out that request interception does not see, such as
// preconnect, WebSocket and WebRTC. Everything must go through a proxy, loopback
// too, and no name or address resolves, not even the proxy's.
var noNetwork = []chromedp.ExecAllocatorOption{
	chromedp.Flag("proxy-server", "http://no-network.invalid"),
	chromedp.Flag("proxy-bypass-list", "<-loopback>"),
	chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
	chromedp.Flag("webrtc-ip-handling-policy", "disable_non_proxied_udp"),
	chromedp.Flag("force-webrtc-ip-handling-policy", "disable_non_proxied_udp"), // its name in the headless shell
	chromedp.Flag("disable-quic", true),
}

// browser is a running Chromium. It is driven through a pipe, so no other
// process can reach it, and it ends when this process does, however that ends.
type browser struct {
	ctx   context.Context
	close context.CancelFunc // returns once the processes and the profile folder are gone
}

const startTimeout = time.Minute

// launch starts Chromium. The driver turns the sandbox off for root alone, as
// whom Chromium would not start with it.
func launch(ctx context.Context, program string, extra ...chromedp.ExecAllocatorOption) (*browser, error) {
	folder, err := os.MkdirTemp("", "galateo-")
	if err != nil {
		return nil, startError(program, err)
	}
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(program), chromedp.Headless, chromedp.NoFirstRun, chromedp.DisableGPU,
		chromedp.NoInheritEnv, chromedp.Env(environment(folder)...),
		chromedp.Flag("password-store", "basic"),
		chromedp.Flag("js-flags", "--max-old-space-size=2048"), // for systems where memory cannot be watched
		chromedp.Flag("disable-features", strings.Join(unwantedFeatures, ",")),
	}
	for _, flag := range []string{
		"disable-background-networking", "disable-background-timer-throttling", "disable-breakpad",
		"disable-component-update", "disable-default-apps", "disable-dev-shm-usage", "disable-extensions",
		"disable-component-extensions-with-background-pages", "disable-renderer-backgrounding", "disable-sync",
		"disable-3d-apis", "use-mock-keychain",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), append(options, extra...)...)
	kill := func() {
		release()
		os.RemoveAll(folder)
	}
	root, _ := chromedp.NewContext(allocator, chromedp.WithLogf(func(string, ...any) {}))

	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, kill)()
	if _, err := chromedp.Targets(root); err != nil {
		kill()
		if errors.Is(ctx.Err(), context.Canceled) {
			return nil, ctx.Err()
		}
		return nil, startError(program, errors.Join(ctx.Err(), err))
	}
	return &browser{ctx: root, close: kill}, nil
}

// unwantedFeatures cost a process or a request for each window that is opened.
var unwantedFeatures = []string{
	"MediaRouter", "OptimizationHints", "Translate", "SpareRendererForSitePerProcess", "BackForwardCache", "Prerender2",
	"InitialWebUI", "PreloadTopChromeWebUI", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "WebUIOmniboxPopup", "WebUIReloadButton",
}

// environment is what Chromium needs of this process's variables. The others
// may hold secrets, and Chromium runs strangers' code. What it would leave in
// the user's folders, such as crash dumps, goes into its own.
func environment(folder string) []string {
	kept := []string{"TZ=UTC", "TMPDIR=" + folder, "XDG_CONFIG_HOME=" + folder, "XDG_CACHE_HOME=" + folder}
	for _, name := range []string{
		"PATH", "HOME", "USER", "XDG_RUNTIME_DIR", "LD_LIBRARY_PATH", "FONTCONFIG_PATH", "CHROME_DEVEL_SANDBOX", "SYSTEMROOT", "TEMP",
	} {
		if value, ok := os.LookupEnv(name); ok {
			kept = append(kept, name+"="+value)
		}
	}
	return kept
}

// startError picks the cause out of Chromium's output.
func startError(program string, err error) error {
	const longest = 400
	lines := strings.Split(strings.TrimSpace(err.Error()), "\n")
	for _, line := range lines {
		if lower := strings.ToLower(line); strings.Contains(lower, "sandbox") || strings.Contains(lower, "namespace") {
			return fmt.Errorf("%w with its sandbox, and is not run without: allow unprivileged user namespaces, "+
				"or install its setuid sandbox (%s said %.*q)", ErrNoStart, program, longest, line)
		}
	}
	return fmt.Errorf("%w: %s said %.*q", ErrNoStart, program, longest, strings.Join(lines[max(0, len(lines)-3):], " "))
}

// open returns a page in a browser context of its own. A hidden target would
// be cheaper, but Chromium does not apply its WebRTC policy to one.
func (b *browser) open(ctx context.Context, listen func(any)) (_ *chromedp.Target, dispose func(), _ error) {
	session := chromedp.FromContext(b.ctx).Browser
	own, err := cdp.Call(ctx, session, target.CreateBrowserContext, target.CreateBrowserContextParams{})
	if err != nil {
		return nil, func() {}, err
	}
	page, err := cdp.Call(ctx, session, target.CreateTarget, target.CreateTargetParams{
		URL: "about:blank", BrowserContextID: own.BrowserContextID, NewWindow: new(true), Width: 1280, Height: 800,
	})
	if err != nil {
		return nil, func() {}, err
	}
	attached, detach := chromedp.NewContext(b.ctx,
		chromedp.WithTargetID(page.TargetID), chromedp.WithRuntimeDisabled(), chromedp.WithListener(listen))
	defer context.AfterFunc(ctx, detach)()
	err = chromedp.Do(attached)
	return chromedp.FromContext(attached).Target, func() {
		detach()
		ctx, cancel := context.WithTimeout(b.ctx, 10*time.Second)
		defer cancel()
		if _, err := cdp.Call(ctx, session, target.DisposeBrowserContext, target.DisposeBrowserContextParams(own)); err != nil {
			b.close()
		}
	}, err
}

// memory returns the bytes that the browser's processes hold, or 0 where the system does not tell.
func (b *browser) memory(ctx context.Context) (total int64) {
	info, _ := cdp.Call(ctx, chromedp.FromContext(b.ctx).Browser, systeminfo.GetProcessInfo, cdp.Empty{})
	for _, process := range info.ProcessInfo {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.ID))
		for line := range strings.Lines(string(status)) {
			if name, value, _ := strings.Cut(line, ":"); name == "RssAnon" || name == "RssShmem" || name == "VmSwap" {
				var kibibytes int64
				_, _ = fmt.Sscan(value, &kibibytes)
				total += kibibytes << 10
			}
		}
	}
	return total
}
