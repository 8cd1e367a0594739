package browse

import (
	"context"
	"slices"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/ledger"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/render"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/subresource"
)

// conclude withdraws the pages whose data has turned out to be forbidden or gone.
// Which of a page's facts came from it cannot be known, so all go, and those that
// it still shows come back with its next reading.
func (v *visit) conclude(ctx context.Context, result render.Result) (Rendering, error) {
	rendering, withdrew := Rendering{Result: result}, false
	for _, request := range result.Used {
		if request.Kind == subresource.Data {
			rendering.Sources = append(rendering.Sources, request.URL)
		}
	}
	for request, response := range v.responses {
		if request.Kind != subresource.Data || response.Usable() || facts.FateOf(response.Outcome) == facts.Keep {
			continue
		}
		page := frontier.Key(v.page.URL)
		sources, err := v.Store.Sources.Of(ctx, request.URL, page)
		if err != nil {
			return Rendering{}, err
		}
		sources = slices.DeleteFunc(sources, func(s store.DataSource) bool {
			// A page that busts caches asks for its old source with a new query.
			return s.URL != request.URL && (!subresource.SameFile(s.URL, request.URL) || slices.Contains(rendering.Sources, s.URL))
		})
		if withdrew = withdrew || len(sources) > 0; len(sources) > 0 {
			if err := v.withdraw(ctx, sources, response.Outcome); err != nil {
				return Rendering{}, err
			}
		}
	}
	if withdrew {
		return Rendering{}, Interruption{}
	}
	return rendering, nil
}

func (v *visit) withdraw(ctx context.Context, sources []store.DataSource, why reason.Reason) error {
	keys := make([]string, len(sources))
	for i, source := range sources {
		keys[i] = source.Page
	}
	hosts, err := v.Store.Withdrawals.Hide(ctx, keys, why)
	if err != nil {
		return err
	}
	return ledger.Finish(ctx, v.Store, hosts...)
}
