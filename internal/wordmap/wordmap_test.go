package wordmap

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAgreesWithPlainMap(t *testing.T) {
	random, parts := rand.New(rand.NewPCG(1, 2)), []string{"a", "Z", "z", "Ä", "ä", "İ", "@", "[", "\xff", "elevenbytes"} //nolint:gosec // test data
	word := func() (word string) {
		for range random.IntN(6) {
			word += parts[random.IntN(len(parts))]
		}
		return word
	}
	plain := map[string]int{}
	for i := range 2000 {
		plain[strings.ToLower(word())] = i + 1
	}
	m := New(plain)
	for range 20_000 {
		w := word()
		require.Equal(t, plain[w], m.Get(w), w)
		require.Equal(t, plain[strings.ToLower(w)], m.GetLower(w), w)
	}
}

func TestFlagsOfSeveralLists(t *testing.T) {
	m := Flags(map[uint8]string{1: "was old", 4: "old\n\tlist"})
	assert.Equal(t, []uint8{1, 5, 4, 0}, []uint8{m.Get("was"), m.Get("old"), m.Get("list"), m.Get("new")})
}
