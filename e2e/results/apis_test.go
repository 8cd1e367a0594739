package results_test

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/shareddata"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

func TestARealParkAPI(t *testing.T) {
	answers := map[string]string{}
	for path, name := range map[string]string{"": "entity", "/children": "children", "/live": "live", "/schedule": "schedule"} {
		body, err := os.ReadFile(shareddata.Path(t, "data", "apis", "themeparks", "mk_"+name+".json"))
		require.NoError(t, err)
		answers[path] = string(body)
	}
	example, err := profile.Load(filepath.Join("..", "..", "examples", "themeparks.toml"))
	require.NoError(t, err)
	sites, err := profile.Profile{Sites: example.Sites}.TOML()
	require.NoError(t, err)
	onBothStores(t, func(b *bot) {
		for path, body := range answers {
			b.site.put("/entity/"+gjson.Get(answers[""], "id").Str+path, body)
		}
		b.use(strings.ReplaceAll(string(sites[strings.Index(string(sites), "[[site]]"):]), "https://api.park.example", "SITE"))
		require.Len(b, b.crawl(), 4)

		entities, rides := b.entities(), gjson.Get(answers["/children"], `children.#(entityType=="ATTRACTION")#`).Array()
		require.Len(b, entities, 1+len(rides))
		park, waiting := entities["Magic Kingdom Park"], 0
		require.Equal(b, `[["AmusementPark"],28.4160036778]`, park.Get(`[type,data.geo.latitude]`).Raw)
		for _, ride := range rides {
			data := entities[strings.Join(strings.Fields(ride.Get("name").Str), " ")].Get("data")
			wait := gjson.Get(answers["/live"], `liveData.#(id=="`+ride.Get("id").Str+`").queue.STANDBY.waitTime`)
			require.Equal(b, []any{ride.Get("location.longitude").Raw, wait.Value(), park.Get("id").Str},
				[]any{data.Get("geo.longitude").Raw, data.Get("waitTime").Value(), data.Get("containedInPlace.entity").Str}, data.Raw)
			if wait.Type == gjson.Number {
				waiting++
			}
		}
		require.Greater(b, waiting, 20)
		week := b.hours(time.Date(2026, 4, 13, 0, 0, 0, 0, time.UTC), 6)
		for i, want := range []string{"Tue 09:00 22:00", "Wed 09:00 22:00", "Thu 09:00 22:00", "Fri 09:00 23:00", "Sat 08:00 23:00"} {
			require.Contains(b, week[i], "Magic Kingdom Park "+want+" America/New_York")
		}
	})
}

const rideMapping = "format = 'json'\nitems = 'rides'\ntype = 'TouristAttraction'\n"

func TestDatedURLsForEachPark(t *testing.T) {
	onBothStores(t, func(b *bot) {
		use := func(rows string) {
			b.use("[[site]]\nname = 'parks'\n[site.interface]\nurl = 'SITE/{park}?day={date}'\nfor_each = [" + rows + "]\n" + rideMapping +
				"fields = { identifier = 'id', name = 'title', 'openingHoursSpecification.opens' = 'from', 'openingHoursSpecification.closes' = 'to' }\n" +
				"constants = { 'containedInPlace.name' = '{park}', 'openingHoursSpecification.validFrom' = '{date}', 'openingHoursSpecification.validThrough' = '{date}' }\n")
		}
		use("{ park = 'a' }, { park = 'b' }")
		const wheel = `{"id":1,"title":"Wheel","from":"9h","to":"18h"}`
		b.site.put("/a", `{"rides":[`+wheel+`,{"id":2,"title":"Bob"}]}`)
		b.site.put("/b", `{"rides":[`+wheel+`]}`)
		ids := func() map[string]string {
			byPlace := map[string]string{}
			for _, e := range b.entityList() {
				byPlace[gjson.GetBytes(e.Data, "containedInPlace.name").Str+" "+nameOf(e.Data)] = e.ID
			}
			return byPlace
		}
		b.crawl()
		before, records := ids(), b.query(`SELECT id FROM current_records`)
		require.Contains(b, before, "a Wheel")
		require.Contains(b, before, "b Wheel")

		b.site.put("/a", `{"rides":[`+wheel+`]}`)
		requests := b.crawl()
		today := b.last.StartedAt.Format(time.DateOnly)
		require.ElementsMatch(b, []string{"/a?day=" + today, "/b?day=" + today}, requests)
		delete(before, "a Bob")
		require.Subset(b, ids(), before)
		require.Subset(b, records, b.query(`SELECT id FROM current_records`))
		require.ElementsMatch(b, []string{b.site.URL(requests[0]), b.site.URL(requests[1])}, b.query(`SELECT url FROM current_records`))
		require.Len(b, b.hours(b.last.StartedAt.Truncate(day).Add(-day), 3), 2, "today's hours of two rides")

		use("{ park = 'b' }")
		b.crawl()
		require.NotContains(b, ids(), "a Wheel")
		require.Equal(b, before["b Wheel"], ids()["b Wheel"])
	})
}

