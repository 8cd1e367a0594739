package console

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/store"
)

type recordsPage struct {
	listing[recordRow]
	Type string
}

type recordRow struct {
	Name, Type, JSON string
	Source           store.Source
}

// wordsOf writes a value that may come in several languages, as a list or a map of them.
func wordsOf(value gjson.Result) string {
	if !value.IsArray() && !value.IsObject() {
		return value.String()
	}
	var words []string
	for key, member := range value.ForEach {
		if text := wordsOf(member); text != "" && (key.Str == "@value" || !strings.HasPrefix(key.Str, "@")) {
			words = append(words, text)
		}
	}
	return strings.Join(slices.Compact(words), " / ")
}

func (c *console) records(r *http.Request) (page, error) {
	data := recordsPage{Type: field(r, "type")}
	var err error
	data.listing, err = list(r, func(filter store.Filter) (rows []recordRow, err error) {
		filter.Types = strings.Fields(data.Type)
		found, err := app.FindRecords(r.Context(), c.Store, filter)
		for _, record := range found {
			var indented bytes.Buffer
			if len(record.Data) > longestText || json.Indent(&indented, record.Data, "", "  ") != nil {
				indented.Write(record.Data)
			}
			rows = append(rows, recordRow{
				Name: cmp.Or(wordsOf(gjson.GetBytes(record.Data, "name")), wordsOf(gjson.GetBytes(record.Data, "headline")), "(no name)"),
				Type: strings.Join(record.Types, ", "), JSON: clip(indented.String(), "starter records"), Source: record.Source,
			})
		}
		return rows, err
	})
	return page{template: "records", Title: "Records", Section: "records", Data: data}, err
}
