package store

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/entity"
	"github.com/galateo-crawler/galateo/internal/facts"
)

// Entities holds what is derived from records: entities and their opening hours.
type Entities struct{ *core }

// Entity is one park, attraction or product.
type Entity struct {
	ID    string          `json:"id"`
	Types []string        `json:"type"`
	Data  json.RawMessage `json:"data"`
	// Names has its name by language.
	Names json.RawMessage `json:"names,omitempty"`
	// Sources has a FactSource for each property, and for each of Names as "names.de".
	Sources json.RawMessage `json:"sources"`
	// Seed holds the further columns of its seed.
	Seed map[string]string `json:"seed,omitempty"`
	// Offers are the verified ones, each plan once.
	Offers []facts.View `json:"offers,omitempty"`

	item *map[string]any
}

// Item returns Data decoded.
func (e Entity) Item() map[string]any {
	if *e.item == nil {
		_ = entity.Decode(string(e.Data), e.item) // the store wrote it
	}
	return *e.item
}

// EntityFilter chooses entities. Text goes by their names, and Since by when one
// of their sources was last read in full.
type EntityFilter struct {
	Filter
	IDs []string
	// Crawl keeps to those on the hosts of that crawl.
	Crawl string
}

// entityChunk is how many entities are loaded at once.
const entityChunk = 500

// eachChunk yields the IDs of the chosen
// ones in the order of their names. also is a further condition on e.
func (s Entities) eachChunk(ctx context.Context, filter EntityFilter, also string, yield func(t *tx, ids []string)) error {
	return s.read(ctx, func(t *tx) {
		var w where
		w.add(true, `e.types <> '' AND (e.search_name, e.id) > (?, ?)`, "", "")
		w.add(also != "", also)
		w.add(len(filter.IDs) > 0, `e.id IN (?)`, filter.IDs)
		w.add(filter.Host != "", `e.id IN (SELECT entity FROM statements WHERE host = ?)`, filter.Host)
		w.add(filter.Crawl != "", `EXISTS (SELECT 1 FROM statements s JOIN host_crawls c ON c.host = s.host WHERE s.entity = e.id AND c.crawl = ?)`, filter.Crawl)
		w.add(!filter.Since.IsZero(), `EXISTS (SELECT 1 FROM entity_parts x JOIN records r ON r.id = x.record JOIN pages p ON p.key = r.page
			WHERE x.entity = e.id AND p.fetched_at >= ?)`, filter.Since)
		for word := range strings.FieldsSeq(filter.Text) {
			w.add(true, `e.search_name LIKE ? ESCAPE '!'`, containing(word))
		}
		if len(filter.Types) > 0 {
			w.add(true, `e.types IN (?)`, slices.DeleteFunc(storedTypes(t, "entities"), func(types string) bool { return !filter.admitsTypes(types) }))
		}
		paging := limit(entityChunk)
		if filter.Limit > 0 {
			paging = filter.paging()
		}
		if window := filter.Window; window != nil {
			w.args[0], w.args[1], paging = window.Place.Key, window.Place.ID, limit(window.Room+1)
		}
		for more := true; more && t.err == nil; {
			var ids []string
			var name, id string
			for scan := range t.rows(`SELECT e.search_name, e.id FROM entities e`+w.String()+`ORDER BY e.search_name, e.id`+paging, slices.Clone(w.args)...) {
				if scan(&name, &id); filter.Window.take(Place{Key: name, ID: id}) {
					ids = append(ids, id)
				}
			}
			if w.args[0], w.args[1], more = name, id, filter.Limit == 0 && filter.Window == nil && len(ids) == entityChunk; len(ids) > 0 {
				yield(t, ids)
			}
		}
	})
}

// List streams entities in the order of their names.
func (s Entities) List(ctx context.Context, filter EntityFilter, yield func(Entity) error) error {
	if err := s.Refresh(ctx); err != nil {
		return err
	}
	return s.eachChunk(ctx, filter, "", func(t *tx, ids []string) {
		entities := make(map[string]*Entity, len(ids))
		for scan := range t.rows(`SELECT e.id, e.types, e.seed, p.data, p.names, p.sources FROM entities e
			JOIN current_entity_parts p ON p.entity = e.id WHERE e.id IN (?) ORDER BY e.id, p.n`, ids) {
			e := &Entity{item: new(map[string]any)}
			var types, data, names, sources string
			scan(&e.ID, &types, asJSON{&e.Seed}, &data, &names, &sources)
			if entities[e.ID] == nil {
				entities[e.ID], e.Types, e.Data = e, strings.Fields(types), json.RawMessage("{}")
			}
			e = entities[e.ID]
			e.Data, e.Names, e.Sources = withMembers(e.Data, data), withMembers(e.Names, names), withMembers(e.Sources, sources)
		}
		owned := OfferFilter{Verified: true, IDs: column[string](t, `SELECT w.offer FROM statements s JOIN offer_owners w ON w.statement = s.id WHERE s.entity IN (?)`, ids)}
		if len(owned.IDs) > 0 {
			t.fail(s.distinctOffers(ctx, owned, func(o facts.View, owner string) error {
				if e := entities[owner]; e != nil {
					e.Offers = append(e.Offers, o)
				}
				return nil
			}))
		}
		for _, id := range ids {
			if e := entities[id]; e != nil && t.err == nil {
				t.fail(yield(*e))
			}
		}
	})
}

// withMembers adds members to a JSON object, which may be nil.
func withMembers(object json.RawMessage, members string) json.RawMessage {
	switch {
	case members == "":
		return object
	case len(object) <= len("{}"):
		return json.RawMessage("{" + members + "}")
	}
	return append(object[:len(object)-1], ","+members+"}"...)
}
