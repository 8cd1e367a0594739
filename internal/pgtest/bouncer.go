package pgtest

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/galateo-crawler/galateo/internal/shareddata"
)

// Bouncer returns an empty database of the shared server behind a PgBouncer of its
// own, in the given pool mode and otherwise with its defaults.
func Bouncer(tb testing.TB, mode string) string {
	tb.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		if program, err = exec.LookPath("/usr/sbin/pgbouncer"); err != nil {
			shareddata.Missing(tb, "PgBouncer")
		}
	}
	database, err := url.Parse(Database(tb))
	Require(tb, err)
	port := FreePort()
	settings := filepath.Join(shared.server.dir, fmt.Sprintf("pgbouncer-%d.ini", port))
	Require(tb, os.WriteFile(settings, fmt.Appendf(nil, "[databases]\n* = host=127.0.0.1 port=%s user=postgres\n[pgbouncer]\n"+
		"listen_addr = 127.0.0.1\nlisten_port = %d\nunix_socket_dir =\nauth_type = any\npool_mode = %s\n", database.Port(), port, mode), 0o644)) //nolint:gosec // its owner is another user
	cmd := exec.Command(program, settings)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: shared.server.owner}
	Require(tb, cmd.Start())
	tb.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	database.Host = fmt.Sprint("127.0.0.1:", port)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		conn, err := net.Dial("tcp", database.Host)
		if err == nil {
			conn.Close()
			return database.String()
		}
		if time.Now().After(deadline) {
			tb.Fatalf("PgBouncer does not start: %v", err)
		}
	}
}
