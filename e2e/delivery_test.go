package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/testsite"
)

func TestAPriceIsProvedAndDelivered(t *testing.T) {
	t.Parallel()
	const token = "the token of the API"
	var heard transcript
	var down atomic.Bool
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusBadGateway)
		} else {
			_, _ = io.Copy(&heard, r.Body)
		}
	}))
	defer receiver.Close()
	b := newBot(t).with("HOOK=whsec_MDEyMzQ1Njc4OTAxMjM0NTY3ODkwMTIz", "GALATEO_API_TOKEN="+token)
	site := testsite.New(t)
	profile := b.file("bot.toml", fmt.Sprintf("[evidence]\npages = true\n[[webhook]]\nurl = %q\nsecret = '{env:HOOK}'\nkinds = ['offer']\n", receiver.URL))
	crawl := func(price string) {
		site.Serve("/", `<script type="application/ld+json">{"@context":"https://schema.org","@type":"Product","name":"Plan",
			"offers":{"@type":"Offer","priceCurrency":"CHF","price":"`+price+`"}}</script>`)
		b.run(crawlArgs(site.URL("/"), "--profile", profile)...)
	}

	crawl("10")
	require.Contains(t, heard.String(), "offer added, Plan, CHF 10.00")
	down.Store(true)
	crawl("11")
	require.Contains(t, b.exits(1, "status", "--check").column("state"), "failing")

	id, archive := b.run("offers").column("id")[0], filepath.Join(t.TempDir(), "proof.warc")
	require.Equal(t, []string{"10", "11"}, b.run("evidence", id, "--warc", archive).column("excerpt"))
	written, err := os.ReadFile(archive)
	require.NoError(t, err)
	require.Equal(t, 2, strings.Count(string(written), "WARC-Type: response"))
	require.Contains(t, b.exits(1, "evidence", id, "--at", "2020-01-01").stderr.String(), "had not been read")
	require.Contains(t, b.run("reextract", "--profile", profile).stderr.String(), "Read 1 kept page again: 0 changes")

	down.Store(false)
	worker := b.worker("--api", ":0")
	eventually(t, "the change arrives", func() bool { return strings.Contains(heard.String(), "CHF 10.00 → CHF 11.00") })
	eventually(t, "the webhook no longer fails", func() bool { return b.start("starter", "status", "--check").wait() == 0 })

	address := regexp.MustCompile(`serving the API" url=(\S+)`).FindStringSubmatch(worker.stderr.String())[1]
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address+"/v1/offers", nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.JSONEq(t, `{"items":[`+b.run("offers").rows()[0].Raw+`],"next":null}`, string(body))
}
