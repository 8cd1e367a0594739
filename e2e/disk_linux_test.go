package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// A file size limit of zero fails every write as a full disk does, and needs no
// right to mount one.
func TestAFullDiskStopsTheCrawlAndLosesNothing(t *testing.T) {
	t.Parallel()
	b, site := newBot(t), endlessSite(t)
	asked, release := holdAnswer(t, site, 2)
	crawl := b.start("starter", chainCrawl(site, 5)...)
	asked()
	require.NoError(t, unix.Prlimit(crawl.cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{}, nil))
	release()
	require.Equal(t, 1, crawl.wait())
	require.Contains(t, crawl.stderr.String(), "the disk is full")
	require.NotContains(t, site.Paths(), "/3", "no request goes unrecorded")
	requireChain(t, b.start("starter", chainCrawl(site, 5)...), site, 5)
}
