package console

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/entity"
	"github.com/galateo-crawler/galateo/internal/store"
)

type entitiesPage struct {
	listing[entityRow]
	Type string
}

type entityRow struct {
	store.Entity
	Name, Type, Address, Parent, ParentID string
}

func rowOf(e store.Entity) entityRow {
	row := entityRow{Entity: e, Name: entity.Name(e.Item()), Type: strings.Join(e.Types, ", "), Address: entity.AddressOf(e.Item()).String()}
	if row.Parent, row.ParentID = entity.Parent(e.Item()); row.Name == "" {
		row.Name = "(no name)"
	}
	return row
}

func (c *console) entities(r *http.Request) (page, error) {
	data := entitiesPage{Type: field(r, "type")}
	var err error
	data.listing, err = list(r, func(filter store.Filter) (rows []entityRow, err error) {
		filter.Types = strings.Fields(data.Type)
		err = c.Store.Entities.List(r.Context(), store.EntityFilter{Filter: filter}, func(e store.Entity) error {
			rows = append(rows, rowOf(e))
			return nil
		})
		return rows, err
	})
	return page{template: "entities", Title: "Entities", Section: "entities", Data: data}, err
}

type entityPage struct {
	entityRow
	Properties []propertyRow
	Week       []store.Hours
	Unread     []store.UnreadHours
}

type propertyRow struct {
	Name, Value string
	Source      store.FactSource
}

func (c *console) entity(r *http.Request) (page, error) {
	var found []store.Entity
	filter := store.EntityFilter{IDs: []string{r.PathValue("id")}}
	if err := c.Store.Entities.List(r.Context(), filter, into(&found)); err != nil {
		return page{}, err
	} else if len(found) == 0 {
		return page{}, refusal{http.StatusNotFound, "There is no such entity. It may have been withdrawn, or merged with another."}
	}
	data := entityPage{entityRow: rowOf(found[0])}
	var sources map[string]store.FactSource
	var names map[string]string
	_ = json.Unmarshal(data.Sources, &sources) // the store wrote both
	_ = json.Unmarshal(data.Names, &names)
	values := maps.Clone(data.Item())
	for language, name := range names {
		values[entity.NamePrefix+language] = name
	}
	for _, property := range slices.Sorted(maps.Keys(values)) {
		text, isText := values[property].(string)
		if !isText {
			text = entity.Encode(values[property])
		}
		data.Properties = append(data.Properties, propertyRow{property, clip(text, "starter entities"), sources[property]})
	}
	err := c.Store.Entities.Hours(r.Context(), filter, time.Time{}, 7, into(&data.Week))
	if err == nil {
		err = c.Store.Entities.UnreadHours(r.Context(), filter, into(&data.Unread))
	}
	return page{template: "entity", Title: data.Name, Section: "entities", Data: data}, err
}
