// Package botauthtest checks signatures with an independent verifier,
// Cloudflare's npm package web-bot-auth. It needs Node.js 20 and npm.
package botauthtest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/shareddata"
)

const timeout = 2 * time.Minute

// Verify returns why a request's signature does not hold, or nil. keys is a JWK
// or a key directory, and url is absolute. The verifier knows only
// profile.CloudflareForm and uses the real clock, so call it within a minute of
// the request.
func Verify(tb testing.TB, keys []byte, method, url string, header http.Header) error {
	tb.Helper()
	return run(tb, message{"request", string(keys), method, url, header})
}

// VerifyDirectory returns why a directory's response is not signed by each of
// its keys, or nil. url is the directory's public address, on the agent URL's
// host, wherever the test fetched it from.
func VerifyDirectory(tb testing.TB, body []byte, url string, header http.Header) error {
	tb.Helper()
	return run(tb, message{"directory", string(body), http.MethodGet, url, header})
}

type message struct {
	Kind   string      `json:"kind"`
	Keys   string      `json:"keys"`
	Method string      `json:"method"`
	URL    string      `json:"url"`
	Header http.Header `json:"header"`
}

// run fails the test if the verifier itself breaks, lest that pass for a rejection.
func run(tb testing.TB, m message) error {
	tb.Helper()
	if err := install(); err != nil {
		shareddata.Missing(tb, "the npm package web-bot-auth: "+err.Error())
	}
	input, err := json.Marshal(m)
	require.NoError(tb, err)
	output, err := command(input, "node", "verify.mjs")
	require.NoError(tb, err)
	var verdict struct{ Error string }
	require.NoError(tb, json.Unmarshal(output, &verdict))
	if verdict.Error != "" {
		return errors.New(verdict.Error)
	}
	return nil
}

// install runs npm ci unless the packages of this lock file are in place.
var install = sync.OnceValue(func() error {
	if _, err := exec.LookPath("node"); err != nil {
		return err
	}
	// The tests of several packages run at once, each in a process of its own.
	lock := flock.New(filepath.Join(folder(), ".install.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	wanted, err := os.ReadFile(filepath.Join(folder(), "package-lock.json"))
	if err != nil {
		return err
	}
	stamp := filepath.Join(folder(), "node_modules", ".installed")
	if installed, err := os.ReadFile(stamp); err == nil && bytes.Equal(installed, wanted) {
		return nil
	}
	if _, err := command(nil, "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"); err != nil {
		return err
	}
	return os.WriteFile(stamp, wanted, 0o644)
})

func command(input []byte, name string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = folder(), bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %s", name, err, stderr.Bytes())
	}
	return output, nil
}

func folder() string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Dir(thisFile)
}
