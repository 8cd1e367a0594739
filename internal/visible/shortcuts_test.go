package visible

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCutAtAgreesWithCut(t *testing.T) {
	random, parts := rand.New(rand.NewPCG(1, 2)), []string{"r", "i", "c", "e", "ric", "ice"} //nolint:gosec // test data
	for range 2000 {
		source := []byte{}
		for range random.IntN(8) {
			source = append(source, parts[random.IntN(len(parts))]...)
		}
		before, after, found := bytes.Cut(source, []byte("rice"))
		gotBefore, gotAfter, gotFound := cutAt(source, "rice", 'c')
		require.Equal(t, []any{before, after, found}, []any{gotBefore, gotAfter, gotFound}, "%s", source)
	}
}

func TestReleasedPageLeavesNothingToTheNext(t *testing.T) {
	first := Read([]byte(`<p class=old-price hidden>CHF 10.00</p>`))
	require.Equal(t, Struck|Hidden, first.Marks(1))
	text, names := first.Text, first.Names(1)
	first.Release()

	next := Read([]byte(`<p>EUR 20.00</p><noscript><p>Turn scripts on</p></noscript>`))
	assert.Zero(t, next.Marks(1))
	assert.Len(t, next.Amounts, 1)
	assert.Equal(t, len("EUR 20.00\n"), next.ScriptedLength())
	assert.Equal(t, []string{"CHF 10.00", " old price "}, []string{text, names})
}
