package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/testsite"
)

func TestAProviderThatLeavesTheProfileCanBeForgotten(t *testing.T) {
	t.Parallel()
	b, site := newBot(t), testsite.New(t)
	site.Serve("/", pricePage("M=20"))
	site.Serve("/tv", pricePage("TV=30"))
	entry := b.file("bot.toml", fmt.Sprintf("[[site]]\nname = 'plans'\nseeds = [%q, %q]\n", site.URL("/"), site.URL("/tv")))
	b.run(crawlArgs("--profile", entry)...)
	site.Handle("/tv", http.NotFound)
	require.Contains(t, b.run(crawlArgs()...).stderr.String(), "has lost 1 verified offer")
	b.exits(1, "status", "--check")
	b.run("offers", "dismiss", site.Host, "--by", "ops")
	b.run("status", "--check")

	require.Contains(t, b.run("forget", site.Host, "--dry-run").stderr.String(), "The next crawl brings it back")
	require.Contains(t, b.run("profile", "apply", b.file("empty.toml", "")).stderr.String(), "starter forget "+site.Host)
	b.exits(2, "forget", site.Host)
	b.exits(1, "forget", "unknown.example", "--by", "ops", "--reason", "a typo")
	require.Len(t, b.run("offers").rows(), 1)
	require.Contains(t, b.run("forget", site.Host, "--by", "ops", "--reason", "no longer compared").stdout.String(), "Erased 1 record and 1 offer")
	require.Empty(t, b.run("offers", "--all").rows())
	require.Empty(t, b.run("optout", "list").rows())
	require.Contains(t, b.run("changes").column("reason"), "forgotten")
}
