package render

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/render/rendertest"
	"github.com/galateo-crawler/galateo/internal/subresource"
)

func TestABadPageGetsANamedRefusalAndTheNextIsRendered(t *testing.T) {
	p := NewPool(rendertest.Chromium(t), 1, DefaultLimits)
	defer p.Close()
	for _, c := range []struct {
		script string
		lower  func(*Limits)
		want   reason.Reason
	}{
		{`for (;;);`, func(l *Limits) { l.Time = 2 * time.Second }, reason.RenderTimeout},
		{`for (const all = [];;) all.push(new Uint8Array(1e7).fill(1))`, func(l *Limits) { l.Memory = 500 << 20 }, reason.RenderMemory},
		{`alert('Welcome')`, nil, reason.RenderDialog},
		{`setInterval(() => fetch('/data?' + Math.random()), 500)`, nil, reason.RenderRequests},
		{`(function again() { fetch('https://tracker.example/').catch(again) })()`, func(l *Limits) { l.Requests = 30 }, reason.RenderRequests},
		{`for (let i = 0; i < 9; i++) fetch('/data?' + i)`, func(l *Limits) { l.Resources = 8 }, reason.RenderRequests},
		{`fetch('/data', {method: 'POST', body: 'x'.repeat(9000)})`, func(l *Limits) { l.Bytes = 5000 }, reason.RenderRequests},
		{`document.write('é'.repeat(3000))`, func(l *Limits) { l.DOM = 5000 }, reason.TooLarge},
		{`location = 'about:blank'`, nil, reason.RenderLeft},
	} {
		if p.limits = DefaultLimits; c.lower != nil {
			c.lower(&p.limits)
		}
		result, err := p.Render(t.Context(), pageOf("<script>"+c.script+"</script>"), files{"/data": "1"}.lookup)
		require.NoError(t, err, c.script)
		require.Equal(t, c.want, result.Failure, c.script)
		require.Nil(t, result.DOM)
	}

	require.NoError(t, p.use(t.Context(), func(*browser) bool { return true }))
	process := chromedp.FromContext(p.idle[0].ctx).Browser.Process()
	result, err := p.Render(t.Context(), pageOf(`<script src="/a.js"></script>`), func(context.Context, subresource.Request) (Answer, error) {
		return Answer{Refused: reason.Gone}, process.Kill()
	})
	require.NoError(t, err)
	require.Equal(t, reason.RenderCrashed, result.Failure)

	result, err = p.Render(t.Context(), pageOf(`<script>document.write(6 * 7)</script>`), nil)
	require.NoError(t, err)
	require.Contains(t, string(result.DOM), "<body>42</body>")
}

func TestNoBrowserOutlivesItsWorker(t *testing.T) {
	program := rendertest.Chromium(t)
	if os.Getenv("AS_WORKER") != "" {
		_, err := NewPool(program, 1, DefaultLimits).Render(t.Context(), pageOf(`<script>fetch('/data'); for (;;);</script>`),
			func(context.Context, subresource.Request) (Answer, error) {
				fmt.Println("looping")
				return Answer{Refused: reason.Gone}, nil
			})
		t.Fatal("the worker was not killed: ", err)
	}
	folder, err := os.MkdirTemp("", "worker") // t.TempDir is too long for Chromium's sockets
	require.NoError(t, err)
	defer os.RemoveAll(folder)
	worker := exec.Command(os.Args[0], "-test.run", t.Name())
	worker.Env = append(os.Environ(), "AS_WORKER=1", "TMPDIR="+folder)
	output, err := worker.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, worker.Start())
	line, _ := bufio.NewReader(output).ReadString('\n')
	require.Equal(t, "looping\n", line)

	browsers := func() (count int) {
		commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
		for _, file := range commands {
			if command, _ := os.ReadFile(file); bytes.Contains(command, []byte(folder)) {
				count++
			}
		}
		return count
	}
	require.Greater(t, browsers(), 2)
	require.NoError(t, worker.Process.Kill())
	require.Error(t, worker.Wait())
	require.Eventually(t, func() bool { return browsers() == 0 }, 30*time.Second, 50*time.Millisecond)
}

func TestAProgramThatDoesNotStartSaysWhy(t *testing.T) {
	wrapper := filepath.Join(t.TempDir(), "wrapper")
	t.Setenv(ProgramVariable, wrapper)
	t.Setenv("PARK_KEY", "secret")
	_, err := FindProgram()
	require.ErrorContains(t, err, ProgramVariable)

	for output, want := range map[string]string{
		"FATAL: No usable sandbox!":       "does not start with its sandbox, and is not run without",
		"libnss3.so is missing$PARK_KEY.": "libnss3.so is missing.",
	} {
		require.NoError(t, os.WriteFile(wrapper, fmt.Appendf(nil, "#!/bin/sh\necho \"%s\" >&2\nexit 1\n", output), 0o755))
		program, err := FindProgram()
		require.NoError(t, err)
		require.ErrorContains(t, NewPool(program, 1, DefaultLimits).Check(t.Context()), want)
	}
}
