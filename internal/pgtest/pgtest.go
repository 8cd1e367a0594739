// Package pgtest starts PostgreSQL from its installed programs, for tests and
// benchmarks.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/galateo-crawler/galateo/internal/shareddata"
)

// ErrNotInstalled says that PostgreSQL's server programs were not found.
var ErrNotInstalled = errors.New("PostgreSQL's server programs (initdb, postgres)")

// Server is a PostgreSQL cluster in a temporary folder, on loopback.
type Server struct {
	Port int
	// Process is the running postmaster.
	Process *exec.Cmd

	bin, dir  string
	owner     *syscall.Credential
	databases atomic.Int32
}

// New creates a cluster and starts it. The caller must Close it.
func New() (*Server, error) {
	initdb, err := exec.LookPath("initdb")
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		initdb, err = found[len(found)-1], nil
	}
	if err != nil {
		return nil, ErrNotInstalled
	}
	return create(filepath.Dir(initdb), "initdb", "-A", "trust", "-E", "UTF8", "--no-locale")
}

// Replica starts a streaming replica of the server. The caller must Close it.
func (s *Server) Replica() (*Server, error) {
	return create(s.bin, "pg_basebackup", "-h", "127.0.0.1", "-p", strconv.Itoa(s.Port), "--write-recovery-conf", "--checkpoint=fast")
}

// create starts a cluster whose folder a program fills.
func create(bin, program string, args ...string) (_ *Server, err error) {
	s := &Server{bin: bin, Port: FreePort()}
	if s.dir, err = os.MkdirTemp("", "galateo-pg-"); err != nil {
		return nil, err
	}
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		nobody, err := user.Lookup("nobody")
		if err != nil {
			return nil, err
		}
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		if err := os.Chown(s.dir, uid, gid); err != nil {
			return nil, err
		}
	}
	if out, err := s.command(program, append(args, "-D", s.dir, "-U", "postgres", "--no-sync")...).CombinedOutput(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w: %s", program, err, out), os.RemoveAll(s.dir))
	}
	return s, s.Start()
}

// FreePort returns a loopback port below the range of outgoing connections.
func FreePort() int {
	for {
		port := 10000 + rand.IntN(10000)
		if listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil {
			listener.Close()
			return port
		}
	}
}

func (s *Server) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, name), args...)
	cmd.Dir, cmd.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: s.owner}
	return cmd
}

// Start starts the server, also after Stop, and waits until it answers.
func (s *Server) Start() (err error) {
	s.Process = s.command("postgres", "-D", s.dir, "-p", strconv.Itoa(s.Port), "-h", "127.0.0.1", "-k", "", "-c", "max_connections=300")
	if err := s.Process.Start(); err != nil {
		return err
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if err = s.exec("SELECT 1"); err == nil {
			break
		}
	}
	return err
}

// Stop ends the server as a crash would, without a checkpoint.
func (s *Server) Stop() {
	if s.Process != nil {
		_ = s.Process.Process.Signal(syscall.SIGQUIT)
		_ = s.Process.Wait()
		s.Process = nil
	}
}

// Close stops the server and removes its folder.
func (s *Server) Close() {
	s.Stop()
	os.RemoveAll(s.dir)
}

// URL returns the address of a database.
func (s *Server) URL(database string) string {
	return fmt.Sprintf("postgres://postgres@127.0.0.1:%d/%s?sslmode=disable", s.Port, database)
}

func (s *Server) exec(statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, s.URL("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}

// NewDatabase creates an empty database and returns its address.
func (s *Server) NewDatabase() (string, error) {
	name := fmt.Sprintf("test%d", s.databases.Add(1))
	return s.URL(name), s.exec("CREATE DATABASE " + name)
}

var shared struct {
	once   sync.Once
	server *Server
	err    error
}

// Database returns an empty database on a server that the package's tests
// share. Their TestMain must call CloseShared.
func Database(tb testing.TB) string {
	tb.Helper()
	shared.once.Do(func() { shared.server, shared.err = New() })
	Require(tb, shared.err)
	url, err := shared.server.NewDatabase()
	Require(tb, err)
	return url
}

// Require fails the test on an error. If PostgreSQL is not installed it skips,
// except under CI=true.
func Require(tb testing.TB, err error) {
	tb.Helper()
	if errors.Is(err, ErrNotInstalled) {
		shareddata.Missing(tb, err.Error())
	}
	if err != nil {
		tb.Fatal(err)
	}
}

// CloseShared ends the shared server, if it was started.
func CloseShared() {
	if shared.server != nil {
		shared.server.Close()
	}
}
