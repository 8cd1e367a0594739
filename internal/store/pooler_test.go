package store_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/pgtest"
	"github.com/galateo-crawler/galateo/internal/store"
)

func TestAFrozenWriterLosesItsLocksBehindPgBouncer(t *testing.T) {
	for _, mode := range []string{"session", "transaction"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			s, err := store.OpenPostgres(t.Context(), pgtest.Bouncer(t, mode), true)
			require.NoError(t, err)
			defer s.Close()
			w := newWriters(t, s)
			locked, thaw, result := make(chan struct{}), make(chan struct{}), make(chan error)
			go func() { result <- s.FreezeOn(t.Context(), home(0).Host(), locked, thaw) }()
			<-locked
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			atOnce(func(i int) { assert.True(t, w.admitted(ctx, i)) })
			close(thaw)
			require.Error(t, <-result)
		})
	}
}
