package entity

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// page reads a page whose JSON-LD graph is written with single quotes. head is further HTML.
func page(url, head, graph string) Page {
	html := fmt.Sprintf(`%s<script type="application/ld+json">{"@graph":[%s]}</script>`, head, strings.ReplaceAll(graph, "'", `"`))
	read := extract.HTML([]byte(html), extract.Options{URL: url})
	p := Page{Context: ContextOf(url, read).Keeping(read.Records), URL: url, Host: weburl.MustParse(url).Host()}
	for i, record := range read.Records {
		p.Records = append(p.Records, Record{fmt.Sprint(url, " ", i), record.Data})
	}
	for i, o := range offer.Read(read.Records, offer.Origin{URL: url}).Offers {
		p.Offers = append(p.Offers, Offer{fmt.Sprint(url, " offer ", i), o.Name, o.SKU, o.Price})
	}
	return p
}

func on(url, graph string) Page { return page("https://"+url, "", graph) }

func seeded(p Page, id string) Page {
	p.Seed, p.IsSeed = map[string]string{"Park ID": id}, true
	return p
}

func row(p Page, id string) Page {
	p.Interface, p.Row = true, map[string]string{"id": id}
	return p
}

func translated(language, graph string) Page {
	return page("https://a.example/"+language, `<html lang=`+language+`><link rel=alternate hreflang=de href=/de><link rel=alternate hreflang=fr-CH href=/fr>`, graph)
}

func mentionsOf(pages ...Page) (all []*Mention) {
	for _, p := range pages {
		all = append(all, Mentions(p)...)
	}
	return all
}

func noneTaken([]string) map[string]bool { return nil }

type built struct {
	Merged
	id            string
	data, sources map[string]any
}

// build returns the entities by name.
func build(pages ...Page) map[string]built {
	entities := map[string]built{}
	for _, b := range Rebuild(mentionsOf(pages...), nil, noneTaken, nil, 2027) {
		e := built{b.Merged, b.ID, map[string]any{}, map[string]any{}}
		for _, part := range e.Parts {
			for property, value := range part.Data {
				e.data[property], e.sources[property] = value, strings.Fields(part.Record)[0]
			}
		}
		if b.Listed {
			entities[Name(e.data)] = e
		}
	}
	return entities
}

