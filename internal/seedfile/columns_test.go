package seedfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

func TestOtherColumnsGoByTheirHeadings(t *testing.T) {
	found := map[string]map[string]string{}
	seeds, bad, err := ReadColumns(strings.NewReader("Our parks\nID;URL;Name\n007;a.example;\"See; land\";stray\n;b.example;\n8;a.example;again\n"),
		func(seed weburl.URL, columns map[string]string) { found[seed.String()] = columns })
	require.NoError(t, err)
	require.Empty(t, bad)
	require.Len(t, seeds, 2)
	require.Equal(t, map[string]map[string]string{"https://a.example/": {"ID": "007", "Name": "See; land"}}, found)
}
