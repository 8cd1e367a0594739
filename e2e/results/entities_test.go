package results_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/testsite"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

func (b *bot) entityList() []store.Entity {
	return gather(b, func(yield func(store.Entity) error) error {
		return b.store.Entities.List(b.Context(), store.EntityFilter{}, yield)
	})
}

// entities returns each entity's JSON by name, once it has seen that the view says the same.
func (b *bot) entities() map[string]gjson.Result {
	b.Helper()
	list, byName := b.entityList(), map[string]gjson.Result{}
	require.Equal(b, []string{fmt.Sprint(len(list))}, b.query(`SELECT count(*) FROM current_entities`))
	for _, e := range list {
		encoded, err := json.Marshal(e)
		require.NoError(b, err)
		require.NotContains(b, byName, nameOf(e.Data))
		byName[nameOf(e.Data)] = gjson.ParseBytes(encoded)
		for column, want := range map[string]json.RawMessage{"data": e.Data, "sources": e.Sources} {
			require.JSONEq(b, string(want), b.query(`SELECT ` + column + ` FROM current_entities WHERE id = '` + e.ID + `'`)[0])
		}
	}
	return byName
}

// hours returns "name day opens closes zone path" for some days, once it has seen that the view says the same.
func (b *bot) hours(first time.Time, days int) (lines []string) {
	b.Helper()
	var viewed []string
	for _, h := range gather(b, func(yield func(store.Hours) error) error {
		return b.store.Entities.Hours(b.Context(), store.EntityFilter{}, first, days, yield)
	}) {
		date, _ := time.Parse(time.DateOnly, h.Date)
		lines = append(lines, words(h.Name, date.Format("Mon"), h.Opens, h.Closes, h.TimeZone, weburl.MustParse(h.Source.URL).Path()))
		viewed = append(viewed, strings.Join([]string{h.Entity, h.Name, h.Date, h.Opens, h.Closes, h.TimeZone, h.Source.URL}, " "))
	}
	if time.Since(first).Abs() < 300*day {
		require.ElementsMatch(b, viewed, b.query(fmt.Sprintf(`SELECT entity, name, CAST(date AS TEXT), opens, closes, time_zone, source FROM opening_hours
			WHERE date BETWEEN '%s' AND '%s' AND open = (opens IS NOT NULL)`, first.Format(time.DateOnly), first.AddDate(0, 0, days-1).Format(time.DateOnly))))
	}
	return lines
}

func nextMonday() time.Time {
	today := time.Now().UTC().Truncate(day)
	return today.AddDate(0, 0, 8-int(today.Weekday()))
}

func inLanguage(language, german, french string) string {
	return fmt.Sprintf(`<html lang="%s"><link rel="alternate" hreflang="de" href="%s"><link rel="alternate" hreflang="fr" href="%s">`, language, german, french)
}

func park(name, members string) string {
	return `{"@type":"AmusementPark","@id":"SITE/#park","name":"` + name + `"` + members + `}`
}

func TestOneEntityForAParkInTwoLanguages(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.use(seeded + "time_zone = 'Europe/Zurich'\n")
		ticket := func(name string) string {
			return `,"makesOffer":{"@type":"Offer","name":"` + name + `","price":"42.00","priceCurrency":"CHF"}`
		}
		const wheel = `{"@type":"TouristAttraction","name":"%s","containedInPlace":{"@id":"SITE/#park"},"address":{"@id":"SITE/#address"}}`
		b.site.put("/", inLanguage("de", "/", "/f")+links("/f", "/rad", "/roue")+markup(
			park("Seeland", `,"url":"/","telephone":"031 1","address":{"@id":"SITE/#address"},"openingHours":"Di–Fr 9.00–12.00, 14–1 Uhr"`+ticket("Tageskarte")),
			`{"@type":"PostalAddress","@id":"SITE/#address","addressLocality":"Ins"}`))
		b.site.put("/f", inLanguage("fr", "/", "/f")+markup(park("Le Lac", `,"telephone":"031 2","email":"lac@park.example","openingHours":"lun-mar 10h-18h"`+ticket("Billet"))))
		b.site.put("/rad", inLanguage("de", "/rad", "/roue")+markup(fmt.Sprintf(wheel, "Riesenrad"), park("Seeland", "")))
		b.site.put("/roue", inLanguage("fr", "/rad", "/roue")+markup(fmt.Sprintf(wheel, "Grande roue"), park("Le Lac", "")))
		b.crawl()

		entities := b.entities()
		require.Len(b, entities, 2)
		seeland, ride := entities["Seeland"], entities["Riesenrad"]
		require.JSONEq(b, `[{"de":"Seeland","fr":"Le Lac"},"031 1","Ins","lac@park.example",1]`, seeland.Get(`[names,data.telephone,data.address.addressLocality,data.email,offers.#]`).Raw)
		require.Equal(b, b.site.URL("/f"), seeland.Get("sources.email.url").Str)
		require.WithinDuration(b, b.now(), seeland.Get("sources.email.checked_at").Time(), time.Minute)
		require.JSONEq(b, fmt.Sprintf(`["Grande roue","Seeland",%s,"Ins"]`, seeland.Get("id").Raw),
			ride.Get(`[names.fr,data.containedInPlace.name,data.containedInPlace.entity,data.address.addressLocality]`).Raw)
		require.Len(b, b.query(`SELECT offer_id FROM entity_offers`), 2)
		require.Len(b, gather(b, func(yield func(facts.View) error) error {
			return b.store.Entities.DistinctOffers(b.Context(), store.OfferFilter{Verified: true}, yield)
		}), 1)
		require.Equal(b, []string{"Seeland Mon Europe/Zurich /", "Seeland Tue 09:00 12:00 Europe/Zurich /", "Seeland Tue 14:00 01:00 Europe/Zurich /"}, b.hours(nextMonday(), 2))

		b.site.put("/", links("/f", "/rad", "/roue"), "tdm-reservation: 1")
		b.crawlUnmerged()
		for _, view := range []string{"current_entities", "opening_hours"} {
			require.NotRegexp(b, `\b031 1\b|Ins|09:00|Tageskarte`, b.query(`SELECT * FROM `+view), "before any upkeep")
		}
		require.NoError(b, b.store.Entities.Refresh(b.Context()))
		require.NotRegexp(b, `\b031 1\b|"Ins"|14:00`, b.dump())
		entities = b.entities()
		require.Equal(b, seeland.Get("id").Str, entities["Le Lac"].Get("id").Str)
		require.Equal(b, "031 2", entities["Le Lac"].Get("data.telephone").Str)
		require.Equal(b, ride.Get("id").Str, entities["Riesenrad"].Get("id").Str)
		require.Equal(b, "Le Lac", entities["Riesenrad"].Get("data.containedInPlace.name").Str)
		require.Equal(b, []string{"Le Lac Mon 10:00 18:00 Europe/Zurich /f"}, b.hours(nextMonday(), 1))
	})
}