func TestWhatMerges(t *testing.T) {
	const ride, park, product = `{'@type':'TouristAttraction',`, `{'@type':'AmusementPark',`, `{'@type':'Product',`
	const wheel, seeland = ride + `'name':'Riesenrad'`, park + `'name':'Seeland'`
	const uuid = `'identifier':'0b7c1c1e-1111-4222-8333-444455556666'}`
	for name, c := range map[string]struct {
		entities int
		pages    []Page
	}{
		"one @id":              {1, []Page{on("a.example/", seeland+`,'@id':'/#p'}`), on("a.example/x", park+`'name':'Seeland AG','@id':'/#p'}`)}},
		"one SKU":              {1, []Page{on("a.example/1", product+`'name':'Abo','sku':'M'}`), on("a.example/2", product+`'name':'Plan','sku':'M'}`)}},
		"one url":              {1, []Page{on("a.example/", wheel+`,'url':'/rad/'}`), on("a.example/rad", ride+`'name':'Das Riesenrad','url':'http://www.a.example/rad?utm_source=x'}`)}},
		"one name":             {1, []Page{on("a.example/1", seeland+`,'url':'/1'}`), on("a.example/2", `{'@type':'LocalBusiness','name':'SEELAND','url':'/2'}`)}},
		"translations":         {2, []Page{translated("de", wheel+`},`+seeland+`}`), translated("fr", ride+`'name':'Grande roue'},`+park+`'name':'Parc du lac'}`)}},
		"translated plans":     {2, []Page{translated("de", priced("Klein", 10)+","+priced("Gross", 20)), translated("fr", priced("Grand", 20)+","+priced("Petit", 10))}},
		"a GTIN across hosts":  {1, []Page{on("a.example/", product+`'name':'A','gtin12':'012345678905'}`), on("b.example/", product+`'name':'B','gtin13':'0012345678905'}`)}},
		"a UUID across hosts":  {1, []Page{on("a.example/", seeland+`,`+uuid), on("b.example/", ride+uuid)}},
		"a code and a name":    {1, []Page{on("a.example/", seeland+`,'identifier':'CH-0042'}`), on("b.example/", seeland+`,'identifier':'CH-0042'}`)}},
		"one sameAs":           {1, []Page{on("a.example/", seeland+`,'sameAs':'https://wiki.example/Q1'}`), on("b.example/", park+`'name':'Lac','sameAs':'https://wiki.example/Q1'}`)}},
		"sameAs names its url": {1, []Page{on("a.example/", seeland+`,'url':'/'}`), on("b.example/", park+`'name':'Lac','sameAs':'https://a.example'}`)}},
		"the operator's key":   {1, []Page{seeded(on("a.example/", seeland+`}`), "7"), seeded(on("b.example/", park+`'name':'Lac'}`), "7")}},
		"nested in a list":     {1, []Page{on("a.example/", `{'@type':'ItemList','itemListElement':{'@type':'ListItem','item':`+wheel+`}}}`), on("a.example/x", wheel+`}`)}},

		"a name across hosts":       {2, []Page{on("a.example/", wheel+`}`), on("b.example/", wheel+`}`)}},
		"a url across hosts":        {2, []Page{on("a.example/", seeland+`,'url':'https://group.example/'}`), on("b.example/", park+`'name':'B','url':'https://group.example/'}`)}},
		"a short code across hosts": {2, []Page{on("a.example/", wheel+`,'identifier':'1'}`), on("b.example/", wheel+`,'identifier':'1'}`)}},
		"a shared social account":   {2, []Page{on("a.example/", seeland+`,'sameAs':'https://facebook.com/group'}`), on("b.example/", park+`'name':'B','sameAs':'https://facebook.com/group'}`)}},
		"two parks' rides":          {2, []Page{on("a.example/1", wheel+`,'containedInPlace':{'@id':'/a#p'}}`), on("a.example/2", wheel+`,'containedInPlace':{'@id':'/b#p'}}`)}},
		"and one of either park":    {3, []Page{on("a.example/1", wheel+`,'containedInPlace':'A'}`), on("a.example/2", wheel+`,'containedInPlace':'B'}`), on("a.example/3", wheel+`}`), on("a.example/4", wheel+`,'containedInPlace':'B'}`)}},
		"the park in the footer":    {4, []Page{on("a.example/1", wheel+`},`+seeland+`}`), on("a.example/2", wheel+`},`+park+`'name':'B'}`)}},
		"parks that list rides":     {4, []Page{on("a.example/", seeland+`,'containsPlace':`+wheel+`}},`+park+`'name':'B','containsPlace':`+wheel+`}}`)}},
		"two rows of an API":        {2, []Page{row(on("a.example/1", wheel+`,'identifier':'1'}`), "a"), row(on("a.example/2", wheel+`,'identifier':'1'}`), "b")}},
		"two keys of the operator":  {2, []Page{seeded(on("a.example/1", seeland+`}`), "7"), seeded(on("a.example/2", seeland+`}`), "8")}},
		"two pages of their own":    {2, []Page{on("a.example/1", wheel+`,'url':'/1'}`), on("a.example/2", wheel+`,'url':'/2'}`)}},
		"far apart":                 {2, []Page{on("a.example/1", seeland+`,'geo':{'latitude':47,'longitude':7}}`), on("a.example/2", seeland+`,'geo':{'latitude':47.2,'longitude':7}}`)}},
		"a park and its hotel":      {2, []Page{on("a.example/1", seeland+`,'url':'/'}`), on("a.example/2", `{'@type':'Hotel','name':'Seeland','url':'/'}`)}},
		"rides with the list's url": {2, []Page{on("a.example/rides", wheel+`,'url':'/rides'},`+ride+`'name':'Bob','url':'/rides'}`)}},
		"rides with the home page":  {2, []Page{on("a.example/1", wheel+`,'url':'/'}`), on("a.example/2", ride+`'name':'Bob','url':'/'}`)}},
		"a template's @id":          {2, []Page{on("a.example/de/1", product+`'name':'A','@id':'/#product'}`), on("a.example/de/2", product+`'name':'B','@id':'/#product'}`)}},
		"two SKUs":                  {2, []Page{on("a.example/1", product+`'name':'A','sku':'1'}`), on("a.example/2", product+`'name':'A','sku':'2'}`)}},
		"a plus":                    {2, []Page{on("a.example/", priced("Mobile S", 10)+","+priced("Mobile S+", 20))}},
		"no code at all":            {2, []Page{on("a.example/1", product+`'name':'A','sku':'N/A'}`), on("a.example/2", product+`'name':'B','sku':'N/A'}`)}},
		"only the home page as alternate": {2, []Page{
			page("https://a.example/de/rad", `<link rel=alternate hreflang=fr href=/fr>`, wheel+`}`), page("https://a.example/de/bob", `<link rel=alternate hreflang=fr href=/fr>`, ride+`'name':'Bob'}`),
		}},
	} {
		mentions := mentionsOf(c.pages...)
		groups := Group(mentions)
		assert.Len(t, groups, c.entities, name)
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(mentions), func(i, j int) { mentions[i], mentions[j] = mentions[j], mentions[i] })
		assert.Equal(t, groups, Group(mentions), name)
	}
}

