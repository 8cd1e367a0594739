package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
)

func TestAGuestIsNoLongerFailedOnceItsWorkIsDone(t *testing.T) {
	w := newWriters(t, openSQLite(t))
	cause := store.Decision{Host: home(0).Host(), Crawl: w.crawl, Reason: reason.CannotSend, Detail: "the proxy is down"}
	require.NoError(t, w.store.Hosts.WaitForEgress(t.Context(), cause, politeness.Wait{For: time.Second}))
	failedHosts := func() []app.FailedHost {
		attention, err := app.NeedsAttention(t.Context(), w.store, "", "")
		require.NoError(t, err)
		return attention.FailedHosts
	}
	require.Len(t, failedHosts(), 1)
	settled := []store.Settled{{Item: frontier.Item{URL: home(0), Kind: frontier.HTMLPage}, Outcome: reason.Gone}}
	for _, advance := range []store.Advance{{Settled: settled}, {Close: true, HostCrawl: frontier.HostCrawl{Scope: frontier.Scope{Guest: true}}}} {
		_, err := w.commit(0, store.Commit{Advance: advance})
		require.NoError(t, err)
	}
	require.Empty(t, failedHosts())
}
