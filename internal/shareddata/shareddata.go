// Package shareddata finds the public test data, which lives outside the
// repository because it is other people's material.
package shareddata

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Path returns the path of a file or folder under ../shared, the folder beside
// the checkout. Where it is absent the test skips, or fails under CI=true.
func Path(tb testing.TB, elem ...string) string {
	tb.Helper()
	_, thisFile, _, _ := runtime.Caller(0)
	path := filepath.Join(filepath.Dir(thisFile), "..", "..", "..", "shared", filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil {
		Missing(tb, "public test data: "+err.Error())
	}
	return path
}

// Missing skips a test that lacks something from outside the repository, and
// fails it under CI=true, where nothing may go untested.
func Missing(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("CI") == "true" {
		tb.Fatalf("missing %s", what)
	}
	tb.Skipf("missing %s", what)
}
