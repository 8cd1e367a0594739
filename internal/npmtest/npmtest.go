// Package npmtest lets a test ask an independent implementation from npm. It
// needs Node.js 20 and npm.
package npmtest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/shareddata"
)

const timeout = 2 * time.Minute

// Run gives a script input as JSON on its standard input, and decodes what it
// prints into output. The packages of the lock file beside it are installed
// first. A script that breaks fails the test, lest that pass for an answer.
func Run(tb testing.TB, script string, input, output any) {
	tb.Helper()
	folder, name := filepath.Split(script)
	if err := install(folder); err != nil {
		shareddata.Missing(tb, "the npm packages of "+script+": "+err.Error())
	}
	encoded, err := json.Marshal(input)
	require.NoError(tb, err)
	printed, err := command(folder, encoded, "node", name)
	require.NoError(tb, err)
	require.NoError(tb, json.Unmarshal(printed, output))
}

// install runs npm ci unless the packages of this lock file are in place.
func install(folder string) error {
	if _, err := exec.LookPath("node"); err != nil {
		return err
	}
	// The tests of several packages run at once, each in a process of its own.
	lock := flock.New(filepath.Join(folder, ".install.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	wanted, err := os.ReadFile(filepath.Join(folder, "package-lock.json"))
	if err != nil {
		return err
	}
	stamp := filepath.Join(folder, "node_modules", ".installed")
	if installed, err := os.ReadFile(stamp); err == nil && bytes.Equal(installed, wanted) {
		return nil
	}
	if _, err := command(folder, nil, "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"); err != nil {
		return err
	}
	return os.WriteFile(stamp, wanted, 0o644)
}

func command(folder string, input []byte, name string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = folder, bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %s", name, err, stderr.Bytes())
	}
	return output, nil
}
