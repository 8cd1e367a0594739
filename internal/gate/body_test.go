package gate

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/document"
)

func TestBytesGoesOnWhereItStopped(t *testing.T) {
	page := strings.Repeat("<p>0123456789", 10_000)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(page))
	require.NoError(t, w.Close())
	for missing, wantErr := range map[int]error{0: nil, 4: io.ErrUnexpectedEOF} {
		c := &Capture{raw: bytes.NewBuffer(packed.Bytes()[:packed.Len()-missing]), limit: 1 << 20}
		c.Header = http.Header{"Content-Encoding": {"gzip"}}
		for _, limit := range []int{10, 50_000, len(page), 1 << 20, 10, len(page)} {
			body, err := c.Bytes(limit)
			assert.Equal(t, page[:min(len(page), limit+1)], string(body))
			if limit < len(page) {
				require.ErrorIs(t, err, document.ErrTooLarge)
			} else {
				require.ErrorIs(t, err, wantErr)
			}
		}
		c.Release()
	}
}
