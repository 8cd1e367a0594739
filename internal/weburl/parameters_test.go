package weburl

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWithoutTracking(t *testing.T) {
	for path, want := range map[string]string{
		"/p?utm_source=a&UTM_Medium=b":                "/p",
		"/p?b=2&gclid=x&a=1":                          "/p?b=2&a=1",
		"/p;jsessionid=A1.node?id=7":                  "/p?id=7",
		"/a;v=1;JSESSIONID=A1/b":                      "/a;v=1/b",
		"/a/..;jsessionid=1/b":                        "/b",
		"/p?sid=0123456789abcdef0123456789abcdef&x=1": "/p?x=1",
		"/p?visit=1&Aff_id=2":                         "/p",
		"/p?sid=7":                                    "",
		"/p?":                                         "",
		"/a=b?":                                       "",
		"/utm_source=a":                               "",
		"/p?q=utm_source&&gclid_=1":                   "",
		"/p?back=/a;jsessionid=1":                     "",
	} {
		got := MustParse("https://shop.example"+path).WithoutTracking("Visit", "aff_*")
		require.Equal(t, MustParse("https://shop.example"+cmp.Or(want, path)), got)
	}
}
