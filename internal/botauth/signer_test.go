package botauth

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/botauth/botauthtest"
	"github.com/galateo-crawler/galateo/internal/profile"
)

const agentURL = "https://bot.example"

func newSigner(tb testing.TB, ring *Keyring) *Signer {
	signer, err := NewSigner(ring, profile.Signing{AgentURL: agentURL})
	require.NoError(tb, err)
	return signer
}

func directoryOf(t *testing.T, signer *Signer) Document {
	directory, err := signer.Directory(time.Now())
	require.NoError(t, err)
	return directory
}

func signedRequest(t *testing.T, signer *Signer, url string, now time.Time) *http.Request {
	req, err := http.NewRequest(http.MethodGet, url, nil)
	require.NoError(t, err)
	require.NoError(t, signer.Sign(req, now))
	return req
}

func TestReceivedRequestsVerify(t *testing.T) {
	signer := newSigner(t, &Keyring{[]key{freshKey(t)}})
	received := make(chan *http.Request, 1)
	site := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { received <- r }))
	defer site.Close()
	for _, target := range []string{"", "/robots.txt?", "/a%20b/z%C3%BC/%2F?x=1&y=%3F?"} {
		req := signedRequest(t, signer, site.URL+target, time.Now().Add(-time.Hour))
		require.NoError(t, signer.Sign(req, time.Now()), "a retry signs afresh")
		response, err := site.Client().Do(req)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		r := <-received
		require.NoError(t, botauthtest.Verify(t, directoryOf(t, signer).Body, r.Method, "http://"+r.Host+r.RequestURI, r.Header), target)
	}
}

func TestChangedRequestsFail(t *testing.T) {
	signer := newSigner(t, &Keyring{[]key{freshKey(t)}})
	keys := []byte(asJSON(t, signer.keys.active().publicJWK()))
	const url = "https://site.example/a?b=1"
	header := signedRequest(t, signer, url, time.Now()).Header
	require.NoError(t, botauthtest.Verify(t, keys, http.MethodGet, url, header))

	for _, changed := range []string{"https://other.example/a?b=1", "https://site.example/x?b=1", "https://site.example/a?b=2"} {
		require.ErrorContains(t, botauthtest.Verify(t, keys, http.MethodGet, changed, header), "invalid signature")
	}
	require.ErrorContains(t, botauthtest.Verify(t, keys, http.MethodPost, url, header), "invalid signature")
	otherKeys := []byte(asJSON(t, freshKey(t).publicJWK()))
	require.ErrorContains(t, botauthtest.Verify(t, otherKeys, http.MethodGet, url, header), "keyid")
	header.Set("Signature-Agent", `"https://other.example"`)
	require.ErrorContains(t, botauthtest.Verify(t, keys, http.MethodGet, url, header), "invalid signature")
	old := signedRequest(t, signer, url, time.Now().Add(-2*time.Minute)).Header
	require.ErrorContains(t, botauthtest.Verify(t, keys, http.MethodGet, url, old), "expired")
	require.ErrorContains(t, botauthtest.Verify(t, keys, http.MethodGet, url, nil), "no Signature-Input")
}

func TestRequestComponents(t *testing.T) {
	for url, want := range map[string]string{
		"https://Example.COM:443":     "example.com GET /",
		"https://example.com:8443/?":  "example.com:8443 GET /",
		"http://example.com:443/a?b":  "example.com:443 GET /a ?b",
		"http://[2001:DB8::80]:80//a": "[2001:db8::80] GET //a",
		"https://zürich.example/zü":   "xn--zrich-kva.example GET /z%C3%BC",
	} {
		req, err := http.NewRequest(http.MethodGet, url, nil)
		require.NoError(t, err)
		covered, err := requestComponents(req)
		require.NoError(t, err)
		var values []string
		for _, c := range covered {
			values = append(values, c.value)
		}
		require.Equal(t, want, strings.Join(values, " "))
	}
}

func TestSignerRefusals(t *testing.T) {
	ring := &Keyring{[]key{freshKey(t)}}
	for signing, fault := range map[profile.Signing]string{
		{}:                                "agent_url",
		{AgentURL: "http://bot.example"}:  "agent_url",
		{AgentURL: agentURL, Form: "new"}: "form",
	} {
		_, err := NewSigner(ring, signing)
		require.ErrorContains(t, err, fault)
	}
	_, err := NewSigner(nil, profile.Signing{AgentURL: agentURL})
	require.ErrorContains(t, err, "active key")

	req := httptest.NewRequest(http.MethodGet, "https://site.example/?q=ü", nil)
	require.ErrorContains(t, newSigner(t, ring).Sign(req, time.Now()), `"@query" is not printable ASCII`)
	require.Empty(t, req.Header)
}

func TestAgentIsAnOrigin(t *testing.T) {
	origin, err := AgentOrigin(profile.Signing{AgentURL: "https://Bot.Example:443/bot?x#y"})
	require.NoError(t, err)
	require.Equal(t, agentURL, origin.String())
}

func TestDirectoryDuringRotation(t *testing.T) {
	path := filepath.Join(t.TempDir(), "keys.json")
	first, retired, last := addKey(t, path), addKey(t, path), addKey(t, path)
	require.NoError(t, Retire(path, retired.Thumbprint))
	require.NoError(t, Use(path, last.Thumbprint))
	signer := newSigner(t, load(t, path))
	require.Contains(t, signedRequest(t, signer, "https://site.example", time.Now()).Header.Get("Signature-Input"), last.Thumbprint)

	directory := directoryOf(t, signer)
	var set jwkSet
	require.NoError(t, json.Unmarshal(directory.Body, &set))
	require.Len(t, set.Keys, 2)
	require.Equal(t, []string{first.Thumbprint, last.Thumbprint}, []string{set.Keys[0].ID, set.Keys[1].ID})

	const url = agentURL + DirectoryPath
	require.NoError(t, botauthtest.VerifyDirectory(t, directory.Body, url, directory.Header))
	require.ErrorContains(t, botauthtest.VerifyDirectory(t, directory.Body, "https://other.example"+DirectoryPath, directory.Header), "invalid signature")
	changed := bytes.Replace(directory.Body, []byte(`"sig"`), []byte(`"enc"`), 1)
	require.ErrorContains(t, botauthtest.VerifyDirectory(t, changed, url, directory.Header), "digest")
}

func TestAddressList(t *testing.T) {
	prefixes := []netip.Prefix{netip.MustParsePrefix("192.0.2.7/32"), netip.MustParsePrefix("2001:db8::/48")}
	list, err := AddressList(prefixes, time.Date(2026, 4, 11, 0, 30, 0, 5, time.FixedZone("", 2*3600)))
	require.NoError(t, err)
	require.JSONEq(t, `{"creationTime":"2026-04-10T22:30:00Z","prefixes":[{"ipv4Prefix":"192.0.2.7/32"},{"ipv6Prefix":"2001:db8::/48"}]}`, string(list.Body))
}

func BenchmarkSign(b *testing.B) {
	signer := newSigner(b, &Keyring{[]key{freshKey(b)}})
	req := httptest.NewRequest(http.MethodGet, "https://site.example/tarife/mobile?page=2", nil)
	for b.Loop() {
		require.NoError(b, signer.Sign(req, time.Now()))
	}
}
