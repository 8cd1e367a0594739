package seedfile

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

func read(t *testing.T, text string) (urls string, bad []BadLine) {
	seeds, bad, err := Read(strings.NewReader(text))
	require.NoError(t, err, text)
	return strings.Trim(fmt.Sprint(seeds), "[]"), bad
}

func TestEveryFormGivesTheSameSeeds(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Name\tURL\r\nA\ta.ch\r\n\tzürich.ch/x\r\n")
	require.NoError(t, err)
	for _, text := range []string{
		"https://a.ch/\nhttps://xn--zrich-kva.ch/x\n",
		"\uFEFF# parks, zoos\r\n\r\n  A.CH  # first, best\r\nHTTPS://ZÜRICH.ch/x#top\r\na.ch",
		"a.ch\rzürich.ch/x\r",
		"Our parks\n\nURL\n\"a.ch\"\nurl\nzürich.ch/x",
		"name,url\nBooking.com,a.ch\n\"Zoo, \"\"the\"\"\nbig one\",zürich.ch/x\n",
		"sep=;\nParks, 2026;;\n;;\nName;Website;Preis\nA;a.ch;19,95\n;;\nZ\xfcrich;zürich.ch/x;1.50\n",
		"Firma;Auftritt\nA;a.ch\nZ;zürich.ch/x\n",
		"url,note\nhttps://a.ch/,first\nzürich.ch/x\n",
		"https://a.ch/,Park A\nzürich.ch/x,Zoo\n",
		"https://a.ch/,,\nzürich.ch/x,,\n",
		"1, a.ch, info@a.ch\n2, \"zürich.ch/x\", info@z.ch\n",
		"logo_url,url\nhttps://cdn.ch/1,a.ch\nhttps://cdn.ch/2,zürich.ch/x\n",
		"url,name\na.ch,\"stray quote\nzürich.ch/x,5\" disk\n",
		utf16,
	} {
		urls, bad := read(t, text)
		require.Equal(t, "https://a.ch/ https://xn--zrich-kva.ch/x", urls, text)
		require.Empty(t, bad, text)
	}
}

func TestSeparatorsWithinURLs(t *testing.T) {
	for _, lines := range []string{"https://a.ch/47.1,8.5", "https://a.ch/x;y\nhttps://b.ch/", "url\nhttps://a.ch/1,2\nhttps://a.ch/3,4"} {
		urls, bad := read(t, lines)
		require.Equal(t, strings.Fields(strings.TrimPrefix(lines, "url")), strings.Fields(urls))
		require.Empty(t, bad)
	}
}

func TestBadLinesAreNamed(t *testing.T) {
	urls, bad := read(t, "not a url\na.ch\n\nhttps://ann:secret@b.ch/\nc.ch/z\xfcrich\nd.ch\n")
	require.Equal(t, "https://a.ch/ https://d.ch/", urls)
	require.Len(t, bad, 3)
	require.Equal(t, 1, bad[0].Line)
	require.Equal(t, []BadLine{{4, "https://***@b.ch/", weburl.ErrUserInfo}, {5, "c.ch/z\uFFFDrich", errNotUTF8}}, bad[1:])

	urls, bad = read(t, "Source,https://list.ch\nname,url\n\"two\nlines\",a.ch\nB,\nC,ftp://c.ch\n")
	require.Equal(t, "https://a.ch/", urls)
	require.Equal(t, []BadLine{{1, "https://list.ch", errAboveHeader}, {5, "B,", errEmptyCell}, {6, "ftp://c.ch", weburl.ErrScheme}}, bad)
}

func TestWholeFileRefused(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"url,website\na.ch,b.ch\n", "columns 1 (url) and 2 (website) both hold URLs"},
		{"a.ch;b.ch\nc.ch;d.ch\n", "columns 1 and 2 both hold URLs"},
		{"https://a.ch/,Zoo\nhttps://b.ch/,Park\n", "may separate columns or belong to the URLs"},
		{"PK\x03\x04\x00\x00", ErrNotText.Error()},
		{strings.Repeat("\n", MaxLines+1), ErrTooLarge.Error()},
	} {
		_, _, err := Read(strings.NewReader(c.text))
		require.ErrorContains(t, err, c.want)
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range []string{"a.ch\n# b\n", "name;url\n\"a\nb\";a.ch\n", "a.ch,\"\n\tb.ch"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		seeds, bad, _ := Read(strings.NewReader(text))
		require.LessOrEqual(t, len(seeds)+len(bad), 1+strings.Count(text, "\n")+strings.Count(text, "\r"))
		for _, line := range bad {
			require.True(t, line.Line > 0 && line.Err != nil && utf8.ValidString(line.Text))
		}
	})
}

func BenchmarkMillionURLs(b *testing.B) {
	const count = 1_000_000
	for name, format := range map[string]string{"list": "https://www.park%d.ch/de/preise\n", "table": "\"Park, the\",park%d.ch/de/preise\n"} {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, format, i)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				seeds, _, err := Read(strings.NewReader(text.String()))
				require.NoError(b, err)
				require.Equal(b, count, len(seeds))
			}
		})
	}
}
