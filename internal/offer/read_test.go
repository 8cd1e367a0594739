package offer

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/extract"
)

var origin = Origin{URL: "https://shop.example/plans", Now: time.Date(2027, 3, 15, 12, 0, 0, 0, time.UTC)}

func jsonLD(blocks ...string) (page string) {
	for _, block := range blocks {
		page += `<script type="application/ld+json">` + block + `</script>`
	}
	return page
}

func microdata(name, price string) string {
	return `<div itemscope itemtype="https://schema.org/Product"><b itemprop="name">` + name + `</b>
		<p itemprop="offers" itemscope itemtype="https://schema.org/Offer"><meta itemprop="pricecurrency" content="chf">
		<span itemprop="price">` + price + `</span></p></div>`
}

func product(name, offer string) string {
	return `{"@context":"https://schema.org","@type":"Product","name":"` + name + `","offers":{"@type":"Offer","priceCurrency":"CHF",` + offer + `}}`
}

func recordsOf(page string) []extract.Record {
	return extract.HTML([]byte(page), extract.Options{URL: origin.URL}).Records
}

// read returns a page's offers, and checks what must hold for any page.
func read(tb testing.TB, records []extract.Record) []Offer {
	tb.Helper()
	offers := Read(records, origin).Offers
	require.Equal(tb, offers, Read(Trim(records), origin).Offers, "Trim changes the offers")
	for i, o := range offers {
		require.True(tb, i == 0 || offers[i-1].Key < o.Key, "keys are not unique")
		require.True(tb, o.Price != "" || o.Doubt == AmbiguousAmount)
		require.Regexp(tb, canonicalAmount, o.Price)
	}
	return offers
}

// published prints offers as JSON without quotes and sources, each followed by its doubt.
func published(offers []Offer) string {
	var lines []string
	for _, o := range offers {
		o.Sources = nil
		encoded, _ := json.Marshal(o)
		line := strings.NewReplacer(`,"sources":null`, "", `"`, "").Replace(string(encoded))
		lines = append(lines, strings.TrimSpace(line[1:len(line)-1]+" "+string(o.Doubt)))
	}
	slices.Sort(lines)
	return strings.Join(lines, " | ")
}

