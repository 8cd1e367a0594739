// Package botauthtest checks signatures with an independent verifier,
// Cloudflare's npm package web-bot-auth. It needs Node.js 20 and npm.
package botauthtest

import (
	"errors"
	"net/http"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/galateo-crawler/galateo/internal/npmtest"
)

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

func run(tb testing.TB, m message) error {
	tb.Helper()
	_, thisFile, _, _ := runtime.Caller(0)
	var verdict struct{ Error string }
	npmtest.Run(tb, filepath.Join(filepath.Dir(thisFile), "verify.mjs"), m, &verdict)
	if verdict.Error != "" {
		return errors.New(verdict.Error)
	}
	return nil
}
