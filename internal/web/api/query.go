package api

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/hours"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

const usualLimit, mostItems = 100, 1000

// query is what a request asks for.
type query struct {
	store.EntityFilter
	distinct bool
	date     time.Time
	days     int
	months   int
}

// parameter is part of a query string. One that is a list may be repeated, or have commas.
type parameter struct {
	name, about string
	schema      *jsonschema.Schema
	set         func(q *query, value string) error
}

var (
	text  = &jsonschema.Schema{Type: "string"}
	texts = &jsonschema.Schema{Type: "array", Items: text}

	host = parameter{"host", "Only this host.", text, func(q *query, value string) (err error) {
		q.Host, err = weburl.ParseHost(value)
		return err
	}}
	types = parameter{"type", "Only these schema.org types and their subtypes.", texts, func(q *query, value string) error {
		q.Types = append(q.Types, value)
		return nil
	}}
	offerType = parameter{"type", "Offers have the type Offer.", texts, func(_ *query, value string) error {
		if !extract.IsA("Offer", value) {
			return errors.New("offers have the type Offer; /v1/records has the products")
		}
		return nil
	}}
	ids = parameter{"id", "Only the entities with these IDs.", texts, func(q *query, value string) error {
		q.IDs = append(q.IDs, value)
		return nil
	}}
	since = parameter{"since", "Only since a date (UTC), a time, or so long ago: 2027-01-31, 24h.", text, func(q *query, value string) (err error) {
		q.Since, err = app.ParsePast(value)
		return err
	}}
	distinct = parameter{"distinct", "What several pages of a host repeat comes once.", &jsonschema.Schema{Type: "boolean"}, func(q *query, value string) (err error) {
		if q.distinct, err = strconv.ParseBool(value); err != nil {
			return errors.New("must be true or false")
		}
		return nil
	}}
	date = parameter{"date", "The first day. Default: today, where each place is.", &jsonschema.Schema{Type: "string", Format: "date"}, func(q *query, value string) (err error) {
		if q.date, err = time.Parse(time.DateOnly, value); err != nil {
			return errors.New("write it like 2027-07-05")
		}
		return nil
	}}
	after = parameter{"after", "Where the page before ended, as its `next` has it.", text, func(q *query, value string) error {
		encoded, err := base64.RawURLEncoding.DecodeString(value)
		if err != nil || json.Unmarshal(encoded, &q.Window.Place) != nil || q.Window.Place.ID == "" {
			return errors.New("take it from `next`")
		}
		return nil
	}}
	afterCursor = number("after", "Only what came after the entry with this cursor.", 0, 1<<53, func(q *query, n int) { q.Window.Place.Position = int64(n) })
	days        = number("days", "How many days. Default: 1.", 1, hours.MaxDays, func(q *query, n int) { q.days = n })
	costOver    = number("cost_over", "Adds total_cost: what a new customer pays in so many months.", 1, offer.MaxCostMonths, func(q *query, n int) { q.months = n })
	limit       = number("limit", fmt.Sprintf("The size of a page. Default: %d.", usualLimit), 1, mostItems, func(q *query, n int) { q.Window.Room = n })
)

func number(name, about string, least, most int, set func(*query, int)) parameter {
	schema := &jsonschema.Schema{Type: "integer", Minimum: new(float64(least)), Maximum: new(float64(most))}
	return parameter{name, about, schema, func(q *query, value string) error {
		n, err := strconv.Atoi(value)
		if err != nil || n < least || n > most {
			return fmt.Errorf("must be a number from %d to %d", least, most)
		}
		set(q, n)
		return nil
	}}
}

// encodePlace gives a place in the feed as its cursor, which readers keep.
func encodePlace(place store.Place) string {
	if place.ID == "" {
		return strconv.FormatInt(place.Position, 10)
	}
	encoded, _ := json.Marshal(place) // its time came from the store
	return base64.RawURLEncoding.EncodeToString(encoded)
}

// parse refuses what it does not know, since a filter that is ignored gives wrong results.
func (l listing) parse(raw string) (q query, values url.Values, err error) {
	q.Window, q.days = &store.Window{Room: usualLimit}, 1
	if values, err = url.ParseQuery(raw); err != nil {
		return q, nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		i := slices.IndexFunc(l.parameters, func(p parameter) bool { return p.name == name })
		if i < 0 {
			return q, nil, fmt.Errorf("%s has no parameter %.40q; /v1/openapi.json lists those that it has", l.path, name)
		}
		p, given := l.parameters[i], values[name]
		if p.schema == texts {
			given = strings.Split(strings.Join(given, ","), ",")
		} else if len(given) > 1 {
			return q, nil, fmt.Errorf("%s: is given more than once", name)
		}
		for _, value := range given {
			if value == "" {
				return q, nil, fmt.Errorf("%s: has no value", name)
			}
			if err := p.set(&q, value); err != nil {
				return q, nil, fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return q, values, nil
}