// offerCases gives the properties of an Offer in francs for the product M.
var offerCases = []struct{ name, offer, want string }{
	{"free", `"price":0`, "name:M,price:0.00,currency:CHF"},
	{"no price", `"availability":"InStock"`, ""},
	{"ambiguous", `"price":"1.015"`, "name:M,currency:CHF ambiguous_amount"},
	{"text against property", `"price":"19 €"`, "name:M,price:19.00,currency:CHF sources_disagree"},
	{"from price", `"lowPrice":10,"highPrice":"20"`, "name:M,price:10.00,from_price:true,high_price:20.00,currency:CHF"},
	{"aggregate", `"lowPrice":10,"offers":[{"@type":"Offer","name":"S","price":10},{"@type":"Offer","name":"L","price":20}]`,
		"name:M,variant:L,price:20.00,currency:CHF | name:M,variant:S,price:10.00,currency:CHF"},
	{"terms", `"price":5,"availability":"http://schema.org/SoldOut","validFrom":"2027-01-01","priceValidUntil":"2027-06-30","seller":{"@type":"Organization","name":"Alp"},
		"priceSpecification":{"valueAddedTaxIncluded":true,"unitText":"Monat"},"eligibleDuration":{"minValue":1,"unitCode":"ANN"},
		"additionalProperty":{"name":"Daten","value":20,"unitText":"GB"}`,
		"name:M,provider:Alp,price:5.00,currency:CHF,period:P1M,minimum_term:P12M,vat_included:true,valid_from:2027-01-01,valid_until:2027-06-30,availability:SoldOut,terms:{Daten:20 GB}"},
	{"compound", `"priceSpecification":{"@type":"CompoundPriceSpecification","priceComponent":[
		{"priceComponentType":"https://schema.org/Subscription","price":"19.95","unitCode":"MON","billingDuration":12},
		{"priceComponentType":"https://schema.org/Subscription","price":"39.95","unitCode":"MON","billingStart":12},
		{"priceComponentType":"https://schema.org/ActivationFee","price":"59.00"}]}`,
		"name:M,price:19.95,currency:CHF,period:P1M,intro_duration:P12M,price_after:39.95,fees:[{name:ActivationFee,price:59.00}]"},
	{"compound without types", `"price":10,"priceSpecification":{"priceComponent":[{"price":20,"unitCode":"MON"},{"price":10,"unitCode":"MON","billingDuration":6},{"name":"SIM","price":40}]}`,
		"name:M,price:10.00,currency:CHF,period:P1M,intro_duration:P6M,price_after:20.00,fees:[{name:SIM,price:40.00}]"},
	{"compound with a total", `"priceSpecification":{"price":25,"priceComponent":[{"price":20,"unitCode":"MON"},{"price":5,"unitCode":"MON"}]}`,
		"name:M,price:25.00,currency:CHF,period:P1M"},
	{"compound without a total", `"priceSpecification":{"priceComponent":[{"name":"Line","price":20,"unitCode":"MON"},{"name":"Box","price":5,"unitCode":"MON"}]}`,
		"name:M,variant:Box,price:5.00,currency:CHF,period:P1M sources_disagree | name:M,variant:Line,price:20.00,currency:CHF,period:P1M sources_disagree"},
	{"ambiguous fee", `"price":5,"priceSpecification":{"priceComponentType":"ActivationFee","name":"Line","price":"1.200"}`,
		"name:M,price:5.00,currency:CHF,fees:[{name:Line}],unread:{fees.Line:1.200} ambiguous_amount"},
	{"only a later price", `"priceSpecification":{"price":9,"unitCode":"MON","billingStart":6}`, "name:M,price:9.00,currency:CHF,period:P1M sources_disagree"},
	{"term", `"priceSpecification":{"price":9,"unitCode":"MON","billingDuration":24}`, "name:M,price:9.00,currency:CHF,period:P1M,minimum_term:P24M"},
	{"inferred period", `"price":99,"billingDuration":"P1Y"`, "name:M,price:99.00,currency:CHF,period:P1Y,period_inferred:true"},
	{"reference quantity", `"priceSpecification":{"price":30,"referenceQuantity":{"value":3,"unitCode":"MON"}}`, "name:M,price:30.00,currency:CHF,period:P3M"},
	{"unit price", `"price":2,"priceSpecification":{"price":8,"referenceQuantity":{"value":1,"unitCode":"KGM"}}`,
		"name:M,price:2.00,currency:CHF | name:M,price:8.00,currency:CHF,unit:KGM"},
	{"monthly and yearly", `"priceSpecification":[{"price":100,"unitCode":"ANN"},{"price":10,"unitCode":"MON"}]`,
		"name:M,price:10.00,currency:CHF,period:P1M | name:M,price:100.00,currency:CHF,period:P1Y"},
	{"struck through", `"price":10,"priceSpecification":{"priceType":"https://schema.org/StrikethroughPrice","price":15}`, "name:M,price:10.00,regular_price:15.00,currency:CHF"},
	{"sale", `"priceSpecification":[{"priceType":"RegularPrice","price":15},{"priceType":"SalePrice","price":10,"validThrough":"2027-03-15"}]`,
		"name:M,price:10.00,regular_price:15.00,currency:CHF,valid_until:2027-03-15"},
	{"ended sale", `"price":10,"priceSpecification":[{"priceType":"RegularPrice","price":15},{"priceType":"SalePrice","price":10,"validThrough":"2027-03-14"}]`,
		"name:M,price:15.00,currency:CHF"},
	{"price against specification", `"price":10,"priceSpecification":{"price":12}`,
		"name:M,price:10.00,currency:CHF sources_disagree | name:M,price:12.00,currency:CHF sources_disagree"},
	{"members' price", `"price":10,"priceSpecification":{"price":8,"validForMemberTier":{"@type":"MemberProgramTier","name":"Gold"}}`,
		"name:M,price:10.00,currency:CHF | name:M,variant:Gold,price:8.00,currency:CHF"},
	{"no price while sold out", `"price":0,"availability":"OutOfStock"`, "name:M,price:0.00,currency:CHF,availability:OutOfStock zero_price"},
	{"free and sold out", `"price":"gratis","availability":"SoldOut"`, "name:M,price:0.00,currency:CHF,availability:SoldOut"},
	{"range on the offer", `"minPrice":35,"maxPrice":55`, "name:M,price:35.00,from_price:true,high_price:55.00,currency:CHF"},
	{"float noise", `"price":[299.99000000000001,"299.99",299.989990234375]`, "name:M,price:299.99,currency:CHF"},
	{"all of a float's digits", `"price":"19.989999999999998436805981327779591083526611328125"`, "name:M,price:19.99,currency:CHF"},
	{"many true decimals", `"price":8.403361344537815`, "name:M,price:8.403361344537815,currency:CHF"},
	{"pieces", `"priceSpecification":{"price":9,"referenceQuantity":{"value":6,"unitCode":"C62"}}`, "name:M,price:9.00,currency:CHF,unit:6 pieces"},
	{"one piece", `"priceSpecification":{"price":9,"referenceQuantity":{"value":"1.0","unitCode":"C62"}}`, "name:M,price:9.00,currency:CHF"},
	{"trade-in", `"price":10,"businessFunction":{"@id":"http://purl.org/goodrelations/v1#Buy"}`, ""},
	{"sale by its function", `"price":10,"businessFunction":"http://purl.org/goodrelations/v1#Sell"`, "name:M,price:10.00,currency:CHF"},
	{"tier of the whole offer", `"price":8,"validForMemberTier":{"@type":"MemberProgramTier","@id":"https://shop.example/club#gold"}`,
		"name:M,variant:gold,price:8.00,currency:CHF,terms:{eligible:gold}"},
	{"tier that describes the price", `"price":8,"priceSpecification":{"validForMemberTier":{"@type":"MemberProgramTier"}}`,
		"name:M,variant:members,price:8.00,currency:CHF,terms:{eligible:members}"},
	{"members' points", `"price":8,"priceSpecification":{"membershipPointsEarned":20,"validForMemberTier":{"name":"Gold"}}`, "name:M,price:8.00,currency:CHF"},
	{"region of the whole offer", `"price":8,"eligibleRegion":"CH"`, "name:M,price:8.00,currency:CHF,terms:{eligible:CH}"},
	{"stock as a quantity", `"price":8,"eligibleQuantity":6`, "name:M,price:8.00,currency:CHF"},
	{"words of the name", `"name":"Duo","price":"M Duo 19.95"`, "name:M,variant:Duo,price:19.95,currency:CHF"},
	{"unknown words", `"price":"19.95 mit Kundenkarte"`, "name:M,price:19.95,currency:CHF,terms:{price_condition:mit Kundenkarte} unknown_condition"},
	{"duration beside a period", `"price":"19.95 für 12 Monate","unitCode":"MON","priceSpecification":{"priceType":"StrikethroughPrice","price":"statt 59.–"}`,
		"name:M,price:19.95,regular_price:59.00,currency:CHF,period:P1M,intro_duration:P12M,price_after:59.00"},
	{"unread later price", `"price":5,"unitCode":"MON","priceSpecification":{"billingStart":"P6M","price":"1.015"}`,
		"name:M,price:5.00,currency:CHF,period:P1M,intro_duration:P6M,unread:{price_after:1.015} ambiguous_amount"},
	{"later price by the year", `"price":5,"unitCode":"MON","priceSpecification":{"billingStart":"P6M","price":100,"unitCode":"ANN"}`,
		"name:M,price:5.00,currency:CHF,period:P1M,intro_duration:P6M,unread:{price_after:100} ambiguous_amount"},
	{"billed by another period", `"price":"120 billed annually","unitCode":"MON"`, "name:M,price:120.00,currency:CHF,period:P1M,minimum_term:P12M sources_disagree"},
	{"worded fee", `"price":5,"priceSpecification":{"priceComponentType":"ActivationFee","name":"setup","price":"Aktivierungsgebühr CHF 59.–"}`,
		"name:M,price:5.00,currency:CHF,fees:[{name:setup,price:59.00}]"},
	{"waived fee", `"price":5,"priceSpecification":{"priceComponentType":"ActivationFee","price":"Aktivierungsgebühr CHF 59.– geschenkt"}`, "name:M,price:5.00,currency:CHF"},
	{"fee waived for some", `"price":5,"priceSpecification":{"priceComponentType":"ActivationFee","price":"59.– (entfällt für Studenten)"}`,
		"name:M,price:5.00,currency:CHF,terms:{price_condition:für Studenten} unknown_condition"},
	{"gift in place of a price", `"price":"CHF 59.– geschenkt"`, "name:M,currency:CHF ambiguous_amount"},
	{"notice in the minimum term", `"price":5,"additionalProperty":{"name":"minimum_term","value":"Keine Mindestlaufzeit, 2 Monate Kündigungsfrist"}`,
		"name:M,price:5.00,currency:CHF,minimum_term:P0M,terms:{notice_period:P2M}"},
	{"add-on", `"price":10,"addOn":{"@type":"Offer","name":"Roaming","price":5},"shippingDetails":{"shippingRate":{"price":7}}`,
		"name:M,price:10.00,currency:CHF | name:Roaming,price:5.00,currency:CHF,terms:{add_on_to:M}"},
}

