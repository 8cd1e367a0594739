package mapping

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/galateo-crawler/galateo/internal/offer"
)

var (
	csvFile    = Interface{Format: "csv"}
	jsonLDFile = Interface{Format: "json-ld"}
	ridesAPI   = Interface{Format: "json", Type: "TouristAttraction", Items: "data", Next: "links.next",
		Fields: map[string]string{"name": "title", "url": "path", "geo.latitude": "at.0", "keywords": "tags", "isAccessibleForFree": "free"}}
)

const ridesPage = `{"data":[{"title":"Wirbel","path":"/r/1","at":[47.10,7.2],"tags":["wet","fast"],"free":false},{"id":2}],"links":{"next":"?page=2"}}`

func fixture(tb testing.TB, name string) string {
	tb.Helper()
	body, err := os.ReadFile("testdata/" + name)
	require.NoError(tb, err)
	return string(body)
}

func readOffers(t *testing.T, i Interface, body string) []offer.Offer {
	t.Helper()
	result, err := i.Read([]byte(body), "text/plain", address)
	require.NoError(t, err, body)
	return offersOf(result.Records)
}

func TestJSONInterface(t *testing.T) {
	result, err := ridesAPI.Read([]byte(ridesPage), "application/json", address)
	require.NoError(t, err)
	require.Equal(t, address+"?page=2", result.Next)
	require.Equal(t, []string{"1 of 2 items without any field"}, result.Problems)
	require.Len(t, result.Records, 1)
	require.Equal(t, `{"@type":"TouristAttraction","geo":{"@type":"GeoCoordinates","latitude":47.10},"isAccessibleForFree":false,`+
		`"keywords":["wet","fast"],"name":"Wirbel","url":"https://alp.example/r/1"}`, asJSON(t, result.Records[0].Data))

	last, err := ridesAPI.Read([]byte(`{"data":[],"links":{"next":null}}`), "", address)
	require.NoError(t, err)
	require.Zero(t, last)
}

func TestOfferFileInBothFormats(t *testing.T) {
	want := offer.Offer{Name: "Mobile M", SKU: "mob-m", Price: "19.95", Currency: "CHF", Period: "P1M", IntroDuration: "P12M", PriceAfter: "39.95",
		MinimumTerm: "P24M", Fees: []offer.Fee{{Name: "setup", Price: "59.00"}}, VATIncluded: new(true), ValidUntil: "2027-12-31",
		Terms: map[string]string{"data": "20 GB, then slower", "notice_period": "2 months"}}
	require.Equal(t, want, readOffers(t, csvFile, fixture(t, "offers.csv"))[1])
	require.Equal(t, []offer.Offer{want}, readOffers(t, jsonLDFile, fixture(t, "offers.jsonld")))
}

func TestDocumentedOfferFilesAreTheTestedOnes(t *testing.T) {
	page := fixture(t, "../../../docs/offer-file.md")
	require.Contains(t, page, fixture(t, "offers.csv"))
	require.Contains(t, page, fixture(t, "offers.jsonld"))
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	const plain = "name,price,currency,valid_until\nZürich,1299.50,EUR,2027-12-31\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(plain, ",", "\t"))
	require.NoError(t, err)
	windows, err := charmap.Windows1252.NewEncoder().String(strings.Replace(plain, "EUR", "€", 1))
	require.NoError(t, err)
	for _, body := range []string{
		plain, "\ufeff" + plain, utf16, windows, strings.ReplaceAll(plain, "\n", "\r"),
		"sep=;\r\nNAME;Price ;Currency;Valid Until\r\nZürich;1.299,50;eur;31.12.2027",
		"Our \"best\" prices, 2027\n\n,,,\nname, price, currency, valid-until\n\nZürich, \"1,299.50\", EUR, 12/31/2027\n,,,\n",
		"note;name;price;valid_until;setup_fee;;\nnew;Zürich;1'299.50 €;2027-12-31;-\n",
	} {
		require.Equal(t, []offer.Offer{{Name: "Zürich", Price: "1299.50", Currency: "EUR", ValidUntil: "2027-12-31"}}, readOffers(t, csvFile, body), body)
	}
}