func priced(name string, price int) string {
	return fmt.Sprintf(`{'@type':'Product','name':'%s','offers':{'@type':'Offer','price':%d,'priceCurrency':'CHF'}}`, name, price)
}

func TestMergeTakesEachPropertyFromItsBestSource(t *testing.T) {
	home := page("https://a.example/", `<html lang=de-CH>`, `{'@type':['Organization','AmusementPark'],'@id':'/#park','url':'/','name':'Seeland','telephone':'1',
		'address':{'@id':'/#address'},'openingHours':'Mo-Su 9-18','makesOffer':{'@type':'Offer','name':'Tag','price':42,'priceCurrency':'CHF'}},
		{'@type':'PostalAddress','@id':'/#address','postalCode':'3232','addressLocality':'Ins'}`)
	home.Zone = "Europe/Zurich"
	wheel := on("a.example/fr/roue", `{'@type':'AmusementPark','@id':'/#park','name':'Parc du lac','telephone':'2','email':'x@a.example','openingHours':'sur demande'},
		{'@type':'TouristAttraction','name':[{'@value':'Riesenrad','@language':'de'},'Grande roue'],'containedInPlace':{'@id':'/#park'},'address':{'@id':'/#address'}}`)
	api := row(on("api.example/1", `{'@type':'AmusementPark','sameAs':'https://a.example/','telephone':'3',
		'openingHoursSpecification':{'opens':'2027-07-05T08:00:00Z','closes':'2027-07-05T20:00:00Z'}}`), "1")

	entities := build(wheel, api, home)
	require.Len(t, entities, 2)
	park, ride := entities["Seeland"], entities["Grande roue"]
	assert.Equal(t, []string{"AmusementPark"}, park.Types)
	for property, want := range map[string][2]any{
		"telephone": {"3", api.URL}, "email": {"x@a.example", wheel.URL}, "names.de": {"Seeland", home.URL}, "names.fr": {"Parc du lac", wheel.URL},
	} {
		assert.Equal(t, want, [2]any{park.data[property], park.sources[property]}, property)
	}
	assert.Equal(t, "3232 Ins", AddressOf(park.data).String())
	assert.Len(t, Mentions(home)[0].Offers, 1)
	assert.Equal(t, "3232 Ins", AddressOf(ride.data).String(), "from another page")
	assert.Equal(t, "Riesenrad", ride.data["names.de"])
	assert.Subset(t, ride.data[parentProperty], map[string]any{"entity": park.id, "name": "Seeland"})

	for date, want := range map[string]string{"2027-07-05": "[{10:00 22:00}] api.example/1", "2027-07-06": "[{09:00 18:00}] a.example/"} {
		day, _ := time.Parse(time.DateOnly, date)
		rule, _ := park.Hours.On(day)
		assert.Equal(t, want, fmt.Sprint(rule.Spans, " ", strings.TrimPrefix(strings.Fields(park.HoursRecords[rule.Source])[0], "https://")))
		assert.Equal(t, "Europe/Zurich", rule.Zone)
	}
	assert.Equal(t, []string{"sur demande"}, slices.Collect(maps.Keys(park.Unread)))
}