func TestOfferProperties(t *testing.T) {
	for _, c := range offerCases {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, published(read(t, recordsOf(jsonLD(product("M", c.offer))))))
		})
	}
}

func TestOffersStayWithTheirProduct(t *testing.T) {
	const price = `"price":5,"priceCurrency":"CHF"`
	for _, c := range []struct{ name, page, want string }{
		{"alone", jsonLD(`{"@type":"Offer","name":"M","price":5}`), "name:M,price:5.00 no_currency"},
		{"references across blocks", jsonLD(`{"@type":"Offer","@id":"#o",`+price+`,"seller":{"@id":"#s"}}`,
			`{"@type":"Service","name":"M","offers":{"@id":"#o"}}`, `{"@type":"Organization","@id":"#s","name":"Alp"}`), "name:M,provider:Alp,price:5.00,currency:CHF"},
		{"cycle", jsonLD(`{"@graph":[{"@type":"Product","@id":"#p","name":"M","offers":{"@id":"#o"}},
			{"@type":"Offer","@id":"#o",` + price + `,"itemOffered":{"@id":"#p"},"offers":{"@id":"#o"},"priceSpecification":{"@id":"#o"}}]}`), "name:M,price:5.00,currency:CHF"},
		{"catalogue", jsonLD(`{"@type":"Organization","name":"Alp","hasOfferCatalog":{"@type":"OfferCatalog","itemListElement":{"@type":"OfferCatalog",
			"itemListElement":{"@type":"Offer",` + price + `,"itemOffered":{"@type":"Service","name":"M"}}}}}`), "name:M,provider:Alp,price:5.00,currency:CHF"},
		{"variant", jsonLD(`{"@type":"ProductGroup","name":"Shirt","hasVariant":{"@type":"Product","size":"L","offers":{` + price + `}}}`), "name:Shirt,variant:L,price:5.00,currency:CHF"},
		{"price on the product", jsonLD(`{"@type":"Product","name":"M",` + price + `}`), "name:M,price:5.00,currency:CHF"},
		{"RDFa's rel", `<div typeof=schema:Product><b property=schema:name>M</b><div rel=schema:offers><div typeof=schema:Offer>
			<div rel=schema:priceSpecification><div typeof=schema:UnitPriceSpecification><b property=schema:price>CHF 5</b>
			<p rel=schema:referenceQuantity><meta property=schema:value content=6><meta property=schema:unitCode content=C62>`, "name:M,price:5.00,currency:CHF,unit:6 pieces"},
		{"wanted, not offered", jsonLD(`{"@type":"Organization","seeks":{"@type":"Demand",` + price + `}}`), ""},
	} {
		t.Run(c.name, func(t *testing.T) { require.Equal(t, c.want, published(read(t, recordsOf(c.page)))) })
	}
}

