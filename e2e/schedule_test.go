package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/pgtest"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

func TestSchedulesRepeatWithoutOverlapAndOutliveTemporal(t *testing.T) {
	t.Parallel()
	temporal := newOutsideTemporal(t)
	b := temporal.bot(pgtest.Database(t))
	worker, often, seldom := b.worker(), endlessSite(t), endlessSite(t)
	// A run of the first site takes longer than its interval.
	b.run("crawl", "--allow-private", "--pace", "400ms", "--depth", "1", "--every", "1h", "--profile", b.file("bot.toml", fmt.Sprintf(
		"[[site]]\nname = 'often'\nseeds = [%q]\nevery = '1s'\n[[site]]\nname = 'seldom'\nseeds = [%q]\n", often.URL("/0"), seldom.URL("/0"))))
	awaitRuns := func(n int) {
		n += timesRequested(often, "/1")
		eventually(t, "the schedule runs", func() bool { return timesRequested(often, "/1") >= n })
	}
	awaitRuns(2)
	eventually(t, "the other schedule has run", func() bool { return timesRequested(seldom, "/1") == 1 })
	require.Len(t, b.statusOf("schedule"), 2)

	temporal.wipe()
	temporal.start()
	awaitRuns(3)
	require.Equal(t, 1, timesRequested(seldom, "/1"))
	var overlaps int
	require.NoError(t, b.database().QueryRow(`SELECT count(*) FROM crawls a JOIN crawls b ON a.schedule = b.schedule AND a.id <> b.id
		AND a.started_at <= b.started_at AND b.started_at < a.ended_at`).Scan(&overlaps))
	require.Zero(t, overlaps)

	worker.signal(syscall.SIGTERM)
	require.Zero(t, worker.wait())
	var check *process
	eventually(t, "a run is missed", func() bool {
		time.Sleep(time.Second)
		check = b.start("starter", "status", "--check")
		return check.wait() == 1
	})
	require.Contains(t, check.column("state"), "missed")

	for _, schedule := range b.statusOf("schedule") {
		b.run("cancel", schedule.Get("id").String())
	}
	paths := often.Paths()
	b.worker()
	require.Empty(t, b.statusOf("schedule"))
	time.Sleep(2 * time.Second)
	require.Equal(t, paths, often.Paths())
	b.run("status", "--check")
}

func TestEveryStaysInTheForegroundWithoutAWorker(t *testing.T) {
	t.Parallel()
	b, site := newBot(t), testsite.New(t)
	site.Serve("/", testsite.Page("Home"))
	repeat := func(every string, runs int) *process {
		p := b.start("starter", crawlArgs(site.URL("/"), "--every", every)...)
		eventually(t, "the runs are printed", func() bool { return strings.Count(p.stdout.String(), "\n") >= runs })
		return p
	}
	cancel := func() { b.run("cancel", b.statusOf("schedule")[0].Get("id").String()) }
	interrupt := func(p *process) {
		p.signal(syscall.SIGINT)
		require.Zero(t, p.wait())
	}

	interrupt(repeat("24h", 1))
	cancel()
	interrupt(repeat("24h", 1))

	last := repeat("1s", 3)
	cancel()
	require.Zero(t, last.wait())
}
