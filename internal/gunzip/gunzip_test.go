package gunzip

import (
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

func packed(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}

func TestReader(t *testing.T) {
	var r Reader
	read := func(stream string) (string, error) {
		require.NoError(t, r.Reset(iotest.HalfReader(strings.NewReader(stream))))
		text, err := io.ReadAll(&r)
		return string(text), err
	}
	for _, tail := range []string{"", "\n", "<!-- served from the cache -->", strings.Repeat("\x00", 100)} {
		text, err := read(packed("one ") + packed("") + packed("two") + tail)
		require.NoError(t, err)
		require.Equal(t, "one two", text)
	}
	second := packed("two")
	_, err := read(packed("one") + second[:len(second)-9])
	require.ErrorIs(t, err, io.ErrUnexpectedEOF, "a member that breaks off is no tail")
	require.Error(t, r.Reset(strings.NewReader("plain text, and no gzip")))
}