func TestSeveralSyntaxes(t *testing.T) {
	const openGraph = `<meta property="og:title" content="Our best plan"><meta property="og:price:amount" content="39.90">`
	alone := read(t, recordsOf(jsonLD(product("Mobile M", `"price":39.9`))))[0]
	for _, second := range []string{microdata("Mobile M", "39.90"), microdata("Alp Mobile M", "39,90"), microdata("", "39.90"), openGraph} {
		offers := read(t, recordsOf(second+jsonLD(product("Mobile M", `"price":39.9`))))
		require.Len(t, offers, 1, second)
		require.Len(t, offers[0].Sources, 2)
		require.Equal(t, Source{URL: origin.URL, Syntax: extract.JSONLD, Text: "39.9"}, offers[0].Sources[0])
		require.Equal(t, alone.Key, offers[0].Key)
		require.Equal(t, alone.Fingerprint(), offers[0].Fingerprint())
	}
	for page, want := range map[string]string{
		microdata("Mobile L", "1299"):               "name:Mobile L,price:1299.00,currency:CHF | name:Mobile M,price:1299.00,currency:CHF",
		microdata("Mobile M", "1.299"):              "name:Mobile M,price:1299.00,currency:CHF",
		jsonLD(product("Mobile M", `"price":1299`)): "name:Mobile M,price:1299.00,currency:CHF",
		microdata("Mobile M", "45"):                 "name:Mobile M,price:1299.00,currency:CHF sources_disagree | name:Mobile M,price:45.00,currency:CHF sources_disagree",
		jsonLD(product("Mobile M", `"price":45`)):   "name:Mobile M,price:1299.00,currency:CHF sources_disagree | name:Mobile M,price:45.00,currency:CHF sources_disagree",
	} {
		offers := read(t, recordsOf(page+jsonLD(product("Mobile M", `"price":1299`))))
		require.Equal(t, want, published(offers))
		require.True(t, slices.ContainsFunc(offers, func(o Offer) bool { return o.Key == alone.Key }))
	}
}

