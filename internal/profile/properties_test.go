package profile

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestANewProfileNamesOnlyProperties(t *testing.T) {
	const site = "[[site]]\nseeds = [\"https://alp.example/\"]\n"
	for text, key := range map[string]string{
		site + "[[site.rule]]\nname = \"plans\"\nfields.prise = \".price\"\n":                                      "site[1].rule[1].fields.prise",
		"[[site]]\n[site.interface]\nurl = \"https://alp.example/api\"\nformat = \"json\"\nfields.prise = \"p\"\n": "site[1].interface.fields.prise",
	} {
		_, err := Parse([]byte(text))
		require.NoError(t, err, "a stored profile must still open")
		_, err = ParseNew([]byte(text))
		var fault *Error
		require.ErrorAs(t, err, &fault)
		require.Equal(t, key, fault.Key)
		require.Equal(t, 5, fault.Line)
		require.ErrorContains(t, err, `"prise" is no schema.org property; did you mean "price"?`)
	}
}

func TestTheExamplesNameOnlyProperties(t *testing.T) {
	paths, err := filepath.Glob("../../examples/*.toml")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		_, err := Load(path)
		require.NoError(t, err, path)
	}
}
