package secret

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

func TestFillAndHide(t *testing.T) {
	t.Setenv("KEY", "a/b+c d=\n")
	t.Setenv("OTHER", "not asked for")
	address := weburl.MustParse("https://a.example/{env:KEY}?k={env:KEY}").PathQuery()
	v, err := Load(address)
	require.NoError(t, err)
	assert.Equal(t, "/a%2Fb%2Bc%20d%3D?k=a%2Fb%2Bc%20d%3D", v.FillURL(address))
	assert.Equal(t, "Bearer a/b+c d= {env:OTHER}", v.Fill("Bearer {env:KEY} {env:OTHER}"))
	for _, echo := range []string{"a/b+c d=", `a\/b+c d=`, "a%2Fb%2Bc+d%3D", "a%2fb%2bc%20d%3d"} {
		assert.Equal(t, "<{env:KEY}>", v.Hide("<"+echo+">"))
	}
	assert.Empty(t, fmt.Sprintf("%v%+v", v, &v))
}

func TestRefusals(t *testing.T) {
	for value, want := range map[string]string{"": "KEY is not set", "42": "at least 6", "two\r\nlines": "printable"} {
		t.Setenv("KEY", value)
		_, err := Load("{env:KEY}")
		assert.ErrorContains(t, err, want)
	}
	assert.ErrorContains(t, Check("{env:PARK-KEY}"), "{env:NAME}")
	assert.ErrorContains(t, Check("{env:GALATEO_DATABASE_URL}"), "own settings")
	assert.NoError(t, Check("Bearer {env:PARK_KEY}"))
}
