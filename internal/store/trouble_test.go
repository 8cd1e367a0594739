package store_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/store"
)

func TestAGuestIsNoLongerFailedOnceItsWorkIsDone(t *testing.T) {
	w := newWriters(t, openSQLite(t))
	require.NoError(t, w.store.AwaitMeans(t.Context(), home(0).Host(), w.crawl, errors.New("the proxy is down")))
	failedHosts := func() []store.FailedHost {
		attention, err := w.store.Attention(t.Context(), "")
		require.NoError(t, err)
		return attention.FailedHosts
	}
	require.Len(t, failedHosts(), 1)
	require.NoError(t, w.update(0, func(t *store.Tx, share store.Share) {
		share.Scope.Guest = true
		t.CloseShare(share)
	}))
	require.Empty(t, failedHosts())
}