func TestKeysOutlastOrderAndPrices(t *testing.T) {
	blocks := func(price int) (all []string) {
		for i, unit := range []string{"MON", "ANN", "WEE", "MON"} {
			all = append(all, product([]string{"M", "L"}[i/3], fmt.Sprintf(`"price":%d,"unitCode":%q`, price*(i+1)%17, unit)))
		}
		return all
	}
	keys := func(blocks []string) (named []string) {
		for _, o := range read(t, recordsOf(jsonLD(blocks...))) {
			named = append(named, o.Key+" is "+o.Name+" "+o.Period)
		}
		return named
	}
	want, random := keys(blocks(1)), rand.New(rand.NewPCG(3, 4))
	require.Len(t, want, 4)
	for price := range 20 {
		shuffled := blocks(price)
		random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		require.Equal(t, want, keys(shuffled))
	}
}

func TestOriginNamesProviderAndCredit(t *testing.T) {
	offers := Read(recordsOf(jsonLD(product("M", `"price":5,"seller":"Shop"`))), Origin{Provider: "Alp", Credit: "Data: Alp"}).Offers
	require.Equal(t, "Alp", offers[0].Provider)
	require.Equal(t, "Data: Alp", offers[0].Sources[0].Credit)
}

func TestTrimKeepsOnlyOffersAndWhatNamesThem(t *testing.T) {
	trimmed := Trim(recordsOf(jsonLD(`{"@type":"Article","name":"News"}`, `{"@type":"Product","name":"M","sku":"m1","description":"Long","image":"m.png",
		"review":{"author":"A reader"},"brand":{"@type":"Brand","name":"Alp","logo":"a.png"},"additionalProperty":{"name":"Weight","value":3},
		"offers":{"@type":"Offer","price":5,"description":"Cheap","seller":{"@type":"Person","name":"A seller","email":"a@shop.example"}}}`)))
	require.Len(t, trimmed, 1)
	encoded, err := json.Marshal(trimmed[0].Data)
	require.NoError(t, err)
	require.JSONEq(t, `{"@type":"Product","name":"M","sku":"m1","brand":"Alp","offers":{"@type":"Offer","price":5}}`, string(encoded))
}

func TestReferencesCannotBlowUp(t *testing.T) {
	references := strings.TrimSuffix(strings.Repeat(`{"@id":"#o"},`, 60), ",")
	for _, properties := range []string{`"offers":[` + references + `]`, `"priceSpecification":[` + references + `],"priceComponent":[` + references + `]`} {
		trimmed := Trim(recordsOf(jsonLD(`{"@type":"Product","name":"M","offers":{"@type":"Offer","@id":"#o","price":5,` + properties + `}}`)))
		encoded, err := json.Marshal(trimmed)
		require.NoError(t, err)
		require.Less(t, len(encoded), 4*baseBudget)
		require.LessOrEqual(t, len(Read(trimmed, origin).Offers), 1)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range offerCases {
		f.Add(product("M", c.offer))
	}
	f.Fuzz(func(t *testing.T, document string) {
		var data object
		decoder := json.NewDecoder(strings.NewReader(document))
		decoder.UseNumber()
		if decoder.Decode(&data) == nil {
			read(t, []extract.Record{{Data: data, Syntax: extract.JSONLD}, {Data: data, Syntax: extract.Microdata}})
		}
	})
}

func BenchmarkReadLongList(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		var records []extract.Record
		for i := range count {
			data := object{"@type": "Product", "name": fmt.Sprint("Plan ", i/4), "offers": object{"price": "9.90", "priceCurrency": "CHF"}}
			records = append(records, extract.Record{Data: data, Syntax: syntaxOrder[i%2]})
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				Read(records, origin)
			}
		})
	}
}

func TestReadSaysWhenReferencesPassTheBudget(t *testing.T) {
	shared := extract.Record{Data: object{"@id": "#o", "@type": "Offer", "price": "1.00", "additionalProperty": slices.Repeat([]any{
		object{"name": strings.Repeat("n", maxText), "value": strings.Repeat("v", maxText)},
	}, maxValues)}}
	records := []extract.Record{shared}
	require.False(t, Read(records, Origin{}).Cut)
	for i := range 200 {
		records = append(records, extract.Record{Data: object{"@type": "Product", "name": fmt.Sprint("P", i), "offers": object{"@id": "#o"}}})
	}
	result := Read(records, Origin{})
	require.True(t, result.Cut)
	require.Less(t, len(result.Offers), 200)
}
