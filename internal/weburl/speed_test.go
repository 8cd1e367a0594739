package weburl

import (
	"strconv"
	"strings"
	"testing"
)

// BenchmarkHostileLinks resolves as many links of one kind as a 10 MiB page holds.
func BenchmarkHostileLinks(b *testing.B) {
	var ideographs strings.Builder
	for r := range rune(2600) {
		ideographs.WriteRune(0x4e00 + r)
	}
	short, long := MustParse("https://example.ch/"), MustParse("https://example.ch/"+strings.Repeat("a", 8000))
	for _, c := range []struct {
		name string
		base URL
		link string
	}{
		{"user info", short, "//" + strings.Repeat("é@", 2600)},
		{"long name", short, "//" + ideographs.String()},
		{"name at the limit", short, "//" + ideographs.String()[:3*160]},
		{"short name", short, "//é"},
		{"path", short, "/" + strings.Repeat("é", 1300)},
		{"backslash", short, `\` + strings.Repeat("é", 1300)},
		{"long base", long, `\`},
		{"relative to a long base", MustParse(long.String() + "/"), "é"},
	} {
		b.Run(c.name, func(b *testing.B) {
			links := (10 << 20) / len("<a href=a123456>"+c.link)
			for b.Loop() {
				for i := range links {
					_, _ = c.base.Resolve(c.link + "a" + strconv.Itoa(i))
				}
			}
		})
	}
}
