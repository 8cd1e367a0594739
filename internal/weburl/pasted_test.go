package weburl

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPastedTarget(t *testing.T) {
	for pasted, want := range map[string]string{
		"https://www.park.example/preise?utm_source=mail&utm_medium=x": "park.example/preise",
		"park.example/p?UTM_Source=a&id=5&fbclid=b,":                   "park.example/p?id=5",
		"park.example/preise/?_gl=1*abc*_ga*MTI.":                      "park.example/preise/",
		"https://park.example/?gclid=1":                                "park.example",
		"park.example/preise,":                                         "park.example/preise",
		"(https://park.example/preise/).":                              "park.example/preise/",
		"„park.example/preise“;":                                       "park.example/preise",
		"« park.example/preise »":                                      "park.example/preise",
		"<https://park.example/a.html>,":                               "park.example/a.html",
		"[our prices](https://park.example/preise)":                    "park.example/preise",
		"park.example/preise/?":                                        "park.example/preise/",
		"(park.example/Zoo_(Basel))":                                   "park.example/Zoo_(Basel)",
		"park.example!":                                                "park.example",
		"[park.example]":                                               "park.example",
		"park.example/suche?*":                                         "park.example/suche?",
		"https://park.example/?":                                       "park.example/?",
		"([::1]:80/a)":                                                 "[::1]/a",
		"2001:db8::":                                                   "2001:db8::",
	} {
		target, err := PastedTarget(pasted)
		require.NoError(t, err, pasted)
		require.Equal(t, want, target.String(), pasted)
	}
	_, err := PastedTarget("(info@park.example),")
	require.ErrorIs(t, err, ErrEmail)
	for pasted, want := range map[string]string{"/a?utm_source=x": "/a", "/a/,": "/a/", "/,": "/,", "/?": "/?", "/": ""} {
		path, err := PastedPath(pasted)
		require.NoError(t, err)
		require.Equal(t, want, path, pasted)
	}
}

func TestAStoredTargetIsReadToTheLetter(t *testing.T) {
	for _, text := range []string{"park.example/a,", "park.example/?utm_source=x"} {
		target, err := ParseTarget(text)
		require.NoError(t, err)
		require.Equal(t, text, target.String())
		require.True(t, target.Covers(MustParse("https://"+text)))
		require.False(t, target.Covers(MustParse("https://park.example/a")))
	}
}

func TestTrackingParametersDoNotGetRoundATarget(t *testing.T) {
	target := Target{"park.example", "/p?id=5"}
	require.True(t, target.Covers(MustParse("https://park.example/p?utm_source=x&id=5")))
	require.False(t, target.Covers(MustParse("https://park.example/p?utm_source=x&id=6")))
}

func TestTargetIncludes(t *testing.T) {
	for _, c := range []struct {
		wide, narrow Target
		want         bool
	}{
		{Target{"park.example", ""}, Target{"shop.park.example", "/robots.txt"}, true},
		{Target{"park.example", "/a"}, Target{"park.example", "/A/b"}, true},
		{Target{"park.example", "/a/"}, Target{"park.example", "/a"}, false},
		{Target{"park.example", "/a"}, Target{"park.example", ""}, false},
		{Target{"park.example", "/ro"}, Target{"park.example", "/robots.txt"}, false},
		{Target{"shop.park.example", ""}, Target{"park.example", ""}, false},
		{Target{"park.example", ""}, Target{"skatepark.example", ""}, false},
	} {
		require.Equal(t, c.want, c.wide.Includes(c.narrow), c)
	}
}

func TestOnlyLettersAreUnescaped(t *testing.T) {
	require.Equal(t, "zürich.example/über-uns/", Target{"xn--zrich-kva.example", "/%C3%BCber-uns/"}.Readable())
	for _, path := range []string{"/a%20b%2F", "/%E2%80%AEfdp", "/%FCber", "/%C2%A0", "/%C2%9B"} {
		require.Equal(t, path, ReadablePath(path))
	}
}
