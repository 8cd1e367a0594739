package excerpt

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOf(t *testing.T) {
	require.Equal(t, "Zürich", Of("Zürich", 7))
	require.Equal(t, "Z…", Of("Zürich", 2))
	require.Equal(t, "a b [0m\uFFFD", Of("a\x00b\x1b[0m\xff", 20))
}
