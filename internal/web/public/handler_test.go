package public

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/botauth"
	"github.com/galateo-crawler/galateo/internal/botauth/botauthtest"
	"github.com/galateo-crawler/galateo/internal/profile"
)

// fixture is a handler whose profile and keys a test may change.
type fixture struct {
	handler http.Handler
	profile profile.Profile
	loadErr error
	loads   int
	keyFile string
	keys    *botauth.Keyring
}

func setup(t *testing.T) *fixture {
	f := &fixture{profile: fullProfile()}
	f.keyFile, f.keys = newKeys(t, 2)
	f.handler = Handler(func(ctx context.Context) (profile.Profile, error) {
		f.loads++
		return f.profile, errors.Join(f.loadErr, ctx.Err())
	}, f.keyFile)
	return f
}

func (f *fixture) serve(r *http.Request) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	f.handler.ServeHTTP(response, r)
	return response
}

func (f *fixture) get(target string) *httptest.ResponseRecorder {
	return f.serve(httptest.NewRequest(http.MethodGet, target, nil))
}

func TestOnlyThreePathsAndTwoMethods(t *testing.T) {
	f := setup(t)
	require.Equal(t, "/bot?lang=de", f.get("/bot/?lang=de").Header().Get("Location"))
	for _, path := range []string{"/", "/bot/x", "/bot/../bot", "/metrics", "/debug/pprof/", "/keys.json", botauth.DirectoryPath + "/"} {
		require.Equal(t, http.StatusNotFound, f.get(path).Code, path)
	}
	for path := range routes {
		require.Equal(t, http.StatusMethodNotAllowed, f.serve(httptest.NewRequest(http.MethodPost, path, nil)).Code)
	}
	require.Zero(t, f.loads)
	for path, mediaType := range map[string]string{
		pagePath:              "text/html; charset=utf-8",
		addressesPath:         "application/jafar+json",
		botauth.DirectoryPath: "application/http-message-signatures-directory+json",
	} {
		for _, method := range []string{http.MethodGet, http.MethodHead} {
			response := f.serve(httptest.NewRequest(method, path, nil))
			require.Equal(t, http.StatusOK, response.Code)
			require.Equal(t, mediaType, response.Header().Get("Content-Type"))
			require.Equal(t, "nosniff", response.Header().Get("X-Content-Type-Options"))
		}
	}
	require.Contains(t, f.get(addressesPath).Body.String(), `{"ipv4Prefix":"192.0.2.7/32"}`)
}

func TestPolicyAdmitsThePagesStyle(t *testing.T) {
	response := setup(t).get(pagePath)
	page, err := goquery.NewDocumentFromReader(response.Body)
	require.NoError(t, err)
	sum := sha256.Sum256([]byte(page.Find("style").Text()))
	require.Contains(t, response.Header().Get("Content-Security-Policy"), "default-src 'none'; style-src 'sha256-"+base64.StdEncoding.EncodeToString(sum[:])+"'")
	require.Subset(t, links(page.Selection), []string{"?lang=it", addressesPath})
}

func TestDirectoryIsSignedForTheAgentAlone(t *testing.T) {
	const own, foreign = agentURL + botauth.DirectoryPath, "https://other.example" + botauth.DirectoryPath
	response := setup(t).get(foreign)
	require.NoError(t, botauthtest.VerifyDirectory(t, response.Body.Bytes(), own, response.Header()))
	require.ErrorContains(t, botauthtest.VerifyDirectory(t, response.Body.Bytes(), foreign, response.Header()), "invalid signature")
}

func TestLanguageChoice(t *testing.T) {
	f := setup(t)
	for _, c := range []struct{ query, accept, want string }{
		{"", "", "en"},
		{"", "de-CH,de;q=0.9,en;q=0.8", "de"},
		{"", "rm, en;q=0.2, it;q=0.7", "it"},
		{"", "fr;q=0, ja", "en"},
		{"", strings.Repeat("-", 1<<16), "en"},
		{"?lang=FR", "de", "fr"},
		{"?lang=%3Cscript%3E", "it", "it"},
	} {
		r := httptest.NewRequest(http.MethodGet, pagePath+c.query, nil)
		r.Header.Set("Accept-Language", c.accept)
		response := f.serve(r)
		require.Equal(t, c.want, response.Header().Get("Content-Language"))
		require.Equal(t, "Accept-Language", response.Header().Get("Vary"))
		require.Contains(t, response.Body.String(), translations[c.want]["stop_heading"])
	}
}

func TestChangesShowWithinASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := setup(t)
		var flood sync.WaitGroup
		for range 50 {
			flood.Go(func() { f.get(pagePath) })
		}
		flood.Wait()
		require.Equal(t, 1, f.loads)

		old, next := f.keys.List()[0].Thumbprint, f.keys.List()[1].Thumbprint
		require.NoError(t, botauth.Use(f.keyFile, next))
		require.NoError(t, botauth.Retire(f.keyFile, old))
		time.Sleep(cacheTime)
		for _, path := range []string{pagePath, botauth.DirectoryPath} {
			require.Contains(t, f.get(path).Body.String(), next)
			require.NotContains(t, f.get(path).Body.String(), old)
		}

		f.profile = profile.Default()
		time.Sleep(cacheTime)
		require.Contains(t, f.get(pagePath).Body.String(), profile.DefaultToken)
		require.Equal(t, http.StatusNotFound, f.get(botauth.DirectoryPath).Code)
		require.Equal(t, http.StatusNotFound, f.get(addressesPath).Code)
	})
}

func TestOutages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := setup(t)
		unavailable := func(path string) {
			response := f.get(path)
			require.Equal(t, http.StatusServiceUnavailable, response.Code)
			require.Equal(t, "Service Unavailable\n", response.Body.String())
		}
		f.loadErr = errors.New("database is down")
		for path := range routes {
			unavailable(path)
		}
		require.Equal(t, 1, f.loads, "a failure is cached too")

		f.loadErr = nil
		time.Sleep(cacheTime)
		gone, cancel := context.WithCancel(t.Context())
		cancel()
		f.serve(httptest.NewRequestWithContext(gone, http.MethodGet, pagePath, nil))
		require.Equal(t, http.StatusOK, f.get(pagePath).Code, "a client that hung up spoils nothing")

		f.loadErr = errors.New("database is down again")
		time.Sleep(cacheTime)
		require.Equal(t, http.StatusOK, f.get(botauth.DirectoryPath).Code)

		require.NoError(t, os.Remove(f.keyFile))
		time.Sleep(cacheTime)
		unavailable(botauth.DirectoryPath)
		require.Equal(t, http.StatusOK, f.get(pagePath).Code)
	})
}
