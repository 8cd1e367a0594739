package testsite

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyTheGivenNamesResolve(t *testing.T) {
	site := New(t)
	resolver := Names{"www.park.example": site}.Resolver()
	addresses, err := resolver.LookupHost(t.Context(), "www.park.example")
	require.NoError(t, err)
	require.Equal(t, []string{site.Host}, addresses)
	_, err = resolver.LookupHost(t.Context(), "park.example")
	require.ErrorContains(t, err, "no such host")
}