func TestSeasonsExceptionsAndUnreadHours(t *testing.T) {
	onBothStores(t, func(b *bot) {
		monday := nextMonday()
		on := func(days int, layout string) string { return monday.AddDate(0, 0, days).Format(layout) }
		b.site.put("/", markup(park("Park", fmt.Sprintf(`,"openingHours":"Mo-Su 10:00-18:00; %s-%s 09:00-20:00; Su nach Wetter",
			"specialOpeningHoursSpecification":{"validFrom":"%s","validThrough":"%[3]s"}`, on(7+5, "Jan 02"), on(1, "Jan 02"), on(2, time.DateOnly)))))
		b.crawl()
		require.Equal(b, []string{"Park Mon 09:00 20:00 /", "Park Tue 09:00 20:00 /", "Park Wed /", "Park Thu 10:00 18:00 /", "Park Fri 10:00 18:00 /", "Park Sat 10:00 18:00 /"}, b.hours(monday, 7))
		unread := gather(b, func(yield func(store.UnreadHours) error) error {
			return b.store.Entities.UnreadHours(b.Context(), store.EntityFilter{}, yield)
		})
		require.Len(b, unread, 1)
		require.Contains(b, unread[0].Text, "Su nach Wetter")
	})
}

func TestTheOperatorsKeyJoinsHosts(t *testing.T) {
	onBothStores(t, func(b *bot) {
		other := site{testsite.New(b)}
		b.use(seeded + "[[site]]\nname = 'other'\nseeds = ['" + other.URL("/start") + "']\n")
		b.site.put("/", markup(park("Seeland", `,"url":"/"`))+links("/rad"))
		b.site.put("/rad", markup(ride("Riesenrad")))
		other.answer("/start", 301, "Location: /home")
		other.put("/home", markup(park("Le Lac", "")))
		b.crawl()
		require.Len(b, b.entities(), 3)
		columns := map[string]string{"id": "P7", "name": "Seeland (BE)"}
		require.NoError(b, b.store.Entities.SaveSeedColumns(b.Context(), map[weburl.URL]map[string]string{
			weburl.MustParse(b.site.URL("/")): columns, weburl.MustParse(other.URL("/start")): columns,
		}))
		entities := b.entities()
		require.Len(b, entities, 2)
		for _, name := range []string{"Seeland", "Riesenrad"} {
			require.JSONEq(b, `{"id":"P7","name":"Seeland (BE)"}`, entities[name].Get("seed").Raw)
		}
	})
}

// Whatever a site has gone through, and however many refresh at once, its
// entities are those that a new store makes of it.
func TestUpkeepComesToWhatAFreshStartDoes(t *testing.T) {
	onBothStores(t, func(b *bot) {
		random := rand.New(rand.NewPCG(3, 14))
		content := func(b *bot) (lines []string) {
			for _, e := range b.entityList() {
				line := gjson.GetBytes(e.Data, `[name,identifier,slogan,containedInPlace.name]`).Raw
				lines = append(lines, line+gjson.GetBytes(e.Sources, `@values.#.url`).Get("#").Raw)
			}
			slices.Sort(lines)
			return lines
		}
		b.site.put("/", links("/0", "/1", "/2", "/3", "/4"))
		for range 8 {
			for page := range 5 {
				pick := func(format string) string { return []string{"", fmt.Sprintf(format, random.IntN(3))}[random.IntN(2)] }
				if random.IntN(2) == 0 {
					b.site.put(fmt.Sprint("/", page), markup(
						fmt.Sprintf(`{"@type":"Park","name":"Park %d"%s}`, random.IntN(3), pick(`,"@id":"SITE/#p%d"`)),
						fmt.Sprintf(`{"@type":"TouristAttraction","name":"Ride %d"%s}`, random.IntN(3), pick(`,"identifier":"r%d"`)+pick(`,"containedInPlace":{"@id":"SITE/#p%d"}`))))
				} else if random.IntN(4) == 0 {
					b.site.remove(fmt.Sprint("/", page))
				}
			}
			b.crawlUnmerged()
			var refreshers errgroup.Group
			for range 3 {
				refreshers.Go(func() error { return b.store.Entities.Refresh(b.Context()) })
			}
			require.NoError(b, refreshers.Wait())
			fresh := newBot(b.TB, "sqlite")
			fresh.site = b.site
			fresh.use(seeded)
			fresh.crawl()
			require.Equal(b, content(fresh), content(b))
		}
	})
}