func TestIDsLast(t *testing.T) {
	assign := func(gone []*Mention, since int64, mentions ...*Mention) []string {
		groups := Group(mentions)
		ids := IDs(groups, gone, noneTaken)
		for i, group := range groups {
			for _, m := range group {
				if m.Entity != ids[i] {
					m.Entity, m.Since = ids[i], since
				}
			}
		}
		return ids
	}
	mention := func(url, data string) *Mention { return Mentions(on(url, `{'@type':'AmusementPark',`+data+`}`))[0] }
	old, young := mention("a.example/1", `'name':'A'`), mention("a.example/2", `'name':'B','@id':'/#p'`)
	first := assign(nil, 1, old)
	assign(nil, 2, young)
	bridge := mention("a.example/3", `'name':'A','@id':'/#p'`)
	assert.Equal(t, first, assign(nil, 3, old, young, bridge), "merged, the older ID stays")
	split := assign([]*Mention{bridge}, 4, old, young)
	assert.Equal(t, first[0], split[0])
	assert.NotEqual(t, split[0], split[1])
	assert.Equal(t, first, assign([]*Mention{old}, 5, mention("a.example/moved", `'name':'A','@id':'/#new'`)), "a new record takes over")
}

func TestContextKeepsNoOtherNames(t *testing.T) {
	p := on("a.example/", `{'@type':'Park','name':{'@value':'A','@language':'de'},'founder':{'@type':'Person','name':{'@value':'B','@language':'de'}}}`)
	assert.Equal(t, map[string]string{"A": "de"}, p.NameLanguages)
}

func TestMayMention(t *testing.T) {
	for data, want := range map[string]bool{
		`{"@type":"Recipe","name":"Park"}`: false, `{"@type":"WebPage","mainEntity":{"@type":["Thing","ThemePark"]}}`: true, `{"@type":"Product"}`: true, `{"@type":`: false,
	} {
		assert.Equal(t, want, MayMention(data), data)
	}
}

func TestReferencesGrowOnlyInProportion(t *testing.T) {
	graph := `{'@type':'ImageObject','@id':'#i','caption':'` + strings.Repeat("x", 100_000) + `'}`
	for i := range 1000 {
		graph += fmt.Sprintf(`,{'@type':'Product','name':'P%d','image':{'@id':'#i'}}`, i)
	}
	encoded, err := json.Marshal(Mentions(on("a.example/", graph)))
	require.NoError(t, err)
	assert.Less(t, len(encoded), 3_000_000)
}

func TestOnePlanCountsOnce(t *testing.T) {
	var plans Plans
	for _, c := range []struct {
		path, entity, translations, name, price string
		isNew                                   bool
	}{
		{"/de/", "e", "", "Erwachsene", "42", true},
		{"/de/", "e", "", "Senioren", "42", true},
		{"/de/x", "e", "", "erwachsene", "42", false},
		{"/de/y", "e", "", "Parkplatz", "42", true},
		{"/de/z", "other", "", "Erwachsene", "42", true},
		{"/fr/", "e", "", "Adultes", "42", false},
		{"/fr/", "e", "", "Aînés", "42", false},
		{"/it/", "e", "", "Adulti", "45", true},
		{"/de/abo", "", "t", "Klein", "10", true},
		{"/fr/abo", "", "t", "Petit", "10", false},
		{"/it/altro", "", "u", "Altro", "10", true},
	} {
		s := Showing{offer.Offer{Name: c.name, Price: c.price}, c.entity, "a.example", "https://a.example" + c.path, Context{Translations: c.translations}}
		assert.Equal(t, c.isNew, plans.IsNew(s), c)
	}
}

func FuzzRebuild(f *testing.F) {
	f.Add(`{'@type':'Park','@id':'#p','name':['A',{'@value':'B','@language':'de'}],'address':{'@id':'#a'},'geo':{'latitude':1,'longitude':2},
		'containsPlace':[{'@id':'#r'},'x',{'@type':'Zoo','name':'Z','containedInPlace':'https://a.example/'}],'openingHours':'Mo 9-18'},
		{'@type':'PostalAddress','@id':'#a','postalCode':1},{'@type':'Place','@id':'#r','identifier':{'value':7},'sameAs':'/'}`)
	f.Fuzz(func(t *testing.T, graph string) {
		ids := map[string]bool{}
		for _, b := range Rebuild(mentionsOf(translated("de", graph), translated("fr", graph)), nil, noneTaken, nil, 2027) {
			require.False(t, ids[b.ID])
			require.True(t, json.Valid([]byte(Encode(b.Merged))))
			ids[b.ID] = true
		}
	})
}
