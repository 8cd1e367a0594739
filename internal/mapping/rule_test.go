package mapping

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/offer"
)

const address = "https://alp.example/de/abos"

func decodeTOML[T interface{ Validate() error }](tb testing.TB, text string) (value T) {
	tb.Helper()
	require.NoError(tb, toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&value))
	require.NoError(tb, value.Validate())
	return value
}

func offersOf(records []extract.Record) []offer.Offer {
	offers := offer.Read(records, offer.Origin{Now: time.Date(2027, 3, 15, 0, 0, 0, 0, time.UTC)}).Offers
	for i := range offers {
		offers[i].Key, offers[i].Sources = "", nil
	}
	return offers
}

func asJSON(tb testing.TB, value any) string {
	tb.Helper()
	encoded, err := json.Marshal(value)
	require.NoError(tb, err)
	return string(encoded)
}

func apply(tb testing.TB, rule Rule, page string) ([]extract.Record, []string) {
	tb.Helper()
	records, unmatched, err := ApplyRules([]Rule{rule}, []byte(page), "text/html", address)
	require.NoError(tb, err)
	return records, unmatched
}

const plansRule = `
name = "plans"
each = ".plan"
[fields]
name = "h3"
sku = "@data-sku"
url = "a@href"
price = ".price"
intro_price = ".promo b"
intro_duration = ".promo i"
minimum_term = ".term"
setup_fee = ".setup"
"terms.data" = ".data"
[constants]
period = "month"
vat_included = "yes"
`

const plansPage = `<div class=plan data-sku=m><h3>Mobile
	M</h3><a href="m?x=1">Mehr</a><p class=price><del>49.95</del> CHF <span>39</span><span>.95</span>/Mt.</p>
	<p class=promo><b>19.95</b> <i>die ersten 12 Monate</i></p><p class=term>Mindestlaufzeit 2 Jahre</p>
	<p class=setup>einmalig CHF 59.–</p><ul class=data><li>20 GB<li>5G</ul></div>
	<div class=plan data-sku=s><h3>Mobile S</h3><p class=price>Fr. 14.90</p><p class=term>keine</p></div>
	<div class=plan><h3>Business</h3><p class=price>auf Anfrage</p><p class=setup>99.–</p></div>`

func TestSelectorsDescribeAMobilePlan(t *testing.T) {
	records, unmatched := apply(t, decodeTOML[Rule](t, plansRule), plansPage)
	require.Empty(t, unmatched)
	require.Len(t, records, 3)
	require.Equal(t, "plans", records[0].Rule)
	require.Equal(t, extract.Selector, records[0].Syntax)
	require.Equal(t, "https://alp.example/de/m?x=1", records[0].Data["url"])
	require.Equal(t, []offer.Offer{
		{Name: "Mobile M", SKU: "m", Price: "19.95", Currency: "CHF", Period: "P1M", IntroDuration: "P12M", PriceAfter: "39.95", MinimumTerm: "P24M",
			Fees: []offer.Fee{{Name: "setup", Price: "59.00"}}, VATIncluded: new(true), Terms: map[string]string{"data": "20 GB 5G"}},
		{Name: "Mobile S", SKU: "s", Price: "14.90", Currency: "CHF", Period: "P1M", MinimumTerm: "P0M", VATIncluded: new(true)},
	}, offersOf(records))
}