func TestEachInterfaceHasItsSchedule(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.use("[[site]]\nname = 'park'\nevery = '1d'\n[[site.interface]]\nname = 'list'\nurl = 'SITE/list'\nformat = 'csv'\n" +
			"[[site.interface]]\nname = 'live'\nevery = '5m'\nurl = 'SITE/live'\nformat = 'csv'\n")
		schedules, err := b.store.Schedules.List(b.Context())
		require.NoError(b, err)
		var got []string
		for _, s := range schedules {
			for _, host := range s.Plan(&b.profile).Hosts {
				got = append(got, fmt.Sprint(s.Every, " ", host.Interface.Path()))
			}
		}
		require.ElementsMatch(b, []string{"24h0m0s /list", "5m0s /live"}, got)
	})
}

const keyedAPI = "[[site]]\nname = 'api'\n[site.interface]\nurl = 'SITE/rides?key={env:%s}'\nheaders = { X-Key = 'Key {env:%[1]s}' }\nnext = 'next'\n" +
	rideMapping + "fields = { name = 'title', description = 'note' }\n"

const parkKey = "s3cret/k+y=="

func init() { os.Setenv("RESULTS_TEST_KEY", parkKey) } // t.Setenv is not for parallel tests

func TestAKeyGoesToItsInterfaceAndNowhereElse(t *testing.T) {
	onBothStores(t, func(b *bot) {
		other := site{testsite.New(b)}
		b.use(fmt.Sprintf(keyedAPI, "RESULTS_TEST_KEY") + "[[site]]\nname = 'other'\nseeds = ['" + other.URL("/") + "']\n")
		var mu sync.Mutex
		keyed := map[string]bool{}
		serve := func(s site, path string, answer http.HandlerFunc) {
			s.Handle(path, func(w http.ResponseWriter, r *http.Request) {
				mu.Lock()
				keyed[path] = strings.Contains(fmt.Sprint(r.URL, r.Header), "s3cret")
				mu.Unlock()
				answer(w, r)
			})
		}
		inURL := url.QueryEscape(parkKey)
		serve(b.site, "/robots.txt", testsite.Answer(http.StatusOK, ""))
		serve(b.site, "/rides", func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("key") != parkKey || r.Header.Get("X-Key") != "Key "+parkKey {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			w.Header().Set("Content-Encoding", "gzip")
			w.Header().Set("ETag", `"`+parkKey+`"`)
			zipped := gzip.NewWriter(w)
			defer zipped.Close()
			fmt.Fprintf(zipped, `{"rides":[{"title":"One","note":"for %s"}],"next":"/second?key=%s"}`, parkKey, inURL)
		})
		serve(b.site, "/second", testsite.Answer(http.StatusFound, "", "Location: /third?key="+inURL))
		serve(b.site, "/third", testsite.Answer(http.StatusFound, "", "Location: "+other.URL("/fourth?key="+inURL)))
		serve(other, "/fourth", testsite.Answer(http.StatusOK, `{"rides":[{"title":"Two"}],"next":"/fifth?key={env:RESULTS_TEST_KEY}"}`))
		serve(other, "/fifth", testsite.Answer(http.StatusOK, `{"rides":[]}`))
		serve(other, "/", testsite.Answer(http.StatusOK, links("/page?key={env:RESULTS_TEST_KEY}")))
		serve(other, "/page", testsite.Answer(http.StatusOK, ""))
		b.crawl()

		require.Equal(b, map[string]bool{"/rides": true, "/second": true, "/robots.txt": false, "/third": false, "/fourth": false, "/fifth": false, "/": false, "/page": false}, keyed)
		require.Len(b, b.entities(), 2)
		require.NotContains(b, b.dump(), "s3cret")
	})
}