func TestCSVWithAMapping(t *testing.T) {
	i := decodeTOML[Interface](t, `url = "https://alp.example/preise.csv"
		format = "csv"
		decimal_mark = ","
		fields = { name = "Abo", price = "Preis pro Jahr" }
		constants = { currency = "CHF", period = "year" }`)
	require.Equal(t, []offer.Offer{{Name: "M", Price: "1015.00", Currency: "CHF", Period: "P1Y"}}, readOffers(t, i, "ABO;Preis pro Jahr\nM;1.015\nL;\n"))
}

func TestUnknownColumnsAreNamed(t *testing.T) {
	result, err := csvFile.Read([]byte("name,price,curency\nM,5,CHF\n"), "", address)
	require.NoError(t, err)
	require.Equal(t, []string{`line 1: unknown columns are ignored: "curency"`}, result.Problems)
}

func TestABrokenFileIsAnError(t *testing.T) {
	for _, c := range []struct {
		Interface
		body, want string
	}{
		{csvFile, " \n", "the file is empty"},
		{csvFile, "<!doctype html><p>Error", "line 1: this is an HTML or XML page"},
		{csvFile, "PK\x03\x04", "save it as CSV"},
		{csvFile, "Prices\nname;cost\nM;5\n", `line 2: the header has no column "price"`},
		{csvFile, "name,price,Price\nM,5,6\n", `line 1: two columns are named "price"`},
		{csvFile, "name,price\n", "no rows follow the header"},
		{csvFile, "name,price,currency\nM,5,CHF\nL,1", "line 3: this row has 2 of the header's 3 cells"},
		{csvFile, "name,price\nM,5\n\"L", "line 3: extraneous or missing \" in quoted-field (is the file cut off"},
		{csvFile, "name,price,sku\nM,19,95,\n", "line 2: this row has 4 cells and the header 3"},
		{csvFile, "name,price\nM,\n", "line 2: the price is empty"},
		{csvFile, "name,price\nM,#DIV/0!\n", `line 2: price: "#DIV/0!" is not an amount`},
		{csvFile, "name,price\nM,5\nTotal,5\n", "line 3: this looks like a row of totals"},
		{csvFile, "name,price,period\nM,5,often\n", `line 2: period: "often" is not a period`},
		{csvFile, "name,price,valid_until\nM,5,01/02/2027\n", "could have the day or the month first"},
		{csvFile, "name,price\n" + strings.Repeat("M,5\n", maxItems+1), "more than 100000 items"},
		{ridesAPI, "{\n\"data\":[{\"title\":\"W\"},", "line 2: invalid JSON: unexpected end"},
		{ridesAPI, `{"error":"busy"}`, `no list at the items path "data"`},
		{ridesAPI, `{"data":[{"path":"/r/1"}]}`, "no item has a name"},
		{ridesAPI, `{"data":[],"links":{"next":2}}`, "is not a URL"},
		{jsonLDFile, `{"error":"busy"}`, "no schema.org item"},
		{jsonLDFile, `{"@type":"Product","name":`, "line 1: invalid JSON"},
	} {
		result, err := c.Read([]byte(c.body), "", address)
		require.ErrorContains(t, err, c.want)
		require.Zero(t, result)
	}
	_, err := csvFile.Read([]byte("name,price\nZ\xfcrich,5\n"), "text/csv; charset=utf-8", address)
	require.ErrorContains(t, err, "declared as UTF-8")
}

func FuzzInterface(f *testing.F) {
	for _, seed := range []string{fixture(f, "offers.csv"), fixture(f, "offers.jsonld"), ridesPage} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, i := range []Interface{csvFile, jsonLDFile, ridesAPI} {
			result, err := i.Read(body, "", address)
			if err != nil {
				require.Zero(t, result)
			}
			requireStorable(t, result.Records)
		}
	})
}
