package e2e

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/testsite"
)

// Each workflow that a worker keeps in memory has a goroutine.
func TestIdleHostsLeaveTheWorkersMemory(t *testing.T) {
	const hosts = 600
	b := newBot(t)
	console := servedAt(b.worker("--slots", "10", "--console", "127.0.0.1:0"), "serving the console")
	goroutines := func() int {
		_, metrics := servedPage(t, console+"/metrics")
		n, err := strconv.Atoi(regexp.MustCompile(`\ngo_goroutines (\d+)`).FindStringSubmatch(metrics)[1])
		require.NoError(t, err)
		return n
	}
	crawlNewHosts := func(n int) {
		var seeds []string
		for range n {
			site := testsite.New(t)
			site.Serve("/", testsite.Page("Park"))
			seeds = append(seeds, site.URL("/"))
		}
		require.Len(t, b.run(crawlArgs(seeds...)...).rows(), n)
	}
	crawlNewHosts(1)
	before := goroutines()
	crawlNewHosts(hosts)
	require.Less(t, goroutines()-before, hosts*3/4)
}