func TestAMissingKeyStopsItsSite(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.use(fmt.Sprintf(keyedAPI, "RESULTS_TEST_UNSET"))
		b.crawl()
		require.Empty(b, b.site.Log())
		require.Contains(b, fmt.Sprint(b.attention().BrokenPages), "the environment variable RESULTS_TEST_UNSET is not set")
	})
}

// pollRides reads a list of rides whose waiting times change each time.
func pollRides(b *bot, rides, polls int) {
	b.use("[[site]]\n[site.interface]\nurl = 'SITE/live'\n" + rideMapping + "fields = { identifier = 'id', name = 'title', waitTime = 'wait' }\nvolatile = ['waitTime']\n")
	var poll atomic.Int64
	b.site.Handle("/live", func(w http.ResponseWriter, _ *http.Request) {
		items, wait := make([]string, rides), poll.Add(1)
		for i := range items {
			items[i] = fmt.Sprintf(`{"id":"r%d","title":"Ride %[1]d","wait":%d}`, i, wait)
		}
		fmt.Fprintf(w, `{"rides":[%s]}`, strings.Join(items, ","))
	})
	b.crawl()
	feed, first := b.feed(0), b.entityList()[0]
	require.Len(b, feed, rides)
	require.NotContains(b, string(feed[0].New), "waitTime")
	for range polls {
		b.crawlUnmerged()
	}
	require.Equal(b, feed, b.feed(0))
	last := b.entityList()[0]
	require.Equal(b, first.ID, last.ID)
	require.EqualValues(b, 1+polls, gjson.GetBytes(last.Data, "waitTime").Int())
}

func TestWaitingTimesStayOutOfTheFeed(t *testing.T) {
	onBothStores(t, func(b *bot) {
		pollRides(b, 20, 3)
		b.news()
		b.site.put("/live", `{"rides":[{"id":"r0","title":"Renamed","wait":1}]}`)
		b.crawl()
		require.Contains(b, b.news(), "changed record Renamed")
	})
}

func BenchmarkPolling(b *testing.B) {
	for _, driver := range []string{"sqlite", "pgx"} {
		b.Run(driver, func(b *testing.B) {
			for b.Loop() {
				pollRides(newBot(b, driver), 9000, 100)
			}
		})
	}
}

func TestTheFeedTellsAReaderWhoHasFallenBehind(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.use("[feed]\nretention = '36h'\n" + seeded)
		var cursors []int64
		for _, name := range []string{"A", "B", "C", "D"} {
			b.site.put("/", markup(park(name, "")))
			b.crawl()
			b.news()
			cursors = append(cursors, b.cursor)
		}
		require.NoError(b, b.store.Prune(b.Context()))
		require.Len(b, b.feed(0), 2)
		require.Len(b, b.feed(cursors[1]), 2)
		var behind *store.BehindError
		require.ErrorAs(b, b.store.Feed.After(b.Context(), cursors[0], store.Filter{}, func(store.Change) error { return nil }), &behind)
		require.Equal(b, []string{fmt.Sprint(cursors[1])}, b.query(`SELECT cursor FROM feed_horizon`))
	})
}

func TestADatedMappingIsTheSameEveryDay(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.use("[[site]]\n[site.interface]\nurl = 'SITE/tickets?day={date}'\nformat = 'json'\nfields = { name = 'title', price = 'chf' }\n" +
			"constants = { currency = 'CHF', description = 'as of {date}' }\n")
		b.site.put("/tickets", `[{"title":"Day","chf":42}]`)
		b.crawl()
		b.approve("Day")
		b.site.put("/tickets", `[{"title":"Day","chf":43}]`)
		b.crawl()
		b.hasOffers("Day 43.00 verified")
	})
}
