package main

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/galateo-crawler/galateo/internal/output"
	"github.com/galateo-crawler/galateo/internal/store"
)

type changesCommand struct {
	filterFlags
	After int64 `placeholder:"CURSOR" help:"Only what came after the entry with this cursor."`
}

func (*changesCommand) Help() string {
	return "Keep the cursor of the last entry, and pass it next time.\n\nExample:\n\n  starter changes --after 1042"
}

var changeColumns = []output.Column[store.Change]{
	{Name: "cursor", Value: func(c store.Change) string { return strconv.FormatInt(c.Cursor, 10) }},
	{Name: "at", Wide: true, Value: func(c store.Change) string { return output.Time(c.At) }},
	{Name: "change", Value: func(c store.Change) string { return string(c.Kind) }},
	{Name: "subject", Value: func(c store.Change) string { return c.Subject }},
	{Name: "id", Wide: true, Value: func(c store.Change) string { return c.ID }},
	{Name: "type", Value: func(c store.Change) string { return strings.Join(c.Types, " ") }},
	{Name: "summary", Value: summariseChange},
	{Name: "url", Value: func(c store.Change) string { return c.URL }},
	{Name: "reason", Value: func(c store.Change) string { return string(c.Reason) }},
	{Name: "old", Wide: true, Value: func(c store.Change) string { return string(c.Old) }},
	{Name: "new", Wide: true, Value: func(c store.Change) string { return string(c.New) }},
}

func summariseChange(c store.Change) string {
	if c.New == nil {
		return nameIn(c.Old)
	}
	if before, after := gjson.GetBytes(c.Old, "price").String(), gjson.GetBytes(c.New, "price").String(); before != "" && before != after {
		return nameIn(c.New) + ": " + before + " to " + after
	}
	return nameIn(c.New)
}

func (c *changesCommand) Run(s *session) error {
	return s.reading(func() error {
		return printAll(s, changeColumns, func(yield func(store.Change) error) error {
			return s.store.Feed.After(s.ctx, c.After, c.filter(), yield)
		})
	})
}
