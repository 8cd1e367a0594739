package api

import (
	"context"
	"reflect"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/store"
)

// listing is one path of the API. Its handler and its description both come from this.
type listing struct {
	path, summary string
	parameters    []parameter
	item          reflect.Type
	list          func(ctx context.Context, s *store.Store, q query, add func(any)) error
}

func listingOf[T any](path, summary string, parameters []parameter, list func(context.Context, *store.Store, query, func(T) error) error) listing {
	return listing{path, summary, append(parameters, limit), reflect.TypeFor[T](), func(ctx context.Context, s *store.Store, q query, add func(any)) error {
		return list(ctx, s, q, func(item T) error {
			add(item)
			return ctx.Err()
		})
	}}
}

var listings = []listing{
	listingOf("/v1/offers", "The verified offers that are valid and confirmed now.", []parameter{host, offerType, since, distinct, costOver, after},
		func(ctx context.Context, s *store.Store, q query, yield func(facts.View) error) error {
			list := s.Offers.List
			if q.distinct {
				list = s.Entities.DistinctOffers
			}
			return list(ctx, store.OfferFilter{Filter: q.Filter, Verified: true}, func(o facts.View) error {
				if q.months > 0 {
					o = o.WithCost(q.months)
				}
				return yield(o)
			})
		}),
	listingOf("/v1/records", "The schema.org items, as their sites give them.", []parameter{host, types, since, distinct, after},
		func(ctx context.Context, s *store.Store, q query, yield func(store.Record) error) error {
			return s.Records.List(ctx, q.Filter, q.distinct, yield)
		}),
	listingOf("/v1/entities", "One entry for each park, attraction or product.", []parameter{host, types, since, ids, after},
		func(ctx context.Context, s *store.Store, q query, yield func(store.Entity) error) error {
			return s.Entities.List(ctx, q.EntityFilter, yield)
		}),
	listingOf("/v1/hours", "Opening hours by entity, day and span. A page holds whole entities.", []parameter{host, types, ids, date, days, after},
		func(ctx context.Context, s *store.Store, q query, yield func(store.Hours) error) error {
			q.Window.Room = max(1, q.Window.Room/q.days) // it counts entities
			return s.Entities.Hours(ctx, q.EntityFilter, q.date, q.days, yield)
		}),
	listingOf("/v1/changes", "What was added, changed and withdrawn, in order.", []parameter{host, types, since, afterCursor},
		func(ctx context.Context, s *store.Store, q query, yield func(store.Change) error) error {
			return s.Feed.After(ctx, q.Window.Place.Position, q.Filter, yield)
		}),
}
