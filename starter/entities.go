package main

import (
	"strconv"
	"strings"

	"github.com/galateo-crawler/galateo/internal/entity"
	"github.com/galateo-crawler/galateo/internal/output"
	"github.com/galateo-crawler/galateo/internal/store"
)

type entitiesCommand struct {
	filterFlags
	IDs []string `arg:"" optional:"" name:"id" help:"Only the entities with these IDs."`
}

func (*entitiesCommand) Help() string {
	return "Each property names its source.\n\nExample:\n\n  starter entities --type AmusementPark --format csv"
}

var entityColumns = []output.Column[store.Entity]{
	{Name: "id", Value: func(e store.Entity) string { return e.ID }},
	{Name: "type", Room: 17, Value: func(e store.Entity) string { return strings.Join(e.Types, " ") }},
	{Name: "name", Room: 24, Value: func(e store.Entity) string { return entity.Name(e.Item()) }},
	{Name: "address", Value: func(e store.Entity) string { return entity.AddressOf(e.Item()).String() }},
	{Name: "street", Wide: true, Value: func(e store.Entity) string { return entity.AddressOf(e.Item()).Street }},
	{Name: "postal_code", Wide: true, Value: func(e store.Entity) string { return entity.AddressOf(e.Item()).PostalCode }},
	{Name: "locality", Wide: true, Value: func(e store.Entity) string { return entity.AddressOf(e.Item()).Locality }},
	{Name: "country", Wide: true, Value: func(e store.Entity) string { return entity.AddressOf(e.Item()).Country }},
	{Name: "latitude", Value: func(e store.Entity) string { latitude, _ := entity.Coordinates(e.Item()); return latitude }},
	{Name: "longitude", Value: func(e store.Entity) string { _, longitude := entity.Coordinates(e.Item()); return longitude }},
	{Name: "contained_in", Value: func(e store.Entity) string { name, _ := entity.Parent(e.Item()); return name }},
	{Name: "contained_in_id", Wide: true, Value: func(e store.Entity) string { _, id := entity.Parent(e.Item()); return id }},
	{Name: "offers", Value: func(e store.Entity) string { return strconv.Itoa(len(e.Offers)) }},
	{Name: "seed_id", Wide: true, Value: func(e store.Entity) string { return entity.OperatorKey(e.Seed) }},
	{Name: "seed", Wide: true, Value: func(e store.Entity) string { return jsonCell(e.Seed, e.Seed == nil) }},
	{Name: "names", Wide: true, Value: func(e store.Entity) string { return string(e.Names) }},
	{Name: "data", Wide: true, Value: func(e store.Entity) string { return string(e.Data) }},
	{Name: "sources", Wide: true, Value: func(e store.Entity) string { return string(e.Sources) }},
}

func (c *entitiesCommand) Run(s *session) error {
	return s.reading(func() error {
		return printAll(s, entityColumns, func(yield func(store.Entity) error) error {
			return s.store.Entities.List(s.ctx, store.EntityFilter{Filter: c.filter(), IDs: c.IDs}, yield)
		})
	})
}
