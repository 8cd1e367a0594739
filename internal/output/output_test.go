package output

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"
)

func printed(t *testing.T, format Format, texts ...string) string {
	var out strings.Builder
	p := NewPrinter(&out, format, []Column[string]{
		{Name: "text", Value: func(text string) string { return text }},
		{Name: "end", Value: func(string) string { return "|" }},
		{Name: "wide", Wide: true, Value: func(string) string { return "w" }},
	})
	for _, text := range texts {
		require.NoError(t, p.Print(text))
	}
	require.NoError(t, p.Flush())
	return out.String()
}

func TestCSVOpensInASpreadsheet(t *testing.T) {
	require.Equal(t, "\uFEFFtext,end,wide\r\n", printed(t, CSV))
	require.Equal(t, "\uFEFFtext,end,wide\r\n\"Zürich, \"\"M\"\"\",|,w\r\n-19.95,|,w\r\n", printed(t, CSV, `Zürich, "M"`, "-19.95"))
}

func TestNoCellIsAFormula(t *testing.T) {
	for _, text := range []string{"=1+1", "+1", "-1+1", "@SUM(1)", " =1", "\t=1", "\r=1", "a\n=1", "＝1", "a;=1", `a;"=1"`, "a;\t=1", "a;＝1", "a;\u00a0=1", "a,=1"} {
		for _, separator := range ",;" {
			reader := csv.NewReader(strings.NewReader(printed(t, CSV, text)))
			reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = separator, true, -1
			rows, err := reader.ReadAll()
			require.NoError(t, err)
			require.Len(t, rows, 2)
			// A spreadsheet that splits at semicolons may take no notice of the quotes.
			for _, cell := range append(rows[1], strings.Split(rows[1][0], ";")...) {
				require.NotRegexp(t, `^[\s\pZ"]*[=+@＝-]`, cell, "%q", text)
			}
		}
	}
}

func TestNothingSteersATerminal(t *testing.T) {
	const text = "a\x1b[2J\x1b]0;title\a\u009b31m\r\b\x7f\u202eb£"
	for _, out := range []string{printed(t, JSONLines, text), printed(t, CSV, text), printed(t, Table, text), Line(text)} {
		out = strings.NewReplacer("\r\n", "", "\n", "").Replace(out)
		require.False(t, strings.ContainsFunc(out, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }), "%q", out)
		require.Contains(t, out, "b£")
	}
	var decoded string
	require.NoError(t, json.Unmarshal([]byte(printed(t, JSONLines, text)), &decoded))
	require.Equal(t, text, decoded)
}

func TestTableAlignsByDisplayWidth(t *testing.T) {
	require.Equal(t, "TEXT    END\n遊園地  |\nü       |\n", printed(t, Table, "遊園地", "ü"))
	require.Empty(t, printed(t, Table))
}
