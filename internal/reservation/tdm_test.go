package reservation

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

// judgeFile expands each location→value to a rule.
func judgeFile(short, path string) Verdict {
	body := regexp.MustCompile(`([^\s\[]+)→([^,\]]+)`).ReplaceAllString(short, `{"location":"$1","tdm-reservation":$2}`)
	return ParseFile([]byte(body)).Judge(weburl.MustParse("https://example.ch" + path))
}

func TestFile(t *testing.T) {
	for _, c := range []struct {
		file, path string
		want       bool
	}{
		{"[/→1, /open/→0]", "/open/a", true},
		{"[/open/→0, /→1]", "/open/a", false},
		{"[/open/→0, /→1]", "/a", true},
		{"[/→0, /paid/→1]", "/paid/a", true},
		{"[/→0, /paid/→1, /paid/free→0]", "/paid/free", false},
		{"[/a→0, /a→1]", "/a", true},
		{"[/img/*.jpg→1]", "/img/a/b.jpg", true},
		{"[/a/→1]", "/A/x", false},
		{"[/%61%24$→1]", "/a$", true},
		{"[/*?print→1]", "/a?print", true},
		{"[/→2]", "/", false},
		{"[/→true]", "/", true},
		{`[/→"yes"]`, "/", true},
		{`[/→"1"]`, "/", true},
		{"[/→1.0]", "/", true},
		{`[{"location":"/a"}, {"tdm-reservation":0}, 7, null, /→1]`, "/a", true},
		{`[{"tdm-reservation":1}]`, "/", false},
		{"/→1", "/", true},
		{"\uFEFF[/→1]", "/", true},
		{"[/→1", "/", false},
		{"<html>", "/", false},
		{"", "/", false},
	} {
		require.Equal(t, c.want, judgeFile(c.file, c.path).Reserved, "%+v", c)
	}
}

func TestFileAndResponse(t *testing.T) {
	file := judgeFile(`[{"location":"/","tdm-reservation":1,"tdm-policy":"https://a.ch/p"}]`, "/a")
	require.Equal(t, Verdict{Reserved: true, Kind: TDM, Detail: "tdmrep.json location /: 1", Policy: "https://a.ch/p"}, file)
	for _, line := range []string{"tdm-reservation: 0", "tdm-reservation: 1", "tdm-reservation: 2", "ETag: x"} {
		v := judge(t, line, fooBot).And(file)
		require.True(t, v.Reserved, line)
		require.Equal(t, file.Policy, v.Policy)
	}
	require.True(t, judgeFile("[/→0]", "/").And(judge(t, "tdm-reservation: 1", fooBot)).Reserved)
}

func FuzzFile(f *testing.F) {
	f.Add([]byte(`[{"location":"/a*$","tdm-reservation":1,"tdm-policy":"\u0000"}]`))
	f.Fuzz(func(t *testing.T, body []byte) {
		v := ParseFile(body).Judge(weburl.MustParse("https://example.ch/a?b=:"))
		require.Equal(t, v.Reserved, v.Kind == TDM)
		text := v.Detail + v.Policy + v.Warning
		require.True(t, utf8.ValidString(text) && !strings.Contains(text, "\x00"))
	})
}
