package e2e

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/botauth"
	"github.com/galateo-crawler/galateo/internal/botauth/botauthtest"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

// siteOverTLS returns a site that is reached over HTTPS, and the variable that
// makes a bot trust its certificate.
func siteOverTLS(t *testing.T, b *bot) (site *testsite.Site, trust string) {
	site = testsite.On(t, "127.0.0.1")
	server := httptest.NewTLSServer(site)
	t.Cleanup(server.Close)
	site.Origin = server.URL
	site.Serve("/", testsite.Page("Secure"))
	return site, "SSL_CERT_FILE=" + b.file("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
}

func TestEveryRequestIsSignedAndLeavesFromThePinnedAddress(t *testing.T) {
	t.Parallel()
	b := newBot(t)
	secure, trust := siteOverTLS(t, b)
	plain := testsite.New(t)
	plain.Handle("/", testsite.Answer(301, "", "Location: "+secure.URL("/moved?a=ü")))
	b = b.with(trust, "GALATEO_PROFILE="+b.file("bot.toml", "[signing]\nagent_url = 'https://bot.example'\n[network]\nsource_addresses = ['127.0.0.77']"))
	crawl := crawlArgs(plain.URL("/"), secure.URL("/"))

	require.Contains(t, b.exits(1, crawl...).stderr.String(), "keys new")
	b.exits(1, "check", "--allow-private", plain.URL("/"))
	require.Empty(t, plain.Log())

	old, current := b.run("keys", "new").column("thumbprint")[0], b.run("keys", "new").column("thumbprint")[0]
	b.run("keys", "use", current)
	require.ElementsMatch(t, []string{"active", "retired"}, b.run("keys", "retire", old).column("state"))
	for _, format := range []string{"html", "markdown"} {
		page := strings.ReplaceAll(b.run("botpage", "--lang", "de", "--format", format).stdout.String(), `\`, "")
		require.Contains(t, page, current)
		require.NotContains(t, page, old)
	}

	b.run(crawl...)
	require.Equal(t, afterRuleFiles("/"), plain.Paths())
	require.ElementsMatch(t, oneCrawlOf("/", "/moved?a=%C3%BC"), secure.Paths())
	keyFile := filepath.Join(b.dir, "keys.json")
	keys, err := botauth.Load(keyFile)
	require.NoError(t, err)
	signer, err := botauth.NewSigner(keys, profile.Signing{AgentURL: "https://bot.example", Form: profile.CloudflareForm})
	require.NoError(t, err)
	directory, err := signer.Directory(time.Now())
	require.NoError(t, err)

	require.NoError(t, os.WriteFile(keyFile, []byte("damaged"), 0o600))
	b.exits(1, crawl...)
	require.Len(t, plain.Log(), 3)

	for _, site := range []*testsite.Site{plain, secure} {
		for _, request := range site.Log() {
			require.True(t, strings.HasPrefix(request.Remote, "127.0.0.77:"), request.Remote)
			require.NoError(t, botauthtest.Verify(t, directory.Body, request.Method, site.URL(request.Path), request.Header), request.Path)
		}
	}
	require.Error(t, botauthtest.Verify(t, directory.Body, http.MethodGet, secure.URL(robotsPath), plain.Log()[0].Header))
}

func TestACertificateThatIsNotTrustedClosesTheOrigin(t *testing.T) {
	t.Parallel()
	b := newBot(t)
	site, _ := siteOverTLS(t, b)
	answer := b.run("check", "--allow-private", site.URL("/")).rows()[0]
	require.Equal(t, "robots_unreachable", answer.Get("reason").String())
	require.Contains(t, answer.Get("detail").String(), "certificate")
	require.Empty(t, site.Log())
}
