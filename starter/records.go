package main

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/galateo-crawler/galateo/internal/output"
	"github.com/galateo-crawler/galateo/internal/store"
)

type recordsCommand struct {
	filterFlags
	Distinct bool `help:"Print a record that several pages of a host repeat only once."`
}

func (*recordsCommand) Help() string {
	return "Example:\n\n  starter records --host park.example --type TouristAttraction --distinct"
}

var recordColumns = []output.Column[store.Record]{
	{Name: "id", Wide: true, Value: func(r store.Record) string { return r.ID }},
	{Name: "type", Room: 17, Value: func(r store.Record) string { return strings.Join(r.Types, " ") }},
	{Name: "name", Room: 24, Value: func(r store.Record) string { return nameIn(r.Data) }},
	{Name: "syntax", Room: 9, Value: func(r store.Record) string { return string(r.Source.Syntax) }},
	{Name: "credit", Wide: true, Value: func(r store.Record) string { return r.Source.Credit }},
	{Name: "fetched_at", Wide: true, Value: func(r store.Record) string { return output.Time(r.Source.FetchedAt) }},
	{Name: "checked_at", Value: func(r store.Record) string { return output.Time(r.Source.CheckedAt) }},
	{Name: "url", Value: func(r store.Record) string { return r.Source.URL }},
	{Name: "data", Wide: true, Value: func(r store.Record) string { return string(r.Data) }},
}

func nameIn(data []byte) string {
	if name := gjson.GetBytes(data, "name"); name.Exists() {
		return name.String()
	}
	return gjson.GetBytes(data, "headline").String()
}

func (c *recordsCommand) Run(s *session) error {
	return s.reading(func() error {
		return printAll(s, recordColumns, func(yield func(store.Record) error) error {
			return s.store.Records.List(s.ctx, c.filter(), c.Distinct, yield)
		})
	})
}
