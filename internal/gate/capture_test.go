package gate

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/document"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/reason"
)

func TestALargeBodyWaitsForRoomAndItsSiteIsNotBlamed(t *testing.T) {
	const limit = document.MaxPageSize
	read := func(ctx context.Context, size int) (*Capture, error) {
		r, body := &Capture{}, io.NopCloser(strings.NewReader(strings.Repeat("a", size)))
		_, err := r.read(ctx, &http.Response{StatusCode: http.StatusOK, ContentLength: -1, Body: body}, frontier.Item{Kind: frontier.HTMLPage})
		return r, err
	}
	for _, size := range []int{smallBody, smallBody + 1, limit, limit + 1} {
		r, err := read(t.Context(), size)
		require.NoError(t, err)
		body, err := r.Bytes(limit)
		require.Equal(t, size, len(body))
		require.Equal(t, size > limit, err != nil)
		r.Release()
	}

	require.True(t, largeBodies.TryAcquire(largeRoom), "all room was given back")
	defer largeBodies.Release(largeRoom)
	over, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := read(over, limit)
	require.Equal(t, reason.Interrupted, failure(t.Context(), err))
}
