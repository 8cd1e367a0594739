// Package e2e runs the real programs, on real Temporal and both stores, against
// local sites, and judges them from the sites' own logs.
package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/galateo-crawler/galateo/internal/pgtest"
)

// patience is how long anything may take; it is no measure of speed.
const patience = 2 * time.Minute

func TestMain(m *testing.M) {
	// The tests mostly wait for pauses to pass. A -parallel flag still overrides this.
	_ = flag.Set("test.parallel", "5")
	status := m.Run()
	pgtest.CloseShared()
	os.Exit(status)
}

var built sync.Map

// program builds a main package of this module once, and returns the binary.
func program(tb testing.TB, pkg string) string {
	tb.Helper()
	build, _ := built.LoadOrStore(pkg, sync.OnceValues(func() (string, error) {
		// Looking at the sources ties go test's cached results to them.
		_ = filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && slices.Contains([]string{".git", "bin", "node_modules"}, entry.Name()) {
				return fs.SkipDir
			}
			_, err = os.Stat(path)
			return err
		})
		binary, _ := filepath.Abs(filepath.Join("..", "bin", "test", filepath.Base(pkg)))
		if out, err := exec.Command("go", "build", "-o", binary, "../"+pkg).CombinedOutput(); err != nil {
			return "", fmt.Errorf("build %s: %w\n%s", pkg, err, out)
		}
		return binary, nil
	}))
	binary, err := build.(func() (string, error))()
	require.NoError(tb, err)
	return binary
}

// bot is one installation: a data folder and a store.
type bot struct {
	tb  testing.TB
	dir string
	env []string
	// programs is the folder of another release's, if those are to run.
	programs string
	// openFiles, if set, limits each program.
	openFiles int
}

// newBot returns an installation on SQLite, with an embedded Temporal.
func newBot(tb testing.TB) *bot {
	b := &bot{tb: tb, dir: tb.TempDir()}
	b.env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GALATEO_") || strings.HasPrefix(variable, "TEMPORAL_")
	})
	return b.with("GALATEO_DATA_DIR=" + b.dir)
}

// with returns the installation with more environment variables.
func (b *bot) with(variables ...string) *bot {
	return &bot{b.tb, b.dir, slices.Concat(b.env, variables), b.programs, b.openFiles}
}

// onBothStores runs a test on SQLite and on PostgreSQL, in parallel with others.
func onBothStores(t *testing.T, test func(*testing.T, *bot)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, newBot(t))
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, newBot(t).with("GALATEO_DATABASE_URL="+pgtest.Database(t)))
	})
}

// file writes a file outside the data folder and returns its path.
func (b *bot) file(name, content string) string {
	path := filepath.Join(b.tb.TempDir(), name)
	require.NoError(b.tb, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// transcript is output that can be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(data)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// process is a started program. It is killed when the test ends.
type process struct {
	tb             testing.TB
	cmd            *exec.Cmd
	stdout, stderr transcript
	exited         chan struct{}
}

// start starts "starter", "worker" or another main package.
func (b *bot) start(pkg string, args ...string) *process {
	b.tb.Helper()
	binary := filepath.Join(b.programs, pkg)
	if b.programs == "" {
		binary = program(b.tb, pkg)
	}
	p := &process{tb: b.tb, cmd: exec.Command(binary, args...), exited: make(chan struct{})}
	if b.openFiles > 0 {
		p.cmd = exec.Command("sh", append([]string{"-c", fmt.Sprintf(`ulimit -n %d && exec "$@"`, b.openFiles), "sh"}, p.cmd.Args...)...)
	}
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = b.env, &p.stdout, &p.stderr
	require.NoError(b.tb, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // wait reads the status
		close(p.exited)
	}()
	b.tb.Cleanup(func() {
		p.signal(syscall.SIGKILL)
		<-p.exited
		if text := p.stderr.String(); b.tb.Failed() && text != "" {
			b.tb.Logf("%s %s:\n%s", pkg, strings.Join(args, " "), text[max(0, len(text)-3000):])
		}
	})
	return p
}

func (p *process) signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

// wait returns the exit status.
func (p *process) wait() int {
	p.tb.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.tb.Fatalf("%v does not end", p.cmd.Args)
	}
	return p.cmd.ProcessState.ExitCode()
}

// rows returns the JSON Lines of standard output.
func (p *process) rows() (rows []gjson.Result) {
	p.tb.Helper()
	for line := range strings.Lines(p.stdout.String()) {
		require.True(p.tb, gjson.Valid(line), "not JSON: %s", line)
		rows = append(rows, gjson.Parse(line))
	}
	return rows
}

// column returns a field of each row, by its gjson path.
func (p *process) column(path string) (values []string) {
	for _, row := range p.rows() {
		values = append(values, row.Get(path).String())
	}
	return values
}

// exits runs starter to its end and requires an exit status.
func (b *bot) exits(status int, args ...string) *process {
	b.tb.Helper()
	p := b.start("starter", args...)
	require.Equal(b.tb, status, p.wait(), "exit status of starter %v", args)
	return p
}

// run runs starter and requires success.
func (b *bot) run(args ...string) *process {
	b.tb.Helper()
	return b.exits(0, args...)
}

// crawlArgs are those of a crawl of local sites without pauses.
func crawlArgs(args ...string) []string {
	return append([]string{"crawl", "--allow-private", "--pace", "0s"}, args...)
}

// worker starts a worker and waits until it works.
func (b *bot) worker(args ...string) *process {
	b.tb.Helper()
	p := b.start("worker", args...)
	eventually(b.tb, "the worker starts", func() bool { return strings.Contains(p.stderr.String(), "worker started") })
	return p
}

func eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(50 * time.Millisecond) {
		require.True(tb, time.Now().Before(deadline), "waited in vain until %s", what)
	}
}
