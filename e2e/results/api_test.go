package results_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/web/api"
)

const apiToken = "a token of the test's own"

// client asks the bot's API.
type client struct {
	*bot
	handler http.Handler
}

func (b *bot) api() client {
	handler, err := api.Handler(b.store, apiToken, slog.Default())
	require.NoError(b, err)
	return client{b, handler}
}

func (c client) ask(method, path string, header ...string) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(method, path, nil)
	for pair := range slices.Chunk(append([]string{"Authorization", "Bearer " + apiToken}, header...), 2) {
		r.Header.Set(pair[0], pair[1])
	}
	c.handler.ServeHTTP(w, r)
	return w
}

func (c client) page(path string) (items []json.RawMessage, next string) {
	c.Helper()
	w := c.ask(http.MethodGet, path)
	require.Equal(c, http.StatusOK, w.Code, w.Body)
	for _, item := range gjson.Get(w.Body.String(), "items").Array() {
		items = append(items, json.RawMessage(item.Raw))
	}
	return items, gjson.Get(w.Body.String(), "next").Str
}

func (c client) all(path string) (all []json.RawMessage) {
	for path != "" {
		var items []json.RawMessage
		items, path = c.page(path)
		all = append(all, items...)
		require.Less(c, len(all), 1000, "the pages do not end")
	}
	return all
}

func jsonOf(t require.TestingT, value any) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func TestAPIPagesThroughWhatTheCommandsPrint(t *testing.T) {
	onBothStores(t, func(b *bot) {
		park := func(name string) string {
			return `{"@type":"AmusementPark","name":"` + name + `","openingHours":"Mo-Su 10:00-18:00"}`
		}
		b.site.put("/", markup(plan("S", "10"), plan("M <b>", "20"), plan("L", "30"), park("Alpha"))+links("/a", "/b"))
		b.site.put("/a", markup(plan("S", "10"), plan("XL", "40"), park("Beta")))
		b.site.put("/b", markup(plan("L", "30"), plan("XXL", "50"), park("Gamma"), product("Unsure", `"price":"77"`)))
		b.crawl()
		c, ctx, verified := b.api(), b.Context(), store.OfferFilter{Verified: true}
		description := c.ask(http.MethodGet, "/v1/openapi.json", "Authorization", "").Body.String()
		for _, test := range []struct {
			path, query string
			size        int
			want        any
		}{
			{"offers", "", 7, gather(b, func(yield func(facts.View) error) error { return b.store.Offers.List(ctx, verified, yield) })},
			{"offers", "&distinct=true&host=" + b.site.Host, 5, gather(b, func(yield func(facts.View) error) error { return b.store.Entities.DistinctOffers(ctx, verified, yield) })},
			{"records", "", 11, b.records(false)},
			{"records", "&distinct=true", 9, b.records(true)},
			{"changes", "&since=2020-01-01", 18, b.feed(0)},
			{"changes", "&type=Offer", 7, slices.DeleteFunc(b.feed(0), func(c store.Change) bool { return c.Subject != "offer" })},
			{"entities", "&type=AmusementPark", 3, gather(b, func(yield func(store.Entity) error) error {
				return b.store.Entities.List(ctx, store.EntityFilter{Filter: store.Filter{Types: []string{"AmusementPark"}}}, yield)
			})},
			{"hours", "&days=2", 6, gather(b, func(yield func(store.Hours) error) error {
				return b.store.Entities.Hours(ctx, store.EntityFilter{}, time.Time{}, 2, yield)
			})},
		} {
			for _, limit := range []int{1, 3, 1000} {
				path := fmt.Sprintf("/v1/%s?limit=%d%s", test.path, limit, test.query)
				got := c.all(path)
				require.Len(b, got, test.size, path)
				require.JSONEq(b, jsonOf(b, test.want), jsonOf(b, got), path)
			}
			var schema jsonschema.Schema
			require.NoError(b, json.Unmarshal([]byte(gjson.Get(description, "paths./v1/"+test.path+".get.responses.200.content.application/json.schema").Raw), &schema))
			resolved, err := schema.Resolve(nil)
			require.NoError(b, err)
			require.NoError(b, resolved.Validate(gjson.Parse(c.ask(http.MethodGet, "/v1/"+test.path).Body.String()).Value()))
		}
	})
}

func TestAPIMissesNoOfferThatShiftsBetweenTwoPages(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.site.put("/", markup(plan("S", "10"), plan("M", "20"), plan("L", "30")))
		b.crawl()
		first, next := b.api().page("/v1/offers?limit=2")
		b.site.put("/", markup(plan("L", "30"), plan("S", "10"), plan("M", "20")))
		b.crawl()
		require.Contains(b, jsonOf(b, append(first, b.api().all(next)...)), `"name":"L"`)
	})
}