func TestPricesInBlocksAreNotGuessed(t *testing.T) {
	for _, c := range []struct {
		price, selector, mark, want string
		doubt                       offer.Reason
	}{
		{"<p>19<sup>90</sup></p>", "p", "", "19.90", ""},
		{"<p>19.90<sup>1</sup></p>", "p", "", "19.90", ""},
		{"<div id=p>CHF <span>39</span><div><span>90</span></div></div>", "#p", "", "39.90", ""},
		{"<i>CHF</i> <div id=p><span>39</span><div><span>90</span></div></div>", "#p", "", "39.90", ""},
		{"<div id=p><span>39</span><div><span>90</span></div></div>", "#p", "", "", offer.AmbiguousAmount},
		{"<p><del>79.00</del> <i class=old-price>75.00</i> <i style='text-decoration:line-through'>70.00</i> 67.15", "p", "", "67.15", ""},
		{"<p><i hidden>240.00</i> <i class=sr-only>CHF 19.95</i><i aria-hidden=true><b>19</b><b>95</b></i>", "p", "", "19.95", ""},
		{"<p><i hidden>240.00</i>", "p", "", "240.00", ""},
		{"<del><b>79.00</b></del>", "del", "", "79.00", ""},
		{"<p>19.90<sup>1</sup></p>", "p@owntext", "", "19.90", ""},
		{"<p>1.015</p>", "p", "", "", offer.AmbiguousAmount},
		{"<p>1.015</p>", "p", ",", "1015.00", ""},
		{"<p>29.–</p><p>19.–</p>", "p", "", "19.00", offer.SourcesDisagree},
	} {
		rule := Rule{Name: "r", Fields: map[string]string{"price": c.selector}, Constants: map[string]string{"currency": "CHF"}, DecimalMark: c.mark}
		records, _ := apply(t, rule, c.price)
		require.Equal(t, offer.Offer{Price: c.want, Currency: "CHF", Doubt: c.doubt}, offersOf(records)[0], c.price)
	}
}

func TestNestedLists(t *testing.T) {
	records, _ := apply(t, decodeTOML[Rule](t, `name = "park"
		type = "AmusementPark"
		[fields]
		name = "h1"
		"geo.latitude" = "#map@data-lat"
		"address.postalCode" = ".absent"
		"image[]" = "img@src"
		"openingHoursSpecification[]" = "tr"
		"openingHoursSpecification[].dayOfWeek" = "th"
		"openingHoursSpecification[].opens" = "td"
		"offers[]" = "li"
		"offers[].name" = "b"
		"offers[].price" = "@owntext"
		[constants]
		currency = "CHF"`),
		"<base href=/media/><h1>See\x00land</h1><p id=map data-lat=47.10><img src=a.png><img src=b.png><table><tr><th>Monday<td>10:00<tr></table><li><b>Kind</b>25.–")
	require.JSONEq(t, `{"@type":"AmusementPark","name":"Seeland","geo":{"@type":"GeoCoordinates","latitude":"47.10"},
		"image":["https://alp.example/media/a.png","https://alp.example/media/b.png"],
		"openingHoursSpecification":{"@type":"OpeningHoursSpecification","dayOfWeek":"Monday","opens":"10:00"},
		"offers":{"@type":"Offer","name":"Kind","price":"25.–","priceCurrency":"CHF"}}`, asJSON(t, records[0].Data))
}

var embeddedRule = Rule{Name: "next", JSON: "#__NEXT_DATA__", Items: "props.plans", Cents: true,
	Fields: map[string]string{"name": "title", "price": "cost.amount", "currency": "cost.unit", "fees.sim": "sim"}}

const embeddedPage = `<script id=__NEXT_DATA__>{"props":{"plans":[{"title":"M\u0000","cost":{"amount":1995,"unit":"CHF"},"sim":5}]}}</script>`

func TestEmbeddedJSON(t *testing.T) {
	records, _ := apply(t, embeddedRule, embeddedPage)
	require.Equal(t, extract.JSON, records[0].Syntax)
	require.Equal(t, []offer.Offer{{Name: "M", Price: "19.95", Currency: "CHF", Fees: []offer.Fee{{Name: "sim", Price: "0.05"}}}}, offersOf(records))
}