func TestAPIShowsOnlyWhatMayBePublished(t *testing.T) {
	onBothStores(t, func(b *bot) {
		c := b.api()
		b.site.put("/", markup(plan("Secret", "10")))
		b.crawl()
		etag := c.ask(http.MethodGet, "/v1/offers").Header().Get("ETag")
		require.Contains(b, c.ask(http.MethodGet, "/v1/offers?cost_over=24").Body.String(), `"total_cost`)
		require.Equal(b, http.StatusNotModified, c.ask(http.MethodGet, "/v1/offers", "If-None-Match", etag).Code)

		b.site.put("/", markup(plan("Secret", "987.65")))
		b.crawl()
		w := c.ask(http.MethodGet, "/v1/offers", "If-None-Match", etag)
		require.Equal(b, `["10.00"]`, gjson.Get(w.Body.String(), "items.#.price").Raw)
		require.NotContains(b, jsonOf(b, c.all("/v1/changes?type=Offer")), "987.65")

		b.site.put("/", markup(plan("Secret", "10")), "tdm-reservation: 1")
		b.crawl()
		for _, path := range []string{"offers", "records", "entities", "changes"} {
			require.NotContains(b, jsonOf(b, c.all("/v1/"+path)), "Secret")
		}
	})
}

func TestAPIRefuses(t *testing.T) {
	t.Parallel()
	c := newBot(t, "sqlite").api()
	for _, header := range []string{"", "Bearer ", "Bearer " + apiToken + "x", "Basic " + apiToken} {
		require.Equal(t, http.StatusUnauthorized, c.ask(http.MethodGet, "/v1/offers", "Authorization", header).Code)
	}
	require.Equal(t, http.StatusMethodNotAllowed, c.ask(http.MethodPost, "/v1/offers").Code)
	for path, cause := range map[string]string{
		"offers?held=true": `no parameter "held"`, "offers?limit=1001": "from 1 to 1000", "offers?after=12": "take it from", "offers?host=": "no value",
		"offers?type=Product": "/v1/records", "records?since=soon": "not a time", "hours?days=0": "from 1", "changes?after=1&after=2": "more than once",
	} {
		w := c.ask(http.MethodGet, "/v1/"+path)
		require.Equal(t, http.StatusBadRequest, w.Code, path)
		require.Contains(t, gjson.Get(w.Body.String(), "detail").Str, cause)
	}
	c.query(`UPDATE feed_horizon SET cursor = 9`)
	require.Equal(t, http.StatusGone, c.ask(http.MethodGet, "/v1/changes?after=3").Code)
	_, err := api.Handler(c.store, "short", slog.Default())
	require.ErrorContains(t, err, api.TokenVariable)
}

// BenchmarkAPI multiplies a crawled page of 100 offers into a million offers, or
// 100,000 with -short, and times pages of the API at the start, middle and end.
func BenchmarkAPI(outer *testing.B) {
	pages := 10_000
	if testing.Short() {
		pages = 1000
	}
	for _, driver := range []string{"sqlite", "pgx"} {
		outer.Run(driver, func(run *testing.B) {
			b := newBot(run, driver)
			var plans []string
			for i := range 100 {
				plans = append(plans, plan("Plan "+strconv.Itoa(i), "19.90"))
			}
			b.site.put("/", markup(plans...))
			b.crawl()
			b.multiply("pages", pages, "key")
			b.multiply("offers", pages, "page", "id")
			if driver == "pgx" {
				b.query(`ANALYZE`) // as autovacuum would
			}
			c := b.api()
			for _, filter := range []string{"", "&host=" + b.site.Host} {
				for _, depth := range []int{0, 50, 99} {
					place := store.Place{Key: fmt.Sprintf("%s/%d", b.site.Origin, pages+pages*depth/100), ID: "0"}
					path := "/v1/offers?after=" + base64.RawURLEncoding.EncodeToString([]byte(jsonOf(b, place))) + filter
					run.Run(fmt.Sprintf("at %d%%, by host %t", depth, filter != ""), func(run *testing.B) {
						for run.Loop() {
							require.Equal(run, http.StatusOK, c.ask(http.MethodGet, path).Code)
						}
						items, _ := c.page(path)
						require.Len(run, items, 100)
					})
				}
			}
		})
	}
}

// multiply adds n copies of a table's rows, with the numbers from n on after some columns.
func (b *bot) multiply(table string, n int, numbered ...string) {
	listing := `SELECT name FROM pragma_table_info('` + table + `')`
	if !b.store.IsLocal() {
		listing = `SELECT column_name FROM information_schema.columns WHERE table_name = '` + table + `' AND table_schema = current_schema() ORDER BY ordinal_position`
	}
	columns := b.query(listing)
	for i, column := range columns {
		if slices.Contains(numbered, column) {
			columns[i] += ` || n`
		}
	}
	_, err := b.sql.Exec(fmt.Sprintf(`WITH RECURSIVE copies (n) AS (SELECT %d UNION ALL SELECT n + 1 FROM copies WHERE n < %d)
		INSERT INTO %s SELECT %s FROM copies CROSS JOIN %[3]s`, n, 2*n-1, table, strings.Join(columns, ", ")))
	require.NoError(b, err)
}