func TestARuleThatStopsMatchingIsReported(t *testing.T) {
	plans := decodeTOML[Rule](t, plansRule)
	for page, rule := range map[string]Rule{
		"<p>Wartung</p>": plans,
		strings.ReplaceAll(plansPage, "h3>", "h4>"):                      plans,
		strings.ReplaceAll(plansPage, "class=price", "class=cost"):       plans,
		"<div class=plan><h3>M</h3><p class=price>{{ price }}</p></div>": plans,
		strings.ReplaceAll(embeddedPage, "plans", "products"):            embeddedRule,
		strings.ReplaceAll(embeddedPage, "]}}", ","):                     embeddedRule,
	} {
		records, unmatched := apply(t, rule, page)
		require.Empty(t, records, page)
		require.Equal(t, []string{rule.Name}, unmatched, page)
	}
}

func TestValidateNamesTheKey(t *testing.T) {
	name := map[string]string{"name": "h3"}
	for _, c := range []struct {
		key   string
		value interface{ Validate() error }
	}{
		{"name", Rule{Fields: name}},
		{"fields", Rule{Name: "r"}},
		{"each", Rule{Name: "r", Each: "div[", Fields: name}},
		{"json", Rule{Name: "r", Each: "div", JSON: "script", Fields: name}},
		{"items", Rule{Name: "r", Items: "plans", Fields: name}},
		{"type", Rule{Name: "r", Type: "ThemePark", Fields: name}},
		{"decimal_mark", Rule{Name: "r", DecimalMark: "comma", Fields: name}},
		{"fields.price", Rule{Name: "r", Fields: map[string]string{"price": "p >"}}},
		{"fields.price", Rule{Name: "r", Fields: map[string]string{"price": "p", "offers.price": "b"}}},
		{"fields.minimun_term", Rule{Name: "r", Fields: map[string]string{"minimun_term": "p"}}},
		{"fields", Rule{Name: "r", Fields: map[string]string{"image[].url": "img@src"}}},
		{"constants.currency", Rule{Name: "r", Fields: name, Constants: map[string]string{"currency": ""}}},
		{"url", Interface{URL: "https://me:secret@alp.example/", Format: "csv"}},
		{"format", Interface{URL: address, Format: "xml"}},
		{"fields", Interface{URL: address, Format: "json"}},
		{"next", Interface{URL: address, Format: "csv", Next: "next"}},
	} {
		var keyError *KeyError
		require.ErrorAs(t, c.value.Validate(), &keyError, c.key)
		require.Equal(t, c.key, keyError.Key)
	}
}

func TestFingerprintFollowsTheRule(t *testing.T) {
	rule := decodeTOML[Rule](t, plansRule)
	edited := rule
	edited.Fields = maps.Clone(rule.Fields)
	require.Equal(t, rule.Fingerprint(), edited.Fingerprint())
	edited.Fields["price"] = ".cost"
	require.NotEqual(t, rule.Fingerprint(), edited.Fingerprint())
}

// requireStorable checks what every record promises, and that its offers can be read.
func requireStorable(t *testing.T, records []extract.Record) {
	var check func(value any)
	check = func(value any) {
		switch v := value.(type) {
		case string:
			require.True(t, utf8.ValidString(v) && !strings.Contains(v, "\x00"), "%q", v)
		case []any:
			require.Greater(t, len(v), 1)
			for _, inner := range v {
				check(inner)
			}
		case object:
			for _, inner := range v {
				check(inner)
			}
		case json.Number, bool:
		default:
			t.Fatalf("a record holds %T", value)
		}
	}
	for _, record := range records {
		check(record.Data)
	}
	asJSON(t, records)
	require.Equal(t, offersOf(records), offersOf(offer.Trim(records)))
}

func FuzzApplyRules(f *testing.F) {
	f.Add(plansPage)
	f.Add(embeddedPage)
	rules := []Rule{decodeTOML[Rule](f, plansRule), embeddedRule}
	f.Fuzz(func(t *testing.T, page string) {
		records, _, _ := ApplyRules(rules, []byte(page), "", address)
		requireStorable(t, records)
	})
}
